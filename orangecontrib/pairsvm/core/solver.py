"""The SVM solver: sequential minimal optimisation, compiled.

With signs y, kernel K and one coefficient b for each point, it solves

    maximise  y.b - b.K.b / 2    where  sum(b) = 0  and  0 <= y[i] b[i] <= bound[i].

It keeps the gradient y - K.b up to date for every point, so a point with a bound of zero
takes no part in training, and yet its decision value is at hand: y - gradient + bias.
Working pairs are chosen by second-order gain (Fan, Chen and Lin, 2005).
"""

import threading
from typing import NamedTuple

import numpy as np

from .kernels import LINEAR, compiled, compiled_in_place, f32, kernel_row

TOLERANCE = 1e-3  # as in scikit-learn's SVC
CACHE_BYTES = 64 * 2**20
BLOCKED = f32(-1e30)


class KernelCache(NamedTuple):
    """Kernel rows, computed when first needed, in a buffer of fixed size."""

    kind: int
    gamma: float
    points: np.ndarray
    diagonal: np.ndarray
    rows: np.ndarray
    slot_of: np.ndarray  # -1 where a point's row is not held
    owner: np.ndarray
    filled: np.ndarray  # one counter
    point: np.ndarray  # scratch
    spare: np.ndarray  # the rest of the buffer, for a smaller problem's cache


class Dual(NamedTuple):
    """The problem above, and how far its solution has come."""

    signs: np.ndarray
    bounds: np.ndarray
    coefficients: np.ndarray
    gradient: np.ndarray
    # 0 or BLOCKED, added to a value: branches would keep the loops from vectorising.
    may_rise: np.ndarray
    may_fall: np.ndarray


_per_thread = threading.local()


def cache_buffer() -> np.ndarray:
    """This thread's memory for kernel rows. Reused, since fresh pages cost more than the rows."""
    if not hasattr(_per_thread, "buffer"):
        memory = np.empty(CACHE_BYTES // 4, np.float32)
        _per_thread.buffer = memory[-memory.ctypes.data % 64 // 4 :]  # starts on a cache line
    return _per_thread.buffer


@compiled
def new_cache(kind: int, gamma: float, points: np.ndarray, buffer: np.ndarray) -> KernelCache:
    width, count = points.shape
    diagonal = np.empty(count, np.float32)
    slot_of = np.empty(count, np.int32)
    for k in range(count):
        slot_of[k] = -1
        diagonal[k] = kind != LINEAR
    if kind == LINEAR:
        for axis in range(width):
            for k in range(count):
                diagonal[k] += points[axis, k] * points[axis, k]
    slots = min(count, len(buffer) * 7 // 8 // count)
    rows = buffer[: slots * count].reshape((slots, count))
    owner, filled = np.empty(slots, np.int32), np.zeros(1, np.int64)
    point, spare = np.empty(width, np.float32), buffer[slots * count :]
    return KernelCache(kind, gamma, points, diagonal, rows, slot_of, owner, filled, point, spare)


@compiled
def new_dual(signs: np.ndarray) -> Dual:
    """All coefficients and bounds at zero; `set_bounds` comes next."""
    count = len(signs)
    may_rise, may_fall = np.full(count, BLOCKED), np.full(count, BLOCKED)
    return Dual(signs, np.zeros(count), np.zeros(count), signs.copy(), may_rise, may_fall)


@compiled_in_place
def _load(cache: KernelCache, index: int, keep: int) -> None:
    """Compute a point's kernel row over the oldest one, unless that belongs to `keep`."""
    slots = len(cache.owner)
    if cache.filled[0] % slots == cache.slot_of[keep]:
        cache.filled[0] += 1
    slot = cache.filled[0] % slots
    if cache.filled[0] >= slots:
        cache.slot_of[cache.owner[slot]] = -1
    cache.filled[0] += 1
    cache.owner[slot], cache.slot_of[index] = index, slot
    for axis in range(len(cache.point)):
        cache.point[axis] = cache.points[axis, index]
    kernel_row(cache.kind, cache.gamma, cache.point, cache.points, cache.rows[slot])


@compiled_in_place
def _room(sign: float, bound: float, coefficient: float) -> tuple[float, float]:
    """How far a coefficient may rise, and how far it may fall."""
    return (bound - coefficient, coefficient) if sign > 0 else (-coefficient, bound + coefficient)


@compiled_in_place
def _masks(sign: float, bound: float, coefficient: float) -> tuple[np.float32, np.float32]:
    rise, fall = _room(sign, bound, coefficient)
    rounding = 1e-9 * bound
    return (f32(0) if rise > rounding else BLOCKED), (f32(0) if fall > rounding else BLOCKED)


@compiled_in_place
def _key(value: np.float32, index: int, index_mask: np.int32) -> np.int32:
    """An integer that sorts as `value` does and ends in `index`: argmax as a plain maximum."""
    bits = f32(value).view(np.int32)
    return np.int32(((bits ^ ((bits >> 31) & 0x7FFFFFFF)) & ~index_mask) | np.int32(index))


@compiled_in_place
def _index_mask(count: int) -> np.int32:
    mask = 1
    while mask < count - 1:
        mask = 2 * mask + 1
    return np.int32(mask)


@compiled_in_place
def _steepest(gradient: np.ndarray, direction: np.float32, mask: np.ndarray) -> int:
    index_mask, best = _index_mask(len(mask)), np.int32(-(2**31))
    for k in range(len(mask)):
        best = max(best, _key(direction * gradient[k] + mask[k], k, index_mask))
    return int(best & index_mask)


@compiled_in_place
def _move(cache: KernelCache, dual: Dual, index: int, change: float) -> None:
    if cache.slot_of[index] < 0:
        _load(cache, index, index)
    row, gradient, step = cache.rows[cache.slot_of[index]], dual.gradient, f32(change)
    for k in range(len(gradient)):
        gradient[k] -= step * row[k]
    dual.coefficients[index] += change


@compiled
def set_bounds(cache: KernelCache, dual: Dual, bounds: np.ndarray) -> None:
    """Change the bounds, and keep as much of the solution as they allow as a warm start."""
    signs, coefficients = dual.signs, dual.coefficients
    excess = 0.0
    for k in range(len(bounds)):
        dual.bounds[k] = bounds[k]
        if abs(coefficients[k]) > bounds[k]:
            _move(cache, dual, k, signs[k] * bounds[k] - coefficients[k])
            coefficients[k] = signs[k] * bounds[k]
        excess += coefficients[k]
        dual.may_rise[k], dual.may_fall[k] = _masks(signs[k], bounds[k], coefficients[k])
    # Bring the sum back to zero with the points that gain most by moving.
    direction = f32(-1) if excess > 0 else f32(1)
    mask = dual.may_fall if excess > 0 else dual.may_rise
    missing = abs(excess)
    while missing > 0:
        k = _steepest(dual.gradient, direction, mask)
        if mask[k] < 0:
            break
        rise, fall = _room(signs[k], bounds[k], coefficients[k])
        change = min(missing, rise if direction > 0 else fall)
        _move(cache, dual, k, direction * change)
        dual.may_rise[k], dual.may_fall[k] = _masks(signs[k], bounds[k], coefficients[k])
        missing -= change


@compiled_in_place
def _take_steps(cache: KernelCache, dual: Dual, tolerance: float, max_steps: int) -> int:
    """Take up to `max_steps` steps and return how many; fewer means that it converged."""
    signs, bounds, coefficients, gradient, may_rise, may_fall = dual
    diagonal, count = cache.diagonal, len(signs)
    index_mask = _index_mask(count)
    i = _steepest(gradient, f32(1), may_rise)
    for steps in range(max_steps):
        if may_rise[i] < 0:
            return steps
        if cache.slot_of[i] < 0:
            _load(cache, i, i)
        row_i, top, diagonal_i = cache.rows[cache.slot_of[i]], gradient[i], diagonal[i]
        best, widest = np.int32(0), np.int32(0)
        for k in range(count):
            gap = max(top - gradient[k] + may_fall[k], f32(0))
            curvature = max(diagonal_i + diagonal[k] - f32(2) * row_i[k], f32(1e-6))
            gain = f32(gap * gap / curvature).view(np.int32)
            best = max(best, np.int32((gain & ~index_mask) | np.int32(k)))
            widest = max(widest, f32(gap).view(np.int32))
        if np.int32(widest).view(np.float32) < tolerance:
            return steps
        j = int(best & index_mask)
        if cache.slot_of[j] < 0:
            _load(cache, j, i)
        row_j = cache.rows[cache.slot_of[j]]

        curvature = max(diagonal_i + diagonal[j] - f32(2) * row_i[j], f32(1e-6))
        rise = _room(signs[i], bounds[i], coefficients[i])[0]
        fall = _room(signs[j], bounds[j], coefficients[j])[1]
        change = min((top - gradient[j]) / curvature, rise, fall)
        coefficients[i] += change
        coefficients[j] -= change
        may_rise[i], may_fall[i] = _masks(signs[i], bounds[i], coefficients[i])
        may_rise[j], may_fall[j] = _masks(signs[j], bounds[j], coefficients[j])

        step, best = f32(change), np.int32(-(2**31))
        for k in range(count):
            value = gradient[k] - step * (row_i[k] - row_j[k])
            gradient[k] = value
            # Measured from `top`, so that the bits which the index takes do not matter.
            best = max(best, _key(value - top + may_rise[k], k, index_mask))
        i = int(best & index_mask)
    return max_steps


@compiled
def _unsettled(dual: Dual) -> np.ndarray:
    """The points that could move: free ones, and those at a bound that are pulled away from it."""
    gradient = dual.gradient
    top = gradient[_steepest(gradient, f32(1), dual.may_rise)]
    bottom = gradient[_steepest(gradient, f32(-1), dual.may_fall)]
    found, count = np.empty(len(gradient), np.int64), 0
    for k in range(len(gradient)):
        found[count] = k
        count += (gradient[k] + dual.may_rise[k] > bottom) | (gradient[k] - dual.may_fall[k] < top)
    return found[:count]


@compiled
def padded(count: int) -> int:
    """Whole vectors only: idle points at the end are cheaper than a loop's scalar tail."""
    return -(-count // 16) * 16


@compiled
def _solve_part(
    cache: KernelCache, dual: Dual, part: np.ndarray, tolerance: float, max_steps: int
) -> int:
    """Take steps on a copy of a few points, then carry the changes over to all."""
    size = padded(len(part))
    points = np.zeros((len(cache.points), size), np.float32)
    small = new_dual(np.zeros(size, np.float32))
    for k in range(len(part)):
        index = part[k]
        for axis in range(len(points)):
            points[axis, k] = cache.points[axis, index]
        small.signs[k], small.bounds[k] = dual.signs[index], dual.bounds[index]
        small.coefficients[k], small.gradient[k] = dual.coefficients[index], dual.gradient[index]
        small.may_rise[k], small.may_fall[k] = dual.may_rise[index], dual.may_fall[index]
    small_cache = new_cache(cache.kind, cache.gamma, points, cache.spare)
    steps = _take_steps(small_cache, small, tolerance, max_steps)
    for k in range(len(part)):
        index = part[k]
        if small.coefficients[k] != dual.coefficients[index]:
            _move(cache, dual, index, small.coefficients[k] - dual.coefficients[index])
            dual.may_rise[index], dual.may_fall[index] = small.may_rise[k], small.may_fall[k]
    return steps


@compiled
def optimise(cache: KernelCache, dual: Dual, tolerance: float, max_steps: int) -> bool:
    """Take about `max_steps` steps at most, and tell whether the solution is optimal."""
    burst = min(max_steps, 40)
    while max_steps > 0:
        if _take_steps(cache, dual, tolerance, burst) < burst:
            return True
        max_steps -= burst
        # Most points soon rest at a bound; steps that skip them are several times cheaper.
        part = _unsettled(dual)
        if len(part) < 0.35 * len(dual.signs):
            max_steps -= _solve_part(cache, dual, part, tolerance, min(max_steps, 20 * len(part)))
    return False


@compiled
def bias(dual: Dual) -> float:
    """The mean gradient of the free points or, with none, the middle of what the others allow."""
    total, free = 0.0, 0
    floor, ceiling = float(BLOCKED), -float(BLOCKED)
    for k in range(len(dual.signs)):
        rises, falls = dual.may_rise[k] == 0, dual.may_fall[k] == 0
        if rises and falls:
            total += dual.gradient[k]
            free += 1
        elif rises:
            floor = max(floor, dual.gradient[k])
        elif falls:
            ceiling = min(ceiling, dual.gradient[k])
    if free:
        return total / free
    # With training rows on one side only the bias has no finite value: answer that side.
    if ceiling > 1e29 or floor < -1e29:
        return 1.0 if floor > -1e29 else -1.0 if ceiling < 1e29 else 0.0
    return (floor + ceiling) / 2
