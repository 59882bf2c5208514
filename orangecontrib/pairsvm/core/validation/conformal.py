"""Which classes are plausible for a row: class-conditional conformal prediction."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, nan
from numbers import Real

import numpy as np

from .figures import Validation
from .intervals import effective_units

ROUNDING = 1e-9


@dataclass(frozen=True)
class ConformalSets:
    """Each class is listed for at least `coverage` of its new rows, on average.

    Arrays are in the order of the validation's classes. The price is measured on its rows.
    """

    validation: Validation
    coverage: float

    def __post_init__(self) -> None:
        if not isinstance(self.coverage, Real) or not 0 < self.coverage < 1:
            raise ValueError(
                f"coverage must be a share between 0 and 1, such as 0.9, not {self.coverage!r}."
            )

    @cached_property
    def thresholds(self) -> np.ndarray:
        """The probability at which a class is listed; NaN for one that has no promise."""
        return np.array([self._threshold(index) for index in range(len(self.validation.classes))])

    @property
    def unpromised(self) -> tuple[str, ...]:
        """Classes with too few rows, which are listed only where they are predicted."""
        named = zip(self.validation.classes, self.thresholds, strict=True)
        return tuple(name for name, threshold in named if np.isnan(threshold))

    @property
    def fewest_units(self) -> int:
        """The rows, or subjects, that a class needs for a promise."""
        return ceil(1 / (1 - self.coverage) - 1 - ROUNDING)

    @cached_property
    def single_share(self) -> float:
        """The share of rows that get a single answer."""
        return _share(self._listed.sum(axis=1) == 1, self.validation.weights)

    @cached_property
    def needless_shares(self) -> np.ndarray:
        """For each class, the share of the other classes' rows that list it."""
        actual, weights = self.validation.actual, self.validation.weights
        by_class = enumerate(self._listed.T)
        return np.array([_share(listed, weights * (actual != k)) for k, listed in by_class])

    @cached_property
    def _listed(self) -> np.ndarray:
        test = self.validation
        is_predicted = test.predicted[:, None] == np.arange(len(test.classes))
        return (test.probabilities >= self.thresholds) | is_predicted

    def _threshold(self, index: int) -> float:
        """Of n independent rows, the floor((1 - coverage) (n + 1))-th lowest probability."""
        rows = np.flatnonzero(self.validation.actual == index)
        rows = rows[np.argsort(self.validation.probabilities[rows, index], kind="stable")]
        weights = self.validation.weights[rows]
        count = effective_units(weights, self.validation.units[rows])
        # One of the units that may be missed is the new one.
        may_miss = (1 - self.coverage) * (count + 1) - 1 + ROUNDING
        if may_miss < 0:
            return nan
        missed = (np.cumsum(weights) - weights) * count / weights.sum()
        return float(self.validation.probabilities[rows[missed <= may_miss][-1], index])


def _share(mask: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ mask / weights.sum()) if weights.any() else nan
