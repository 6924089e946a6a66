import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given
from networkx.algorithms.link_analysis.tests import test_pagerank as theirs

import chainwalk as cw
from chainwalk.backend import interface

from strategies import chains

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs:UserWarning")


class TestNetworkxPageRankSuite(theirs.TestPageRank):
    """networkx's own tests, with every call of nx.pagerank sent to us."""

    @pytest.fixture(autouse=True)
    def through_the_backend(self, request, monkeypatch):
        calls, pagerank = [], interface.pagerank
        monkeypatch.setattr(
            interface, "pagerank", lambda *a, **k: calls.append(a) or pagerank(*a, **k)
        )
        with nx.config.backend_priority(algos=["chainwalk"]):
            yield
        if hasattr(request.node, "callspec"):
            assert bool(calls) == (request.node.callspec.params["alg"] is nx.pagerank)


@given(chains())
def test_answers_match_networkx_on_directed_graphs(chain):
    graph = cw.to_networkx(chain)
    options = {"personalization": {0: 1, "absent": 5}, "dangling": {chain.states[-1]: 2}}
    expected = nx.pagerank(graph, tol=1e-14, max_iter=1000, **options)
    assert nx.pagerank(graph, backend="chainwalk", **options) == pytest.approx(expected, abs=1e-9)
    found = nx.attracting_components(graph, backend="chainwalk")
    assert sorted(map(sorted, found)) == sorted(map(sorted, nx.attracting_components(graph)))
    if nx.is_strongly_connected(graph):
        assert nx.is_aperiodic(graph, backend="chainwalk") == nx.is_aperiodic(graph)
    else:
        with pytest.raises(nx.NetworkXError, match="not strongly connected"):
            nx.is_aperiodic(graph, backend="chainwalk")


@pytest.mark.parametrize("weight", [None, "weight"])
def test_kemeny_constant(weight):
    club = nx.karate_club_graph()
    expected = nx.kemeny_constant(club, weight=weight)
    assert nx.kemeny_constant(club, weight=weight, backend="chainwalk") == pytest.approx(expected)
    with pytest.raises(nx.NetworkXError, match="connected"):
        nx.kemeny_constant(nx.empty_graph(2), backend="chainwalk")


def test_a_changed_weight_is_seen_despite_networkx_caching():
    graph = nx.DiGraph([(0, 1), (0, 2)])
    before = nx.pagerank(graph, backend="chainwalk")
    graph[0][1]["weight"] = 9
    assert nx.pagerank(graph, backend="chainwalk")[1] > before[1]


def test_importing_networkx_stays_light():
    code = "import networkx, sys; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "chainwalk.backend.info" in modules
    assert not {"numpy", "numba", "scipy", "polars"} & set(modules)
