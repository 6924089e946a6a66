"""``chainwalk plot`` and ``chainwalk report``"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, working
from chainwalk.core.extras import import_extra
from chainwalk.core.paths import user_path

_KINDS = ["diagram", "classes", "matrix", "ranking", "degree", "history", "distance", "walks"]
_USED_BY = {"top": ["diagram", "classes", "ranking"], "layout": ["diagram"], "start": _KINDS[-3:]}


def prepare_figure(path: str | None = None) -> None:
    """Refuse a bad name before any work, and never open a window."""
    from chainwalk.plot.saving import figure_format

    import_extra("matplotlib", "plot").use("agg")
    if path is not None:
        figure_format(path)


@click.command()
@options.protects_input
@options.reading_options
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
@click.option("--kind", type=click.Choice(_KINDS), default="diagram", show_default=True)
@click.option("--top", type=click.IntRange(1), help="How many states or classes to show.")
@click.option("--layout", metavar="NAME", help="One of igraph's, such as kk, fr or circle.")
@click.option(
    "--start", multiple=True, metavar="STATES", help="Where to begin.  [default: the first]"
)
@click.option("--steps", type=options.COUNT, default=30, show_default=True)
@options.seed_option
def plot(
    output: str,
    kind: str,
    top: int | None,
    layout: str | None,
    start: tuple[str, ...],
    steps: int,
    seed: int | None,
    **reading: Any,
) -> None:
    """Draw a graph's diagram, or another figure of it."""
    for name, value in {"top": top, "layout": layout, "start": start}.items():
        if value and kind not in _USED_BY[name]:
            raise Refusal(f"--{name} is for these kinds alone: {', '.join(_USED_BY[name])}")
    prepare_figure(output)
    chain = options.read_graph(**reading)
    first = options.distribution(chain, start) or {chain.states[0]: 1.0}
    figures: dict[str, Callable[[], Any]] = {
        "diagram": lambda: cw.plot.diagram(chain, cw.pagerank(chain), layout=layout, top=top or 30),
        "classes": lambda: cw.plot.class_diagram(chain, top=top or 20),
        "matrix": lambda: cw.plot.matrix(chain),
        "ranking": lambda: cw.plot.ranking(
            cw.pagerank_by_walking(chain, rng=seed), top or 20, exact=cw.pagerank(chain)
        ),
        "degree": lambda: cw.plot.rank_against_degree(chain),
        "history": lambda: cw.plot.history(chain, first, steps),
        "distance": lambda: cw.plot.distance(chain, first, steps),
        "walks": lambda: cw.plot.trajectories(
            cw.walk(chain, steps, start=first, walkers=3, rng=seed)
        ),
    }
    with working("Drawing"):
        cw.plot.save(figures[kind](), output)


@click.command()
@options.protects_input
@options.reading_options
@click.option("-o", "--output", required=True, metavar="FILE", help="The .html file to write.")
@options.seed_option
def report(output: str, seed: int | None, **reading: Any) -> None:
    """Write one HTML page about a graph, which works offline."""
    if not output.lower().endswith((".html", ".htm")):
        raise Refusal(f"cannot write {output}; a report's name must end in .html")
    prepare_figure()
    chain, title = options.read_graph(**reading), user_path(reading["file"]).name
    with working("Drawing"):
        cw.plot.report(chain, output, title="Standard input" if title == "-" else title, rng=seed)
