"""``chainwalk fit``"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import note, working
from chainwalk.cli.output import Output
from chainwalk.core.text_tables import aligned
from chainwalk.core.wording import printable

_ROWS_SHOWN = 40
_MOST_TESTED = 500_000


@click.command()
@options.writes_result
@click.argument("file")
@click.option(
    "--order", type=options.COUNT, default=1, show_default=True, help="Past states that matter."
)
@click.option("--prior", default=0.0, help="A pseudo-count for every transition.")
@click.option("--states", metavar="A,B", help="All the states, including any never seen.")
@click.option("--state", "--column", metavar="COLUMN", help="The states' name, or position from 0.")
@click.option("--id", metavar="COLUMN", help="What tells sequences apart, or 'none'.")
@click.option("--time", metavar="COLUMN", help="What orders the rows, or 'none'.")
@click.option("--regular/--events", default=None, help="Whether a skipped time is a gap.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024.")
@click.option(
    "--layout", type=click.Choice(["columns", "lines"]), help="lines: a sequence on each."
)
@click.option("--missing", multiple=True, metavar="TEXT", help="A spelling of a missing value.")
@click.option("--ignore-case/--match-case", default=None, help="Whether Sun and sun are one.")
@options.table_options
@options.seed_option
def fit(
    file: str,
    output: Output,
    order: int,
    prior: float,
    states: str | None,
    seed: int | None,
    **reading: Any,
) -> None:
    """Learn a chain from observed sequences, and with -o write it for the other commands.

    FILE has a column of states, perhaps with id and time columns, or one sequence on each line.
    """
    from chainwalk.io.writing import writable_format

    if output.path is not None and not output.as_json:
        writable_format(output.path)
    with working("Fitting"):
        observed = cw.read_sequences(file, **reading)
        declared = states and [options.state(observed, name.strip()) for name in states.split(",")]
        fitted = _with_text_labels(
            cw.fit(observed, states=declared or None, order=order, prior=prior)
        )
        tests = [
            test for each in sorted({0, 1, order}) if (test := _quick_test(observed, each, seed))
        ]
    if output.as_json:
        output.write_json(_fields(fitted, tests))
        return
    lines = [*repr(fitted).split("\n"), *map(repr, tests)]
    if output.path is not None:
        cw.write(fitted.chain, output.path, relabel=True)
        for line in lines:
            note(line)
        return
    table = fitted.to_frame()
    if len(table) > _ROWS_SHOWN:
        lines += [f"The {_ROWS_SHOWN} most frequent of {len(table):,} transitions:"]
        table = table.sort("count", descending=True, maintain_order=True).head(_ROWS_SHOWN)
    rows = aligned(table.to_dict(as_series=False), digits=7, labels_last=False)
    output.write_text("\n".join([*map(printable, lines), "", *rows]))


def _with_text_labels(fitted: cw.Fit) -> cw.Fit:
    """A history is written a>b, so that files can hold it and options can name it."""
    from chainwalk.core.chain import arcs_of
    from chainwalk.core.states import States

    if fitted.order < 2:
        return fitted
    names = States.of(">".join(map(str, history)) for history in fitted.chain.states)
    return replace(
        fitted,
        chain=cw.Chain(names, arcs_of(fitted.chain), fitted.chain.notes),
        initial=replace(fitted.initial, states=names),
        unknown=names.take(fitted.chain.states.positions(fitted.unknown)),
    )


def _quick_test(observed: Any, order: int, seed: int | None) -> cw.OrderTest | None:
    if len(observed.codes) <= _MOST_TESTED:
        with suppress(cw.InputError):  # The sequences are too short.
            return cw.order_test(observed, order, rng=seed)
    return None


def _fields(fitted: cw.Fit, tests: list[cw.OrderTest]) -> dict[str, Any]:
    """The transitions are under "links", so that this reads as a graph."""
    names = "order", "n_transitions", "log_likelihood", "aic", "bic"
    table = fitted.to_frame()
    return {
        **{name: getattr(fitted, name) for name in names},
        "notes": fitted.chain.notes,
        "unknown": list(fitted.unknown),
        "order_tests": list(map(asdict, tests)),
        "directed": True,
        "nodes": [{"id": state, "initial": share} for state, share in fitted.initial.items()],
        "links": table.to_dicts(),
    }
