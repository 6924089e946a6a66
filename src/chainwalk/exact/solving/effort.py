"""How much work the solver may spend before it tries another way, or gives up."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Effort(NamedTuple):
    """Limits on the dense core, fill, sparse products, Krylov restarts and dense products."""

    dense_states: int
    extra_arcs: float
    work: float
    restarts: int
    dense_work: float = float("inf")


BRIEF = Effort(dense_states=3_000, extra_arcs=5e6, work=2e8, restarts=4, dense_work=5e10)
USUAL = Effort(dense_states=5_000, extra_arcs=2e7, work=4e9, restarts=40)
UTMOST = Effort(dense_states=14_000, extra_arcs=1.5e8, work=6e10, restarts=40)

# The efforts to try in turn.
efforts: ContextVar[tuple[Effort, ...]] = ContextVar("efforts", default=(USUAL, UTMOST))


@contextmanager
def only(*allowed: Effort) -> Iterator[None]:
    """Within this block, raise `ConvergenceError` sooner than go beyond these efforts."""
    token = efforts.set(allowed)
    try:
        yield
    finally:
        efforts.reset(token)
