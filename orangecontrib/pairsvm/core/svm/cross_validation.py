"""Fit SVMs on training sets: their held-out values, and the gradients of their decisions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import solver
from .jit import Doubles, Doubles2, Flags, Indices, Singles, Singles3, compiled
from .kernels import LINEAR, gradient_term
from .lanes import LANES, fill, load, total
from .memory import (
    CACHE_VALUES,
    NEXT_FREE,
    Arena,
    Pointer,
    check_shape,
    doubles,
    indices,
    open_arena,
    pointer,
    shifted,
    singles,
    workspace,
)
from .merging import PairRows, fill_bounds, gather_points, pair_rows
from .problems import FitRows, Solving
from .solver import Dual, KernelCache, new_cache, row_of, triple_gamma
from .sums import some_points

MOST_POINTS = 4 * LANES  # support vectors at which the gradient is measured


@compiled
def add_squared_gradients(
    arena: Arena, cache: KernelCache, dual: Dual, dims: Pointer, totals: Pointer
) -> None:
    """Summed over the support vectors, or over an even sample of them."""
    taken_before, points = arena[NEXT_FREE], cache.points
    support, offsets, count = indices(arena, dual.size), indices(arena, dual.size), 0
    for k in range(dual.size):
        support[count], offsets[count] = k, (k & -LANES) * points.width + (k & (LANES - 1))
        count += dual.coefficients[k] != 0
    positions, pulls = indices(arena, LANES), singles(arena, count * LANES)
    wanted, before_points = min(count, MOST_POINTS), arena[NEXT_FREE]
    for start in range(0, wanted, LANES):
        lanes, arena[NEXT_FREE] = min(wanted - start, LANES), before_points
        for lane in range(lanes):
            positions[lane] = support[(start + lane) * count // wanted]
        at = some_points(arena, points, positions, lanes).values
        for k in range(count):
            row, coefficient = row_of(cache, support[k], support[k]), dual.coefficients[support[k]]
            for lane in range(LANES):
                # The exponential's own derivative is the kernel; a dot product has none.
                factor = (
                    0.0 if lane >= lanes else 1.0 if cache.kind == LINEAR else row[positions[lane]]
                )
                pulls[k * LANES + lane] = coefficient * factor
        for dim in range(0 if cache.stop[0] else points.width):
            here, vectors = load(at, dim * LANES), shifted(points.values, dim * LANES)
            gradient = fill(0.0)
            for k in range(count):
                gradient += load(pulls, k * LANES) * gradient_term(
                    cache.kind, here, fill(vectors[offsets[k]])
                )
            totals[dims[dim]] += total(gradient * gradient)
    arena[NEXT_FREE] = taken_before


class Fits(NamedTuple):
    # Gammas by costs by rows: decision values, summed over the sets that test.
    values: Singles3
    # For each training set, of the last gamma and cost:
    coefficients: Doubles2  # sets by rows; a merged row's is with the first of its equals
    biases: Doubles2  # pairs by sets
    gradients: Singles3  # pairs by sets by dimensions, if asked for: squared, and summed
    converged: Flags  # by pair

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
        values, coefficients, biases, gradients, converged = zip(*parts, strict=True)
        by_set = np.vstack(coefficients), np.hstack(biases), np.hstack(gradients)
        return cls(np.sum(values, axis=0), *by_set, np.all(converged, axis=0))


def fit_sets(
    rows: FitRows,
    scales: np.ndarray,
    solving: Solving,
    costs: Sequence[float],
    gammas: int = 1,
    gradients: bool = False,
    start: np.ndarray | None = None,
    targets: np.ndarray | None = None,
) -> Fits:
    """`scales` is pairs by training sets by dimensions; a single pair or set stands for all.

    A dimension at zero is left out. There are so many `gammas`, each three times the last. `start`
    holds coefficients to begin from, and `targets` stand for the signs in the objective, as in a
    part of a larger problem.
    """
    (sets, count), pairs, dims = rows.trains.shape, len(rows.starts) - 1, len(rows.table)
    fits = Fits(
        values=np.zeros((gammas, len(costs), count), np.float32),
        coefficients=np.zeros((sets, count)) if start is None else start.astype(float, order="C"),
        biases=np.zeros((pairs, sets)),
        gradients=np.zeros((pairs, sets * gradients, dims), np.float32),
        converged=np.ones(pairs, bool),
    )
    scales = np.ascontiguousarray(scales, np.float32)
    targets = rows.signs if targets is None else targets
    rows.check()
    check_shape(scales, pairs if len(scales) > 1 else 1, sets if scales.shape[1] > 1 else 1, dims)
    check_shape(targets, count)
    check_shape(fits.coefficients, sets, count)
    with workspace(int(np.diff(rows.starts).max()), dims) as buffer:
        _fit_sets(rows, targets, scales, solving, np.array(costs, float), buffer, fits)
    if gradients:  # along the table's dimensions, not the scaled ones
        np.multiply(fits.gradients, scales**2, out=fits.gradients)
    return fits


@compiled(entry=True)
def _fit_sets(
    rows: FitRows,
    targets: Singles,
    scales: Singles3,
    solving: Solving,
    costs: Doubles,
    buffer: Indices,
    fits: Fits,
) -> None:
    arena, stop = open_arena(pointer(buffer), len(buffer)), pointer(solving.stop)
    all_dims, (sets, stride), converged = len(rows.table), rows.tests.shape, pointer(fits.converged)
    dims, factors, cost_of = indices(arena, all_dims), singles(arena, all_dims), pointer(costs)
    coefficients, gradients = pointer(fits.coefficients), pointer(fits.gradients)
    views, taken_before = scales.shape[1], arena[NEXT_FREE]
    sharing = sets // views  # sets with one kernel: each starts from the one before
    for view in range(len(fits.converged) * views):
        if stop[0]:
            return
        index, first_set, arena[NEXT_FREE] = view // views, view % views * sharing, taken_before
        first, pair = pointer(rows.starts)[index], pair_rows(rows, index)
        own_scales = shifted(pointer(scales), view % (len(scales) * views) * all_dims)
        width = _list_dims(own_scales, all_dims, dims, factors)
        points, point_signs, point_of = gather_points(arena, pair, dims, factors, width)
        size, room = points.size, arena[CACHE_VALUES] * 7 // 8
        cache = new_cache(arena, solving.kind, solving.gamma, points, room, stop)
        dual, bounds = solver.new_dual(arena, point_signs, size), doubles(arena, size)
        start, point_targets = doubles(arena, size), singles(arena, size)
        for point in range(size):
            start[point] = point_targets[point] = 0
        for k in range(pair.size):
            start[point_of[k]] += coefficients[first_set * stride + first + k]
            point_targets[point_of[k]] = pointer(targets)[first + k]
        for config in range(len(fits.values) * len(costs)):
            position = config % len(costs)
            if position:
                _scale_up(dual, cost_of[position] / cost_of[position - 1])
            else:
                if config:
                    triple_gamma(cache)
                _start_from(cache, dual, point_targets, start)
            held_out = shifted(pointer(fits.values), config * stride + first)
            for each in range(first_set, first_set + sharing):
                at, fit = each * stride + first, index * sets + each
                trains, tested = shifted(pointer(rows.trains), at), shifted(pointer(rows.tests), at)
                fill_bounds(bounds, size, cost_of[position], pair, trains, point_of)
                solver.set_bounds(cache, dual, bounds)
                converged[index] &= solver.optimise(
                    arena, cache, dual, solving.tolerance, solving.max_steps
                )
                # With no dimension, the bias would only tell which side this set has more of.
                offset = pointer(fits.biases)[fit] = solver.bias(dual) if width else 0.0
                _read_out(pair, dual, point_of, offset, tested, held_out, shifted(coefficients, at))
                if fits.gradients.size:
                    totals = shifted(gradients, fit * all_dims)
                    add_squared_gradients(arena, cache, dual, dims, totals)
                for point in range(size if position == 0 and each == first_set else 0):
                    start[point] = dual.coefficients[point]  # for the next gamma


@compiled
def _list_dims(scales: Pointer, all_dims: int, dims: Pointer, factors: Pointer) -> int:
    width = 0
    for dim in range(all_dims):
        dims[width], factors[width] = dim, scales[dim]
        width += scales[dim] != 0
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
