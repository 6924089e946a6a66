import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import chainwalk as cw

from samples import arcs, graph

ROWS = [("b", "a", 2.0), ("a", "c", 0.5), ("b", "a", 1.0)]


@pytest.mark.parametrize(
    "edges",
    [
        ROWS,
        iter(ROWS),
        np.array(ROWS, dtype=object),
        [(u, v, {"weight": w}) for u, v, w in ROWS],
        {("b", "a"): 3, ("a", "c"): 0.5},
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["From", "To", "Count"])[["Count", "To", "From"]],
        pl.DataFrame(ROWS, schema=["source", "target", "weight"], orient="row"),
    ],
)
def test_every_form_of_edges_gives_one_chain(edges):
    chain = cw.Chain.from_edges(edges)
    assert chain.states == ["b", "a", "c"]
    assert arcs(chain) == {("b", "a"): 3, ("a", "c"): 0.5}


@pytest.mark.parametrize("big", [9, 10**12, 10**30])
def test_ids_are_labels_and_integers_ascend(big):
    rows = [(big, 1), (1, 2), (2, big)]
    assert cw.Chain.from_edges(rows) == cw.Chain.from_edges(np.array(rows))
    assert set(cw.Chain.from_edges(rows).states) == {1, 2, big}
    assert graph("9>1 1>2").states == [1, 2, 9]


def test_a_float_array_keeps_integer_labels():
    chain = cw.Chain.from_edges(np.array([[3, 1, 0.5]]))
    assert [type(state) for state in chain.states] == [int, int]


def test_declared_states_set_the_order_and_may_be_isolated():
    chain = graph("a>b", states=["z", "b", "a"])
    assert chain.weights.toarray().tolist() == [[0, 0, 0], [0, 0, 0], [0, 1, 0]]
    with pytest.raises(cw.InputError, match="unknown state 'b'"):
        graph("a>b", states=["a"])
    with pytest.raises(cw.InputError, match="'a' is listed twice"):
        graph("a>b", states="aba")


def test_undirected_edges():
    assert arcs(graph("0>0 0>1 1>0", directed=False)) == {(0, 0): 1, (0, 1): 1, (1, 0): 1}
    assert arcs(graph("0>0:5 0>1:2 1>0:1", directed=False)) == {(0, 0): 5, (0, 1): 3, (1, 0): 3}


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("a", "b", -3)], "weight -3 on the edge 'a' -> 'b' is negative"),
        ([("a", "b", np.nan)], "'a' -> 'b' is not a number"),
        ([("a", "b", np.inf)], "'a' -> 'b' is infinite"),
        ([("a", "b", 1e308)] * 2, "sum of the weights of the edge 'a' -> 'b'"),
        ([("a", "b", "x")], "real numbers"),
        ([("a", "b"), ("c",)], "edge 1 is"),
        ([("a", None)], "None in place of a state"),
        ([([1], 2)], "hashable"),
        ([], "at least one state"),
        (pd.DataFrame({"source": [1], "target": [2], "x": [3]}), "not clear which"),
        (pl.DataFrame({"source": [1, None], "target": [2, 3]}), "row 1 has no state"),
    ],
)
def test_bad_edges_are_named(edges, message):
    with pytest.raises(cw.InputError, match=message):
        cw.Chain.from_edges(edges)


def test_a_stored_zero_is_no_edge_and_the_callers_matrix_is_untouched():
    matrix = scipy.sparse.csr_array(([1, 0, 0.5, 0.5], [0, 1, 0, 1], [0, 2, 4]))
    chain = cw.Chain.from_matrix(matrix)
    assert not cw.classify(chain).is_irreducible
    assert matrix.data.tolist() == [1, 0, 0.5, 0.5]
    matrix.data[:] = 7
    assert chain.weights.sum() == 2


def test_rows_that_do_not_sum_to_one_are_refused_with_the_cure():
    with pytest.raises(cw.InputError, match=r"row 0 sums to 0\.9,.*normalize=True"):
        cw.Chain.from_matrix([[0.5, 0.4], [0.3, 0.7]])
    matrix = np.array([[1, 0, 0], [0.25, 0.25, 0.5], [0, 0, 1]])
    with pytest.raises(cw.InputError, match="columns=True"):
        cw.Chain.from_matrix(matrix.T)
    assert cw.Chain.from_matrix(matrix.T, columns=True) == cw.Chain.from_matrix(matrix)
    assert cw.Chain.from_matrix(4 * matrix, normalize=True).matrix[1, 2] == 0.5


def test_a_data_frame_is_aligned_by_label():
    frame = pd.DataFrame([[0.25, 0.75], [0.5, 0.5]], index=["wet", "dry"], columns=["dry", "wet"])
    assert arcs(cw.Chain.from_matrix(frame))["wet", "wet"] == 0.75
    assert arcs(cw.Chain.from_matrix(frame, states=["dry", "wet"]))["wet", "wet"] == 0.75
    assert cw.Chain.from_matrix(frame.reset_index()) == cw.Chain.from_matrix(frame)


def test_rows_are_normalised_even_when_their_sum_overflows():
    chain = graph("0>1:1e308 0>2:1e308 1>0:5e-324")
    assert chain.matrix.toarray().tolist() == [[0, 0.5, 0.5], [1, 0, 0], [0, 0, 1]]


def test_a_chain_cannot_be_changed_and_survives_pickling():
    chain = graph("a>b:2 b>a b>c")
    for matrix in (chain.weights, chain.matrix):
        with pytest.raises(ValueError, match="read-only"):
            matrix.data[0] = 9
    with pytest.raises(AttributeError):
        chain.states = []
    cw.pagerank(chain)
    assert pickle.loads(pickle.dumps(chain)) == chain
