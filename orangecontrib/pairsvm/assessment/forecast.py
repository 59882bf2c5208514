"""From held-out answers at several sizes to a larger size: error falls as a power of the rows."""

from collections.abc import Sequence
from math import exp, hypot, log
from typing import NamedTuple, Self

import numpy as np

from ..core.validation.figures import Validation
from ..core.validation.intervals import Z_95, Figure, effective_units, wilson

# Slopes of log error against log rows. benchmarks/learning.py tests these figures.
USUAL_SLOPE, SLOPE_SPREAD = -0.2, 0.18  # among tables
FLATTENING = 0.7  # the share of its slope that a curve keeps beyond the last size
DRIFT = 0.1  # the standard deviation of that later slope, if the earlier one were known
ONE_SIDED_95 = 1.645


class Trend(NamedTuple):
    size: float  # the largest that was tested
    error: float  # at that size
    slope: float  # from there on
    steep_slope: float  # if it goes on as among the tested sizes
    slope_doubt: float  # a standard deviation
    units: float  # how many independent ones the test is worth
    is_rising: bool  # beyond doubt, among the tested sizes
    luck: float = 0.0  # by which `error` is probably too low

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
        own, trust = levers @ np.log(errors), SLOPE_SPREAD**2 / (SLOPE_SPREAD**2 + variance)
        slope = min(trust * own + (1 - trust) * USUAL_SLOPE, 0)
        error = float(min(shares @ (seen * np.exp(-slope * x)), 1))
        doubt = hypot(FLATTENING * (trust * variance) ** 0.5, DRIFT)
        is_rising = bool(own + ONE_SIDED_95 * variance**0.5 < 0)
        worth = count / last.variance
        ahead, steep = float(FLATTENING * slope), float(min(own, slope))
        return cls(sizes[-1], error, ahead, steep, doubt, worth, is_rising)

    def steadied(self, test: Validation) -> Self:
        """By the error that calibrated probabilities expect, which varies less than a count.

        They are believed less the further they are from the count.
        """
        expected = 1 - np.average(test.probabilities.max(axis=1), weights=test.weights)
        _, low, high = wilson(self.error, self.units)
        gap = float(expected) - self.error
        return self._replace(luck=gap * exp(-2 * (gap / (high - low)) ** 2))

    def doubling_gain(self, size: float) -> tuple[float, float]:
        """In accuracy, from twice this size: the likeliest, and the most that is plausible."""
        value, low, _ = self.accuracy(size)
        steepest = self.slope - ONE_SIDED_95 * self.slope_doubt
        return (1 - value) * (1 - 2**self.slope), (1 - low) * (1 - 2**steepest)

    def accuracy(self, size: float) -> Figure:
        """Its range spans the counted error, the steadied one, and a curve that never flattens."""
        errors, slopes = (self.error + self.luck, self.error), (self.slope, self.steep_slope)
        figures = [self._carried(error, slope, size) for error in errors for slope in slopes]
        values, lows, highs = zip(*figures, strict=True)
        return Figure(values[0], min(lows), max(highs))

    def _carried(self, error: float, slope: float, size: float) -> Figure:
        error = min(max(error * (size / self.size) ** slope, 0.0), 1.0)
        value, low, high = wilson(1 - error, self.units)
        margin = Z_95 * self.slope_doubt * log(size / self.size) * error
        low, high = value - hypot(value - low, margin), value + hypot(high - value, margin)
        return Figure(value, max(low, 0.0), min(high, 1.0))
