"""Rows as points, laid out for the kernel: in blocks of LANES points, dimension after dimension."""

from typing import NamedTuple

from .jit import compiled
from .kernels import finish, term
from .lanes import LANES, fill, load, store
from .memory import Arena, Pointer, shifted, singles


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
