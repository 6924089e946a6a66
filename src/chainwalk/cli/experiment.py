"""``chainwalk experiment``"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, note, working
from chainwalk.cli.output import Output, as_records
from chainwalk.cli.plot import prepare_figure

Run = Callable[..., "cw.experiments.Experiment"]


@click.group()
def experiment() -> None:
    """Run a ranking experiment on a graph FILE."""


def _command(name: str) -> Callable[[Run], click.Command]:
    """Make a subcommand of a function that runs an experiment."""

    def register(run: Run) -> click.Command:
        @functools.wraps(run)
        def command(output: Output, table: str | None, plot: str | None, **given: Any) -> None:
            if plot is not None:
                prepare_figure(plot)
            _write(result := run(**given), output, table)
            if plot is not None:
                cw.plot.save(cw.plot.experiment(result), plot)

        choose = click.option("--table", metavar="NAME", help="Give this table alone.")
        draw = click.option("--plot", metavar="FILE", help="Draw a .png, .svg or .pdf figure.")
        with_options = choose(draw(options.seed_option(command)))
        return experiment.command(name)(options.writes_result(with_options))

    return register


def _on_graph(run: Run) -> Run:
    @functools.wraps(run)
    def watched(**given: Any) -> cw.experiments.Experiment:
        with working("Experimenting"):
            return run(**given)

    return options.reads_graph(watched)


def _write(result: cw.experiments.Experiment, output: Output, table: str | None) -> None:
    if table is not None:
        if table not in result.tables:
            raise Refusal(f"there is no table {table!r}; there are: {', '.join(result.tables)}")
        result = replace(result, tables={table: result.tables[table]})
    if output.as_json:
        tables = {
            name: as_records(rows.to_dict(as_series=False)) for name, rows in result.tables.items()
        }
        output.write_json({"experiment": result.name, "findings": result.findings, **tables})
    elif output.path is None:
        output.write_text(repr(result))
    else:
        for finding in result.findings:
            note(finding)
        output.write_frame("", result.table)


def _top(default: int) -> Callable[[Run], Run]:
    return click.option("--top", type=options.COUNT, default=default, show_default=True)


@_command("compare")
@options.reading_options
@click.argument("other", required=False)
@_top(10)
@options.damping_option
def compare(
    file: str, other: str | None, top: int, damping: float, seed: int | None, **reading: Any
) -> cw.experiments.Experiment:
    """Compare exact PageRank with walking and in-degree, or with OTHER.

    OTHER is 'walk', 'in-degree' or a second file. Either file may be a graph, or a table of
    states and scores such as `chainwalk rank -o` writes.
    """
    from chainwalk.io.rankings import read_ranking

    def load(name: str) -> Any:
        return (name != "-" and read_ranking(name)) or options.read_graph(name, **reading)

    first = load(file)
    if other not in (None, "walk", "in-degree"):
        second = load(str(other))
    elif isinstance(first, cw.Chain):
        second = other
    else:
        raise Refusal(f"{file} is a ranking, with no links to walk or count; give a second file")
    return cw.experiments.compare(first, second, top=top, damping=damping, rng=seed)


@_command("convergence")
@_on_graph
@_top(10)
@options.damping_option
@click.option("--walks", type=options.COUNT, help="The longest run.  [default: 64 a state]")
def convergence(chain: cw.Chain, seed: int | None, **given: Any) -> cw.experiments.Experiment:
    """Error against steps walked, and which top places are settled."""
    return cw.experiments.convergence(chain, rng=seed, **given)


@_command("damping")
@_on_graph
@_top(10)
@click.option("--dampings", default="0.5,0.7,0.85,0.9,0.95,0.99", show_default=True)
def damping(
    chain: cw.Chain, seed: int | None, top: int, dampings: str
) -> cw.experiments.Experiment:
    """How the top states change with the damping."""
    swept = [click.FLOAT(part) for part in dampings.split(",")]
    return cw.experiments.damping_sweep(chain, swept, top=top)


@_command("crawl-budget")
@_on_graph
@_top(100)
@options.damping_option
@click.option("--start", multiple=True, metavar="STATES", help="Where the crawls begin.")
@click.option("--budgets", metavar="N,N", help="The numbers of pages to fetch.")
@click.option("--jump-to", type=click.Choice(["discovered", "seeds"]), default="discovered")
def crawl_budget(
    chain: cw.Chain, seed: int | None, start: tuple[str, ...], budgets: str | None, **given: Any
) -> cw.experiments.Experiment:
    """How much of the true top each crawl strategy finds."""
    sizes = budgets and [options.COUNT(part) for part in budgets.split(",")]
    first = options.distribution(chain, start)
    return cw.experiments.crawl_budget(chain, start=first, budgets=sizes or None, rng=seed, **given)


@_command("what-if")
@_on_graph
@click.option("--add", nargs=2, multiple=True, metavar="FROM TO", help="Add a link.")
@click.option("--remove", nargs=2, multiple=True, metavar="FROM TO", help="Remove a link.")
@click.option("--add-page", multiple=True, metavar="STATE", help="Add a page.")
@click.option("--remove-page", multiple=True, metavar="STATE", help="Remove a page.")
@click.option("--farm", metavar="STATE", help="Attach a link farm to this page.")
@click.option("--farm-size", type=options.COUNT, default=100, show_default=True)
@click.option("--trusted", multiple=True, metavar="STATES", help="Repeat, jumping only to these.")
@_top(10)
@options.damping_option
def what_if(
    chain: cw.Chain,
    seed: int | None,
    add: tuple[tuple[str, str], ...],
    remove: tuple[tuple[str, str], ...],
    add_page: tuple[str, ...],
    remove_page: tuple[str, ...],
    farm: str | None,
    trusted: tuple[str, ...],
    **given: Any,
) -> cw.experiments.Experiment:
    """Change links or pages, or attach a link farm, and see who gains."""
    state = functools.partial(options.state, chain)
    return cw.experiments.what_if(
        chain,
        add=[(state(source), state(target)) for source, target in add],
        remove=[(state(source), state(target)) for source, target in remove],
        add_pages=map(state, add_page),
        remove_pages=map(state, remove_page),
        farm=None if farm is None else state(farm),
        trusted=options.distribution(chain, trusted),
        **given,
    )


@_command("best-links")
@_on_graph
@click.option("--page", required=True, metavar="STATE", help="The page to raise.")
@_top(10)
@options.damping_option
def best_links(
    chain: cw.Chain, seed: int | None, page: str, **given: Any
) -> cw.experiments.Experiment:
    """The single new links that would raise a page most."""
    return cw.experiments.best_links(chain, options.state(chain, page), **given)


@_command("traps")
@_on_graph
@options.damping_option
def traps(chain: cw.Chain, seed: int | None, damping: float) -> cw.experiments.Experiment:
    """Dead ends and closed groups, their share of rank, and the links in."""
    return cw.experiments.traps(chain, damping=damping)
