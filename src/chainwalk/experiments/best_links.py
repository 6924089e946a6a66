"""The single new links that would raise a page most, with their exact gains.

Let Z = (I − dP)⁻¹ count a surfer's expected visits before its next jump, y = vZ, and h = Z1. A new
link u → w changes one row of P by α(e_w − P_u), where α is the link's share of u's weight. So by
the Sherman–Morrison formula the page t's visits, and their total, grow by

    c (d Z_wt − Z_ut + [u = t])   and   c (d h_w − h_u + 1),
    with c = α y_u / (1 − α (d Z_wu − Z_uu + 1)).

Row t and column t of Z give all of this for every link into t or out of it, except Z_uu. A lower
bound on Z_uu bounds the gain, so only the links whose bound could still win need a further solve.
"""

import heapq

import numpy as np

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, moves_of
from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import InputError
from chainwalk.core.states import State
from chainwalk.core.wording import quoted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import Places, exact_scores
from chainwalk.structure.components import components_of

MOST_DAMPING = 0.999
_ACCURACY = 1e-13
_TIE = 1e-9
_ARCS_SOLVED = 2 * 10**7  # Where links gain alike, as on a torus, no bound can end the search.


def best_links(
    chain: ChainLike, page: State, *, top: int = 10, damping: float = 0.85
) -> Experiment:
    """Of all new links of weight 1 into a page or out of it, the `top` that raise it most.

    Examples
    --------
    >>> chain = Chain.from_edges([("a", "hub"), ("b", "hub"), ("hub", "a"), ("hub", "c")])
    >>> best_links(chain, "b", top=1).table.select("source", "target").row(0)
    ('c', 'b')
    """
    chain, top = as_chain(chain), whole_number("top", top, least=1)
    if fraction("damping", damping, zero=False) > MOST_DAMPING:
        raise InputError(f"for this search the damping may be at most {MOST_DAMPING}")
    at, everyone = chain.states.index(page), np.arange(chain.n_states)
    gains = _Gains(chain, at, damping)
    weights: Sparse = chain.weights
    is_other = everyone != at
    inward = everyone[is_other & (weights[:, [at]].toarray()[:, 0] == 0)]
    outward = everyone[is_other & (weights[[at]].toarray()[0] == 0)]
    sources = np.r_[inward, np.full(len(outward), at)]
    targets = np.r_[np.full(len(inward), at), outward]
    bounds = gains.of(sources, targets)

    best: list[tuple[float, int]] = []  # A heap, with the least of the best so far on top.
    most_solves, doubt = top + max(100, _ARCS_SOLVED // (weights.nnz + 5_000)), list[str]()
    for link in np.argsort(-bounds, kind="stable").tolist():
        if bounds[link] <= (best[0][0] * (1 + _TIE) if len(best) == top else _ACCURACY):
            break
        if gains.solves >= most_solves and len(best) == top:
            doubt = [f"The search stopped early: another link might gain {bounds[link]:.3g}."]
            break
        gains.refine(int(sources[link]))
        entry = float(gains.of(sources[[link]], targets[[link]])[0]), -link
        (heapq.heappushpop if len(best) == top else heapq.heappush)(best, entry)
    best.sort(reverse=True)
    chosen, gain = np.array([-link for _, link in best], int), np.array([each for each, _ in best])

    score, place = gains.scores[at], Places.of(gains.scores).place[at]
    findings = [f"{quoted(page)} has PageRank {score:.3g}, in place {place:,}."]
    findings += [
        f"The best new link is {quoted(chain.states[sources[link]])} -> "
        f"{quoted(chain.states[targets[link]])}, which raises it to {score + gain[0]:.3g} "
        f"(by {gain[0] / score:,.1%})."
        for link in chosen[:1]
    ] or ["No new link into it or out of it would raise it."]
    table = {
        "source": chain.states.take(sources[chosen]),
        "target": chain.states.take(targets[chosen]),
        "gain": gain,
        "score_after": score + gain,
    }
    return Experiment("best-links", findings + doubt, {"links": table_of(table)})


class _Gains:
    def __init__(self, chain: Chain, page: int, damping: float) -> None:
        self._chain, self._page, self._damping = chain, page, damping
        arcs, self.solves = arcs_of(chain), 0
        self._step: Sparse = damping * moves_of(chain).to_sparse()
        self._share = 1 / (1 + arcs.to_sparse().sum(axis=1))
        self.scores = exact_scores(chain, damping)
        self._from_page = self._visits_from(page)
        is_page = np.arange(chain.n_states) == page
        self._to_page, self._length = self._ahead(np.c_[is_page, np.ones(chain.n_states)]).T
        # Returns within two steps, or by way of the page, bound the visits to one's own start.
        loops = self._step.diagonal()
        quick = loops + self._step.multiply(self._step.T).sum(axis=1) - loops**2
        self._returns = np.maximum(1 / (1 - quick), self._from_page / damping * ~is_page)
        self._returns[page] = self._to_page[page]
        components = components_of(chain)
        self._is_exact = is_page | (components.sizes[components.of_state] == 1)

    def of(self, sources: Integers, targets: Integers) -> Floats:
        """Upper bounds for links into or out of the page; exact once their source is refined."""
        d, share, is_own = self._damping, self._share[sources], sources == self._page
        back = np.where(is_own, self._to_page[targets], self._from_page[sources])
        scale = share * self.scores[sources] / (1 - share * (d * back - self._returns[sources] + 1))
        visits = scale * (d * self._to_page[targets] - self._to_page[sources] + is_own)
        total = scale * (d * self._length[targets] - self._length[sources] + 1)
        return np.asarray((visits - self.scores[self._page] * total) / (1 + total))

    def refine(self, source: int) -> None:
        if not self._is_exact[source]:
            self.solves += 1
            self._returns[source], self._is_exact[source] = self._visits_from(source)[source], True

    def _visits_from(self, start: int) -> Floats:
        """A row of Z: personalised PageRank, times the mean length of a walk."""
        ranks = exact_scores(self._chain, self._damping, {self._chain.states[start]: 1})
        ending = 1 - self._damping + self._damping * ranks[is_dead_end(self._chain)].sum()
        return np.asarray(ranks / ending)

    def _ahead(self, rewards: Floats) -> Floats:
        """Z times each column of `rewards`."""
        total, term = rewards.copy(), rewards
        while term.max() > _ACCURACY * (1 - self._damping):
            term = self._step @ term
            total += term
        return total
