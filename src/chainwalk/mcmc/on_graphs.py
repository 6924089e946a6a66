"""Metropolis–Hastings as a walk on a graph: the graph proposes, and rejections are self-loops."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from chainwalk.core.arrays import Flags, Floats
from chainwalk.core.chain import Chain, transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, StateFunction, as_distribution, values_of
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.weights import arcs_from_edges, as_floats
from chainwalk.core.wording import listed, quoted
from chainwalk.mcmc.acceptance import log_acceptance
from chainwalk.structure.classification import classify
from chainwalk.structure.derived import lazy
from chainwalk.walks.estimators import estimate_stationary

_SMALLEST = float(np.nextafter(0, 1))


def metropolis_chain(
    graph: ChainLike | ImplicitChain, target: StateFunction, *, log: bool = False
) -> Chain | ImplicitChain:
    """The sampler whose stationary distribution is `target`, as a chain to analyse or to walk.

    Parameters
    ----------
    graph
        Proposes each move. A one-way edge is never accepted. An implicit graph gives an implicit
        chain, which cannot be checked for being connected.
    target
        A weight for each state, or with `log` its logarithm: a function, a mapping or an array.

    Raises
    ------
    InputError
        If one-way edges or zeros in the target leave the sampler disconnected.

    Examples
    --------
    >>> import chainwalk as cw
    >>> star = Chain.from_edges([(0, 1), (0, 2), (0, 3)], directed=False)
    >>> cw.stationary(metropolis_chain(star, [1, 2, 3, 4])).values
    array([0.1, 0.2, 0.3, 0.4])
    """
    if isinstance(graph, ImplicitChain):
        return _implicit_sampler(graph, target, log)
    graph = as_chain(graph)
    log_target = _log_target(graph.states, target, log)
    proposal = transitions_of(graph)
    sources, (accepted, rejected) = proposal.sources(), _split_proposals(graph, log_target)
    ends = np.tile(sources, 2), np.concatenate([proposal.targets, sources])
    weights = np.concatenate([accepted, rejected])
    sampler = Chain(graph.states, arcs_from_edges(graph.states, *ends, weights))
    _require_connected(sampler, log_target > -np.inf)
    return sampler


def acceptance_rate(graph: ChainLike, target: StateFunction, *, log: bool = False) -> float:
    """The exact share of proposals that `metropolis_chain` accepts in equilibrium."""
    graph = as_chain(graph)
    log_target = _log_target(graph.states, target, log)
    shares = as_distribution(graph.states, np.exp(log_target - log_target.max()), "target")
    return float(shares[transitions_of(graph).sources()] @ _split_proposals(graph, log_target)[0])


def sample_uniform(
    graph: ChainLike | ImplicitChain,
    count: int,
    *,
    steps: int = 1_000,
    start: Distribution = None,
    rng: Seed = None,
) -> list[State]:
    """Independent, uniform states: the ends of `count` Metropolis–Hastings walks of `steps` steps.

    A `MixingWarning` says if the walks were too short.
    """
    count, generator = whole_number("count", count, least=1), as_generator(rng)
    sampler = metropolis_chain(graph, lambda state: 1)
    # Holding now and then removes the period that a regular bipartite graph would have.
    sampler = (
        _sometimes_holding(sampler) if isinstance(sampler, ImplicitChain) else lazy(sampler, 0.1)
    )
    ends = estimate_stationary(
        sampler, method="parallel", steps=steps, walkers=count, start=start, rng=generator
    )
    positions = np.repeat(np.arange(len(ends)), (ends.values * count).round().astype(int))
    return list(ends.states.take(generator.permutation(positions)))


def _sometimes_holding(sampler: ImplicitChain) -> ImplicitChain:
    def successors(state: State) -> dict[State, float]:
        row = sampler.out_edges(state).as_dict()
        return row | {state: row.get(state, 0) + 1 / 9}

    return ImplicitChain(successors)


def _log_target(states: States, target: StateFunction, log: bool) -> Floats:
    if callable(target):
        values = as_floats([target(state) for state in states], "target")
    else:
        values = values_of(states, target, missing=-np.inf if log else 0)
    logs = _as_logs(values, log, states.__getitem__)
    if logs.max() == -np.inf:
        raise InputError("target: no state has a positive weight")
    return logs


def _as_logs(values: Floats, log: bool, label_at: Callable[[int], State]) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = values if log else np.log(values)
    if not (is_valid := logs < np.inf).all():
        at = int(is_valid.argmin())
        hint = "; for log-weights, pass log=True" * bool(values[at] < 0)
        raise InputError(f"target is {values[at]:g} at the state {quoted(label_at(at))}{hint}")
    return logs


def _split(forward: Floats, backward: Floats, here: Floats, there: Floats) -> tuple[Floats, Floats]:
    """The accepted and rejected parts of proposals. From a state of weight 0, all are accepted."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = log_acceptance(there, here, np.log(backward) - np.log(forward))
    logs = np.where((here == -np.inf) | (forward == 0), 0, logs)
    # A move that is merely improbable must stay an arc, or the sampler would fall apart.
    accepted = np.where(logs > -np.inf, np.maximum(forward * np.exp(logs), _SMALLEST), 0)
    return accepted, forward * -np.expm1(logs) + 0.0


def _split_proposals(graph: Chain, log_target: Floats) -> tuple[Floats, Floats]:
    proposal = transitions_of(graph)
    sources, targets = proposal.sources().astype(np.int64), proposal.targets.astype(np.int64)
    backward = np.asarray(proposal.to_sparse()[targets, sources])
    return _split(proposal.weights, backward, log_target[sources], log_target[targets])


def _require_connected(sampler: Chain, in_support: Flags) -> None:
    found = classify(sampler)
    class_of = found.recurrent_class_index
    if len(found.recurrent_classes) > 1:
        apart = sampler.states.take((class_of >= 0) & (class_of != class_of[in_support.argmax()]))
        raise InputError(
            f"one-way edges, missing edges or zeros in the target cut {listed(apart)} off from "
            f"{quoted(sampler.states[int(in_support.argmax())])}, so the sampler would not reach "
            "the target; propose on a graph that links the target's states both ways"
        )


def _implicit_sampler(graph: ImplicitChain, target: StateFunction, log: bool) -> ImplicitChain:
    if not (callable(target) or hasattr(target, "items")):
        raise InputError("on an implicit graph, target must be a function or a mapping")
    given = {} if callable(target) else dict(target.items())
    weight_of = target if callable(target) else lambda s: given.get(s, -math.inf if log else 0)

    @lru_cache(100_000)
    def log_target(state: State) -> float:
        return float(_as_logs(as_floats([weight_of(state)], "target"), log, lambda _: state)[0])

    @lru_cache(10_000)
    def chances(state: State) -> dict[State, float]:
        row = graph.out_edges(state)
        total = sum(row.weights)
        return {end: weight / total for end, weight in row.as_dict().items()} or {state: 1.0}

    def successors(state: State) -> dict[State, float]:
        forward, here = chances(state), np.array(log_target(state))
        there = np.array([log_target(end) for end in forward])
        # A state of weight 0 is never entered, so it need not be asked.
        backward = [
            chances(end).get(state, 0) if log_target(end) > -math.inf else 0 for end in forward
        ]
        accepted, rejected = _split(np.array([*forward.values()]), np.array(backward), here, there)
        row = dict(zip(forward, accepted.tolist(), strict=True))
        return row | {state: row.get(state, 0) + float(rejected.sum())}

    return ImplicitChain(successors)
