import time

import numpy as np
import pytest

import chainwalk as cw

from samples import tangle
from servers import links, pages_of, redirect

STRATEGIES = ["breadth-first", "best-first", "surfer"]


@pytest.fixture
def site(tmp_path):
    """A folder of 300 pages."""
    for path, html in pages_of(tangle(300, weighted=False)).items():
        (tmp_path / f"{path[1:]}.html").write_text(html.replace('">', '.html">'))
    return tmp_path


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_finds_the_whole_site_or_keeps_to_its_budget(serve, site, strategy):
    assert cw.crawl(site, strategy=strategy, rng=1).chain == cw.crawl(site).chain
    server = serve(pages_of(tangle(300, weighted=False)))
    found = cw.crawl(server.url + "/0", strategy=strategy, max_pages=20, rng=1)
    assert len(server.paths) == found.status.count("ok") == 20
    assert found.stopped_by == "the budget of 20 pages"
    assert len(found.not_fetched) == found.chain.n_states - 20
    assert found.dead_ends == []


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_depth(serve, strategy):
    server = serve({"/": links("/1"), "/1": redirect("/1/"), "/1/": links("/2"), "/2": links("/3")})
    found = cw.crawl(server.url, strategy=strategy, max_depth=2, rng=1)
    assert (found.stopped_by, found.not_fetched) == ("the depth of 2", [server.url + "/3"])


def test_time(serve):
    server = serve({"/": links("/slow", "/a"), "/a": links(), "/slow": lambda _: time.sleep(15)})
    found = cw.crawl(server.url, max_seconds=1)
    assert found.stopped_by == "the budget of 1 s"
    assert server.statuses(found) == {"/": "ok", "/a": "ok", "/slow": "not fetched"}


def test_best_first_goes_where_the_links_point(serve):
    pages = {"/": links("/a", "/b"), "/a": links("/z", "/y", "/x"), "/b": links("/x")}
    server = serve(pages, links())
    cw.crawl(server.url, strategy="best-first", max_pages=4)
    assert server.paths[-1] == "/x"


def test_visits_from_the_seeds_estimate_the_whole_sites_personalised_rank(site):
    whole = cw.pagerank(cw.crawl(site), teleport="/0.html")
    covered = []
    for seed in range(10):
        found = cw.crawl(site, strategy="surfer", jump_to="seeds", walks=160, rng=seed)
        assert found.stopped_by == "the limit of 160 walks"
        exact, (low, high) = [whole[s] for s in found.chain.states], found.visits.interval()
        covered.append(np.mean((low <= exact) & (exact <= high)))
    assert 0.9 <= np.mean(covered) <= 0.99


def test_estimated_in_degrees_beat_the_links_seen(site):
    whole = cw.crawl(site).chain
    found = cw.crawl(site, strategy="surfer", max_pages=200, rng=1)
    truth = cw.subchain(whole, found.chain.states)
    truth = truth.weights.sum(axis=0)[truth.states.positions(found.chain.states)]
    assert found.in_degree.values.sum() == pytest.approx(truth.sum(), rel=0.05)
    assert (found.in_degree.seen <= truth).all()
    assert abs(found.in_degree.values - truth).sum() < abs(found.in_degree.seen - truth).sum()
    assert "unfetched page" in cw.experiments.traps(found).table["kind"]


def test_exploring_a_site_folds_its_redirects(serve):
    server = serve({"/": links("/old", "/new"), "/old": redirect("/new"), "/new": links("/")})
    with cw.crawl.Site(server.url) as site:
        explored = cw.explore(site, site.start)
    assert explored == cw.crawl(server.url).chain


def test_a_site_is_an_implicit_chain(serve):
    server = serve({"/": links("/a", "/b"), "/a": links("/"), "/b": links("/c")})
    with cw.crawl.Site(server.url, max_pages=3) as site:
        assert cw.propagate(site, site.start, 2).top(2) == [
            (site.start, 0.5),
            (server.url + "/c", 0.5),
        ]
        with pytest.raises(cw.BudgetError):
            cw.propagate(site, site.start, 3)
