"""Standardise columns on the training rows, and group them into features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

FAR = 1e6  # in standard deviations; keeps squares of wild values within float32


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    spread: np.ndarray  # infinite for a constant or empty column, which then is zero throughout

    @classmethod
    def fit(cls, X: np.ndarray) -> "Scaling":
        centre, spread = np.zeros(X.shape[1]), np.full(X.shape[1], np.inf)
        for index, column in enumerate(X.T):
            known = column[~np.isnan(column)].astype(float)
            size = np.abs(known).max(initial=0)
            if size == 0:
                continue
            known /= size  # squares of very large or very small values would not fit a float
            if np.ptp(known) > 1e-14:  # more than rounding noise
                centre[index], spread[index] = known.mean() * size, known.std() * size
        return cls(centre, spread)

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Z-scores as float32. An unknown value gets the training mean."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = X - self.centre
            scores /= self.spread
        np.clip(scores, -FAR, FAR, out=scores)
        return np.where(np.isnan(scores), 0, scores).astype(np.float32)


def complete_groups(groups: Iterable[Iterable[int]] | None, width: int) -> list[tuple[int, ...]]:
    """All features, in column order: the given groups, and every other column alone."""
    given = [tuple(sorted(group)) for group in (() if groups is None else groups)]
    taken = [column for group in given for column in group]
    if not all(given) or len(set(taken)) < len(taken) or not set(taken) <= set(range(width)):
        raise ValueError(
            f"feature_groups must be non-empty lists of column indices from 0 to {width - 1}, "
            "with no column in two of them."
        )
    alone = [(column,) for column in set(range(width)) - set(taken)]
    return sorted([tuple(map(int, group)) for group in given] + alone)


class Features:
    """The standardised training rows, addressed by feature."""

    def __init__(self, scores: np.ndarray, groups: Sequence[tuple[int, ...]]) -> None:
        self.columns = np.ascontiguousarray(scores.T)
        varies = [column.any() for column in self.columns]
        self._groups = [[column for column in group if varies[column]] for group in groups]
        self.usable = tuple(feature for feature, group in enumerate(self._groups) if group)
        # Float sums depend on their order. One that follows from the values, not from the
        # columns' places, gives the same model when the columns are permuted.
        ramp = np.sqrt(np.arange(len(scores)))
        self._rank = [float((column * ramp).sum()) for column in self.columns]

    def columns_of(self, subset: Iterable[int]) -> np.ndarray:
        chosen = [column for feature in subset for column in self._groups[feature]]
        return np.array(sorted(chosen, key=self._rank.__getitem__), np.int64)

    def varying_in(self, rows: np.ndarray) -> list[int]:
        """The features that are not constant on these rows."""
        varies = np.ptp(self.columns[:, rows], axis=1) > 0
        return [f for f in self.usable if any(varies[column] for column in self._groups[f])]
