"""A row's value of a feature, beside what is usual in two classes. All in the user's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Indicator, Lookup, Normalizer

from ...model import PerPairSFSModel
from ...tables.columns import trail

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Usual:
    """A class's numbers. Its usual range holds the middle 80% of its training rows."""

    quantiles: tuple[float, ...]  # at 10%, 25%, 50%, 75% and 90%
    text: str
    gap: float  # how far outside the usual range the row's value lies


@dataclass(frozen=True)
class Reading:
    """`usual` and `shares` are empty where the model cannot tell them."""

    name: str
    value: float
    text: str
    ignored: bool  # whether the SVMs got the training mean in its place
    usual: tuple[Usual, ...] = ()  # for a number
    shares: tuple[float, ...] = ()  # for a category: of each class's rows, how many have it


class Gauge:
    """Reads one feature."""

    def __init__(self, model: PerPairSFSModel, feature: int) -> None:
        self.variable, self._profiles = model.features[feature], model.ensemble.profiles
        self._columns = list(model.ensemble.features[feature])
        self._first = model.all_columns.attributes[self._columns[0]]

    def reading(
        self, value: float, columns: np.ndarray, ignored: bool, classes: tuple[int, int]
    ) -> Reading:
        """`columns` are all of the row's, as the model got them."""
        usual, shares = (), ()  # type: tuple[tuple[Usual, ...], tuple[float, ...]]
        if self._numbers is not None and np.isfinite(self._numbers[0][list(classes)]).all():
            usual = tuple(self._usual(self._numbers[0][each], value) for each in classes)
        elif self._profiles and isinstance(self._first.compute_value, Lookup | Indicator):
            own = [column for column in self._columns if columns[column] == 1]
            found = self._profiles.means[np.ix_(classes, own)].ravel()
            shares = tuple(found.tolist()) if np.isfinite(found).all() else ()
        return Reading(self.variable.name, value, self.text(value), ignored, usual, shares)

    def text(self, value: float) -> str:
        return UNKNOWN if np.isnan(value) else self._written(value, max(self._digits + 1, 4))

    @property
    def training_range(self) -> str:
        """Empty if the model cannot tell it."""
        if self._numbers is None:
            return ""
        return " to ".join(dict.fromkeys(map(self.text, self._numbers[1])))

    def _usual(self, quantiles: np.ndarray, value: float) -> Usual:
        ends = [self._written(end, self._digits) for end in quantiles[[0, -1]]]
        # As a reader would judge it, by the rounded numbers.
        low, high = quantiles[[0, -1]] if self.variable.is_time else map(float, ends)
        gap = max(min(low, quantiles[0]) - value, value - max(high, quantiles[-1]), 0)
        return Usual(tuple(quantiles.tolist()), " to ".join(dict.fromkeys(ends)), gap)

    def _written(self, value: float, digits: int) -> str:
        if self.variable.is_discrete or self.variable.is_time:
            return self.variable.str_val(value)
        whole_digits = len(f"{abs(value):.0f}")
        return f"{value + 0.0:.{max(digits, whole_digits if whole_digits < 13 else 0)}g}"

    @cached_property
    def _digits(self) -> int:
        """Enough significant digits to tell the classes' usual ranges apart."""
        known = np.zeros(0) if self._numbers is None else self._numbers[0]
        known = known[np.isfinite(known)]
        if not known.size or not np.ptp(known):
            return 5
        size, span = np.floor(np.log10([np.abs(known).max(), np.ptp(known)]))
        return int(np.clip(2 + size - span, 2, 12))

    @cached_property
    def _numbers(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The classes' quantiles and the training range, with a preprocessor's scaling undone."""
        if self._profiles is None or not self.variable.is_continuous:
            return None
        column = self._columns[0]
        quantiles = self._profiles.quantiles[:, :, column]
        ends = np.array([self._profiles.lowest[column], self._profiles.highest[column]])
        for step in trail(self._first):
            how = step.compute_value
            if step == self.variable:
                return quantiles, ends
            if isinstance(how, Normalizer) and how.factor > 0:
                quantiles, ends = (_unscaled(each, how) for each in (quantiles, ends))
            elif not isinstance(how, Identity | ReplaceUnknowns):
                break
        return None


def _unscaled(values: np.ndarray, how: Normalizer) -> np.ndarray:
    restored = values / how.factor + how.offset
    return np.where(np.abs(restored) < 1e-12 * abs(how.offset), 0, restored)  # a zero stays zero
