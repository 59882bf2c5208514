"""Solve an SVM's dual problem, with a cache of kernel rows.

With signs y, kernel K and one coefficient b for each point, it solves

    maximise  y.b - b.K.b / 2    where  sum(b) = 0  and  0 <= y[i] b[i] <= bound[i].

It keeps the gradient y - K.b up to date for every point, so a point with a bound of zero
takes no part in training, and yet its decision value is at hand: y - gradient + bias.
Working pairs are chosen by second-order gain (Fan, Chen and Lin, 2005).
"""

from typing import NamedTuple

import numpy as np

from .jit import compiled
from .kernels import LINEAR, finish, term
from .lanes import LANES, fill, larger, largest, load, store, tag_of, tagged
from .memory import CACHE_VALUES, NEXT_FREE, Arena, Pointer, doubles, indices, shifted, singles
from .sums import Points, kernel_row, point_at, some_points

BLOCKED = -1e30
FLATTEST = 1e-6  # curvature, as between two equal points
BURST = 40  # steps on all points, before those at rest are set aside
FEWEST_TO_SET_ASIDE = 200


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


class Dual(NamedTuple):
    """The problem above, and how far its solution has come."""

    size: int
    index_mask: int  # the bits that an index needs
    signs: Pointer
    bounds: Pointer
    coefficients: Pointer
    gradient: Pointer
    # 0 or BLOCKED, added to a value in place of a branch.
    may_rise: Pointer
    may_fall: Pointer


@compiled
def new_dual(arena: Arena, signs: Pointer, size: int) -> Dual:
    """All coefficients and bounds at zero; `set_bounds` comes next."""
    bounds, coefficients = doubles(arena, size), doubles(arena, size)
    gradient, may_rise, may_fall = singles(arena, size), singles(arena, size), singles(arena, size)
    for k in range(size):
        bounds[k] = coefficients[k] = 0
    for start in range(0, size, LANES):
        store(gradient, start, load(signs, start))
        store(may_rise, start, fill(BLOCKED))
        store(may_fall, start, fill(BLOCKED))
    index_mask = 1
    while index_mask < size - 1:
        index_mask = 2 * index_mask + 1
    return Dual(size, index_mask, signs, bounds, coefficients, gradient, may_rise, may_fall)


@compiled
def _room(dual: Dual, k: int) -> tuple[float, float]:
    """How far a coefficient may rise, and how far it may fall."""
    bound, coefficient = dual.bounds[k], dual.coefficients[k]
    top = bound if dual.signs[k] > 0 else 0.0
    return top - coefficient, coefficient - (top - bound)


@compiled
def _mark(dual: Dual, k: int) -> None:
    rise, fall = _room(dual, k)
    rounding = 1e-9 * dual.bounds[k]
    dual.may_rise[k] = 0.0 if rise > rounding else BLOCKED
    dual.may_fall[k] = 0.0 if fall > rounding else BLOCKED


@compiled
def _steepest(dual: Dual, direction: float) -> int:
    """The point that gains most by rising (1) or by falling (-1)."""
    may_move, best = dual.may_rise if direction > 0 else dual.may_fall, fill(2 * BLOCKED)
    for start in range(0, dual.size, LANES):
        pull = fill(direction) * load(dual.gradient, start) + load(may_move, start)
        best = larger(best, tagged(pull, start, dual.index_mask))
    return tag_of(largest(best), dual.index_mask)


@compiled
def move(cache: KernelCache, dual: Dual, index: int, change: float) -> None:
    row = row_of(cache, index, index)
    for start in range(0, dual.size, LANES):
        store(dual.gradient, start, load(dual.gradient, start) - fill(change) * load(row, start))
    dual.coefficients[index] += change
    _mark(dual, index)


@compiled
def set_bounds(cache: KernelCache, dual: Dual, bounds: Pointer) -> None:
    """Change the bounds, and keep as much of the solution as they allow as a warm start."""
    excess = 0.0
    for k in range(dual.size):
        dual.bounds[k] = bounds[k]
        if abs(dual.coefficients[k]) > bounds[k]:
            change = dual.signs[k] * bounds[k] - dual.coefficients[k]
            move(cache, dual, k, change)
            dual.coefficients[k], excess = dual.signs[k] * bounds[k], excess + change
        _mark(dual, k)
    # Bring the sum back to what it was, with the points that gain most by moving.
    direction, missing = -1.0 if excess > 0 else 1.0, abs(excess)
    while missing > 0 and not cache.stop[0]:
        k = _steepest(dual, direction)
        if (dual.may_rise[k] if direction > 0 else dual.may_fall[k]) < 0:
            break
        rise, fall = _room(dual, k)
        change = min(missing, rise if direction > 0 else fall)
        move(cache, dual, k, direction * change)
        missing -= change


@compiled
def _take_steps(cache: KernelCache, dual: Dual, tolerance: float, max_steps: int) -> int:
    """Take up to `max_steps` steps and return how many; fewer means that it converged."""
    size, index_mask, _, _, coefficients, gradient, may_rise, may_fall = dual
    diagonal, i = cache.diagonal, _steepest(dual, 1.0)
    for steps in range(max_steps):
        if may_rise[i] < 0:
            return steps
        row_i, top = row_of(cache, i, i), gradient[i]
        best = widest = fill(0.0)
        for start in range(0, size, LANES):
            gap = larger(fill(top) - load(gradient, start) + load(may_fall, start), fill(0.0))
            bend = fill(diagonal[i]) + load(diagonal, start) - fill(2.0) * load(row_i, start)
            gain = gap * gap / larger(bend, fill(FLATTEST))
            best, widest = larger(best, tagged(gain, start, index_mask)), larger(widest, gap)
        if largest(widest) < tolerance:
            return steps
        j = tag_of(largest(best), index_mask)
        row_j = row_of(cache, j, i)

        curvature = max(np.float64(diagonal[i] + diagonal[j] - 2 * row_i[j]), FLATTEST)
        change = min((top - gradient[j]) / curvature, min(_room(dual, i)[0], _room(dual, j)[1]))
        coefficients[i] += change
        coefficients[j] -= change
        _mark(dual, i)
        _mark(dual, j)

        best = fill(2 * BLOCKED)
        for start in range(0, size, LANES):
            moved = load(gradient, start) - fill(change) * (load(row_i, start) - load(row_j, start))
            store(gradient, start, moved)
            # Measured from `top`, so that the bits which the index takes do not matter.
            best = larger(
                best, tagged(moved - fill(top) + load(may_rise, start), start, index_mask)
            )
        i = tag_of(largest(best), index_mask)
    return max_steps


@compiled
def _find_unsettled(dual: Dual, found: Pointer) -> int:
    """The points that could move: free ones, and those at a bound that are pulled away from it."""
    gradient, count = dual.gradient, 0
    top, bottom = gradient[_steepest(dual, 1.0)], gradient[_steepest(dual, -1.0)]
    for k in range(dual.size):
        found[count] = k
        count += (gradient[k] + dual.may_rise[k] > bottom) | (gradient[k] - dual.may_fall[k] < top)
    return count


@compiled
def optimise(
    arena: Arena, cache: KernelCache, dual: Dual, tolerance: float, max_steps: int
) -> bool:
    """Take about `max_steps` steps at most, and tell whether the solution is optimal."""
    burst, taken_before = min(max_steps, BURST), arena[NEXT_FREE]
    while max_steps > 0 and not cache.stop[0]:
        if _take_steps(cache, dual, tolerance, burst) < burst:
            return True
        max_steps -= burst
        if dual.size < FEWEST_TO_SET_ASIDE:
            continue
        # Most points soon rest at a bound; steps on a copy of the others are several times cheaper.
        part = indices(arena, dual.size)
        count = _find_unsettled(dual, part)
        if 0 < count < 0.35 * dual.size:
            points, room = some_points(arena, cache.points, part, count), arena[CACHE_VALUES] // 8
            small_cache = new_cache(arena, cache.kind, cache.gamma[0], points, room, cache.stop)
            small = _copy_part(arena, dual, part, count, points.size)
            max_steps -= _take_steps(small_cache, small, tolerance, min(max_steps, 20 * count))
            for k in range(count):
                if small.coefficients[k] != dual.coefficients[part[k]]:
                    move(cache, dual, part[k], small.coefficients[k] - dual.coefficients[part[k]])
        arena[NEXT_FREE] = taken_before
    return False


@compiled
def _copy_part(arena: Arena, dual: Dual, part: Pointer, count: int, size: int) -> Dual:
    signs = singles(arena, size)
    store(signs, size - LANES, fill(0.0))
    for k in range(count):
        signs[k] = dual.signs[part[k]]
    small = new_dual(arena, signs, size)
    for k in range(count):
        small.bounds[k], small.coefficients[k] = dual.bounds[part[k]], dual.coefficients[part[k]]
        small.gradient[k] = dual.gradient[part[k]]
        _mark(small, k)
    return small


@compiled
def bias(dual: Dual) -> float:
    """The middle of what the points allow; at the optimum, the gradient of every free one."""
    floor = ceiling = fill(BLOCKED)
    for start in range(0, dual.size, LANES):
        gradient = load(dual.gradient, start)
        floor = larger(floor, load(dual.may_rise, start) + gradient)
        ceiling = larger(ceiling, load(dual.may_fall, start) - gradient)
    low, high = largest(floor), -largest(ceiling)
    # With training rows on one side only the bias has no finite value: answer that side.
    if high > 1e29 or low < -1e29:
        return 1.0 if low > -1e29 else -1.0 if high < 1e29 else 0.0
    return (low + high) / 2
