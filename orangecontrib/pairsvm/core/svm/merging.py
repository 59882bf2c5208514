"""Gather a pair's rows into points. Equal rows of a side merge: with their weights added, the
SVM is the same."""

from typing import NamedTuple

import numpy as np

from .jit import compiled
from .lanes import LANES
from .memory import Arena, Pointer, indices, pointer, shifted, singles
from .problems import FitRows
from .sums import Points, new_points, point_at

MOST_DIMS_TO_MERGE = 16  # on more, rows are seldom equal


class PairRows(NamedTuple):
    table: Pointer  # dimensions by all rows
    stride: int  # of its dimensions
    rows: Pointer
    signs: Pointer
    weights: Pointer
    size: int


@compiled
def pair_rows(rows: FitRows, pair: int) -> PairRows:
    """One pair's part of the rows of all, which lie end to end."""
    start, end = pointer(rows.starts)[pair], pointer(rows.starts)[pair + 1]
    return PairRows(
        pointer(rows.table),
        rows.table.shape[1],
        shifted(pointer(rows.rows), start),
        shifted(pointer(rows.signs), start),
        shifted(pointer(rows.weights), start),
        end - start,
    )


@compiled
def gather_points(
    arena: Arena, pair: PairRows, dims: Pointer, scales: Pointer, width: int
) -> tuple[Points, Pointer, Pointer]:
    """The scaled points, their signs, and each row's point."""
    point_of, first_row = indices(arena, pair.size), indices(arena, pair.size)
    count = _merge(arena, pair, dims, width, point_of, first_row)
    points = new_points(arena, count, width)
    signs = singles(arena, points.size)
    for k in range(points.size):
        signs[k] = pair.signs[first_row[k]] if k < count else 0
    for k in range(count):
        first_row[k] = pair.rows[first_row[k]]
    for start in range(0, count, LANES):
        block, rows = point_at(points, start), shifted(first_row, start)
        for index in range(width):
            values, factor = shifted(pair.table, dims[index] * pair.stride), scales[index]
            for k in range(min(count - start, LANES)):
                block[index * LANES + k] = factor * values[rows[k]]
    return points, signs, point_of


@compiled
def _merge(
    arena: Arena, pair: PairRows, dims: Pointer, width: int, point_of: Pointer, first_row: Pointer
) -> int:
    """Fill in `point_of` and `first_row` from a hash table, and return the number of points."""
    table, stride, rows, signs, _, count = pair
    seen, distinct = indices(arena, 4 * count), 0
    for slot in range(4 * count):
        seen[slot] = -1
    for k in range(count):
        twin = -1
        if width <= MOST_DIMS_TO_MERGE:
            mixed = np.uint64(signs[k] > 0)
            for index in range(width):
                bits = np.float32(table[dims[index] * stride + rows[k]]).view(np.uint32)
                mixed = ((mixed ^ bits) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
            slot = (int(np.int64(mixed)) * 4 * count) >> 32
            twin, seen[slot] = seen[slot], k
        same, index = twin >= 0 and signs[twin] == signs[k], 0
        while same and index < width:
            same = table[dims[index] * stride + rows[twin]] == table[dims[index] * stride + rows[k]]
            index += 1
        if same:
            point_of[k] = point_of[twin]
        else:  # a clash in the table only leaves two equal rows apart
            point_of[k], first_row[distinct] = distinct, k
            distinct += 1
    return distinct


@compiled
def fill_bounds(
    bounds: Pointer, size: int, cost: float, pair: PairRows, trains: Pointer, point_of: Pointer
) -> None:
    for point in range(size):
        bounds[point] = 0
    for k in range(pair.size):
        bounds[point_of[k]] += cost * pair.weights[k] * trains[k]
