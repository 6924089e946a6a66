"""Everyday jobs, each as (the form that ours takes, our call, {peer: its call on the `Forms`})."""

import igraph
import networkx as nx
import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import chainwalk as cw
from benchmarks.harness import peer


def spsolve(forms):
    system = (scipy.sparse.eye_array(forms.n) - forms.transitions)[:-1, :-1]
    return scipy.sparse.linalg.spsolve(system.tocsc(), np.ones(forms.n - 1))


def analysis():
    return peer("deeptime.markov.tools.analysis")


def quantecon(forms):
    return peer("quantecon").MarkovChain(scipy.sparse.csr_matrix(forms.transitions))


def igraph_pagerank(forms):
    return forms.igraph.pagerank(weights="weight")


def networkx_pagerank(forms):
    return nx.pagerank(forms.networkx, tol=1e-10 / forms.n, max_iter=10_000)


def through_backend(function, **options):
    ours = lambda graph: function(graph, backend="chainwalk", **options)  # noqa: E731
    return "networkx", ours, {"networkx": lambda f: function(f.networkx, **options)}


def written(suffix, igraph_format):
    def ours(forms):
        cw.write(forms.chain, forms.folder / f"ours.{suffix}")

    def theirs(forms):
        forms.igraph.write(str(forms.folder / "theirs"), igraph_format)

    return None, ours, {"igraph": theirs}


JOBS = {
    "pagerank": ("chain", cw.pagerank, {"igraph": igraph_pagerank}),
    "pagerank of an igraph graph": ("igraph", cw.pagerank, {"igraph": igraph_pagerank}),
    "pagerank of a networkx graph": ("networkx", cw.pagerank, {"networkx": networkx_pagerank}),
    "backend, pagerank": (
        "networkx",
        lambda graph: nx.pagerank(graph, backend="chainwalk"),
        {"networkx": networkx_pagerank},
    ),
    "backend, attracting components": through_backend(nx.number_attracting_components),
    "backend, is_aperiodic": through_backend(nx.is_aperiodic),
    "classify": (
        "chain",
        lambda chain: cw.classify(chain).periods,
        {"QuantEcon": lambda f: quantecon(f).num_recurrent_classes},
    ),
    "largest_class": (
        "chain",
        cw.largest_class,
        {"igraph": lambda f: f.igraph.connected_components().giant()},
    ),
    "stationary": (
        "chain",
        cw.stationary,
        {"deeptime": lambda f: analysis().stationary_distribution(f.transitions)},
    ),
    "hitting_time": ("chain", lambda c: cw.hitting_time(c, c.n_states - 1), {"spsolve": spsolve}),
    "is_reversible": (
        "chain",
        cw.is_reversible,
        {"deeptime": lambda f: analysis().is_reversible(f.transitions)},
    ),
    "walk": (
        "chain",
        lambda chain: cw.walk(chain, 20 * chain.n_states, start=0, rng=0),
        {"QuantEcon": lambda f: quantecon(f).simulate_indices(20 * f.n, init=0, random_state=0)},
    ),
    "from rows": (
        "rows",
        cw.Chain.from_edges,
        {"igraph": lambda f: igraph.Graph.TupleList(f.rows, directed=True, weights=True)},
    ),
    "from a pandas frame": (
        "pandas",
        cw.Chain.from_edges,
        {"igraph": lambda f: igraph.Graph.DataFrame(f.pandas, use_vids=False)},
    ),
    "from a polars frame of text": ("text", cw.Chain.from_edges, {}),
    "from a polars frame of numbers": ("numbers", cw.Chain.from_edges, {}),
    "read": ("file", cw.read, {"igraph": lambda f: igraph.Graph.Read_Ncol(str(f.file))}),
    "write an edge list": written("tsv", "ncol"),
    "write GraphML": written("graphml", "graphml"),
    "to_networkx": (
        "chain",
        cw.to_networkx,
        {"networkx": lambda f: nx.from_scipy_sparse_array(f.matrix, create_using=nx.DiGraph)},
    ),
    "to_igraph": (
        "chain",
        cw.to_igraph,
        {"igraph": lambda f: igraph.Graph.Weighted_Adjacency(scipy.sparse.csr_matrix(f.matrix))},
    ),
    "fit to text": ("path", cw.fit, {}),
    "order_test": ("path", lambda path: cw.order_test(path, rng=0), {}),
    "read_sequences": ("log", cw.read_sequences, {}),
    "fit_ar1": ("series", cw.fit_ar1, {}),
    "birth_death": ("n", lambda n: cw.stationary(cw.models.birth_death(n, 0.3, 0.4)), {}),
}
# These peers fill in or stall on some large graphs, and cannot be interrupted.
MOST_STATES = {
    ("deeptime", "expander"): 3_000,
    ("spsolve", "expander"): 3_000,
    ("deeptime", "star"): 10_000,
    ("deeptime", "shuffled path"): 100,
    ("spsolve", "star"): 10_000,
    ("QuantEcon", "DAG"): 10_000,
    ("QuantEcon", "tiny classes"): 10_000,
}
