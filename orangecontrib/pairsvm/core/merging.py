"""Merge equal rows of a side into one point. With their weights added, the SVM is the same."""

import numpy as np

from .kernels import compiled
from .solver import padded


@compiled
def merge_equal_rows(
    columns: np.ndarray, chosen: np.ndarray, rows: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct points and their signs, both padded with zeros, and each row's point."""
    count = len(rows)
    hashes = np.empty(count, np.uint32)
    for k in range(count):
        hashes[k] = signs[k] > 0
    for column in chosen:
        bits = columns[column].view(np.uint32)
        for k in range(count):
            mixed = (hashes[k] ^ bits[rows[k]]) * np.uint64(0x9E3779B97F4A7C15)
            hashes[k] = mixed >> np.uint64(32)
    table = np.full(4 * count, np.int32(-1))
    point_of, first_row = np.empty(count, np.int32), np.empty(count, np.int32)
    distinct = 0
    for k in range(count):
        slot = (np.int64(hashes[k]) * len(table)) >> 32
        twin = table[slot]
        same = twin >= 0 and signs[twin] == signs[k]
        for column in chosen:
            if not same:
                break
            same = columns[column, rows[twin]] == columns[column, rows[k]]
        if same:
            point_of[k] = point_of[twin]
        else:  # a clash in the table only leaves two equal rows apart
            table[slot], point_of[k], first_row[distinct] = k, distinct, k
            distinct += 1
    points = np.zeros((len(chosen), padded(distinct)), np.float32)
    point_signs = np.zeros(padded(distinct), np.float32)
    for k in range(distinct):
        point_signs[k] = signs[first_row[k]]
        for axis in range(len(chosen)):
            points[axis, k] = columns[chosen[axis], rows[first_row[k]]]
    return points, point_signs, point_of
