"""The options and messages of the commands that crawl."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, in_command_terms, note, shows_progress
from chainwalk.cli.output import Output
from chainwalk.core.paths import user_path

# Each flag, the field of the link policy that it turns from its default, and its help.
_POLICY = {
    "count_repeats": ("repeats", "Weigh a link by the number of its anchors."),
    "keep_self_links": ("self_links", "Count links from a page to itself."),
    "keep_nofollow": ("nofollow", "Count links marked nofollow."),
    "keep_external": ("external", "Keep links that leave the site, as dead ends."),
    "drop_broken": ("broken", "Leave out broken and non-HTML targets."),
    "keep_redirects": ("redirects", "Keep a redirect as a page with one link."),
    "ignore_canonical": ("canonical", "Do not fold a page into its canonical address."),
}
_OPTIONS = {
    "strategy": (click.Choice(["breadth-first", "best-first", "surfer"]), "The order of fetching."),
    "jump_to": (click.Choice(["discovered", "seeds"]), "Where the surfer jumps on a site."),
    "max_pages": (options.COUNT, "Fetch at most so many.  [default: 10000 from the web]"),
    "max_depth": (options.COUNT, "Go at most so many links from the start."),
    "max_seconds": (float, "Stop fetching after so long."),
    "within": (str, "Stay below this path, such as /docs/."),
    "delay": (float, "Seconds between requests.  [default: 0.5, or 0 on loopback]"),
    "concurrency": (int, "Requests open at once.  [default: 4]"),
    "timeout": (float, "Seconds that a page may take.  [default: 20]"),
    "served_at": (str, "A folder's public address, if its pages link to it in full."),
    "store": (str, "The file that keeps an unfinished crawl.  [default: beside -o]"),
}
NAMES = [*_OPTIONS, "fresh", *_POLICY]


def crawl_options(command: options.Command) -> options.Command:
    def spelled(name: str) -> str:
        return "--" + name.replace("_", "-")

    decorators = [
        *(click.option(spelled(n), type=kind, help=text) for n, (kind, text) in _OPTIONS.items()),
        click.option("--fresh", is_flag=True, help="Discard an unfinished crawl."),
        *(click.option(spelled(n), is_flag=True, help=text) for n, (_, text) in _POLICY.items()),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@contextmanager
def crawling(sources: Sequence[str], output: Output, **given: Any) -> Iterator[cw.crawl.Crawl]:
    """Crawl, and say what was found. The progress is kept until the block has saved the result."""
    usual = asdict(cw.crawl.LinkPolicy())
    turned = {field: not usual[field] for flag, (field, _) in _POLICY.items() if given.pop(flag)}
    if (path := output.path) is not None and (path.is_file() or not path.exists()):
        given["store"] = given["store"] or f"{path}.crawl"
        if user_path(given["store"]).resolve() == path.resolve():
            raise Refusal("--store and -o name the same file")
    with cw.crawl.crawling(
        sources[0] if len(sources) == 1 else sources,
        policy=cw.crawl.LinkPolicy(**turned),
        progress=shows_progress(),
        **{name: value for name, value in given.items() if value is not None},
    ) as found:
        for line in found.chain.notes:
            note(in_command_terms(line))
        yield found


def facts(found: cw.crawl.Crawl) -> dict[str, Any]:
    """What JSON output says of a crawl."""
    return {
        "start": found.start,
        "stopped_by": found.stopped_by,
        "policy": asdict(found.policy),
        "n_dead_ends": len(found.dead_ends),
        "n_not_fetched": len(found.not_fetched),
        "n_external_links": found.n_external_links,
        "n_nofollow_links": found.n_nofollow_links,
    }
