"""The one place where numba is configured.

Kernels release the GIL and are run from a thread pool. numba's own ``parallel=True`` is not
used, because it kills processes that fork or that call it from two threads.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for kernels. numba mixes signed and unsigned 64-bit integers into floats, and checks
# signed indices for wrapping around, so kernels say which they mean.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)


def _compile(function: Function, **options: Any) -> Function:
    options.update(nogil=True, error_model="numpy")
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # No folder is writable: compile in each process instead.
        return cast(Function, numba.njit(function, **options))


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


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], numba.intp)
    address = builder.bitcast(builder.gep(array.data, [index]), cgutils.voidptr_t)
    int32 = ir.IntType(32)
    declaration = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
    function = cgutils.get_or_insert_function(builder.module, declaration, "llvm.prefetch.p0")
    for_reading, keep_close, data_cache = int32(0), int32(3), int32(1)
    builder.call(function, [address, for_reading, keep_close, data_cache])
    return context.get_dummy_value()


def _type_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    return numba.void(array, index), _emit_prefetch


# Inside a kernel, starts loading array[index] into the cache. Any index is harmless.
prefetch: Callable[[NDArray[Any], Any], None] = intrinsic(_type_prefetch)


def _type_fused(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    signature = numba.float64(numba.float64, numba.float64, numba.float64)
    return signature, lambda context, builder, _, arguments: builder.fma(*arguments)


_fused_multiply_add = intrinsic(_type_fused)


@inlined
def multiply_exactly(a: float, b: float) -> tuple[float, float]:
    """The rounded product, and exactly what the rounding lost."""
    return a * b, _fused_multiply_add(a, b, -(a * b))


@inlined
def add_exactly(total: float, term: float) -> tuple[float, float]:
    """The rounded sum, and exactly what the rounding lost (Knuth's two-sum)."""
    rounded = total + term
    term_part = rounded - total
    return rounded, (total - (rounded - term_part)) + (term - term_part)
