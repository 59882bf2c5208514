"""Features: columns that enter a subset together."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..workers import Workers

VALUES_BETWEEN_CHECKS = 10**6


def complete_features(given: Iterable[Iterable[int]] | None, width: int) -> list[tuple[int, ...]]:
    """Each feature's columns, in column order: the given ones, and every other column alone."""
    joined = [tuple(sorted(columns)) for columns in (() if given is None else given)]
    taken = [column for columns in joined for column in columns]
    if not all(joined) or len(set(taken)) < len(taken) or not set(taken) <= set(range(width)):
        raise ValueError(
            f"feature_groups must be non-empty lists of column indices from 0 to {width - 1}, "
            "with no column in two of them."
        )
    alone = [(column,) for column in set(range(width)) - set(taken)]
    return sorted([tuple(map(int, columns)) for columns in joined] + alone)


def feature_of_columns(features: Sequence[tuple[int, ...]]) -> np.ndarray:
    sizes = [len(columns) for columns in features]
    return np.arange(len(sizes)).repeat(sizes)[np.argsort(np.concatenate(features))]


def dimension_order(scaled: np.ndarray) -> np.ndarray:
    """The columns that vary, in an order that follows from their values, not from their places.

    Float sums depend on their order. This one gives the same model when columns are permuted.
    """
    varying = np.flatnonzero(np.ptp(scaled, axis=0) > 0)
    keys = np.einsum("ij,i", scaled, np.sqrt(np.arange(len(scaled))))
    return varying[np.argsort(keys[varying], kind="stable")]


class Features:
    """The scaled training rows, one dimension for each column that varies."""

    def __init__(
        self, scaled: np.ndarray, features: Sequence[tuple[int, ...]], workers: Workers
    ) -> None:
        self.count = len(features)
        self.columns = varying = dimension_order(scaled)  # of each dimension
        self.owner = feature_of_columns(features)[varying]
        self.table = np.empty((len(varying), len(scaled)), np.float32)  # dimensions by rows
        self.variance, step = np.empty(len(varying)), 1 + VALUES_BETWEEN_CHECKS // len(scaled)
        for start in range(0, len(varying), step):
            workers.check()
            dims = slice(start, start + step)
            self.table[dims] = scaled.take(self.columns[dims], axis=1).T
            self.variance[dims] = self.table[dims].var(axis=1, dtype=float)
        # Feature f has the dimensions dims[starts[f] : starts[f + 1]].
        self.dims = np.argsort(self.owner, kind="stable")
        self.starts = np.searchsorted(self.owner[self.dims], np.arange(self.count + 1))
        self.usable = np.flatnonzero(np.diff(self.starts))

    def add_up(self, by_dim: np.ndarray) -> np.ndarray:
        """Sums along the last dimension, from dimensions to features."""
        sums = np.zeros((*by_dim.shape[:-1], self.count), by_dim.dtype)
        ordered = by_dim[..., self.dims]
        if len(self.dims) > len(self.usable):
            ordered = np.add.reduceat(ordered, self.starts[self.usable], axis=-1)
        sums[..., self.usable] = ordered
        return sums

    def correlations(self, rows: np.ndarray, of: Sequence[int]) -> np.ndarray:
        """`of` by features, absolute, among these rows. A category's closest column counts."""
        table = self.table.take(rows, axis=1)
        table -= table[:, :1].copy()  # a constant becomes exactly zero
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(np.einsum("ar,ar->a", table, table))[:, None] + 1e-12
        found = np.zeros((len(of), self.count), np.float32)
        for row, feature in zip(found, of, strict=True):
            products = np.einsum("br,ar->ba", table[self.owner == feature], table)
            np.maximum.at(row, self.owner, np.abs(products).max(axis=0, initial=0))
        return found

    def mask(self, subsets: Sequence[Sequence[int]]) -> np.ndarray:
        """Subsets by features."""
        mask = np.zeros((len(subsets), self.count), bool)
        for row, subset in zip(mask, subsets, strict=True):
            row[list(subset)] = True
        return mask
