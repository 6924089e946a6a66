"""Where rank collects: dead ends, and groups of pages that no link leaves."""

import numpy as np

from chainwalk.core.chain import arcs_of, is_dead_end, probabilities_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.results import largest_first
from chainwalk.core.wording import counted, quoted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import exact_scores
from chainwalk.structure.classification import classify


def traps(chain: ChainLike, *, damping: float = 0.85, links: int = 3) -> Experiment:
    """Every dead end and closed group, by the share of PageRank that it holds.

    Each is named by its best page. A second table has, for each, the `links` that bring in the
    most rank at each step.

    Examples
    --------
    >>> from chainwalk import Chain
    >>> chain = Chain.from_edges([("home", "a"), ("a", "b"), ("b", "a"), ("home", "pdf")])
    >>> traps(chain).table.select("state", "kind", "pages").rows()
    [('a', 'closed group', 2), ('pdf', 'dead end', 1)]
    """
    unknown = getattr(chain, "not_fetched", [])  # A crawl knows which are no true dead ends.
    chain, links = as_chain(chain), whole_number("links", links)
    arcs, found, scores = arcs_of(chain), classify(chain), exact_scores(chain, damping)
    is_one_group = found.is_irreducible and len(arcs.targets) > 0
    trap_of = np.full(chain.n_states, -1) if is_one_group else found.recurrent_class_index
    inside = np.flatnonzero(trap_of >= 0)
    by_score = inside[np.argsort(-scores[inside], kind="stable")]
    best_page = by_score[np.unique(trap_of[by_score], return_index=True)[1]]
    share, pages = (np.bincount(trap_of[inside], weights) for weights in (scores[inside], None))
    order, is_dead = largest_first(share, len(share)), is_dead_end(chain)[best_page]
    kinds = np.where(is_dead, "dead end", "closed group").astype("U14")
    kinds[trap_of[chain.states.positions(unknown)]] = "unfetched page"

    entering = np.flatnonzero((trap_of[arcs.sources()] < 0) & (trap_of[arcs.targets] >= 0))
    sources, targets = arcs.sources()[entering], arcs.targets[entering]
    flow = damping * scores[sources] * probabilities_of(chain)[entering]
    trap_place = np.argsort(order)[trap_of[targets]]
    listed = np.lexsort((-flow, trap_place))
    first_of_trap = np.searchsorted(trap_place[listed], trap_place[listed])
    listed = listed[np.arange(len(listed)) - first_of_trap < links]

    findings = [
        f"{counted(int(kind.sum()), noun)}: {pages[kind].sum() / chain.n_states:.1%} of the pages, "
        f"with {share[kind].sum():.1%} of the rank."
        for noun in ("dead end", "closed group", "unfetched page")
        if (kind := kinds == noun).any()
    ] or ["Every page can reach every other, so there is no dead end and no closed group."]
    links_in = np.bincount(trap_of[targets], minlength=len(share))
    findings += [
        f"The richest is at {quoted(chain.states[best_page[trap]])}: "
        f"{counted(pages[trap], 'page')} with {share[trap]:.2%} of the rank, "
        f"and {counted(links_in[trap], 'link')} in."
        for trap in order[:1]
    ]
    tables = {
        "traps": {
            "state": chain.states.take(best_page[order]),
            "kind": kinds[order],
            "pages": pages[order],
            "rank_share": share[order],
            "links_in": links_in[order],
        },
        "links": {
            "trap": chain.states.take(best_page[trap_of[targets[listed]]]),
            "source": chain.states.take(sources[listed]),
            "target": chain.states.take(targets[listed]),
            "flow": flow[listed],
        },
    }
    return Experiment("traps", findings, {n: table_of(t) for n, t in tables.items()})
