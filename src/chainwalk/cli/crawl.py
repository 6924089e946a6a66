"""``chainwalk crawl``"""

from __future__ import annotations

from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options, sites
from chainwalk.cli.messages import Refusal
from chainwalk.cli.output import Output, as_records
from chainwalk.core.paths import user_path


@click.command()
@options.writes_result
@click.argument("file", nargs=-1, required=True, metavar="SOURCE")
@click.option("--pages", metavar="FILE", help="Also write each page's status to this table.")
@sites.crawl_options
@options.seed_option
def crawl(
    file: tuple[str, ...], output: Output, pages: str | None, seed: int | None, **given: Any
) -> None:
    """Find the links of a site, and write them as an edge list or any other graph format.

    SOURCE is an http or https address, a folder of HTML, or WARC files. After an interruption,
    the same command resumes.
    """
    from chainwalk.io.writing import writable_format, write_to

    name = "edgelist" if output.path is None or output.as_json else writable_format(output.path)
    if pages and output.path and user_path(pages).resolve() == output.path.resolve():
        raise Refusal("--pages and -o name the same file")
    with sites.crawling(file, output, rng=seed, **given) as found:
        if output.as_json:
            output.write_json(_fields(found))
        elif output.path is not None:
            cw.write(found.chain, output.path)
        else:
            with output.stream() as stream:
                write_to(stream, found.chain, name)
        if pages:
            Output(user_path(pages), False).write_frame("pages", found.pages())


def _fields(found: cw.crawl.Crawl) -> dict[str, Any]:
    from chainwalk.io.writable import Writable

    writable = Writable(found.chain, "", False)
    return {
        **sites.facts(found),
        "directed": True,
        "nodes": as_records(found.pages().rename({"state": "id"}).to_dict(as_series=False)),
        "links": writable.arcs(writable.labels()).to_dicts(),
    }
