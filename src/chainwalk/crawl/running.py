"""Run a crawl."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import fraction, one_of, whole_number
from chainwalk.core.errors import BudgetError
from chainwalk.core.threads import Crew
from chainwalk.core.wording import counted
from chainwalk.crawl.client import Interruption
from chainwalk.crawl.frontier import Frontier
from chainwalk.crawl.opening import Location
from chainwalk.crawl.result import Crawl
from chainwalk.crawl.robots import UNREADABLE
from chainwalk.crawl.site import Site
from chainwalk.crawl.strategies import Strategy, breadth_first, run_strategy
from chainwalk.crawl.surfing import InDegrees, JumpRule, Surfer
from chainwalk.crawl.urls import origin_of
from chainwalk.ranking.surfer import pagerank_by_walking


def crawl(source: Location, **options: Any) -> Crawl:
    """Find the links of a site, given by its address, a folder of HTML, or WARC files.

    An interrupted crawl of the web resumes when it is called again. Besides the arguments of
    `Site` (budgets, politeness and the link policy), it takes these.

    Parameters
    ----------
    strategy
        The order of fetching, which matters when a budget cuts the crawl short: "breadth-first",
        "best-first" (by PageRank on the links seen), or "surfer".
    max_depth
        How many links from the start a page may be.
    damping, jump_to
        The surfer jumps to the pages "discovered" so far, or to the "seeds": the start.
    walks
        How many walks the surfer may make; by default 32 a page fetched, and at least 20,000.

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "index.html").write_text('<a href="a.html#top">A</a> <a href="gone">?</a>')
    >>> _ = (folder / "a.html").write_text('<a href="/">Home</a>')
    >>> found = crawl(folder)
    >>> found.chain.states, found.dead_ends
    (['/index.html', '/a.html', '/gone'], ['/gone'])
    """
    with crawling(source, **options) as found:
        return found


@contextmanager
def crawling(
    source: Location,
    *,
    strategy: Strategy = "breadth-first",
    max_depth: int | None = None,
    damping: float = 0.85,
    jump_to: JumpRule = "discovered",
    walks: int | None = None,
    progress: bool = False,
    **site_options: Any,
) -> Iterator[Crawl]:
    """As `crawl`, but the progress is kept until the block, which may save the result, succeeds."""
    one_of("strategy", strategy, Strategy)
    one_of("jump_to", jump_to, JumpRule)
    damping = fraction("damping", damping, one=False)
    max_depth = None if max_depth is None else whole_number("max_depth", max_depth)
    walks = None if walks is None else whole_number("walks", walks, least=1)
    with Site(source, **site_options) as site:
        frontier = Frontier(site, [site.start], max_depth)
        surfer = Surfer(frontier, damping, jump_to, site.seed, walks)
        with Crew(1, progress=progress, title="Crawling", unit="pages") as crew:
            site.on_page = lambda: crew.report(1)
            try:
                run_strategy(strategy, frontier, surfer)
                if max_depth is None:  # A folder or an archive also has pages that none links to.
                    frontier.discover(site.listed, 0)
                    breadth_first(frontier)
                is_whole = all(map(site.graph.knows, [*frontier.known, *site.listed]))
                _require_robots_read(site, frontier)
                stopped_by = None if is_whole else f"the depth of {max_depth}"
            except BudgetError as error:
                stopped_by, site.is_finished = str(error), not isinstance(error, Interruption)
                site.collect()
        found = _result(site, stopped_by, damping, jump_to)
        yield _with_estimates(found, surfer, site.seed) if strategy == "surfer" else found


def _require_robots_read(site: Site, frontier: Frontier) -> None:
    """A crawl that resumes during an outage must not pass for a finished one."""
    home = origin_of(site.start)
    for url in frontier.known:
        if site.graph.page(url).detail.startswith(UNREADABLE) and origin_of(url) == home:
            raise Interruption("robots.txt, which could not be read")


def _result(site: Site, stopped_by: str | None, damping: float, jump_to: JumpRule) -> Crawl:
    chain = site.graph.to_chain(site.fold(site.start))
    pages = [site.graph.page(url) for url in chain.states]
    external, nofollow = site.graph.count_links()
    found = Crawl(
        chain=chain,
        start=site.fold(site.start),
        status=[page.status for page in pages],
        detail=[page.detail for page in pages],
        policy=site.graph.policy,
        stopped_by=stopped_by,
        n_external_links=external,
        n_nofollow_links=nofollow,
        n_folded=site.graph.n_folded,
        damping=damping,
        jump_to=jump_to,
    )
    notes = found.summary()
    if site.store is not None and site.store.resumed:
        notes.append("resumed with {:,} responses kept since {} UTC".format(*site.store.resumed))
    if not site.is_finished:
        notes.append("the progress is kept, and the same crawl will resume")
    return replace(found, chain=Chain(chain.states, arcs_of(chain), notes))


def _with_estimates(found: Crawl, surfer: Surfer, seed: int) -> Crawl:
    chain = found.chain
    if found.stopped_by:
        notes = [*chain.notes, f"the surfer made {counted(surfer.walks, 'walk')}"]
        found = replace(found, chain=Chain(chain.states, arcs_of(chain), notes))
        return replace(
            found, visits=surfer.visits(chain.states), in_degree=surfer.in_degrees(chain)
        )
    # With nothing left to discover, counting afresh sheds the bias towards the first pages.
    visits = pagerank_by_walking(chain, damping=found.damping, teleport=found.teleport, rng=seed)
    seen = arcs_of(chain).in_degrees().astype(float)
    in_degree = InDegrees(chain.states, seen, "counting links", seen=seen)
    return replace(found, visits=visits, in_degree=in_degree)
