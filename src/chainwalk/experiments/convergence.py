"""How the surfer's estimate closes on PageRank, and which places it has settled."""

import numpy as np

from chainwalk.core.chain import is_dead_end
from chainwalk.core.checks import run_length, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.wording import counted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import Places, exact_scores, overlap
from chainwalk.ranking.place_intervals import place_intervals
from chainwalk.ranking.surfer import pagerank_by_walking
from chainwalk.walks.replicas import REPLICAS

_RUNS = 6


def convergence(
    chain: ChainLike,
    *,
    top: int = 10,
    damping: float = 0.85,
    walks: int | None = None,
    rng: Seed = None,
) -> Experiment:
    """The error against the steps walked, and an interval for each top page's score and place.

    The runs grow fourfold up to `walks`, by default 64 a state and at least 100,000. A place is
    "settled" if the page's 95% interval overlaps no other's, a "tie" if another page has the very
    same PageRank, and otherwise "open".
    """
    chain, generator = as_chain(chain), as_generator(rng)
    top = min(whole_number("top", top, least=1), chain.n_states)
    walks = max(64 * chain.n_states, 100_000) if walks is None else walks
    most = run_length("walks", walks, least=REPLICAS)
    exact = exact_scores(chain, damping)
    truth = Places.of(exact)
    sizes = np.unique(np.maximum(most // 4 ** np.arange(_RUNS), REPLICAS))
    errors, overlaps = [], []
    for size in sizes:
        estimate = pagerank_by_walking(chain, damping=damping, walks=int(size), rng=generator)
        errors.append(float(abs(estimate.values - exact).sum()))
        overlaps.append(overlap(truth, Places.of(estimate.values), top))
    steps = (sizes / (1 - damping + damping * exact[is_dead_end(chain)].sum())).round().astype(int)
    leaders = Places.of(estimate.values).top(top)
    (low, high), (best, worst) = estimate.interval(), place_intervals(estimate, leaders)
    verdicts = np.where(truth.ties[leaders] > 1, "tie", np.where(best == worst, "settled", "open"))

    findings = [f"After about {steps[-1]:,} steps the L1 error is {errors[-1]:.2g}."]
    if len(sizes) > 2 and min(errors) > 1e-12:
        slope = np.polyfit(np.log(steps), np.log(errors), 1)[0]
        findings.append(f"It falls as steps^{slope:.2f}; independent walks would give steps^-0.50.")
    settled, tied, still_open = ((verdicts == kind).sum() for kind in ("settled", "tie", "open"))
    findings.append(
        f"Of the top {counted(top, 'place')}: {settled:,} settled, {still_open:,} still open, and "
        f"{tied:,} in exact ties, which no walk can settle."
    )
    tables = {
        "errors": {"walks": sizes, "steps": steps, "l1_error": errors, "top_overlap": overlaps},
        "places": {
            "state": chain.states.take(leaders),
            "score": estimate.values[leaders],
            "low": low[leaders],
            "high": high[leaders],
            "exact": exact[leaders],
            "best_place": best,
            "worst_place": worst,
            "verdict": verdicts.tolist(),
        },
    }
    return Experiment("convergence", findings, {n: table_of(t) for n, t in tables.items()})
