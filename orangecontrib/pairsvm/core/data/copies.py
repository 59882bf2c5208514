"""Rows entered more than once. On both sides of a fold they would vouch for each other."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from .equals import row_kinds

BEYOND_CHANCE = 5  # times as many twins as independent columns would give
CROWDED = 0.8  # share of distinct rows with a near twin


def find_copies(
    X: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None,
    features: Sequence[tuple[int, ...]],
) -> np.ndarray:
    """For each row, the first row that it is a copy of, or itself.

    A table of a few categories repeats rows by nature: those are no copies.
    """
    itself = np.arange(len(X))
    labels = [classes] if groups is None else [classes, groups]
    # A glance at a few columns clears most tables of measurements.
    if len(row_kinds(_comparable(X[:, :: 1 + X.shape[1] // 4], labels))[0]) == len(X):
        return itself
    keys = _comparable(X, labels)
    first, kind = row_kinds(keys)
    sizes = np.bincount(kind)
    twins = (sizes * (sizes - 1)).sum()
    if not twins:
        return itself
    by_chance = sum(_expected_twins(keys[classes == each]) for each in np.unique(classes))
    if twins <= BEYOND_CHANCE * by_chance:
        return itself
    # Related columns repeat rows more often than that, but then near misses are as common.
    needed, half = min(float(np.mean(sizes > 1)), CROWDED), len(features) // 2
    # Near twins are equal on one half of the features, which is quicker to rule out.
    halves = [tuple(chain(*features[:half])), tuple(chain(*features[half:]))]
    natural = all(_near_twins(keys[first], each) >= needed for each in (halves, features))
    return itself if natural else first[kind]


def _comparable(X: np.ndarray, labels: list[np.ndarray]) -> np.ndarray:
    # Adding zero turns -0 into 0, and every unknown value gets the same bits.
    return np.column_stack([np.nan_to_num(X, nan=np.inf) + 0, *labels]).astype(float, order="C")


def _near_twins(distinct: np.ndarray, features: Sequence[tuple[int, ...]]) -> float:
    """The share of these rows that another one equals in all features but one."""
    bits = distinct.view(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) | 1
    hashes = (bits ^ bits >> 32) * factors
    whole, near = hashes.sum(axis=1), np.zeros(len(bits), bool)
    for columns in features:
        without = whole - hashes[:, list(columns)].sum(axis=1)
        _, kind, sizes = np.unique(without, return_inverse=True, return_counts=True)
        near |= sizes[kind] > 1
    return float(near.mean())


def _expected_twins(rows: np.ndarray) -> float:
    """Ordered pairs of equal rows, if each column were shuffled on its own."""
    ordered, places = np.sort(rows, axis=0), np.arange(len(rows))[:, None]
    is_new = np.r_[np.ones((1, rows.shape[1]), bool), ordered[1:] != ordered[:-1]]
    equals_before = places - np.maximum.accumulate(places * is_new, axis=0)
    pairs = len(rows) * (len(rows) - 1)
    return pairs * float(np.prod(2 * equals_before.sum(axis=0) / max(pairs, 1)))
