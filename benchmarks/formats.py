"""Each other format, beside whichever of networkx and igraph reads it."""

import json
import tempfile
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import scipy.io

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import Row, best_time, require_agreement


def write_json(graph, path):
    Path(path).write_text(json.dumps(nx.node_link_data(graph, edges="links")))


def read_json(path):
    return nx.node_link_graph(json.loads(Path(path).read_text()), edges="links")


def write_dimacs(graph, path):
    lines = [f"p max {len(graph)} {graph.size()}", "n 1 s", "n 2 t"]
    lines += [f"a {source + 1} {target + 1} 1" for source, target in graph.edges]
    Path(path).write_text("\n".join(lines) + "\n")


def write_matrix(graph, path):
    np.savetxt(path, nx.to_numpy_array(graph), fmt="%g")


def read_matrix_market(path):
    return nx.from_scipy_sparse_array(scipy.io.mmread(path), create_using=nx.DiGraph)


IG = igraph.Graph
# Each format's suffix, its writer, and its readers in networkx and igraph.
FORMATS = {
    "GraphML": ("graphml", nx.write_graphml, nx.read_graphml, IG.Read_GraphML),
    "GEXF": ("gexf", nx.write_gexf, nx.read_gexf, None),
    "GML": ("gml", nx.write_gml, nx.read_gml, IG.Read_GML),
    "Pajek": ("net", nx.write_pajek, nx.read_pajek, IG.Read_Pajek),
    "DIMACS": ("gr", write_dimacs, None, partial(IG.Read_DIMACS, directed=True)),
    "node-link JSON": ("json", write_json, read_json, None),
    "Matrix Market": ("mtx", cw.write, read_matrix_market, None),
    "DOT": ("dot", cw.write, nx.nx_agraph.read_dot, None),
    "adjacency list": (
        "adjlist",
        nx.write_adjlist,
        partial(nx.read_adjlist, create_using=nx.DiGraph),
        None,
    ),
    "matrix table": ("txt", write_matrix, None, IG.Read_Adjacency),
    "Parquet": ("parquet", cw.write, None, None),
    ".npz": ("npz", cw.write, None, None),
}


def jobs(settings):
    for name in FORMATS:
        yield partial(
            compare,
            name,
            1_500 if name == "matrix table" else settings.states // (500 if name == "DOT" else 50),
        )


def compare(name, states):
    suffix, write, *readers = FORMATS[name]
    matrix = graphs.expander(states, weighted=name != "matrix table")  # igraph reads counts.
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, f"graph.{suffix}"))
        write(cw.to_networkx(cw.Chain.from_adjacency(matrix)), path)
        seconds, chain = best_time(lambda _: cw.read(path))
        require_agreement(name, abs(chain.weights.nnz - matrix.nnz), 0)
        row = Row(f"Read {name}, {matrix.nnz:,} arcs", seconds, 1)
        for library, read in zip(("networkx", "igraph"), readers, strict=True):
            if read is not None:
                row.peers[library], graph = best_time(lambda _, read=read: read(path))
                edges = graph.ecount() if library == "igraph" else graph.size()
                require_agreement(library, abs(edges - matrix.nnz), 0)
    return row
