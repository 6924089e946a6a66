from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw
from chainwalk import experiments

from samples import MANUAL, arcs, graph, tangle

WEB = graph("0>1:3 0>2 1>0 1>3 2>3 2>6 3>4 4>3 4>4:2 5>0 5>4 2>7")


def ranks(edges, states, **options):
    """PageRank by a dense solve."""
    chain = cw.Chain.from_edges(edges, states=states)
    weights, jump = chain.weights.toarray(), np.ones(len(states))
    if "teleport" in options:
        jump = np.array([state == options["teleport"] for state in states], float)
    step = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    visits = np.linalg.solve(np.eye(len(states)) - options.get("damping", 0.85) * step.T, jump)
    return dict(zip(states, visits / visits.sum(), strict=True))


def edges_of(chain):
    return [(*ends, weight) for ends, weight in arcs(chain).items()]


def test_measures_of_agreement():
    result = experiments.compare(
        dict(zip("abcd", [4, 3, 2, 1], strict=True)),
        dict(zip("bdac", [4, 3, 2, 1], strict=True)),
        top=2,
    )
    row = result.table.row(0, named=True)
    assert (row["overlap"], row["kendall_tau"]) == (1, 0)
    assert row["rank_biased_overlap"] == pytest.approx(0.1 * (0.9 / 2 + 0.81 * 2 / 3) + 0.729)
    assert result.tables["movers"].row(0) == ("second", "a", 1, 3)


def test_ties_do_not_depend_on_the_order_of_the_states():
    tied, strict = {"a": 1, "b": 1, "c": 1, "d": 0}, {"a": 3, "b": 2, "c": 1, "d": 0}
    for order in permutations(tied):
        shuffled = {state: tied[state] for state in order}
        assert experiments.compare(shuffled, strict, top=1).table["overlap"][0] == pytest.approx(
            1 / 3
        )
        assert experiments.compare(shuffled, tied, top=2).table.row(0)[2:] == pytest.approx(
            (2, 1, 1)
        )


def test_rank_follows_in_degree_exactly_on_a_star_and_roughly_on_a_site():
    assert experiments.compare(nx.star_graph(9), "in-degree").table["kendall_tau"][
        0
    ] == pytest.approx(1)
    walk, degree = experiments.compare(cw.read(MANUAL), rng=1).table["kendall_tau"]
    assert walk > 0.9 > degree > 0.3


def test_rankings_of_different_states():
    assert "lacks 1 state" in experiments.compare({"a": 1, "b": 2}, {"a": 1}).findings[-1]
    with pytest.raises(cw.InputError, match="no state in common"):
        experiments.compare({"a": 1}, {"b": 1})


def test_convergence_settles_places_and_names_ties():
    result = experiments.convergence(graph("0>1 0>2 1>0 2>0 3>0"), rng=1)
    assert result.tables["places"]["verdict"].to_list() == ["settled", "tie", "tie", "settled"]
    result = experiments.convergence(cw.read(MANUAL), top=50, rng=1)
    errors = result.table["l1_error"].to_numpy()
    assert (errors[1:] < errors[:-1]).all()
    assert errors[-2] / errors[-1] == pytest.approx(2, rel=0.25)
    order = [state for state, _ in cw.pagerank(cw.read(MANUAL)).top(100)]
    for row in result.tables["places"].iter_rows(named=True):
        assert row["best_place"] <= order.index(row["state"]) + 1 <= row["worst_place"]


def test_damping_sweep():
    result = experiments.damping_sweep(WEB, [0.99, 0.1], top=2)
    for state, damping, place, score in result.table.rows():
        exact = ranks(edges_of(WEB), range(8), damping=damping)
        assert score == pytest.approx(exact[state], rel=1e-8)
        assert place == 1 + sum(other > score * (1 + 1e-8) for other in exact.values())
    assert len(result.table) >= 4


def test_a_crawl_with_room_for_every_page_finds_the_whole_top():
    table = experiments.crawl_budget(tangle(200), budgets=[10, 200], top=10, rng=1).table
    assert table["pages"].to_list() == [10, 200] * 3
    assert (
        table["top_by_solving"][1::2].to_list() == table["top_fetched"][1::2].to_list() == [10] * 3
    )
    assert table["top_by_solving"][::2].max() < 10


def test_what_if_agrees_with_solving_the_edited_graph():
    result = experiments.what_if(
        WEB, add=[(6, "new"), (0, 1, 2)], add_pages=["new"], remove=[(4, 3)], remove_pages=[5],
        farm=2, farm_size=3, trusted=0,
    )  # fmt: skip
    edges = [edge for edge in edges_of(WEB) if edge[:2] != (4, 3) and 5 not in edge[:2]]
    edges += [(6, "new", 1), (0, 1, 2), *((*e, 1) for f in "xyz" for e in ((2, f), (f, 2)))]
    for rule, state, before, after, *_ in result.table.rows():
        jump = {"teleport": 0} if rule == "trusted" else {}
        expected = ranks(edges, [0, 1, 2, 3, 4, 6, 7, "new", *"xyz"], **jump).get(state, 0)
        assert after == pytest.approx(expected, abs=1e-10)
        assert before == pytest.approx(
            ranks(edges_of(WEB), range(8), **jump).get(state, 0), abs=1e-10
        )
    assert len(result.table) == 9 + 8


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, "nothing would change"),
        ({"remove": [(1, 2)]}, "there is none"),
        ({"add": [(0, 1)]}, "there already"),
        ({"remove_pages": "01"}, "unknown state '01'"),
        ({"add": [(1, "typo")]}, "add_pages"),
        ({"remove_pages": [0], "trusted": 0}, "every trusted page"),
    ],
)
def test_what_if_refuses(change, fault):
    with pytest.raises(cw.InputError, match=fault):
        experiments.what_if(WEB, **change)


@given(st.lists(st.tuples(*[st.integers(0, 6)] * 2, st.sampled_from([0.1, 1, 4])), max_size=16))
def test_best_links_agree_with_trying_every_link(edges):
    chain, before = cw.Chain.from_edges(edges, states=range(7)), ranks(edges, range(7))[0]
    links = {link for other in range(1, 7) for link in ((0, other), (other, 0))} - set(arcs(chain))
    gains = {link: ranks([*edges, (*link, 1)], range(7))[0] - before for link in links}
    table = experiments.best_links(chain, 0, top=3).table
    best = sorted((gain for gain in gains.values() if gain > 1e-12), reverse=True)[:3]
    assert table["gain"].to_list() == pytest.approx(best, abs=1e-10)
    assert [gains[row[:2]] for row in table.rows()] == pytest.approx(best, abs=1e-10)


def test_traps():
    result, exact = experiments.traps(WEB, links=2), ranks(edges_of(WEB), range(8))
    assert result.table.drop("rank_share").rows() == [
        (4, "closed group", 2, 3),
        (6, "dead end", 1, 1),
        (7, "dead end", 1, 1),
    ]
    assert result.table["rank_share"][0] == pytest.approx(exact[3] + exact[4])
    assert result.tables["links"].row(0) == (4, 1, 3, pytest.approx(0.85 * exact[1] / 2))
    assert len(result.tables["links"]) == 4
    assert experiments.traps(tangle(10)).table.is_empty()


@pytest.mark.parametrize("edges", [[("a", "a")], [((0, 1), "<b>\x1b"), ("<b>\x1b", 2)]])
def test_tiny_graphs_and_odd_labels(edges):
    chain = cw.Chain.from_edges(edges)
    names = "compare", "convergence", "damping_sweep", "crawl_budget", "traps"
    results = [getattr(experiments, name)(chain) for name in names]
    results += [
        experiments.what_if(chain, farm=edges[0][0]),
        experiments.best_links(chain, edges[0][0]),
    ]
    for result in results:
        assert "\x1b" not in repr(result)
        assert "<b>" not in result._repr_html_()
