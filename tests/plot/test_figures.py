from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot

import chainwalk as cw
from chainwalk import experiments, plot

from samples import HOSTILE, MANUAL, graph, tangle

ODD = cw.Chain.from_edges(list(zip(HOSTILE, [*HOSTILE[1:], HOSTILE[1]], strict=True)))


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


def posterior_of(chain):
    rows = np.zeros((5, chain.n_states))
    return cw.hmm.smooth(chain, rows), cw.hmm.viterbi(chain, rows)


NAMING = {
    "diagram": lambda c, ax: plot.diagram(c, ax=ax),
    "matrix": lambda c, ax: plot.matrix(c, ax=ax),
    "history": lambda c, ax: plot.history(c, ax=ax),
    "trajectories": lambda c, ax: plot.trajectories(cw.walk(c, 9, start=c.states[0]), ax=ax),
    "ranking": lambda c, ax: plot.ranking(cw.pagerank_by_walking(c, rng=1), ax=ax),
    "degree": lambda c, ax: plot.rank_against_degree(c, ax=ax),
    "heat map": lambda c, ax: plot.heat_map(*posterior_of(c), ax=ax),
    "damping": lambda c, ax: plot.experiment(experiments.damping_sweep(c), ax=ax),
    "what if": lambda c, ax: plot.experiment(experiments.what_if(c, farm=c.states[0]), ax=ax),
}


@pytest.mark.parametrize("name", NAMING)
def test_figures_use_the_given_axes_and_show_labels_as_text(name, tmp_path):
    before = dict(matplotlib.rcParams)
    for chain in (graph("a>a"), ODD):
        ax = pyplot.subplots()[1]
        assert NAMING[name](chain, ax) is ax
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            plot.save(ax, tmp_path / "figure.svg")
    svg = ElementTree.parse(tmp_path / "figure.svg").getroot()
    assert r"$\frac{$" in "".join(svg.itertext())
    assert dict(matplotlib.rcParams) == before


def test_a_diagram_has_each_state_and_probability():
    shown = sorted(text.get_text() for text in plot.diagram(cw.models.weather()).texts)
    assert shown == ["0.2", "0.2", "0.3", "0.5", "0.5", "0.6", "0.7", "drizzle", "grey", "rain"]


@pytest.mark.parametrize("draw", [plot.diagram, plot.class_diagram])
@pytest.mark.parametrize("chain", [cw.read(MANUAL), tangle(30, 2), nx.gn_graph(25, seed=1)])
def test_labels_do_not_overlap(draw, chain):
    ax = draw(chain)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1.5) for text in ax.texts]
    assert boxes
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_the_matrix_is_ordered_by_class():
    ax = plot.matrix(graph("c>c a>c b>a a>b s>a"))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["s", "a", "b", "c"]
    assert ax.images[0].get_array().filled(0)[1].tolist() == [0, 0, 0.5, 0.5]
    pixels = plot.matrix(tangle(1_000)).images[0].get_array()
    assert pixels.sum(axis=1).tolist() == pytest.approx([1] * 200)


def test_curves_hold_the_librarys_numbers():
    chain = cw.models.two_state(0.25, 0.25)
    assert plot.history(chain, 0, 2).lines[0].get_ydata() == pytest.approx([1, 0.75, 0.625])
    assert plot.distance(chain, 0, 2).lines[0].get_ydata() == pytest.approx([0.5, 0.25, 0.125])
    lines = plot.running_average(chain, [0.0, 2.0], rng=1).lines
    assert [line.get_ydata()[-1] for line in lines] == pytest.approx([1] * 6, abs=0.08)


def test_sampler_figures():
    run = cw.simulate(lambda x, rng: 0.6 * x + 0.8 * rng.normal(), 0.0, 10_000, rng=1)
    assert plot.autocorrelation(run).lines[1].get_ydata()[:3] == pytest.approx(
        [1, 0.6, 0.36], abs=0.02
    )
    target = plot.histogram(run, lambda x: 7 - x**2 / 2).lines[0]
    assert target.get_ydata().max() == pytest.approx(0.399, abs=0.002)
    assert len(plot.trace(run).lines) == 4


def test_a_posterior_on_a_grid_is_a_map():
    grid = cw.as_chain(nx.grid_2d_graph(2, 3))
    rows = [{(0, 0)}, {(0, 1)}, {(0, 2)}, {(1, 2)}]
    ax = plot.heat_map(cw.hmm.smooth(grid, rows), cw.hmm.viterbi(grid, rows))
    assert ax.images[0].get_array().tolist() == [[0.25, 0.25, 0.25], [0, 0, 0.25]]
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [1, 0], [2, 0], [2, 1]]


def test_small_things_are_tables_in_a_notebook():
    assert "<td>0.7</td>" in cw.models.weather()._repr_html_()
    assert tangle(99)._repr_html_() is None
    for shown in (ODD, cw.fit(HOSTILE), cw.pagerank(ODD)):
        assert "<script>" not in shown._repr_html_()


@pytest.mark.parametrize(
    ("kind", "text"),
    [("classes", "b (of 3)"), ("ranking", "95%"), ("distance", "From a"), ("walks", "step")],
)
def test_the_plot_command(run, kind, text):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        run(f"plot - --kind {kind} -o a.SVG")
    assert text in Path("a.SVG").read_text()


def test_what_an_axis_cannot_hold_is_marked():
    chain = graph("a>b b>c b>d")
    assert [text.get_text() for text in plot.ranking(cw.hitting_time(chain, "c")).texts] == [
        "∞"
    ] * 3
    options = {"teleport": "b"}
    ax = plot.estimate_against_exact(
        cw.pagerank_by_walking(chain, rng=0, **options), cw.pagerank(chain, **options)
    )
    assert ax.texts[0].get_text() == "1 state at 0 not shown"


def test_given_positions_and_sizes_keep_their_proportions():
    ax = plot.diagram(graph("a>b b>c"), [4, 1, 1], layout={"a": (0, 0), "b": (10, 0), "c": (0, 1)})
    a, b, c = (patch for patch in ax.patches if hasattr(patch, "radius"))
    assert b.center[0] - a.center[0] == pytest.approx(10 * (c.center[1] - a.center[1]))
    assert a.radius == pytest.approx(2 * b.radius)


@pytest.mark.parametrize(
    "name", ["compare", "convergence", "crawl-budget", "traps", "best-links --page a"]
)
def test_experiments_draw(run, name):
    run(f"experiment {name} - --plot a.pdf", stdin="a b\nb c\nc a\nc d\n")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


def test_a_bad_name_or_layout_is_refused(run):
    for command in ("plot - -o a.gif", "plot - --layout bipartite -o a.png", "report - -o a.txt"):
        run(command, status=2)
    assert not list(Path().iterdir())
