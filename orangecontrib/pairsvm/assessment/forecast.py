"""From held-out answers at several sizes to a larger size: error falls as a power of the rows."""

from collections.abc import Sequence
from math import hypot, log
from typing import NamedTuple, Self

import numpy as np

from ..core.validation.figures import Validation
from ..core.validation.intervals import Z_95, Figure, effective_units, wilson

# Slopes of log error against log rows. benchmarks/learning.py tests these figures.
USUAL_SLOPE, SLOPE_SPREAD = -0.25, 0.15  # among tables
DRIFT = 0.1  # the standard deviation of a slope's change beyond the last size


class Trend(NamedTuple):
    size: float  # the largest that was tested
    error: float  # at that size
    slope: float
    slope_doubt: float  # a standard deviation
    units: float  # how many independent ones the test is worth

    @classmethod
    def of(cls, sizes: Sequence[int], tests: Sequence[Validation], mask: np.ndarray) -> Self:
        """`tests` answer the same rows, of which those in `mask` count."""
        last = tests[-1]
        units, weights = last.units[mask], last.weights[mask] / last.weights[mask].sum()
        count = effective_units(weights, units)
        misses = np.array([(each.predicted != each.actual)[mask] for each in tests])
        seen = misses @ weights
        errors = (seen * count + 0.5) / (count + 1)  # no error at all has no logarithm

        # Least squares, weighted towards the larger sizes.
        x, shares = np.log(np.divide(sizes, sizes[-1])), np.divide(sizes, sum(sizes))
        centred = x - shares @ x
        levers = shares * centred / (shares @ centred**2)
        # The delta method, by units, and one more unit that could have gone either way.
        influence = np.bincount(units, levers / errors @ (misses - seen[:, None]) * weights)
        variance = last.variance * ((influence**2).sum() + ((levers / errors / count) ** 2).sum())

        # The less these rows say about the slope, the more it is drawn to the usual one.
        trust = SLOPE_SPREAD**2 / (SLOPE_SPREAD**2 + variance)
        slope = min(trust * (levers @ np.log(errors)) + (1 - trust) * USUAL_SLOPE, 0)
        error = min(shares @ (seen * np.exp(-slope * x)), 1)
        doubt = hypot((trust * variance) ** 0.5, DRIFT)
        return cls(sizes[-1], float(error), float(slope), doubt, count / last.variance)

    def gain(self, start: float, end: float) -> Figure:
        """In accuracy, between two sizes. The doubt about the level cancels."""
        error, margin = self._error_at(start), Z_95 * self.slope_doubt
        slopes = self.slope, self.slope + margin, self.slope - margin
        return Figure(*(error * (1 - (end / start) ** each) for each in slopes))

    def accuracy(self, size: float) -> Figure:
        error = self._error_at(size)
        value, low, high = wilson(1 - error, self.units)
        margin = Z_95 * self.slope_doubt * log(size / self.size) * error
        low, high = value - hypot(value - low, margin), value + hypot(high - value, margin)
        return Figure(value, max(low, 0.0), min(high, 1.0))

    def _error_at(self, size: float) -> float:
        return float(min(self.error * (size / self.size) ** self.slope, 1))
