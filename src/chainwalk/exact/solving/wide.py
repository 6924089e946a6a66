"""Floats with an exponent of their own, which neither overflow nor underflow.

The odds of crossing a deep well can be 1e-500 while the answer is an ordinary number. A wide
number m × 2^(512 e) is stored as the complex number m + e i, only so that numpy can index and
concatenate it. Arithmetic must go through this module.
"""

import math

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arcs import scaled_sum
from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.compiling import fused_multiply_add, inlined, kernel

Wides = NDArray[np.complex128]

ZERO = complex(0, -math.inf)
ONE = complex(1, 0)
_UNIT = 2.0**512
_LOG_UNIT = math.log(_UNIT)
_LOG_2_HIGH, _LOG_2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
# Mantissas stay between these, so that the product of two is a normal float.
_LOW, _HIGH = 2.0**-256, 2.0**256


@kernel
def _rescale(mantissa: float, exponent: float) -> complex:
    if mantissa == 0:
        return ZERO
    while _HIGH <= abs(mantissa) < math.inf:
        mantissa, exponent = mantissa / _UNIT, exponent + 1
    while abs(mantissa) < _LOW:
        mantissa, exponent = mantissa * _UNIT, exponent - 1
    return complex(mantissa, exponent)


@inlined
def make(mantissa: float, exponent: float) -> complex:
    if _LOW <= abs(mantissa) < _HIGH:
        return complex(mantissa, exponent)
    return _rescale(mantissa, exponent)


@inlined
def times(a: complex, b: complex) -> complex:
    return make(a.real * b.real, a.imag + b.imag)


@inlined
def over(a: complex, b: complex) -> complex:
    return make(a.real / b.real, a.imag - b.imag)


@inlined
def plus(a: complex, b: complex) -> complex:
    if a.imag == b.imag:
        return make(a.real + b.real, a.imag)
    if a.imag < b.imag:
        a, b = b, a
    return make(a.real + b.real / _UNIT, a.imag) if a.imag - b.imag == 1 else a


@inlined
def to_float(a: complex) -> float:
    if a.imag == 0:
        return a.real
    return math.ldexp(a.real, np.int32(512 * min(max(a.imag, -4.0), 4.0)))  # type: ignore[arg-type]


@inlined
def to_log(a: complex) -> float:
    return math.log(a.real) + a.imag * _LOG_UNIT


@kernel
def _from_log(log: float) -> complex:
    exponent = np.rint(log / _LOG_UNIT)
    return make(math.exp(min(max(log - exponent * _LOG_UNIT, -_LOG_UNIT), _LOG_UNIT)), exponent)


@inlined
def pack(a: complex) -> float:
    """A number from 0 to far below 2²⁵⁶ in one float: itself, or if it is tiny its logarithm."""
    return a.real if a.imag == 0 or a.real == 0 else to_log(a)


@inlined
def unpack(packed: float) -> complex:
    if packed > 0:
        return complex(packed, 0)
    return _from_log(packed) if -math.inf < packed < 0 else ZERO


@kernel
def pack_logs(logs: Floats) -> None:
    """Pack logarithms of at most 0 in place. Unlike a call of exp, this loop is vectorised."""
    for at in range(len(logs)):
        log = max(logs[at], -_LOG_UNIT / 2)
        twos = np.rint(log * (1 / math.log(2)))
        rest = fused_multiply_add(twos, -_LOG_2_LOW, fused_multiply_add(twos, -_LOG_2_HIGH, log))
        odd = even = 0.0
        for term in range(0, len(_EXP_SERIES), 2):
            odd = fused_multiply_add(odd, rest * rest, _EXP_SERIES[term])
            even = fused_multiply_add(even, rest * rest, _EXP_SERIES[term + 1])
        series = fused_multiply_add(odd, rest, even)
        # The sum's last bits are those of the biased exponent.
        biased = np.float64(twos + (2.0**52 + 1023)).view(np.int64)
        power = np.int64(biased << 52).view(np.float64)
        logs[at] = series * power if log > -_LOG_UNIT / 2 else logs[at]


def zeros(shape: int | tuple[int, int]) -> Wides:
    return np.full(shape, ZERO)


def log(values: Wides) -> Floats:
    """The natural logarithm of each magnitude."""
    with np.errstate(divide="ignore"):
        return np.log(abs(values.real)) + values.imag * _LOG_UNIT


def square_root(values: Wides) -> Wides:
    """The square roots of positive numbers."""
    roots = widen(np.sqrt(values.real) * np.where(values.imag % 2, _HIGH, 1))
    roots.imag += values.imag // 2
    return roots


@kernel
def widen(values: Floats) -> Wides:
    result = np.empty(len(values), np.complex128)
    for at in range(len(values)):
        result[at] = make(values[at], 0.0)
    return result


@kernel
def narrow(values: Wides) -> Floats:
    """The nearest floats, which may be 0 or infinite."""
    result = np.empty(len(values))
    for at in range(len(values)):
        result[at] = to_float(values[at])
    return result


@kernel
def multiply(a: Wides, b: Wides) -> Wides:
    result = np.empty(len(a), np.complex128)
    for at in range(len(a)):
        result[at] = times(a[at], b[at])
    return result


@kernel
def divide(a: Wides, b: Wides) -> Wides:
    """Each of `a` over its match in `b`, or over the one number in `b`."""
    result = np.empty(len(a), np.complex128)
    for at in range(len(a)):
        result[at] = over(a[at], b[min(at, len(b) - 1)])
    return result


@kernel
def add_into(totals: Wides, groups: Indices, values: Wides) -> Wides:
    """Add each value to the total of its group."""
    for at in range(len(values)):
        totals[groups[at]] = plus(totals[groups[at]], values[at])
    return totals


@kernel
def row_sums(offsets: Indices, weights: Floats) -> Wides:
    sums = np.empty(len(offsets) - 1, np.complex128)
    for row in range(len(sums)):
        total, scale = scaled_sum(weights, offsets[row], offsets[row + 1])
        sums[row] = over(make(total, 0.0), make(scale, 0.0))
    return sums


def shares(values: Wides, groups: Indices | None = None) -> Wides:
    """Each value over the total of its group, or of all."""
    groups = np.zeros(len(values), np.uint32) if groups is None else groups
    totals = add_into(zeros(int(groups.max()) + 1), groups, values)
    return divide(values, totals if len(totals) == 1 else totals[groups])
