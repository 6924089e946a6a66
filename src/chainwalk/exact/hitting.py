"""Whether and when a walker first reaches a set of states.

Which probabilities are 0 or 1, and which times are infinite, is read from the arcs. Only the
remaining states go to the solver.
"""

import numpy as np

from chainwalk.core.arrays import Flags, Floats
from chainwalk.core.chain import Chain, arcs_of, transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution, as_mask
from chainwalk.core.errors import ChainwalkError, ConvergenceError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.core.states import State
from chainwalk.core.wording import quoted
from chainwalk.exact.propagation import require_steppable
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import DEFAULT_TOL, Passage, method_for
from chainwalk.exact.solving.wide import Wides
from chainwalk.exact.stationary import equilibrium_of
from chainwalk.structure.classification import classify, is_recurrent
from chainwalk.structure.reach import able_to_reach

Targets = State  # A state, or a collection of states.


def hitting_probability(
    chain: ChainLike, targets: Targets, *, tol: float = DEFAULT_TOL
) -> StateVector:
    """From each state, the probability of ever reaching one of the `targets`.

    Where the graph is too tangled to eliminate, `error_bound` holds for each entry.

    Examples
    --------
    >>> hitting_probability([[1, 0, 0], [0.25, 0.25, 0.5], [0, 0, 1]], 0).values
    array([1.        , 0.33333333, 0.        ])
    """
    chain = as_chain(chain)
    is_possible, is_certain = _prospects(chain, as_mask(chain.states, targets, "targets"))
    passage = Passage(arcs_of(chain), is_possible & ~is_certain, tol)
    values, error = passage.expectation(is_certain.astype(np.float64))
    return StateVector(chain.states, wide.narrow(values).clip(max=1), method_for(error), error)


def hitting_time(chain: ChainLike, targets: Targets, *, tol: float = DEFAULT_TOL) -> StateVector:
    """From each state, the expected steps to reach one of the `targets`.

    It is 0 on the targets, and infinite wherever they might never be reached. Where the graph is
    too tangled to eliminate, `error_bound` is the relative error of each entry.

    Examples
    --------
    >>> hitting_time([[0.5, 0.5, 0], [0, 0, 1], [0, 0, 1]], 1).values
    array([ 2.,  0., inf])
    """
    chain = as_chain(chain)
    is_target = as_mask(chain.states, targets, "targets")
    _, is_certain = _prospects(chain, is_target)
    times, error = Passage(arcs_of(chain), is_certain & ~is_target, tol).times()
    values = np.where(is_certain, as_steps(chain, times), np.inf)
    return StateVector(chain.states, values, method_for(error), error)


def commute_time(chain: ChainLike, a: State, b: State, *, tol: float = DEFAULT_TOL) -> float:
    """The expected steps from `a` to `b` and back again.

    Examples
    --------
    >>> commute_time([[0.5, 0.5], [0.25, 0.75]], 0, 1)
    6.0
    """
    chain = as_chain(chain)
    return hitting_time(chain, [b], tol=tol)[a] + hitting_time(chain, [a], tol=tol)[b]


def return_time(chain: ChainLike, *, tol: float = DEFAULT_TOL) -> StateVector:
    """For each state, the expected steps until a walker is there again; infinite if transient.

    This is 1 over the state's stationary probability in its class (Kac's lemma). Where that
    is found by iteration, `tol` is its L1 error, and `error_bound` is the times' relative error.

    Examples
    --------
    >>> return_time([[0.5, 0.5], [0.25, 0.75]]).values
    array([3. , 1.5])
    """
    chain = as_chain(chain)
    recurrent, (probabilities, method, error) = is_recurrent(chain), equilibrium_of(chain, tol)
    if error:  # An L1 error says little about the inverse of a small probability.
        least = float(wide.narrow(probabilities)[recurrent].min())
        if least <= 2 * error:
            raise ConvergenceError(
                f"the smallest stationary probability is not known to within {error:.1g}, so its "
                "inverse cannot be proven; lower tol"
            )
        error /= least - error
    divisors = np.where(recurrent, probabilities, wide.ONE)
    steps = as_steps(chain, wide.divide(np.full(chain.n_states, wide.ONE), divisors))
    return StateVector(chain.states, np.where(recurrent, steps, np.inf), method, error)


def first_passage(chain: ChainLike, start: Distribution, targets: Targets, steps: int) -> Floats:
    """The probability that the `targets` are first reached at time 0, 1, ..., `steps`.

    Examples
    --------
    >>> first_passage([[0.5, 0.5], [0, 1]], 0, 1, 3)
    array([0.   , 0.5  , 0.25 , 0.125])
    """
    chain, steps = as_chain(chain), whole_number("steps", steps)
    require_memory(8 * steps, f"{steps:,} probabilities", "ask for fewer steps")
    require_steppable(transitions_of(chain), steps)
    waiting = as_distribution(chain.states, start, "start")
    positions = np.flatnonzero(as_mask(chain.states, targets, "targets"))
    arrivals = np.empty(steps + 1)
    for time in range(steps + 1):
        arrivals[time] = waiting[positions].sum()
        waiting[positions] = 0
        waiting = transitions_of(chain).carry(waiting)
    return arrivals


def as_steps(chain: Chain, times: Wides) -> Floats:
    """Finite times as floats. Infinity means never, so a time that overflows is refused."""
    values = wide.narrow(times)
    if np.isinf(values).any():
        digits = wide.log(times) / np.log(10)
        raise ChainwalkError(
            f"the expected time at the state {quoted(chain.states[int(digits.argmax())])} is "
            f"finite, but at about 1e{digits.max():.0f} steps it is too large for a float"
        )
    return values


def _prospects(chain: Chain, is_target: Flags) -> tuple[Flags, Flags]:
    """The states from which the targets may be reached, and those from which they must be."""
    if classify(chain).is_irreducible:
        return np.ones_like(is_target), np.ones_like(is_target)
    is_possible = able_to_reach(chain, is_target)
    return is_possible, ~able_to_reach(chain, ~is_possible, avoiding=is_target)
