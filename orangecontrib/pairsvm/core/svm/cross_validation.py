"""Fit some pairs' SVMs on several training sets, for a whole grid of gamma and C, in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.samples import Samples
from . import solver
from .gradients import add_squared_slopes
from .jit import Doubles, Doubles2, Flags, Flags2, Indices, Singles, Singles2, Singles3, compiled
from .kernel_cache import KernelCache, new_cache, triple_gamma
from .kernels import KERNELS
from .memory import (
    CACHE_VALUES,
    NEXT_FREE,
    Pointer,
    doubles,
    indices,
    open_arena,
    pointer,
    shifted,
    singles,
    workspace,
)
from .merging import PairRows, fill_bounds, gather_points, pair_rows

MAX_STEPS = 100_000  # for one solve


class FitRows(NamedTuple):
    """The rows to fit and to test, pair after pair."""

    table: np.ndarray  # axes by all rows
    starts: np.ndarray
    rows: np.ndarray
    signs: np.ndarray
    weights: np.ndarray
    trains: np.ndarray  # training sets by rows
    tests: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, samples: Samples, sets: slice) -> "FitRows":
        rows = samples.starts, samples.rows, samples.signs, samples.fit_weights
        return cls(table, *rows, samples.trains[sets], samples.tests[sets])


class Fits(NamedTuple):
    values: np.ndarray  # gammas by costs by rows: decision values, summed over the sets that test
    # For each training set, of the last gamma and cost:
    coefficients: np.ndarray  # sets by rows; a merged row's is with the first of its equals
    biases: np.ndarray  # pairs by sets
    slopes: np.ndarray  # pairs by sets by axes, if asked for: squared, summed over support vectors
    converged: np.ndarray  # by pair

    @classmethod
    def joined(cls, parts: Sequence["Fits"], sets: int) -> "Fits":
        """From the parts of each run of pairs in turn, each cut into so many training sets."""
        if sets > 1:
            parts = [cls._of_sets(parts[at : at + sets]) for at in range(0, len(parts), sets)]
        values, coefficients, *by_pair = zip(*parts, strict=True)
        by_row = np.concatenate(values, axis=-1), np.concatenate(coefficients, axis=-1)
        return cls(*by_row, *map(np.concatenate, by_pair))

    @classmethod
    def _of_sets(cls, parts: Sequence["Fits"]) -> "Fits":
        values, coefficients, biases, slopes, converged = zip(*parts, strict=True)
        by_set = np.vstack(coefficients), np.hstack(biases), np.hstack(slopes)
        return cls(np.sum(values, axis=0), *by_set, np.all(converged, axis=0))


def fit_sets(
    rows: FitRows,
    stretch: np.ndarray,
    kernel: str,
    gamma: float,
    costs: Sequence[float],
    tolerance: float,
    stop: np.ndarray,
    gammas: int = 1,
    slopes: bool = False,
    start: np.ndarray | None = None,
    targets: np.ndarray | None = None,
) -> Fits:
    """`stretch` is pairs by training sets by axes; a single pair or set stands for all.

    An axis at zero is left out. There are so many `gammas`, each three times the last. `start`
    holds coefficients to begin from, and `targets` stand for the signs in the objective, as in a
    part of a larger problem.
    """
    (sets, count), pairs, axes = rows.trains.shape, len(rows.starts) - 1, len(rows.table)
    values = np.zeros((gammas * len(costs), count), np.float32)
    coefficients = np.zeros((sets, count)) if start is None else start.astype(float, order="C")
    biases, converged = np.zeros((pairs, sets)), np.ones(pairs, bool)
    squares = np.zeros((pairs, sets * slopes, axes), np.float32)
    stretch = np.ascontiguousarray(stretch, np.float32)
    with workspace(int(np.diff(rows.starts).max()), axes) as buffer:
        _fit_sets(
            *rows,
            rows.signs if targets is None else targets,
            stretch,
            *(KERNELS[kernel].kind, gamma, np.array(costs, float), tolerance, MAX_STEPS),
            *(buffer, stop, values, coefficients, biases, squares, converged),
        )
    if slopes:  # along the table's axes, not the stretched ones
        squares *= stretch**2
    return Fits(values.reshape(gammas, len(costs), count), coefficients, biases, squares, converged)


@compiled(entry=True)
def _fit_sets(
    table: Singles2,
    starts: Indices,
    rows: Indices,
    signs: Singles,
    weights: Doubles,
    trains: Flags2,
    tests: Flags2,
    targets: Singles,
    stretch: Singles3,
    kind: int,
    gamma: float,
    costs: Doubles,
    tolerance: float,
    max_steps: int,
    buffer: Indices,
    stop: Flags,
    values: Singles2,
    coefficients: Doubles2,
    biases: Doubles2,
    slopes: Singles3,
    converged: Flags,
) -> None:
    arena, (all_axes, all_rows), (sets, stride) = (
        open_arena(pointer(buffer)),
        table.shape,
        tests.shape,
    )
    everyone = PairRows(
        pointer(table), all_rows, pointer(rows), pointer(signs), pointer(weights), 0
    )
    axes, factors, cost_of = indices(arena, all_axes), singles(arena, all_axes), pointer(costs)
    views, taken_before = stretch.shape[1], arena[NEXT_FREE]
    sharing = sets // views  # sets with one kernel: each starts from the one before
    for view in range(len(converged) * views):
        if pointer(stop)[0]:
            return
        index, first_set, arena[NEXT_FREE] = view // views, view % views * sharing, taken_before
        first = pointer(starts)[index]
        pair = pair_rows(everyone, first, pointer(starts)[index + 1])
        own_stretch = shifted(pointer(stretch), view % (len(stretch) * views) * all_axes)
        width = _list_axes(own_stretch, all_axes, axes, factors)
        points, point_signs, point_of = gather_points(arena, pair, axes, factors, width)
        size = points.size
        cache = new_cache(arena, kind, gamma, points, arena[CACHE_VALUES] * 7 // 8, pointer(stop))
        dual, bounds = solver.new_dual(arena, point_signs, size), doubles(arena, size)
        start, point_targets = doubles(arena, size), singles(arena, size)
        for point in range(size):
            start[point] = point_targets[point] = 0
        for k in range(pair.size):
            start[point_of[k]] += pointer(coefficients)[first_set * stride + first + k]
            point_targets[point_of[k]] = pointer(targets)[first + k]
        for config in range(len(values)):
            place = config % len(costs)
            if place:
                _scale_up(dual, cost_of[place] / cost_of[place - 1])
            else:
                if config:
                    triple_gamma(cache)
                _start_from(cache, dual, point_targets, start)
            held_out = shifted(pointer(values), config * stride + first)
            for each in range(first_set, first_set + sharing):
                at, fit = each * stride + first, index * sets + each
                fill_bounds(
                    bounds, size, cost_of[place], pair, shifted(pointer(trains), at), point_of
                )
                solver.set_bounds(cache, dual, bounds)
                pointer(converged)[index] &= solver.optimise(
                    arena, cache, dual, tolerance, max_steps
                )
                # With no axis, the bias would only tell which side this set has more of.
                offset = pointer(biases)[fit] = solver.bias(dual) if width else 0.0
                tested, solution = shifted(pointer(tests), at), shifted(pointer(coefficients), at)
                _read_out(pair, dual, point_of, offset, tested, held_out, solution)
                if slopes.size:
                    add_squared_slopes(
                        arena, cache, dual, axes, shifted(pointer(slopes), fit * all_axes)
                    )
                for point in range(size if place == 0 and each == first_set else 0):
                    start[point] = dual.coefficients[point]  # for the next gamma


@compiled
def _list_axes(stretch: Pointer, all_axes: int, axes: Pointer, factors: Pointer) -> int:
    width = 0
    for axis in range(all_axes):
        axes[width], factors[width] = axis, stretch[axis]
        width += stretch[axis] != 0
    return width


@compiled
def _start_from(cache: KernelCache, dual: solver.Dual, targets: Pointer, start: Pointer) -> None:
    for k in range(dual.size):
        dual.gradient[k], dual.coefficients[k] = targets[k], 0
    for k in range(dual.size):
        if start[k] != 0:
            solver.move(cache, dual, k, start[k])


@compiled
def _scale_up(dual: solver.Dual, factor: float) -> None:
    """Where the bounds hold most of a solution back, that for a higher cost is near a multiple."""
    linear = quadratic = 0.0
    for k in range(dual.size):
        linear += dual.coefficients[k] * dual.signs[k]
        quadratic += dual.coefficients[k] * (dual.signs[k] - dual.gradient[k])
    for k in range(dual.size if linear > 0.3 * factor * quadratic else 0):
        dual.coefficients[k] *= factor
        dual.gradient[k] = dual.signs[k] - factor * (dual.signs[k] - dual.gradient[k])


@compiled
def _read_out(
    pair: PairRows,
    dual: solver.Dual,
    point_of: Pointer,
    offset: float,
    tested: Pointer,
    values: Pointer,
    coefficients: Pointer,
) -> None:
    unseen = 0
    for k in range(pair.size):
        point = point_of[k]
        values[k] += tested[k] * (pair.signs[k] - dual.gradient[point] + offset)
        coefficients[k] = dual.coefficients[point] * (point == unseen)
        unseen += point == unseen
