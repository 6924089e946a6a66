"""Was a simulation long enough to forget where it started?

A run that is stuck in one region looks well mixed from the inside. So probes are launched from
several origins, among them the states that the run visited most and least, and their ends are
compared. Once the chain has mixed, the origin no longer shows. This is a statistical check: a
pass is evidence, not proof.
"""

import warnings
from collections import Counter

import numpy as np
import scipy

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain
from chainwalk.core.errors import MixingWarning
from chainwalk.core.states import State, States
from chainwalk.core.threads import Crew
from chainwalk.structure.classification import classify, is_recurrent
from chainwalk.walks.engine import Starts, Walkers

PROBES = 512
_SPREAD_ORIGINS = 6
_BINS = 8
_SIGNIFICANCE = 1e-3


def warn_unless_mixed(
    chain: Chain, shares: Floats, steps: int, probes: int, key: np.uint64, crew: Crew
) -> None:
    """Warn if `steps` steps do not erase the start.

    `shares` is the run's estimate, and the chain has one recurrent class.
    """
    if shares[~is_recurrent(chain)].any():
        warn_unmixed("walkers were still in transient states")
    elif not _origins_are_forgotten(chain, shares, steps, probes, key, crew):
        warn_unmixed("walks from different states still end in different places")


def histograms_differ(first: Counter[State], second: Counter[State]) -> bool:
    """Whether two histograms differ beyond chance, in order of label if those are integers."""
    states = States.found(first | second)
    positions = [states.positions(list(counts.elements())) for counts in (first, second)]
    origin_of = np.repeat([0, 1], list(map(len, positions)))
    return not _is_independent(origin_of, np.concatenate(positions))


def warn_unmixed(fault: str) -> None:
    warnings.warn(
        f"the run was too short to mix ({fault}), so the estimate may be off by more than its "
        "standard error; take more steps, or call stationary for the exact answer",
        MixingWarning,
        stacklevel=4,
    )


def _origins_are_forgotten(
    chain: Chain, shares: Floats, steps: int, probes: int, key: np.uint64, crew: Crew
) -> bool:
    origins = _choose_origins(chain, shares)
    origin_of = np.arange(probes) % len(origins)
    walkers = Walkers(chain, Starts(chain, None), range(probes), ~key)
    walkers.positions[:] = origins[origin_of]
    taken = 0
    while taken < steps:
        stride = min(max(taken, 8), steps - taken)
        walkers.advance(stride, crew)
        taken += stride
        features = shares[walkers.positions], walkers.positions
        if all(_is_independent(origin_of, feature) for feature in features):
            return True
    return len(origins) == 1


def _choose_origins(chain: Chain, shares: Floats) -> Integers:
    # Walkers in different cyclic subclasses never meet, so all origins come from one.
    busiest = chain.states[int(shares.argmax())]
    subclasses = classify(chain).cyclic_subclasses(busiest)
    members = subclasses.positions(int(subclasses.sizes.argmax()))
    by_share = members[np.argsort(shares[members], kind="stable")]
    least_visited = by_share[: max(1, np.count_nonzero(shares[members] == 0))]
    spread = [
        states[np.linspace(0, len(states) - 1, _SPREAD_ORIGINS).astype(int)]
        for states in (members, least_visited)
    ]
    return np.unique(np.concatenate([*spread, by_share[-1:]]))


def _is_independent(origin_of: Integers, feature: Floats | Integers) -> bool:
    """Pearson's test of the origins against the feature's quantiles."""
    cuts = np.unique(np.quantile(feature, np.linspace(0, 1, _BINS + 1), method="lower"))
    bin_of = np.searchsorted(cuts, feature)
    counts = np.bincount(
        origin_of * len(cuts) + bin_of, minlength=(origin_of.max() + 1) * len(cuts)
    )
    observed = counts.reshape(-1, len(cuts))
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(feature)
    freedom = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    statistic = ((observed - expected) ** 2 / expected).sum()
    return bool(freedom == 0 or scipy.special.chdtrc(freedom, statistic) > _SIGNIFICANCE)
