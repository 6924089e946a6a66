import bz2
import gzip
import lzma

import pytest

import chainwalk as cw

from samples import arcs

CLEAN = "source,target,weight\nZoë,New York,1.5\nNew York,Oslo,2\nOslo,Zoë,1000\n"
EXPECTED = {("Zoë", "New York"): 1.5, ("New York", "Oslo"): 2, ("Oslo", "Zoë"): 1000}
BODY = CLEAN.partition("\n")[2]


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        BODY,
        CLEAN.strip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1000", "1.000,0"),
        CLEAN.replace("1000", '"1,000"').replace("1.5", "3/2").replace(",2", ",200%"),
        CLEAN.replace("New York", '"New York"').replace(",", " \t "),
        CLEAN.replace("New York", '"New York"').replace(",", ", "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", '\n# a "comment\n'),
        "Flights in May\n" + CLEAN,
        "Flights, by route,\nExported:,2024-05-01,\n,,\n" + CLEAN,
        "Flights in May\n\n" + BODY,
        "# source target weight\n" + BODY,
        " FROM , To ,Count\n" + BODY,
        "airport,other,count\n" + BODY,
        ",source,target,weight\n0,Zoë,New York,1.5\n1,New York,Oslo,2\n2,Oslo,Zoë,1000\n",
        "Weight,Note,to_city,from_city\n1.5,,New York,Zoë\n2,x,Oslo,New York\n1000,,Zoë,Oslo\n",
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        *(module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)),
    ],
    ids=lambda contents: None if isinstance(contents, str) else f"{len(contents)} bytes",
)
def test_a_table_as_people_save_it(read_text, contents):
    assert arcs(read_text(contents)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/a /b#top\n/b#top /c\n/c /a\n", [("/a", "/b#top"), ("/b#top", "/c"), ("/c", "/a")]),
        ("% made by hand\n%C3%81ed\tBede\nBede\tx\n", [("%C3%81ed", "Bede"), ("Bede", "x")]),
        ("#a,#b\n#b,c\nc,#a\n", [("#a", "#b"), ("#b", "c"), ("c", "#a")]),
        ("New York\tOslo\nOslo\tNew York\n", [("New York", "Oslo"), ("Oslo", "New York")]),
        ("1 2\n2\t9\n#7 8\n  9   1 # back\n", [(1, 2), (2, 9), (9, 1)]),
        ("7 007\nNA +7\n", [("7", "007"), ("NA", "+7")]),
        (f"-1 {2**70}\n", [(-1, 2**70)]),
        ("node1,node2\na,b\n", [("a", "b")]),
        ("node1,node2\nnode2,node3\n", [("node1", "node2"), ("node2", "node3")]),
        ('5" disk,"a,""b""\nc"\n', [('5" disk', 'a,"b"\nc')]),
        ('"Weird Al" Y\tb\n', [('"Weird Al" Y', "b")]),
        ("1,2.0\n2,1.0\n2,3.0\n", [(1, 2), (2, 1), (2, 3)]),
        (",a,b\n,b,c\n", [("a", "b"), ("b", "c")]),
        ("1,2\n#N/A,1\n2,1\n", [("1", "2"), ("#N/A", "1"), ("2", "1")]),
        ("x^y,b\n", [("x^y", "b")]),
        ("source,target,timestamp\n1,2,1700000000\n", [(1, 2)]),
        ("# Undirected graph: g.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t1\n", [(1, 2), (2, 1)]),
        ("# Undirected graph: g.txt\n1\t2\n", [(1, 2), (2, 1)]),
    ],
)
def test_labels_and_comments(read_text, text, expected):
    assert arcs(read_text(text)) == dict.fromkeys(expected, 1)


@pytest.mark.parametrize(
    "name", ["probability", "prob", "p", "rate", "count", "value", "frequency"]
)
def test_the_names_of_a_weight_column(read_text, name):
    assert arcs(read_text(f"from,to,{name}\na,b,0.25\n")) == {("a", "b"): 0.25}


ASCENDING = "".join(f"{state} {state + 1}\n" for state in range(50))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "is empty"),
        ("# nothing\n\n", "is empty"),
        ("source,target\n", "no rows"),
        ("1 2\n\n3\n4 5\n", "line 3: the target is missing"),
        ("a,b\nb,c\nc,d,e\n", "line 3: 3 fields"),
        ("a b 1\nb c\nc a 2\n", "line 2: the weight is missing.*weight="),
        ("# c\na,b,1\nb,c,-3\n", "line 3: weight -3 on the edge 'b' -> 'c' is negative"),
        ("a,b,1\nb,c,2\nc,d,lots\n", "line 3: 'lots' is not a number"),
        ("a\tb\t1,234\nb\tc\t5\n", "line 1: the comma in '1,234' may mark"),
        ("a;b;3\nb;c;1.500\n", "line 2: the point in '1.500' may mark"),
        ('a,b\nb,"c\nc,d\n', "line 2: a quote is opened"),
        ("New York Oslo\nSan Jose Rome\n", "quote them"),
        ("source,target,stars\na,b,4\n", "weight='stars'"),
        ("1 2 1700000000\n2 1 1700000500\n", "Unix times.*weight="),
        (ASCENDING, "directed="),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (bytes(range(256)), "not text"),
    ],
    ids=lambda value: None if isinstance(value, str) else "bytes",
)
def test_bad_or_ambiguous_files_get_a_message(read_text, contents, message):
    with pytest.raises(cw.InputError, match=message):
        read_text(contents)


def test_options_settle_what_is_ambiguous(read_text):
    table = "who,whom,stars\na,b,4\n"
    assert arcs(read_text(table, weight="Stars")) == {("a", "b"): 4}
    assert arcs(read_text(table, weight=None, source="whom", target=0)) == {("b", "a"): 1}
    assert read_text(ASCENDING, directed=False).weights.nnz == 100
    assert read_text("from to\nto be\n", header=False).n_states == 3
    assert arcs(read_text("a:b\n", separator=":")) == {("a", "b"): 1}


def test_what_was_assumed_is_noted(read_text):
    notes = "; ".join(read_text("1,2,3\n1,2,1\n2,1,0\n2,2,1\n").notes)
    for fact in ("directed (assumed)", "weights from column 2", "1 repeated", "1 edge of weight 0"):
        assert fact in notes
    assert "'#tag,a'" in read_text("a,b\n#tag,a\n").notes[1]


@pytest.mark.parametrize(
    ("last_line", "last_arc"),
    [
        ("5  0\t\n", (5, 0)),
        ("# end\n5 0", (5, 0)),
        ("007 x\n", ("007", "x")),
        ("5 00\n", ("5", "00")),
    ],
)
def test_an_oddity_far_down_a_large_file(read_text, last_line, last_arc):
    lines = "".join(f"{state + 1} {state}\n" for state in range(250_000))
    chain = read_text(lines + last_line)
    assert chain.weights.nnz == 250_001
    assert chain.weights[tuple(map(chain.states.index, last_arc))] == 1
    with pytest.raises(cw.InputError, match="line 250002: the target is missing"):
        read_text(lines + "\n7\n")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(cw.InputError, match=r"absent\.csv: no such file"):
        cw.read(tmp_path / "absent.csv")
