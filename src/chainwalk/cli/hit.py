"""``chainwalk hit``"""

from __future__ import annotations

from dataclasses import replace

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import in_command_terms, note, working
from chainwalk.cli.output import Output, provenance
from chainwalk.core.wording import listed


@click.command()
@options.writes_result
@options.reads_graph
@click.option(
    "--to",
    "--targets",
    "to",
    multiple=True,
    required=True,
    metavar="STATES",
    help="The states to reach: a, or a,b.",
)
@click.option("--start", multiple=True, metavar="STATES", help="List only these starts.")
@options.tol_option
@options.top_option
def hit(
    chain: cw.Chain,
    output: Output,
    to: tuple[str, ...],
    start: tuple[str, ...],
    tol: float,
    top: int | None,
) -> None:
    """Find from each state the chance of reaching some others, and the mean steps it takes.

    The time is infinite wherever the chance is below 1. States are listed nearest first.
    """
    import numpy as np

    targets = list(options.distribution(chain, to) or ())
    chosen = chain.states.positions(list(options.distribution(chain, start) or ()))
    with working("Solving"):
        chances = cw.hitting_probability(chain, targets, tol=tol)
        try:
            times = cw.hitting_time(chain, targets, tol=tol)
        except cw.ChainwalkError as error:
            note(f"No times: {in_command_terms(str(error))}")
            times = replace(chances, values=np.full(chain.n_states, np.nan))
    if not start:
        chosen = np.lexsort((-chances.values, times.values))[: output.rows_for(top, chain.n_states)]
    columns = {
        "state": list(chain.states.take(chosen)),
        "probability": chances.values[chosen].tolist(),
        "time": times.values[chosen].tolist(),
    }
    if np.isnan(times.values[0]):
        del columns["time"]
    less_sure = max(chances, times, key=lambda result: result.error_bound or 0)
    title = f"Chance of reaching {listed(targets)}, and mean steps, {provenance(less_sure)}"
    fields = {"targets": targets, "n_states": chain.n_states, "error_bound": less_sure.error_bound}
    output.write_rows(title, fields, "hitting", columns)
