import igraph
import networkx as nx
import pytest
from hypothesis import given

import chainwalk as cw

from samples import arcs
from strategies import chains


def test_networkx_multigraphs_add_up_and_keep_any_node():
    graph = nx.MultiGraph([((0, 1), "x"), ("x", (0, 1), {"weight": 2.5}), ("x", "x")])
    graph.add_node(frozenset())
    chain = cw.as_chain(graph)
    assert chain.states == [(0, 1), "x", frozenset()]
    assert arcs(chain) == {((0, 1), "x"): 3.5, ("x", (0, 1)): 3.5, ("x", "x"): 1}
    assert cw.pagerank(graph, teleport=(0, 1))[frozenset()] == 0


def test_igraph_names_are_used_only_when_distinct():
    graph = igraph.Graph([(0, 1), (0, 1), (1, 1)], vertex_attrs={"name": ["a", "b"]})
    assert arcs(cw.as_chain(graph)) == {("a", "b"): 2, ("b", "a"): 2, ("b", "b"): 1}
    graph.vs["name"] = ["a", "a"]
    assert cw.as_chain(graph).states == [0, 1]


@given(chains())
def test_round_trips(chain):
    assert cw.as_chain(cw.to_networkx(chain)) == chain
    assert cw.as_chain(cw.to_igraph(chain)) == chain


def test_a_bare_matrix_is_stochastic_or_whole():
    assert arcs(cw.as_chain([[0, 3], [0, 0]])) == {(0, 1): 3}
    with pytest.raises(cw.InputError, match=r"row 0.*from_adjacency"):
        cw.pagerank([[0.5, 0.4], [0.3, 0.7]])


@pytest.mark.parametrize(
    ("given", "message"),
    [("links.csv", "cw.read"), (3, "not int"), ([[1, 2, 3]], "square"), ([[1], [1, 2]], "length")],
)
def test_what_is_no_graph_is_refused(given, message):
    with pytest.raises(cw.InputError, match=message):
        cw.as_chain(given)


def test_a_multigraphs_edge_keys_are_not_weights():
    edges = nx.MultiDiGraph([(0, 1), (1, 0), (0, 1)]).edges
    assert arcs(cw.Chain.from_edges(edges)) == {(0, 1): 2, (1, 0): 1}
