"""Kernels, compiled, one row at a time.

`points` is always a float32 array with one *column* for each point, so that the inner loops
run over contiguous memory and vectorise.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit

RBF, LAPLACIAN, LINEAR = range(3)
KERNELS = {"rbf": RBF, "laplacian": LAPLACIAN, "linear": LINEAR}

# Without "reassoc": with it, freshly compiled code and cached code round differently.
FAST_MATH = {"nnan", "ninf", "nsz", "contract"}
_compile: Any = partial(njit, nogil=True, fastmath=FAST_MATH, error_model="numpy")
compiled = _compile(cache=True, no_cfunc_wrapper=True)
# For what only compiled code calls, and what allocates nothing: with no wrapper it compiles
# sooner, and with no atomic reference counts a small solver step is cheaper.
compiled_in_place = _compile(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)

f32 = np.float32


class Setting(NamedTuple):
    """What an SVM needs besides its rows and columns."""

    kernel: str
    C: float
    gamma: float
    per_column: bool  # whether gamma is divided by the number of columns

    def gamma_for(self, columns: int) -> float:
        return self.gamma / max(columns, 1) if self.per_column else self.gamma


@compiled_in_place
def _exp2(power: np.float32) -> np.float32:
    """2**power for power <= 0. A polynomial, because a call to libm would not vectorise."""
    power = max(power, f32(-60))  # stays clear of slow denormal numbers
    whole = np.floor(power + f32(0.5))
    rest = power - whole
    series = f32(1.5403530e-4) * rest + f32(1.3400432e-3)
    series = series * rest + f32(9.6181291e-3)
    series = series * rest + f32(5.5503272e-2)
    series = series * rest + f32(2.4022651e-1)
    series = series * rest + f32(6.9314720e-1)
    scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return (series * rest + f32(1)) * scale


@compiled_in_place
def _term(kind: int, first: np.float32, second: np.float32) -> np.float32:
    """What one coordinate adds to a distance, or to a dot product."""
    if kind == RBF:
        return (first - second) * (first - second)
    if kind == LAPLACIAN:
        return abs(first - second)
    return first * second


@compiled_in_place
def kernel_row(
    kind: int, gamma: float, point: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    """Write the kernel between `point` and each of `points` into `out`."""
    width, count = points.shape
    for k in range(count):
        out[k] = 0
    # Three coordinates a pass save two thirds of the traffic to `out`. They are added one by one,
    # which leaves the compiler no choice of what to fuse, and so no second way to round.
    for axis in range(0, width - 2, 3):
        first, second, third = points[axis], points[axis + 1], points[axis + 2]
        x, y, z = point[axis], point[axis + 1], point[axis + 2]
        for k in range(count):
            total = out[k] + _term(kind, x, first[k]) + _term(kind, y, second[k])
            out[k] = total + _term(kind, z, third[k])
    for axis in range(width - width % 3, width):
        first, x = points[axis], point[axis]
        for k in range(count):
            out[k] += _term(kind, x, first[k])
    if kind != LINEAR:
        rate = f32(-gamma / np.log(2))
        for k in range(count):
            out[k] = _exp2(rate * out[k])


@_compile(fastmath={"reassoc", *FAST_MATH})  # a sum vectorises only if it may be reordered
def _dot(weights: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for k in range(len(weights)):
        total += weights[k] * values[k]
    return total


@compiled
def weighted_kernel_sums(
    kind: int, gamma: float, rows: np.ndarray, points: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each of `rows`, the sum over `points` of weight times kernel."""
    sums = np.empty(len(rows))
    similarity = np.empty(len(weights), np.float32)
    for row in range(len(rows)):
        kernel_row(kind, gamma, rows[row], points, similarity)
        sums[row] = _dot(weights, similarity)
    return sums
