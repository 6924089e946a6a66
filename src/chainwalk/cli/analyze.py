"""``chainwalk analyze``"""

from __future__ import annotations

import dataclasses
import textwrap
from typing import TYPE_CHECKING

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import shows_progress
from chainwalk.cli.output import Output
from chainwalk.core.text_tables import aligned
from chainwalk.core.wording import printable

if TYPE_CHECKING:
    from chainwalk.summary.findings import Findings

_WIDTH = 92


@click.command()
@options.writes_result
@options.reads_graph
@click.option("--top", type=options.COUNT, default=10, show_default=True, help="0 is all states.")
def analyze(chain: cw.Chain, output: Output, top: int) -> None:
    """Describe a graph: its classes, where a walker ends up, and its top states."""
    from chainwalk.summary.findings import summarize

    findings = summarize(chain, top=top or chain.n_states, progress=shows_progress())
    if output.as_json:
        output.write_json(dataclasses.asdict(findings))
    else:
        output.write_text("\n".join(_screen(findings)))


def _screen(findings: Findings) -> list[str]:
    from chainwalk.summary.prose import facts

    lines = [f"{name:<11}{printable(fact)}" for name, fact in facts(findings).items()]
    lines += ["", *textwrap.wrap(printable(findings.verdict), _WIDTH, break_on_hyphens=False)]
    for title, rows in (
        ("Stationary distribution", findings.stationary),
        (
            "Where a walker from a random state ends up, with the size of each class",
            findings.endings,
        ),
        ("PageRank at damping 0.85", findings.ranking),
    ):
        if rows:
            lines += ["", title, *aligned({key: [row[key] for row in rows] for key in rows[0]})]
    return lines
