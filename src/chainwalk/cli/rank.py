"""``chainwalk rank``"""

from __future__ import annotations

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import shows_progress
from chainwalk.cli.output import Output


@click.command()
@options.writes_result
@options.reads_graph
@click.option("--method", type=click.Choice(["exact", "walk"]), default="exact", show_default=True)
@click.option("--damping", default=0.85, show_default=True, help="The chance of following an arc.")
@click.option("--teleport", multiple=True, metavar="STATES", help="Jump to a, a,b or a=2,b=1.")
@options.tol_option
@click.option("--walks", type=options.COUNT, help="How many walks in all.  [default: 16 a state]")
@options.top_option
@options.seed_option
def rank(
    chain: cw.Chain,
    output: Output,
    method: str,
    damping: float,
    teleport: tuple[str, ...],
    tol: float,
    walks: int | None,
    top: int | None,
    seed: int | None,
) -> None:
    """Rank the states by PageRank."""
    jump, progress = options.distribution(chain, teleport), shows_progress()
    if method == "exact":
        ranks = cw.pagerank(chain, damping=damping, teleport=jump, tol=tol, progress=progress)
    else:
        ranks = cw.pagerank_by_walking(
            chain, damping=damping, teleport=jump, walks=walks, rng=seed, progress=progress
        )
    title = f"PageRank at damping {damping}"
    output.write_result(title, ranks, "ranking", "score", top, damping=damping)
