"""The one place where numba is configured.

Kernels release the GIL and are run from a thread pool. numba's own ``parallel=True`` is not
used, because it kills processes that fork or that call it from two threads.
"""

from collections.abc import Callable
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for kernels. numba mixes signed and unsigned 64-bit integers into floats, and checks
# signed indices for wrapping around, so kernels say which they mean.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)


# Each is called, and then dropped, when a kernel is not on disk and has to be compiled.
before_compiling: list[Callable[[], None]] = []


@cache
def _watch_compiler() -> None:
    from numba.core import event

    def on_start(listener: Any, started: Any) -> None:
        while before_compiling:
            before_compiling.pop()()

    methods = {"on_start": on_start, "on_end": lambda *details: None}
    event.register("numba:compile", type("Watcher", (event.Listener,), methods)())


class _Deferred:
    """Stands for a compiled function. Importing numba takes a second, so it waits for a call."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> Any:
        return self._build()

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this when another kernel calls it."""
        from numba.core.registry import cpu_target

        compiled, context = self._compiled, cpu_target.typing_context
        context.refresh()  # An intrinsic has only just been registered.
        return context.resolve_value_type(compiled)

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


def _compile(function: Function, **options: Any) -> Function:
    options.update(nogil=True, error_model="numpy")

    def build() -> Any:
        import numba

        _watch_compiler()
        try:
            return numba.njit(function, cache=True, **options)
        except RuntimeError:  # No folder is writable: compile in each process instead.
            return numba.njit(function, **options)

    return cast(Function, _Deferred(build))


def kernel(function: Function) -> Function:
    """Compile a function of plain arrays on first use, and keep the result on disk."""
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract"})


def inlined(function: Function) -> Function:
    """A named step of a kernel, compiled into its callers. It may not make or return arrays.

    In exchange it counts no references to its arguments, which would cost more than the step.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _intrinsic(name: str) -> Any:
    return _Deferred(lambda: getattr(import_module("chainwalk.core.intrinsics"), name))


# Inside a kernel, starts loading array[index] into the cache. Any index is harmless.
prefetch: Callable[[NDArray[Any], Any], None] = _intrinsic("prefetch")
# The high and low words of a product.
multiply_in_full: Callable[[Any, Any], tuple[np.uint64, np.uint64]] = _intrinsic("multiply_in_full")
fused_multiply_add = _intrinsic("fused_multiply_add")


@inlined
def multiply_exactly(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and exactly what the rounding lost."""
    return a * b, fused_multiply_add(a, b, -(a * b))


@inlined
def add_exactly(total: float, term: float) -> tuple[float, float]:
    """The rounded sum, and exactly what the rounding lost (Knuth's two-sum)."""
    rounded = total + term
    term_part = rounded - total
    return rounded, (total - (rounded - term_part)) + (term - term_part)
