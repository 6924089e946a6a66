"""Learn a hidden Markov model: by counting if the states are known, and else by Baum–Welch."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy

from chainwalk.core.arrays import Flags
from chainwalk.core.chain import Chain, arcs_of, transitions_of
from chainwalk.core.checks import one_of, positive_number, whole_number
from chainwalk.core.convert import ChainLike
from chainwalk.core.errors import ConvergenceError, InputError, MixingWarning
from chainwalk.core.memory import require_memory
from chainwalk.core.states import State
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.threads import Crew
from chainwalk.core.wording import counted, listed
from chainwalk.hmm.emissions import (
    Categorical,
    Emissions,
    Gaussian,
    Poisson,
    Values,
    least_sigmas,
)
from chainwalk.hmm.evidence import require_room
from chainwalk.hmm.inference import forward_backward
from chainwalk.hmm.model import Model
from chainwalk.learning.fitting import fit
from chainwalk.learning.sequences import as_sequences, is_sequence, readings

Kind = Literal["categorical", "gaussian", "poisson"]

_TRIAL_ITERATIONS = 30
_FINALISTS = 3


@dataclass(frozen=True)
class Learnt:
    """The best `model`, and the log-likelihood at which each restart was left."""

    model: Model
    log_likelihood: float
    aic: float
    bic: float
    iterations: int
    is_converged: bool
    restarts: list[float]


def fit_labelled(
    tracks: Any,
    observations: Any,
    emissions: Kind = "categorical",
    *,
    states: Iterable[State] | None = None,
    prior: float | ChainLike = 0,
    emission_prior: float = 0,
) -> Model:
    """Learn from one track or a list of them, and what was observed along each.

    `states` and `prior` are as for `fit`, and `emission_prior` is a pseudo-count for each symbol.
    The start is uniform. A state that was never observed gets the emissions of all the data, and
    the chain's notes say so.

    Examples
    --------
    >>> fit_labelled("aabba", [1, 3, 8, 10, 2], "poisson").emissions.rates
    array([2., 9.])
    """
    known = as_sequences(tracks)
    is_by_rows = len(known.firsts) > 1 and isinstance(observations, np.ndarray)
    parts = (
        _as_parts(list(observations) if is_by_rows else observations)
        if len(known.firsts) > 1
        else _as_one(observations)
    )
    chain = fit(known, states=states, prior=prior).chain
    codes = known.within(chain.states).codes
    pooled = _pooled(emissions, parts, chain.n_states)
    pieces = [pooled.prepare(part) for part in parts]
    walked = [
        codes[first : first + length]
        for first, length in zip(known.firsts, known.lengths, strict=True)
    ]
    if list(map(len, walked)) != list(map(len, pieces)):
        raise InputError("there must be an observation, or None, for each state of each track")
    codes, values = np.concatenate(walked), np.concatenate(pieces)
    times = np.flatnonzero((codes >= 0) & pooled.is_observed(values))
    weights = scipy.sparse.csr_array(
        (np.ones(len(times)), (times, codes[times])), (len(codes), chain.n_states)
    )
    if isinstance(pooled, Categorical):
        learnt: Emissions = pooled.refit(
            values, weights, positive_number("emission_prior", emission_prior, zero=True)
        )
    else:
        learnt = pooled.refit(values, weights)
    notes = list(chain.notes)
    if unseen := chain.states.take(weights.sum(axis=0) == 0):
        notes.append(
            f"{counted(len(unseen), 'state')} unseen, with assumed emissions: {listed(unseen)}"
        )
    if isinstance(learnt, Gaussian) and (flat := chain.states.take(_is_flat(learnt, values))):
        notes.append(f"one value alone was observed, so sigma is a guess, for {listed(flat)}")
    return Model(Chain(chain.states, arcs_of(chain), notes), learnt)


def baum_welch(
    observations: Any,
    n_states: int | Model,
    emissions: Kind | None = None,
    *,
    restarts: int = 10,
    tol: float = 1e-10,
    max_iterations: int = 2_000,
    rng: Seed = None,
    progress: bool = False,
) -> Learnt:
    """Learn the start, the transitions and the emissions from observations alone.

    Parameters
    ----------
    observations
        One sequence, or a list of lists or arrays. Vector readings are the rows of an array.
    n_states
        The number of states, for random `restarts` with this kind of `emissions`: the best three
        after 30 iterations are run to the end, and the states are ordered by their emissions. Or
        a `Model` to improve, whose missing arcs stay missing.
    tol
        Stop when the log-likelihood gains less than this for each observation.

    Examples
    --------
    >>> counts = [1, 0, 2, 1, 19, 21, 20, 1, 1]
    >>> baum_welch(counts, 2, "poisson", rng=1).model.emissions.rates.round(2)
    array([ 1., 20.])
    """
    model, parts, generator = n_states, _as_parts(observations), as_generator(rng)
    is_gaussian = emissions == "gaussian" or isinstance(getattr(model, "emissions", None), Gaussian)
    if (
        is_gaussian
        and len({np.shape(part) for part in parts}) == 1
        and np.ndim(parts[0]) == 1
        and len(parts[0]) < len(parts)
    ):
        raise InputError(
            "these could be vector readings or many short sequences; give an array with a row for "
            "each time, or a list of arrays of shape (times, 1)"
        )
    most, tol = whole_number("max_iterations", max_iterations, least=1), positive_number("tol", tol)
    if isinstance(model, Model):
        guesses = [model]
    else:
        n_states = whole_number("n_states", model, least=1)
        require_memory(100 * n_states**2, f"{n_states:,} fully linked states", "start from a Model")
        pooled = _pooled(emissions, parts, n_states)
        count = whole_number("restarts", restarts, least=1)
        values = np.concatenate([pooled.prepare(part) for part in parts])
        guesses = [_guess(pooled, values, generator) for _ in range(count)]
    pieces = [guesses[0].emissions.prepare(part) for part in parts]
    runs = [_Run(guess, pieces, tol) for guess in guesses]
    with Crew(1, progress=progress, title="Learning", unit="iterations") as crew:
        for run in runs:
            run.climb(min(most, _TRIAL_ITERATIONS), crew)
        finished = []
        for run in sorted(runs, key=lambda run: -run.log_likelihood):
            run.climb(most, crew)
            finished += [run] * (not run.has_collapsed())
            if len(finished) == _FINALISTS:
                break
    if not finished:
        raise ConvergenceError(
            "in every run a state closed on a single value, where the likelihood has no maximum; "
            "take fewer states, or categorical emissions"
        )
    best = max(finished, key=lambda run: run.log_likelihood)
    if not best.is_converged:
        warnings.warn(
            f"the likelihood was still rising after {most:,} iterations", MixingWarning, 2
        )
    learnt = best.model if isinstance(model, Model) else _in_order(best.model)
    free = len(transitions_of(guesses[0].chain).targets) - 1 + learnt.emissions.n_parameters
    n_observed = max(1, int(learnt.emissions.is_observed(best.values).sum()))
    scores = (cost * free - 2 * best.log_likelihood for cost in (2, math.log(n_observed)))
    heights = [run.log_likelihood for run in runs]
    return Learnt(
        learnt,
        best.log_likelihood,
        next(scores),
        next(scores),
        best.iterations,
        best.is_converged,
        heights,
    )


class _Run:
    """`log_likelihood` is that of `model`."""

    def __init__(self, model: Model, pieces: list[Values], tol: float) -> None:
        self.model = self._next = model
        self.values, self._ends = np.concatenate(pieces), np.cumsum(list(map(len, pieces)))[:-1]
        self._tol, self.log_likelihood = tol * len(self.values), -math.inf
        self.iterations, self.is_converged = 0, False
        require_room(2 * len(self.values), model.chain.n_states)

    def climb(self, most: int, crew: Crew) -> None:
        while self.iterations < most and not self.is_converged:
            self.model = model = self._next
            arcs = transitions_of(model.chain)
            counts = np.zeros(len(arcs.targets))
            table = model.emissions.log_likelihoods(self.values)
            found = [
                forward_backward(model.chain, rows, model.start, counts)
                for rows in np.split(table, self._ends)
            ]
            height = sum(each.log_likelihood for each in found)
            self.is_converged = height - self.log_likelihood < self._tol
            self.log_likelihood = height
            is_left = np.add.reduceat(counts, arcs.offsets[:-1].astype(int)) > 0
            weights = np.where(is_left[arcs.sources()], np.maximum(counts, 1e-300), arcs.weights)
            shares = np.concatenate([each.probabilities for each in found])
            self._next = Model(
                Chain(model.chain.states, arcs._replace(weights=weights)),
                model.emissions.refit(self.values, shares),
                sum(each.probabilities[0] for each in found),
            )
            self._least_time = shares.sum(axis=0).min()
            self.iterations += 1
            crew.report(1)

    def has_collapsed(self) -> bool:
        """Whether a Gaussian state has closed on one value, or on two that happen to be near."""
        emissions = self.model.emissions
        return isinstance(emissions, Gaussian) and bool(
            _is_flat(emissions, self.values).any() or 0.5 < self._least_time < 2.5
        )


def _is_flat(emissions: Gaussian, values: Values) -> Flags:
    sigmas = emissions.sigmas.reshape(emissions.n_states, -1)
    return np.asarray(
        ((sigmas <= least_sigmas(values)) & (np.nanstd(values, axis=0) > 0)).any(axis=1)
    )


def _as_one(observations: Any) -> list[Any]:
    """What was seen along one track, which may come alone in a list."""
    is_wrapped = isinstance(observations, list) and len(observations) == 1
    return _as_parts(
        observations
        if is_wrapped
        else [observations if hasattr(observations, "shape") else list(observations)]
    )


def _as_parts(observations: Any) -> list[Any]:
    if not isinstance(observations, Iterable):
        raise InputError("observations must be a sequence, or a list of sequences")
    items: Any = observations if hasattr(observations, "shape") else list(observations)
    parts = items if isinstance(items, list) and items and is_sequence(items[0]) else [items]
    if not all(is_sequence(part) and len(part) for part in parts):
        raise InputError("each sequence must have at least one observation")
    return parts


def _pooled(kind: Kind | None, parts: list[Any], n_states: int) -> Emissions:
    """The emissions of all the data, for every state."""
    one_of("emissions", kind, Kind)
    one: Emissions
    if kind == "categorical":
        if any(len(getattr(part, "shape", ())) > 1 for part in parts):
            raise InputError("categorical observations are a column of symbols, or a list of those")
        if not (symbols := as_sequences(parts).states):
            raise InputError("every observation is missing")
        require_memory(
            60 * n_states * len(symbols), "a chance for each state and symbol", "group them"
        )
        one = Categorical(np.full((1, len(symbols)), 1 / len(symbols)), symbols)
    else:
        width = np.c_[readings(parts[0])].shape[1]
        one = (
            Poisson([1])
            if kind == "poisson"
            else Gaussian(np.zeros((1, width) if width > 1 else 1))
        )
    values = np.concatenate([one.prepare(part) for part in parts])
    if np.isnan(values).all(axis=0).any():
        raise InputError("every observation is missing")
    return one.refit(values, np.ones((len(values), 1))).take(np.zeros(n_states, int))


def _guess(pooled: Emissions, values: Values, generator: np.random.Generator) -> Model:
    """Each state starts at an observation, chosen as k-means++ does, and tends to persist."""
    n = pooled.n_states
    emissions: Emissions
    if isinstance(pooled, Categorical):
        table = pooled.probabilities * generator.exponential(size=pooled.probabilities.shape)
        emissions = Categorical(table / table.sum(axis=1, keepdims=True), pooled.symbols)
    else:
        spread = np.nanstd(values, axis=0)
        points = np.nan_to_num(
            (values - np.nanmean(values, axis=0)) / np.where(spread > 0, spread, 1)
        )
        distances = np.full((len(points), n), np.inf)
        for state in range(n):
            odds = distances.min(axis=1).clip(1e-12, 100) if state else np.ones(len(points))
            centre = points[generator.choice(len(points), p=odds / odds.sum())]
            distances[:, state] = ((points - centre) ** 2).sum(axis=1)
        nearness = np.exp(
            2 * n * (distances.min(axis=1, keepdims=True) - distances)
        ) + 1e-3 * generator.random(distances.shape)
        emissions = pooled.refit(values, nearness)
    matrix = generator.dirichlet(np.full(n, 4), n) + generator.uniform(0, 4) * np.eye(n)
    return Model(Chain.from_adjacency(matrix), emissions)


def _in_order(model: Model) -> Model:
    order = np.argsort(model.emissions.centres, kind="stable")
    chain = Chain(model.chain.states, transitions_of(model.chain).among(order))
    return Model(chain, model.emissions.take(order), model.start.values[order])
