"""A row's value, and a column's values, beside the training rows'. In the user's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Indicator, Lookup, Normalizer
from scipy.stats import binom

from ..model import PerPairSFSModel, axis_of
from ..tables.axis import Axis
from ..tables.columns import trail
from ..tables.phrases import listed

MISSING = "missing"
# The new rows may all be of one class. A tenth of its training rows lie past each end of its usual
# range, and of new rows rather more, as that range is an estimate.
USUAL_SHARE_BEYOND = 0.2
FALSE_ALARMS = 0.001  # for a whole table
LEAST_FACTOR = 2  # pounds for kilograms are about the smallest slip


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
    ignored: bool  # whether it counts as missing
    usual: tuple[Usual, ...] = ()  # for a number
    shares: tuple[float, ...] = ()  # for a category: of each class's rows, how many have it
    stand_in: str = ""  # what the model made of it, where that is not the value itself


class TrainingNumbers(NamedTuple):
    """A numeric feature in the training rows."""

    quantiles: np.ndarray  # classes by those of `Usual`
    ends: np.ndarray  # the lowest and the highest value


class Gauge:
    """Reads one feature."""

    def __init__(self, model: PerPairSFSModel, feature: int, axis: Axis | None) -> None:
        self.variable, self._profiles = model.features[feature], model.ensemble.profiles
        # A bare number would not read as a column's name.
        place = axis.label(feature) if axis and feature in axis else ""
        self.name = f"the value at {place}" if place else self.variable.name
        self._columns = list(model.ensemble.features[feature])
        self._encoded = [model.all_columns.attributes[column] for column in self._columns]
        self._first = self._encoded[0]

    def reading(
        self, value: float, columns: np.ndarray, ignored: bool, classes: tuple[int, int]
    ) -> Reading:
        """`columns` are all of the row's, as the model got them."""
        usual, shares = (), ()  # type: tuple[tuple[Usual, ...], tuple[float, ...]]
        if self.numbers is not None and np.isfinite(self.numbers.quantiles[list(classes)]).all():
            usual = tuple(self._usual(self.numbers.quantiles[each], value) for each in classes)
        elif isinstance(self._first.compute_value, Lookup | Indicator):
            own = [column for column in self._columns if columns[column] == 1]
            found = self._profiles.means[np.ix_(classes, own)].ravel()
            shares = tuple(found.tolist()) if np.isfinite(found).all() else ()
        return Reading(self.name, value, self.text(value), ignored, usual, shares)

    def text(self, value: float) -> str:
        if np.isnan(value):
            return "empty" if self._fills_gaps else MISSING
        return self._written(value, max(self._digits + 1, 4))

    @property
    def training_values(self) -> str:
        """The range of a number, or the categories that occurred."""
        if not self.variable.is_discrete:
            return self.training_range
        lookups = [column.compute_value for column in self._encoded]
        is_own = [isinstance(how, Lookup) and how.variable == self.variable for how in lookups]
        values = self.variable.values
        if all(is_own):
            values = [values[np.nan_to_num(how.lookup_table).argmax()] for how in lookups]
        return ", ".join([*values, *["or empty"] * self._fills_gaps])

    @property
    def training_range(self) -> str:
        """Empty if the model cannot tell it."""
        if self.numbers is None:
            return ""
        return " to ".join(dict.fromkeys(map(self.text, self.numbers.ends)))

    def edge_text(self, value: float) -> str:
        """For a value past the training range; empty where rounding hides the difference."""
        edge = self.text(value if self.numbers is None else np.clip(value, *self.numbers.ends))
        return f"taken as {edge}" * (edge != self.text(value))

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
        return f"{value:z.{max(digits, whole_digits if whole_digits < 13 else 0)}g}"

    @cached_property
    def _fills_gaps(self) -> bool:
        """Whether an empty cell stands for a value: in a tick box, or after Impute."""
        return any(
            isinstance(how, ReplaceUnknowns) or (isinstance(how, Lookup) and how.unknown == 0)
            for how in (step.compute_value for step in trail(self._first))
        )

    @cached_property
    def _digits(self) -> int:
        """Enough significant digits to tell the classes' usual ranges apart."""
        known = np.zeros(0) if self.numbers is None else self.numbers.quantiles
        known = known[np.isfinite(known)]
        if not known.size or not np.ptp(known):
            return 5
        size, span = np.floor(np.log10([np.abs(known).max(), np.ptp(known)]))
        return int(np.clip(2 + size - span, 2, 12))

    @cached_property
    def numbers(self) -> TrainingNumbers | None:
        """With a preprocessor's scaling undone; None where the model cannot tell them."""
        column = self._columns[0]
        if not (self.variable.is_continuous and np.isfinite(self._profiles.lowest[column])):
            return None
        quantiles = self._profiles.quantiles[:, :, column]
        ends = np.array([self._profiles.lowest[column], self._profiles.highest[column]])
        for step in trail(self._first):
            how = step.compute_value
            if step == self.variable:
                return TrainingNumbers(quantiles, ends)
            if isinstance(how, Normalizer) and how.factor > 0:
                quantiles, ends = (_unscaled(each, how) for each in (quantiles, ends))
            elif not isinstance(how, Identity | ReplaceUnknowns):
                break
        return None


def gauges_of(model: PerPairSFSModel) -> dict[int, Gauge]:
    """For the features that the model reads."""
    ensemble, axis = model.ensemble, axis_of(model)
    read = np.unique(ensemble.predictor.features).tolist()
    return {feature: Gauge(model, feature, axis) for feature in read}


def _unscaled(values: np.ndarray, how: Normalizer) -> np.ndarray:
    restored = values / how.factor + how.offset
    return np.where(np.abs(restored) < 1e-12 * abs(how.offset), 0, restored)  # a zero stays zero


class Shift(NamedTuple):
    name: str
    median: str  # in the new table
    usual: str  # the span of the classes' medians in training


def shift_of(gauge: Gauge, values: np.ndarray, columns: int) -> Shift | None:
    """`values` are a column's known ones, and `columns` counts all that are checked."""
    if gauge.numbers is None or gauge.variable.is_time or not len(values):
        return None
    quantiles, (lowest, highest) = gauge.numbers
    quantiles = quantiles[np.isfinite(quantiles).all(axis=1)]
    if not len(quantiles):
        return None
    beyond = max((values < quantiles.min()).sum(), (values > quantiles.max()).sum())
    if binom.sf(beyond - 1, len(values), USUAL_SHARE_BEYOND) > FALSE_ALARMS / columns:
        return None
    median, low, high = float(np.median(values)), quantiles[:, 2].min(), quantiles[:, 2].max()
    is_multiple = low > 0 and not low / LEAST_FACTOR < median < high * LEAST_FACTOR
    if not is_multiple and lowest <= median <= highest:
        return None
    usual = " to ".join(dict.fromkeys(map(gauge.text, (low, high))))
    return Shift(gauge.variable.name, gauge.text(median), usual)


def shift_warning(shifts: list[Shift]) -> str:
    if not shifts:
        return ""
    first, names = shifts[0], listed([f"'{shift.name}'" for shift in shifts])
    subject = f"'{first.name}'" if shifts[1:] else "it"
    return (
        f"{names} may be in other units: {subject} is typically {first.median} here, "
        f"and was {first.usual} in training.\n"
        "If so, any answer may be wrong: convert the values, for example in Formula. "
        "If not, these rows are of another kind than most training rows."
    )
