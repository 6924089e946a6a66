"""``chainwalk stationary``"""

from __future__ import annotations

from typing import Literal

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, shows_progress, working
from chainwalk.cli.output import Output
from chainwalk.core.wording import counted


@click.command()
@options.writes_result
@options.reads_graph
@click.option(
    "--method",
    type=click.Choice(["exact", "ergodic", "parallel"]),
    default="exact",
    show_default=True,
    help="Solve, time one long walk, or count the last states of many walks.",
)
@click.option("--start", multiple=True, metavar="STATES", help="The long run from a, a,b or a=2.")
@click.option("--all", "every_class", is_flag=True, help="One distribution for each class.")
@click.option("--steps", type=options.COUNT, help="The length of each simulated walk.")
@click.option("--walkers", type=options.COUNT, help="How many walks to simulate.")
@options.tol_option
@options.top_option
@options.seed_option
def stationary(
    chain: cw.Chain,
    output: Output,
    method: Literal["exact", "ergodic", "parallel"],
    start: tuple[str, ...],
    every_class: bool,
    steps: int | None,
    walkers: int | None,
    tol: float,
    top: int | None,
    seed: int | None,
) -> None:
    """Find the share of time that a walker spends in each state."""
    first, title = options.distribution(chain, start), "Stationary distribution"
    if every_class and (first or method != "exact"):
        raise Refusal("--all is exact and needs no start; leave out --method and --start")
    if method == "exact" and (steps or walkers):
        raise Refusal("--steps and --walkers are for --method=ergodic and --method=parallel")
    result: cw.StateVector
    further = {}
    if method != "exact":
        result = cw.estimate_stationary(
            chain,
            method=method,
            steps=steps,
            walkers=walkers,
            start=first,
            rng=seed,
            progress=shows_progress(),
        )
    elif every_class:
        distributions = cw.stationary_distributions(chain, tol=tol)
        title += f" within each of {counted(len(distributions), 'recurrent class')}"
        result = distributions.within_class
        further["class"] = cw.classify(chain).recurrent_class_index
    elif first:
        title, result = "Long-run share of time from the start", cw.long_run(chain, first, tol=tol)
    else:
        with working("Solving"):
            result = cw.stationary(chain, tol=tol)
    output.write_result(title, result, "distribution", "probability", top, further)
