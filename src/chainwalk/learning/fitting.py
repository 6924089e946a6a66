"""Maximum likelihood: each transition's probability is its share of the departures from its state.

Likelihoods are conditional on the first states of each sequence, and on those after each gap.
"""

import os
import re
from collections.abc import Iterable
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.chain import Chain, arcs_of, is_dead_end
from chainwalk.core.checks import positive_number, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.edges import is_data_frame
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.core.states import State, States
from chainwalk.core.wording import counted, listed
from chainwalk.learning.counting import count_pairs
from chainwalk.learning.fitted import Fit, log_probability
from chainwalk.learning.sequences import Sequences, as_sequences

MOST_ORDER = 32
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|xlsx|parquet|gz)$", re.I)


def fit(
    sequences: Any,
    *,
    states: Iterable[State] | None = None,
    order: int = 1,
    prior: float | ChainLike = 0,
    **columns: Any,
) -> Fit:
    """Learn a chain from one sequence or many. Nothing is counted across None or NaN.

    Parameters
    ----------
    sequences
        A list, array, series or string; a list of lists or arrays; the rows of a 2-D array; a
        data frame; or the result of `walk` or `read_sequences`. A tuple within a list is a label.
    states
        All the states, in order, including any that were never seen.
    order
        How many past states matter. From 2 on, the chain's states are tuples; 0 is independence.
    prior
        Dirichlet pseudo-counts: a number for every transition, or a graph whose weights give
        them. The probabilities are then posterior means.
    state, id, time, regular, day_first
        For a data frame, as for `read_sequences`.

    Examples
    --------
    >>> fitted = fit("xyxxyz")
    >>> fitted.counts.toarray()
    array([[1, 2, 0],
           [1, 0, 1],
           [0, 0, 0]])
    >>> fitted.unknown
    ['z']
    """
    observed, order = observations(sequences, columns), checked_order(order)
    if states is not None:
        observed = observed.within(States.of(states))
    elif not isinstance(prior, Real) and order < 2:
        observed = observed.within(as_chain(prior).states)
    symbols, chains = observed.states, observed.windows(order) if order > 1 else observed
    if order > 1 and isinstance(prior, Real) and prior:
        require_memory(
            60 * len(symbols) ** (order + 1), f"a prior of order {order}", "leave it out"
        )
        chains = chains.within(States.distinct(list(product(symbols, repeat=order))))
    elif order > 1 and not isinstance(prior, Real):
        chains = chains.within(as_chain(prior).states)
    n, codes = len(chains.states), chains.codes
    if order == 0:
        counts = count_pairs(np.zeros_like(codes), codes, (1, n))
    else:
        counts = count_pairs(codes[:-1], codes[1:], (n, n))
    if not counts.nnz:
        needed = "an observation" if order == 0 else f"{order + 1} observations in a row"
        assumed = f" ({', '.join(observed.notes)})" * bool(observed.notes)
        cure = "; if that id only numbers the rows, pass id='none'" * ("id from" in assumed)
        raise InputError(f"there is nothing to count: no sequence has {needed}{assumed}{cure}")
    pseudo = _pseudo_counts(prior, chains.states, len(symbols), order)
    weights = counts if pseudo is None else counts + pseudo
    if order == 0:
        require_memory(30 * weights.nnz * n, f"{n:,} equal rows", "count the states instead")
        weights = weights[np.zeros(n, int)]
    unknown = chains.states.take((np.diff(counts.indptr) == 0) if order else slice(0))
    notes = list(observed.notes)
    if unknown:
        fate = "left as dead ends" if pseudo is None else "left to the prior"
        notes.append(
            f"{counted(len(unknown), 'state')} never left, so unknown and {fate}: {listed(unknown)}"
        )
    openings = np.bincount(chains.openings(), minlength=n)
    return Fit(
        chain=Chain(chains.states, Arcs.from_sparse(weights.astype(float)), notes),
        counts=counts,
        initial=StateVector(
            chains.states, openings / openings.sum(), "counting first states", None
        ),
        unknown=unknown,
        order=order,
        observed=observed,
        has_prior=pseudo is not None,
    )


def log_likelihood(
    chain: ChainLike, sequence: Any, *, start: Distribution = None, **columns: Any
) -> float:
    """The log probability of the steps of one sequence or many, which is −inf if one cannot occur.

    It is conditional on each first state, unless `start` gives their distribution. A chain of
    higher order, whose states are tuples, takes the plain states; a history that it lacks
    cannot occur.

    Examples
    --------
    >>> round(np.exp(log_likelihood([[0.5, 0.5], [0.25, 0.75]], [0, 1, 1])).item(), 3)
    0.375
    """
    fitted = chain if isinstance(chain, Fit) else None
    chain, observed = as_chain(chain), observations(sequence, columns)
    if fitted is not None:
        fitted.observed.states.positions(observed.states)
    if fitted is not None and fitted.order == 0:
        codes = observed.within(chain.states).codes
        return log_probability(
            count_pairs(np.zeros_like(codes), codes, (1, chain.n_states)), chain.matrix
        )
    first = chain.states[0]
    if isinstance(first, tuple) and not any(state in chain.states for state in observed.states):
        observed = observed.windows(len(first))
        if not all(state in chain.states for state in observed.states):
            return -np.inf
    observed = observed.within(chain.states)
    steps = count_pairs(observed.codes[:-1], observed.codes[1:], chain.weights.shape)
    if fitted is not None and (
        blind := chain.states.take(is_dead_end(chain) & (steps.sum(axis=1) > 0))
    ):
        raise InputError(
            f"the fit never saw a step from {listed(blind)}; fit with a prior= to score one"
        )
    total = log_probability(steps, chain.matrix)
    if start is not None:
        with np.errstate(divide="ignore"):
            total += np.log(
                as_distribution(chain.states, start, "start")[observed.openings()]
            ).sum()
    return float(total)


def observations(given: Any, columns: dict[str, Any]) -> Sequences:
    if unknown := set(columns) - {"state", "id", "time", "regular", "day_first"}:
        raise InputError(
            f"there is no option {unknown.pop()}=; a data frame takes state=, id= and time="
        )
    if hasattr(given, "to_timestamp") and hasattr(given.index, "year") and given.ndim == 1:
        given, columns = given.to_frame("state"), {"state": "state"} | columns
    if is_data_frame(given):
        from chainwalk.learning.tables import from_frame

        return from_frame(given, **columns)
    if columns:
        raise InputError(f"{next(iter(columns))}= is for a data frame")
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _FILE_NAME.search(given)):
        raise InputError(f"to fit a file, read it first: cw.read_sequences({str(given)!r})")
    return as_sequences(given)


def checked_order(order: int) -> int:
    if (order := whole_number("order", order)) > MOST_ORDER:
        raise InputError(f"order may be at most {MOST_ORDER}")
    return order


def _pseudo_counts(prior: Any, states: States, n_symbols: int, order: int) -> Sparse | None:
    if not isinstance(prior, Real):
        graph = as_chain(prior)
        if order == 0 or set(graph.states) != set(states):
            raise InputError("a prior graph needs the same states as the fit, and an order above 0")
        return arcs_of(graph).among(graph.states.positions(states)).to_sparse()
    if positive_number("prior", prior, zero=True) == 0:
        return None
    rows = len(states) if order else 1
    require_memory(60 * rows * n_symbols, "a prior on every transition", "give it as a graph")
    # In lexical order, a tuple's successors are the run that begins with its tail.
    targets = (np.arange(rows * n_symbols) % len(states)).astype(np.int32)
    arrays = np.full(len(targets), float(prior)), targets, np.arange(rows + 1) * n_symbols
    return scipy.sparse.csr_array(arrays, shape=(rows, len(states)))
