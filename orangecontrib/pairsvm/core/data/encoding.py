"""From the user's columns to numeric ones, for Orange's tables and for DataFrames alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..options import check_dense_size
from .features import feature_of_columns


def tick_boxes(X: np.ndarray) -> np.ndarray:
    """Which columns hold one value in some rows, and nothing in the others."""
    found = np.isnan(X).any(axis=0)
    if found.any():
        found[found] = np.fmin.reduce(X[:, found]) == np.fmax.reduce(X[:, found])
    return found


@dataclass(frozen=True)
class Encoding:
    """One 0/1 column for each category that occurs; others become unknown.

    In a tick box, an empty cell is a value too.
    """

    seen: dict[int, np.ndarray]  # by the columns of categories: the numbers that occur
    unticked: dict[int, float]  # by the tick boxes: what an empty cell becomes
    sources: np.ndarray  # for each encoded column, the user's

    @classmethod
    def of(cls, X: np.ndarray, categorical: Iterable[int], finds_tick_boxes: bool) -> "Encoding":
        seen = {place: np.unique(X[~np.isnan(X[:, place]), place]) for place in categorical}
        ticked = np.flatnonzero(tick_boxes(X) & finds_tick_boxes).tolist()
        # 0, unless 0 is the tick.
        unticked = {k: float(k not in seen and np.nanmax(X[:, k]) == 0) for k in ticked}
        widths = np.ones(X.shape[1], int)
        widths[list(seen)] = [len(each) or 1 for each in seen.values()]  # an empty one stays
        if seen:
            check_dense_size(len(X), widths.sum())
        return cls(seen, unticked, np.arange(len(widths)).repeat(widths))

    def columns(self, place: int, values: np.ndarray) -> np.ndarray:
        """Rows by the encoded columns of one of the user's."""
        other = self.unticked.get(place, np.nan)
        if place not in self.seen:
            return np.where(np.isnan(values), other, values)[:, None]
        marks = values[:, None] == (self.seen[place] if len(self.seen[place]) else np.nan)
        return np.where(marks.any(axis=1, keepdims=True), marks, other)

    def apply(self, X: np.ndarray) -> np.ndarray:
        if not (changed := self.seen.keys() | self.unticked.keys()):
            return X
        wide = X[:, self.sources]
        for place in changed:
            wide[:, self.sources == place] = self.columns(place, X[:, place])
        return wide

    def features(self, features: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """The same features, by their encoded columns."""
        encoded: list[list[int]] = [[] for _ in features]
        for column, feature in enumerate(feature_of_columns(features)[self.sources]):
            encoded[feature].append(column)
        return list(map(tuple, encoded))
