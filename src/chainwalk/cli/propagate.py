"""``chainwalk propagate``"""

from __future__ import annotations

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import shows_progress
from chainwalk.cli.output import Output
from chainwalk.core.wording import counted


@click.command()
@options.writes_result
@options.reads_graph
@click.option("--steps", type=options.COUNT, required=True)
@click.option("--start", multiple=True, metavar="STATES", help="a, a,b or a=2,b=1.  [default: all]")
@options.top_option
def propagate(
    chain: cw.Chain, output: Output, steps: int, start: tuple[str, ...], top: int | None
) -> None:
    """Find where a walker is likely to be after some steps."""
    first = options.distribution(chain, start)
    result = cw.propagate(chain, first, steps, progress=shows_progress())
    title = f"Distribution after {counted(steps, 'step')}"
    output.write_result(title, result, "distribution", "probability", top)
