"""Points as the kernels read them, and weighted sums of kernels: the heart of a decision value."""

from typing import NamedTuple

import numpy as np

from .jit import Doubles, Indices, Singles2, compiled
from .kernels import KERNELS, finish, term
from .lanes import LANES, fill, load, store
from .memory import Arena, Pointer, check_shape, open_arena, pointer, shifted, singles, workspace


class Points(NamedTuple):
    values: Pointer
    size: int  # whole blocks; the last one is filled up with zeros
    width: int


@compiled
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@compiled
def new_points(arena: Arena, count: int, width: int) -> Points:
    size = padded(count)
    values = singles(arena, size * width)
    for start in range(max(size - LANES, 0) * width, size * width, LANES):
        store(values, start, fill(0.0))
    return Points(values, size, width)


@compiled
def point_at(points: Points, index: int) -> Pointer:
    """A point's coordinates, which lie LANES apart."""
    return shifted(points.values, (index & -LANES) * points.width + (index & (LANES - 1)))


@compiled
def some_points(arena: Arena, points: Points, chosen: Pointer, count: int) -> Points:
    some = new_points(arena, count, points.width)
    for k in range(count):
        source, target = point_at(points, chosen[k]), point_at(some, k)
        for at in range(0, points.width * LANES, LANES):
            target[at] = source[at]
    return some


@compiled
def kernel_row(
    kind: int, gamma: float, point: Pointer, stride: int, points: Points, out: Pointer
) -> None:
    """Write the kernel between `point` and each of `points` into `out`."""
    for start in range(0, points.size, LANES):
        block, summed = shifted(points.values, start * points.width), fill(0.0)
        for dim in range(points.width):
            summed += term(kind, fill(point[dim * stride]), load(block, dim * LANES))
        store(out, start, finish(kind, gamma, summed))


def kernel_sums(
    kernel: str, gamma: float, rows: np.ndarray, vectors: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each of `rows`, the sum of weight times kernel over `vectors` (dimensions by vectors)."""
    check_shape(vectors, rows.shape[1], len(weights))
    weights = weights.astype(float)
    if kernel == "linear":  # its terms are unbounded, and would not cancel in single precision
        return rows @ (vectors @ weights)
    sums = np.zeros(len(rows))
    # An array from a file or from another process may be read-only, which numba takes for a type.
    arrays = [np.require(each, requirements=["C", "W"]) for each in (rows, vectors, weights)]
    with workspace(len(weights), len(vectors)) as buffer:
        _sums(KERNELS[kernel].kind, gamma, *arrays, buffer, sums)
    return sums


@compiled(entry=True)
def _sums(
    kind: int,
    gamma: float,
    rows: Singles2,
    vectors: Singles2,
    weights: Doubles,
    buffer: Indices,
    sums: Doubles,
) -> None:
    arena, (width, count) = open_arena(pointer(buffer), len(buffer)), vectors.shape
    points = new_points(arena, count, width)
    for k in range(count):
        point = point_at(points, k)
        for dim in range(width):
            point[dim * LANES] = pointer(vectors)[dim * count + k]
    similarity, factors = singles(arena, points.size), pointer(weights)
    for row in range(len(rows)):
        kernel_row(kind, gamma, shifted(pointer(rows), row * width), 1, points, similarity)
        # Four running sums, as each addition must wait for the last one to the same sum.
        first = second = third = fourth = 0.0
        for k in range(0, count - 3, 4):
            first += factors[k] * similarity[k]
            second += factors[k + 1] * similarity[k + 1]
            third += factors[k + 2] * similarity[k + 2]
            fourth += factors[k + 3] * similarity[k + 3]
        for k in range(count & -4, count):
            first += factors[k] * similarity[k]
        pointer(sums)[row] = first + second + third + fourth
