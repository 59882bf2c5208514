"""A row's value, and a column's values, beside the training rows'. In the user's units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Indicator, Lookup

from ..assessment.about import axis_of
from ..model import PerPairSFSModel
from ..tables.axis import Axis
from ..tables.columns import by_category, in_units_of, trail

MISSING = "missing"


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
        position = axis.label(feature) if axis and feature in axis else ""
        self.name = f"the value at {position}" if position else self.variable.name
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
            values = [values[k] for how in lookups for k in np.flatnonzero(how.lookup_table == 1)]
        return ", ".join([*values, *["or empty"] * self._fills_gaps])

    @property
    def training_range(self) -> str:
        """Empty if the model cannot tell it."""
        if self.numbers is None:
            return ""
        return " to ".join(dict.fromkeys(map(self.text, self.numbers.ends)))

    def trials(self, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Values that a measurement could give, and rows with them, from `rows` with likely ones.

        Rows have all columns. Every category is tried, and no number past the training range.
        """
        if self.variable.is_discrete:
            values = np.arange(len(self.variable.values), dtype=float)
            encoded = by_category(self.variable, self._encoded)[:-1]
            seen = np.isfinite(encoded).all(axis=1)
            rows = np.repeat(rows[:1], seen.sum(), axis=0)
            rows[:, self._columns] = encoded[seen]
            return [f"'{self.text(value)}'" for value in values[seen]], rows
        if self.numbers is None:
            return [""] * len(rows), rows
        column, rows = self._columns[0], rows.copy()
        ends = self._profiles.lowest[column], self._profiles.highest[column]
        rows[:, column] = rows[:, column].clip(*ends)
        values = in_units_of(self.variable, self._first, rows[:, column])
        return [self._written(value, self._digits) for value in values], rows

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
        column, profiles = self._columns[0], self._profiles
        own = profiles.quantiles[:, :, column], [profiles.lowest[column], profiles.highest[column]]
        numbers = TrainingNumbers(*(in_units_of(self.variable, self._first, each) for each in own))
        return numbers if self.variable.is_continuous and np.isfinite(numbers.ends[0]) else None


def gauges_of(model: PerPairSFSModel) -> dict[int, Gauge]:
    """For the features that the model reads."""
    ensemble, axis = model.ensemble, axis_of(model)
    read = np.unique(ensemble.predictor.features).tolist()
    return {feature: Gauge(model, feature, axis) for feature in read}
