"""Each structured format, in a few lines that show its quirks."""

import gzip
import io
import json
import zipfile

import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.sparse
import xlsxwriter

import chainwalk as cw

from samples import arcs

# a -> b weighs 2, b and c are joined both ways, and z is isolated.
MIXED = {("a", "b"): 2, ("b", "c"): 1, ("c", "b"): 1}
FILES = {
    "graphml": """<?xml version="1.0"?><!-- made by hand -->
        <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="w" for="edge" attr.name="Weight"><default>2</default></key>
        <key id="l" for="node" attr.name="label"/>
        <graph edgedefault="directed"><node id="n0"><data key="l">a</data></node>
        <node id="b"><graph edgedefault="undirected"><node id="c"/>
          <edge source="b" target="c"><data key="w">1</data></edge></graph></node>
        <node id="z"/><edge source="n0" target="b"/></graph></graphml>""",
    "gexf": """<gexf xmlns="http://gexf.net/1.3"><graph><nodes>
        <node id="0" label="a"/><node id="1" label="b"/><node id="c"/><node id="z"/></nodes>
        <edges><edge source="0" target="1" type="directed" weight="2.0"/>
        <edge source="1" target="c"/></edges></graph></gexf>""",
    "gml": """Creator "me [2020]" graph [ directed 1 # a comment ]
        node [ id 7 label "&#97;" graphics [ label "x" id 3 ] ] node [ id "b" ]
        node [ id 9 label "c" ]
        node [ id 1 label "z" ] edge [ source 7 target "b" ] edge [ source 7 target "b" ]
        edge [ source "b" target 9 value 1.0 ] edge [ target "b" source 9 ] ]""",
    "pajek": """A title\n*Partition p\n*Vertices 4\n1\n1\n2\n2\n*Network n\n*vertices 4
         1 "a" 0.1 0.2 ic Blue\n2 b\n% a comment\n3 "c"\n4 "z"
        *Arcs :1 "likes"\n  1\t2  2.0 c Red\n*Edges\n*Edgeslist\n2 3\n4\n""",
    "json": json.dumps(
        {
            "directed": True,
            "nodes": [{"name": name} for name in "abcz"],
            "links": [
                {"source": 0, "target": 1, "value": 2},
                {"source": 1, "target": 2},
                {"source": 2, "target": 1, "value": 1},
            ],
        }
    ),
    "dot": '/* c */ digraph G { n [label="a"]; n -> b [value=2]; b -> c -> b [weight=9]; z }',
    "matrix": "from\\to;c;b;a;z\na;;2;;\nb;1,0;0;0;0\nc;0;100%;0;0\nz;-;-;-;-\n",
    "edgelist": "Source,Target,Type,Weight\na,b,Directed,2\nb,c,Undirected,1\nz,z,Directed,0\n",
}


def zipped(**files):
    contents = io.BytesIO()
    with zipfile.ZipFile(contents, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return contents.getvalue()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped(graph=text, README="Hello"),
    ],
    ids=["plain", "windows", "gzip", "zip"],
)
def test_every_format_is_recognised_by_its_contents(read_text, name, save):
    chain = read_text(save(FILES[name]), "download")
    assert (chain.states, arcs(chain)) == (list("abcz"), MIXED)


@pytest.mark.parametrize("name", ["graphml", "gexf", "gml", "json", "dot", "matrix"])
def test_a_file_cut_short_is_never_a_smaller_graph(read_text, name):
    for length in range(len(FILES[name]) // 2, len(FILES[name]) - 12, 7):
        with pytest.raises(cw.InputError):
            read_text(FILES[name][:length], format=name)


@pytest.mark.parametrize(
    "text",
    [
        '*Vertices 2\n1 "x"\n2 "x"\n*Arcs\n1 2\n*Edges\n',
        'graph [ directed 1 node [ id 1 label "x" ] node [ id 2 label "x" ] '
        "edge [ source 1 target 2 ] ]",
        '<gexf><graph defaultedgetype="directed"><nodes><node id="1" label="x"/>'
        '<node id="2" label="x"/></nodes>'
        '<edges><edge source="1" target="2"/></edges></graph></gexf>',
    ],
)
def test_two_vertices_with_one_label_stay_apart(read_text, text):
    assert arcs(read_text(text)) == {("x (1)", "x (2)"): 1}


BOTH_WAYS = {(1, 2): 1, (2, 1): 1}


@pytest.mark.parametrize(
    ("text", "n_states", "expected"),
    [
        ("% sym unweighted\n% 1 3 3\n1 2 1 1700000000\n", 3, BOTH_WAYS),
        ("% asym posweighted\n1 2  0.5 \t1700000000\n", 2, {(1, 2): 0.5}),
        ("% bip unweighted\n% 1 1 2\n1 1 \n", 3, {("L1", "R1"): 1, ("R1", "L1"): 1}),
        ("c roads\np sp 3 1\nc arcs\na 1 2 803\n", 3, {(1, 2): 1}),
        ("p tw 3 1\n1 2\n", 3, BOTH_WAYS),
        ("p edge 2 2\ne 1 2\ne 2 1\n", 2, BOTH_WAYS),
        ("%MatrixMarket matrix coordinate pattern symmetric \n% 3 3 1\n2 1\n", 3, BOTH_WAYS),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n0\n5\n0\n", 2, {(1, 2): 5}),
        ("*Vertices 3 1\n*Matrix\n1 0 7\n", 3, BOTH_WAYS),
        ("*Vertices 2\n*Arcslist\n1 2 1\n", 2, {(1, 2): 1, (1, 1): 1}),
        ('*Vertices 2\n1 "a"b c"\n*Matrix\n0 3\n0 0\n', 2, {('a"b c', "2"): 3}),
        ("a b {}\nb a {'weight': 2.5, 'x': 1}\n", 2, {("a", "b"): 1, ("b", "a"): 2.5}),
        (
            '"All Inlinks"\nType,Source,Destination,Size,Follow,Target\nHREF,a,b,9,true,_blank\n'
            "Hyperlink,a,b,9,true,\nHREF,a,a,9,true,\nHREF,a,c,9,false,\nImage,a,d,9,true,\n",
            2,
            {("a", "b"): 1},
        ),
    ],
)
def test_publishers_conventions(read_text, text, n_states, expected):
    chain = read_text(text)
    assert (chain.n_states, arcs(chain)) == (n_states, expected)


def test_what_is_no_weight_by_default_is_one_on_request(read_text):
    assert arcs(read_text("p sp 2 1\na 1 2 803\n", weight="length")) == {(1, 2): 803}
    assert arcs(read_text(FILES["dot"], weight="weight"))["b", "c"] == 9
    assert arcs(read_text(FILES["gexf"], weight=None))["a", "b"] == 1


def test_an_adjacency_list_is_read_on_request(read_text):
    text = "a;b\nb;c;d\ne\nf; a ;g;h\n"
    assert read_text(text, format="adjlist").weights.nnz == 6
    assert read_text(text, "g.adjlist").states == list("abcdefgh")
    with pytest.raises(cw.InputError, match="format='adjlist'"):
        read_text(text)


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "pajek", "edgelist", "adjlist"])
def test_what_networkx_writes(tmp_path, suffix):
    graph = nx.relabel_nodes(nx.les_miserables_graph().to_directed(), {"Myriel": "Zoë&co"})
    getattr(nx, f"write_{suffix}")(graph, tmp_path / f"g.{suffix}")
    expected = cw.as_chain(graph, weight=None if suffix == "adjlist" else "weight")
    assert arcs(cw.read(tmp_path / f"g.{suffix}")) == arcs(expected)


def workbook(**sheets):
    contents = io.BytesIO()
    with xlsxwriter.Workbook(contents) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(at, 1, row)
    return contents.getvalue()


def test_a_workbook_keeps_every_digit_and_its_text(read_text):
    rows = [["Routes"], [], ["From", "To", "Rate"], ["007", 7, 1e-12], [7, "007", 1 / 3]]
    chain = read_text(workbook(Empty=[], Data=rows), "g.xlsx")
    assert arcs(chain) == pytest.approx({("007", "7"): 1e-12, ("7", "007"): 1 / 3}, 1e-15, 0)
    two = workbook(May=rows, June=[["", "a", "b"], ["a", 0, 1], ["b", 0.5, 0.5]])
    assert read_text(two, sheet="June").states == ["a", "b"]
    with pytest.raises(cw.InputError, match="sheet="):
        read_text(two)


def test_parquet_and_scipy_archives(tmp_path):
    frame = pl.DataFrame({"when": [3, 4], "dst": [1.0, 9.0], "src": [9, 1], "count": [2, 5]})
    frame.rename({"when": "timestamp"}).write_parquet(tmp_path / "edges")
    assert arcs(cw.read(tmp_path / "edges")) == {(9, 1): 2, (1, 9): 5}
    scipy.sparse.save_npz(tmp_path / "m.npz", scipy.sparse.csc_array([[0, 2], [0, 0]]))
    assert arcs(cw.read(tmp_path / "m.npz")) == {(0, 1): 2}


def pickled_archive():
    contents = io.BytesIO()
    np.savez(contents, chainwalk_format=1, offsets=np.array([object()]))
    return contents.getvalue()


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
REFUSALS = {
    "announces 3 edges": "% asym unweighted\n% 3 4 4\n1 2\n2 3\n",
    "announces 9 edges": "# Nodes: 4 Edges: 9\n1 2\n2 3\n",
    "announces 2 edges": "p sp 3 2\na 1 2 5\n",
    "Truncated": "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n",
    "must be square": "%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n6\n",
    "line 3: expected a vertex from 1 to 2, found '3'": "*Vertices 2\n*Arcs\n1 3\n",
    "line 4: weight -1 on the edge 2 -> 1": "*Vertices 2\n*Matrix\n0 1\n-1 0\n",
    "claims 99,999,999,999 vertices": "*Vertices 99999999999\n",
    "claims 99,999,999,998 vertices": "p sp 99999999998 0\n",
    "elements are nested more than 100": "<graphml>" + "<a>" * 1_000_000,
    "lists are nested more than 100": "graph [" + "a [" * 200 + "]" * 201,
    "nested too deeply": '{"links": ' + "[" * 100_000,
    "amplification": f'<!DOCTYPE g [<!ENTITY e0 "x">{ENTITIES}]><graphml>&e12;</graphml>',
    "longer than 10,000,000": "a " + "b" * 10_000_001,
    "expands to over": gzip.compress(bytes(2**24)) * 20,
    "several files": zipped(nodes="a", edges="a b"),
    "spans more than": workbook(Far={0: [1], 1_000_000: [None] * 9_000 + [1]}),
    "archive is damaged": pickled_archive(),
    "web page": "<!DOCTYPE html><html><body>Not found</body></html>",
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(read_text, message):
    with pytest.raises(cw.InputError, match=message):
        read_text(REFUSALS[message], "g.graphml" if message == "amplification" else "download")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "g.dot",
            'digraph { "?charset=x" -> b [dir=both] }',
            {("?charset=x", "b"): 1, ("b", "?charset=x"): 1},
        ),
        (
            "g.mtx",
            "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 1.5D+01\n",
            {(1, 2): 15},
        ),
        ("g.dot", 'digraph { // 5"\n "%C3%81ed" -> b }', {("%C3%81ed", "b"): 1}),
        ("g.adjlist", "a: b, c\nb:\n", {("a", "b"): 1, ("a", "c"): 1}),
        (
            "g.json",
            '{"directed": 1, "links": [{"source": {"id": "a"}, "target": {"id": "b"}}]}',
            {("a", "b"): 1},
        ),
        ("g.gml", "graph [ directed true edge [ source 1 target 2 ] ]", {(1, 2): 1}),
        ("g.net", "*Vertices 2\n*Arc\n1 2 c Blue\n", {(1, 2): 1}),
    ],
)
def test_looser_spellings(read_text, name, text, expected):
    assert arcs(read_text(text, name)) == expected


def test_graphml_that_declares_a_weight_once_for_each_type(tmp_path):
    nx.write_graphml(nx.DiGraph([(1, 2, {"weight": 9}), (2, 1, {"weight": 0.5})]), tmp_path / "g")
    assert arcs(cw.read(tmp_path / "g")) == {(1, 2): 9, (2, 1): 0.5}


def test_a_zip_with_a_damaged_file_name(read_text):
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("é.txt", "a b")
    with pytest.raises(cw.InputError, match="damaged"):
        read_text(stored.getvalue().replace("é".encode(), b"\xff\xff"), "g.zip")


def names(letter, between):
    return between.join(f"{letter}{number}" for number in range(40_000))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{" + names("a", " ") + "} -> {" + names("b", ";") + "}", "1,600,000,000 edges"),
        (f"{names('a', ',')} -> {names('b', ',')}", "1,600,000,000 edges"),
        ("subgraph s {" + names("a", " ") + "} subgraph s {} -> subgraph s {}", "1,600,000,000"),
        ("a -> b " + "{" * 20_000 + "}" * 20_000 + " c -> d", "nested more than 100"),
        ('a -> "' + '\\"' * 500_000, "malformed"),
    ],
    ids=["braces", "commas", "opened again", "nested", "open quote"],
)
def test_dot_past_its_limits_is_refused(body, cause, read_text):
    with pytest.raises(cw.InputError, match=cause):
        read_text(f"digraph {{ {body} }}")


def test_dot_joins_groups_and_counts_no_brace_in_text(read_text):
    braces = "{" * 200
    text = f'digraph {{ /* {braces} */ {{a b}} -> {{c "{braces}"}} [label="]{braces}"] }}'
    assert set(arcs(read_text(text))) == {(tail, head) for tail in "ab" for head in ("c", braces)}
