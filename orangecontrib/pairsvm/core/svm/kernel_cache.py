"""Kernel rows, computed when first needed, in memory of a fixed size."""

from typing import NamedTuple

from .jit import compiled
from .kernels import LINEAR, finish, term
from .lanes import LANES, fill, larger, load, store
from .memory import Arena, Pointer, doubles, indices, shifted, singles
from .points import Points, kernel_row, point_at


class KernelCache(NamedTuple):
    kind: int
    gamma: Pointer  # one number
    points: Points
    diagonal: Pointer
    rows: Pointer
    slots: int
    slot_of: Pointer  # -1 where a point's row is not held
    owner: Pointer
    filled: Pointer  # one counter
    stop: Pointer  # one flag; once it is set, work ends soon and its results are void


@compiled
def new_cache(
    arena: Arena, kind: int, gamma: float, points: Points, most_values: int, stop: Pointer
) -> KernelCache:
    size = points.size
    slots = max(2, min(size, most_values // size))
    diagonal, slot_of, owner = singles(arena, size), indices(arena, size), indices(arena, slots)
    own_gamma, filled, rows = doubles(arena, 1), indices(arena, 1), singles(arena, slots * size)
    own_gamma[0], filled[0] = gamma, 0
    for k in range(size):
        slot_of[k] = -1
    for start in range(0, size, LANES):
        summed = fill(0.0)
        for dim in range(points.width if kind == LINEAR else 0):  # a distance to itself is zero
            values = load(points.values, start * points.width + dim * LANES)
            summed += term(kind, values, values)
        store(diagonal, start, finish(kind, gamma, summed))
    return KernelCache(kind, own_gamma, points, diagonal, rows, slots, slot_of, owner, filled, stop)


@compiled
def row_of(cache: KernelCache, index: int, keep: int) -> Pointer:
    """A point's kernel row. A new one replaces the oldest, unless that belongs to `keep`."""
    if cache.slot_of[index] < 0:
        _compute(cache, index, keep)
    return shifted(cache.rows, cache.slot_of[index] * cache.points.size)


@compiled
def _compute(cache: KernelCache, index: int, keep: int) -> None:
    slot = cache.filled[0]
    if slot >= cache.slots:
        cache.filled[0] += slot % cache.slots == cache.slot_of[keep]
        slot = cache.filled[0] % cache.slots
        cache.slot_of[cache.owner[slot]] = -1
    cache.filled[0] += 1
    cache.owner[slot], cache.slot_of[index] = index, slot
    points, row = cache.points, shifted(cache.rows, slot * cache.points.size)
    width = 0 if cache.stop[0] else points.width
    ready = Points(points.values, points.size, width)
    kernel_row(cache.kind, cache.gamma[0], point_at(points, index), LANES, ready, row)


@compiled
def triple_gamma(cache: KernelCache) -> None:
    """The kernel at three times gamma is its cube, so no distance is measured again."""
    cache.gamma[0] *= 3
    for start in range(0, min(cache.filled[0], cache.slots) * cache.points.size, LANES):
        values = larger(load(cache.rows, start), fill(1e-6))  # clear of slow denormal numbers
        store(cache.rows, start, values * values * values)
