"""``chainwalk rank``"""

from __future__ import annotations

from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options, sites
from chainwalk.cli.cluster import rank_on_cluster
from chainwalk.cli.messages import Refusal, note, shows_progress
from chainwalk.cli.output import Output


@click.command()
@options.writes_result
@options.reading_options
@click.option("--method", type=click.Choice(["exact", "walk"]), default="exact", show_default=True)
@options.damping_option
@click.option("--teleport", multiple=True, metavar="STATES", help="Jump to a, a,b or a=2,b=1.")
@options.tol_option
@click.option(
    "--walks",
    type=options.COUNT,
    help="How many walks in all.  [default: 16 a state, and at least 100,000]",
)
@options.top_option
@options.seed_option
@click.option(
    "--cluster", metavar="ADDRESS", help="Rank on Dask: 'local', or a scheduler's address."
)
@click.option("--scratch", metavar="FOLDER", help="A folder that the cluster's machines share.")
@click.option("--partitions", type=options.COUNT, help="How many parts the cluster makes.")
@sites.crawl_options
def rank(file: str, output: Output, top: int | None, **ranking: Any) -> None:
    """Rank the states by PageRank.

    FILE may also be a site, which is crawled first: an address, a folder of HTML or a WARC file.
    With --cluster it is a quoted pattern of Parquet or delimited files, and -o names a folder.
    """
    from chainwalk.crawl.opening import is_site

    crawl = {name: ranking.pop(name) for name in sites.NAMES}
    reading = {name: ranking.pop(name) for name in options.READING}
    title, damping = f"PageRank at damping {ranking['damping']}", ranking["damping"]
    spread = {name: ranking.pop(name) for name in ("cluster", "scratch", "partitions")}
    if spread["cluster"] is not None:
        _refuse_any(crawl, "a site, and not for a cluster")
        rank_on_cluster(file, output, title, top, spread | reading, **ranking)
        return
    _refuse_any(spread, "use with --cluster")
    if not is_site(file):
        _refuse_any(crawl, "a site, and this is a graph file")
        ranks = _ranks(options.read_graph(file, **reading), **ranking)
        output.write_result(title, ranks, "ranking", "score", top, damping=damping)
        return
    _refuse_any(reading, "a graph file, and this is a site")
    if ranking["teleport"] and (crawl["jump_to"] or crawl["strategy"] == "surfer"):
        raise Refusal("--teleport cannot be combined with --jump-to or --strategy=surfer")
    surfing = {"damping": damping, "walks": ranking["walks"], "rng": ranking["seed"]}
    with sites.crawling([file], output, **surfing, **crawl) as found:
        _rank_site(found, output, title, top, ranking)


def _ranks(
    chain: cw.Chain,
    method: str,
    damping: float,
    teleport: tuple[str, ...],
    tol: float,
    walks: int | None,
    seed: int | None,
) -> cw.StateVector:
    jump, progress = options.distribution(chain, teleport), shows_progress()
    if method == "exact":
        return cw.pagerank(chain, damping=damping, teleport=jump, tol=tol, progress=progress)
    return cw.pagerank_by_walking(
        chain, damping=damping, teleport=jump, walks=walks, rng=seed, progress=progress
    )


def _rank_site(
    found: cw.crawl.Crawl, output: Output, title: str, top: int | None, ranking: dict[str, Any]
) -> None:
    import numpy as np

    from chainwalk.crawl.surfing import DESTINATIONS

    rule = "the given pages" if ranking["teleport"] else DESTINATIONS[found.jump_to]
    ranking["teleport"] = [_address(found, given) for given in ranking["teleport"]]
    if found.stopped_by and (ranking["method"] == "walk" or found.visits is not None):
        note("the intervals cover the surfer's noise, and not the pages that were left unfetched")
    if found.teleport is not None:
        ranking["teleport"] = (found.teleport,)
    further: dict[str, Any] = {}
    if found.visits is None or found.in_degree is None:
        ranks = _ranks(found.chain, **ranking)
    else:
        method, ranking["method"] = ranking["method"], "exact"
        ranks = _ranks(found.chain, **ranking)
        if method == "walk":
            ranks, further["solved"] = found.visits, ranks.values
        else:
            further["visits"] = found.visits.values
            further["visits_low"], further["visits_high"] = found.visits.interval()
        further["in_degree"] = found.in_degree.values.round().astype(int)
    further["status"] = np.array(found.status, str)
    title += f" on the links seen{', cut short' * bool(found.stopped_by)}, jumping to {rule}"
    fields = {"damping": found.damping, "jump_to": rule, "crawl": sites.facts(found)}
    output.write_result(title, ranks, "ranking", "score", top, further, **fields)


def _address(found: cw.crawl.Crawl, given: str) -> str:
    """A page may be named by its path, or with the credentials that no state has."""
    from chainwalk.crawl.urls import resolve

    address = resolve(found.start, given)
    return address if address is not None and address in found.chain.states else given


def _refuse_any(given: dict[str, Any], purpose: str) -> None:
    for name, value in given.items():
        if value is not None and value is not False:
            raise Refusal(f"--{name.replace('_', '-')} is for {purpose}")
