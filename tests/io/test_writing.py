import csv
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

from samples import MANUAL, arcs, graph
from strategies import WILD, chains

SUFFIXES = ["csv", "tsv", "parquet", "mtx", "graphml", "gexf", "dot", "npz"]
AWKWARD = [
    "=1+1",
    "'=x",
    "-2",
    "@a",
    "#tag",
    "% x",
    "007",
    "7",
    "NA",
    "source",
    "target",
    " a ",
    "a,b",
]
AWKWARD += [
    '"',
    '""',
    "a;b",
    "a\tb",
    "a\n# b",
    "\\",
    "\\N",
    "&amp;",
    "<b>",
    "{}",
    "é😀",
    "*Vertices 2",
]
TEXT = st.sampled_from(AWKWARD) | st.text(
    st.characters(min_codepoint=32, categories=list("LNPSZ")), min_size=1
)


@st.composite
def labelled_chains(draw):
    weights = draw(chains(WILD | st.just(1.0))).weights
    labels = draw(st.sampled_from([TEXT, st.integers(-(2**65), 2**65), st.integers(0, 9)]))
    size = weights.shape[0]
    states = draw(st.lists(labels, min_size=size, max_size=size, unique=True))
    return cw.Chain.from_adjacency(weights, states=states)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(chain=labelled_chains())
def test_round_trips(tmp_path, suffix, chain):
    path = tmp_path / f"chain.{suffix}"
    looks_numbered = all(type(s) is str and s.lstrip("-").isdecimal() for s in chain.states)
    try:
        cw.write(chain, path)
    except cw.InputError:
        assert looks_numbered
        return
    back = cw.read(path)
    assert (set(back.states), arcs(back)) == (set(chain.states), arcs(chain))
    assert back == chain or suffix in ("csv", "tsv", "parquet")


@pytest.mark.parametrize("suffix", [*SUFFIXES, "csv.gz", "parquet.xz", "npz.zst", "mtx.bz2"])
def test_a_real_graph_and_an_ascending_one_come_back_equal(tmp_path, suffix):
    for chain in (cw.read(MANUAL), cw.as_chain(nx.path_graph(60, nx.DiGraph))):
        cw.write(chain, tmp_path / f"chain.{suffix}")
        assert cw.read(tmp_path / f"chain.{suffix}") == chain


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_networkx_reads_what_we_write(tmp_path, suffix):
    chain = graph('a&b>c:0.1 c><"d')
    cw.write(chain, tmp_path / f"chain.{suffix}")
    assert cw.as_chain(getattr(nx, f"read_{suffix}")(tmp_path / f"chain.{suffix}")) == chain


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    cw.write(
        cw.Chain.from_edges([("=cmd()", "+1"), ("@x", "-y"), ("\t=z", "a")]), tmp_path / "g.csv"
    )
    cells = [
        cell for row in csv.reader((tmp_path / "g.csv").read_text().splitlines()) for cell in row
    ]
    assert len(cells) == 8
    assert not any(cell.startswith(tuple("=+-@\t")) for cell in cells)


@pytest.mark.parametrize(
    ("label", "suffix"), [((0, 1), "csv"), ("a\rb", "tsv"), ("\x01", "gexf"), (frozenset(), "npz")]
)
def test_a_label_that_cannot_be_held_is_refused_and_nothing_is_lost(tmp_path, label, suffix):
    chain, path = cw.Chain.from_edges([(label, "b")]), tmp_path / f"chain.{suffix}"
    path.write_text("before")
    with pytest.raises(cw.InputError, match="relabel=True"):
        cw.write(chain, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]
    cw.write(chain, path, relabel=True)
    assert cw.read(path).weights.nnz == 1


def test_a_version_1_archive_opens_whole():
    chain = cw.read(Path(__file__).with_name("version-1.npz"))
    assert chain.states == ["Zoë", 7, (1, ("a", 2.5)), "alone"]
    assert arcs(chain) == {("Zoë", 7): 1e-300, (7, (1, ("a", 2.5))): 3}
    assert chain.notes == ("a note",)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chainwalk_format": 2}, "upgrade chainwalk"),
        ({"targets": np.array([9, 0], np.uint32)}, "damaged"),
        ({"offsets": np.array([0, 3, 2], np.uint32)}, "damaged"),
        ({"weights": np.array([1, np.nan])}, "damaged"),
        ({"states": np.array([4, 4])}, "damaged"),
    ],
)
def test_a_damaged_or_newer_archive_is_refused(tmp_path, change, message):
    cw.write(graph("0>1 1>0"), tmp_path / "g.npz")
    with np.load(tmp_path / "g.npz") as archive:
        np.savez(tmp_path / "changed.npz", **{**archive, **change})
    with pytest.raises(cw.InputError, match=message):
        cw.read(tmp_path / "changed.npz")
