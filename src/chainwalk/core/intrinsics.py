"""Machine instructions that numba does not offer. Kernels get them from `compiling`."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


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


def _type_fused(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    signature = numba.float64(numba.float64, numba.float64, numba.float64)
    return signature, lambda context, builder, _, arguments: builder.fma(*arguments)


def _emit_full_product(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word, double = ir.IntType(64), ir.IntType(128)
    product = builder.mul(*(builder.zext(factor, double) for factor in arguments))
    halves = [builder.trunc(half, word) for half in (builder.lshr(product, double(64)), product)]
    return context.make_tuple(builder, signature.return_type, halves)


def _type_full_product(typing_context: Any, a: Any, b: Any) -> Any:
    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64), _emit_full_product


multiply_in_full = intrinsic(_type_full_product)
prefetch = intrinsic(_type_prefetch)
fused_multiply_add = intrinsic(_type_fused)
