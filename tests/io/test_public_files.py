"""Real files, as their publishers saved them."""

import csv

import numpy as np
import pytest

import chainwalk as cw

from samples import PUBLIC, assert_close, needs_public_data

pytestmark = needs_public_data

LISTING = PUBLIC / "expected.tsv"
ROWS = (
    list(csv.reader(LISTING.read_text().splitlines(), "excel-tab"))[1:] if LISTING.exists() else []
)
EXPECTED = {name: (int(states), int(arcs), float(total)) for name, states, arcs, total in ROWS}
# The listing counts this 10 × 5 matrix's sixth column, of row totals, as edges to a sixteenth
# vertex of fifteen. These are the figures that igraph, whose test file it is, gives.
EXPECTED["formats/pajek/pajek_bip2.net"] = (15, 50, 50)


@pytest.mark.parametrize("name", EXPECTED)
def test_states_arcs_and_total_weight(name):
    chain = cw.read(PUBLIC / name)
    assert (chain.n_states, chain.weights.nnz, chain.weights.sum()) == pytest.approx(
        EXPECTED[name], 1e-9
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("formats/pajek/pajek_signed.net", "line 14: weight -1 .* is negative"),
        ("formats/mtx/matrix_array_integer_general.mtx", "must be square"),
        ("formats/csv/gephi-adj_list.csv", "format='adjlist'"),
        ("reference/ldbc/dir-input", "format='adjlist'"),
        ("reference/credit/sp_2017.csv", "several tables"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(cw.InputError, match=message):
        cw.read(PUBLIC / name)


def test_adjacency_lists():
    gephi = cw.read(PUBLIC / "formats/csv/gephi-adj_list.csv", format="adjlist")
    assert (gephi.n_states, gephi.weights.nnz) == (9, 7)
    ranks = cw.pagerank(cw.read(PUBLIC / "reference/ldbc/dir-input", format="adjlist"))
    assert_close(ranks, np.loadtxt(PUBLIC / "reference/ldbc/dir-output")[:, 1], rtol=1e-4)


def test_matrices_and_an_old_encoding():
    courtois = cw.stationary(cw.read(PUBLIC / "reference/Courtois_matrix.csv"))
    assert_close(courtois.values[:2], [0.08928265275450187, 0.0927576375051332])
    assert cw.read(PUBLIC / "reference/credit/JLT.csv").states == range(8)
    assert_close(cw.stationary(cw.read(PUBLIC / "reference/land_of_Oz.csv")), [0.4, 0.2, 0.4])
    assert cw.read(PUBLIC / "formats/dot/Latin1.dot").states[0].startswith("áâã")
