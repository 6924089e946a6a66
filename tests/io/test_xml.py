from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

from samples import arcs

PIECES = [
    "a",
    "é",
    " ",
    "\n",
    "\r\n",
    "\t",
    ">",
    "/",
    "=",
    "]",
    "-",
    "?",
    "&amp;",
    "&#10;",
    "&#x4e2d;",
]
ASIDES = ["<!-- <data> ]]> -->", "<!---->", "<?p <a> ?>", "<![CDATA[<&amp;]]]>", "<![CDATA[]]>"]
PROLOGUES = {
    "utf-8": "",
    "utf-8-sig": "<?xml version='1.0' encoding='UTF-8'?><!-- <graph> -->",
    "utf-16": '<?xml version="1.0" encoding="UTF-16"?>',
    "latin-1": '<?xml version="1.0" encoding="ISO-8859-1"?>',
    "UTF8": '<!DOCTYPE graphml [<!ENTITY x "<y/>">]>',
}


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=6).map("".join)


@given(
    texts([*PIECES, '"', " id="]),
    texts([*PIECES, *ASIDES, "'"]),
    st.sampled_from(list(PROLOGUES)),
    st.sampled_from(["", "g:"]),
)
def test_names_and_text_are_what_a_full_parser_finds(tmp_path_factory, name, label, encoding, g):
    document = f"""{PROLOGUES[encoding]}<{g}graphml xmlns:g="urn:g">
        <{g}key id="l" for="node" attr.name="label"/><{g}graph><!-- <node id="ghost"/> -->
        <{g}node xid="no" note=' id="no"'\nid = 'x{name}' /><{g}nodes id="no"/>
        <{g}node id="b"><{g}data key="l" >y{label}</{g}data\n></{g}node>
        <{g}edge target="b" source='x{name}'></{g}edge></{g}graph></{g}graphml>"""
    path = tmp_path_factory.mktemp("xml") / "graph.graphml"
    path.write_bytes(document.encode(encoding))
    graph = ElementTree.parse(path).getroot()[1]
    assert arcs(cw.read(path)) == {(graph[0].get("id"), graph[2][0].text): 1}


def test_no_beginning_of_a_file_reads_as_a_graph(read_text):
    whole = "<graphml><key id='w' attr.name='weight'/><graph><edge source='a' target='b'>"
    whole += "<data key='w'><!--x--><![CDATA[2]]>&#48;</data></edge></graph></graphml>"
    assert arcs(read_text(whole)) == {("a", "b"): 20}
    for length in range(1, len(whole)):
        with pytest.raises(cw.InputError):
            read_text(whole[:length], format="graphml")
