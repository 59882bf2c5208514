"""Every figure about a model, from the answers for rows that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import nan
from typing import Any, NamedTuple, Self

import numpy as np

from .intervals import (
    UNKNOWN,
    Figure,
    area_under_curve,
    effective_units,
    mean_of,
    newcombe,
    part_of,
    wilson,
)

Sides = tuple[tuple[int, ...], tuple[int, ...]]
TINY = 1e-300  # stands for a probability of 0, so that every ratio has a logarithm
# Rows that share training folds err together, and no fold's model is quite the final one.
FOLDS_VARIANCE = 1.5  # times that of independent rows; benchmarks/intervals.py shows the coverage
PICKS_VARIANCE = 3  # times that again, upwards: with fewer rows, a fold picks worse than the model


@dataclass(frozen=True)
class PairFigures:
    """Two sets of classes, among their own rows. An answer for a third class is a wrong one."""

    # For each actual side: answers for the first side, for the second, and for a third class.
    counts: np.ndarray
    units: tuple[int, int]
    auc: Figure  # by P(first) / P(second)
    accuracy: Figure
    recall: tuple[Figure, Figure]
    precision: tuple[Figure, Figure]  # unknown for a side that was never named

    @property
    def f1(self) -> float:
        """The mean of the two sides'."""
        if not all(self.units):
            return nan
        shares = [(r.value, p.value) for r, p in zip(self.recall, self.precision, strict=True)]
        return sum(r * p / (r + p) for r, p in shares if r)


class Stricter(NamedTuple):
    """A stricter test of the same recipe, which scored clearly lower.

    Attributes
    ----------
    kind : {"giveaway", "order", "batch", "synthetic"}
    column : str or None
        The one that was left out, or kept together.
    accuracy : Figure
        That of `test`, the whole stricter validation.
    """

    kind: str
    column: str | None
    test: "Validation"

    @property
    def accuracy(self) -> Figure:
        return self.test.accuracy


@dataclass(frozen=True, eq=False)
class Validation:
    """Held-out answers, and the figures that follow: each is (value, low, high), at 95%.

    Shares go by the rows' weights, and counts by rows. Make one with `of`.

    Attributes
    ----------
    accuracy, balanced_accuracy : Figure
    recall, precision : dict of Figure
        By class name.
    separation, picks_separation : dict of Figure
        Each pair's AUC, and that of its picks alone.
    confusion : ndarray
        Counts: actual class by predicted class, in the order of `classes`.
    stricter : list of Stricter
        The stricter tests that scored clearly lower.
    fault : str
        Why no row was tested, if folds failed.
    """

    classes: tuple[str, ...]
    sides: tuple[Sides, ...]  # of the pairs in `separation`
    actual: np.ndarray = field(repr=False)
    probabilities: np.ndarray = field(repr=False)
    predicted: np.ndarray = field(repr=False)  # -1 for none of the classes
    units: np.ndarray = field(repr=False)  # rows with one number are one observation
    weights: np.ndarray = field(repr=False)
    folds: int  # that were run; 0 if the answers come from elsewhere
    planned_folds: int
    table_rows: int  # tested or not
    fault: str = ""  # why no row was tested, if folds failed
    variance: float = 1.0  # of a figure, as a multiple of that of independent rows
    # By `sides`: the AUC of each pair's picks alone, with its limits; None where it is not known.
    picks_aucs: np.ndarray | None = field(default=None, repr=False)
    stricter_tests: tuple[Stricter, ...] = field(default=(), repr=False)  # the lowest first

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        actual: Any,
        probabilities: Any,
        predicted: Any = None,
        units: Any = None,
        weights: Any = None,
        sides: Sequence[Sides] | None = None,
    ) -> Self:
        """From any held-out answers. A row may come several times, if it keeps its unit.

        Rows of none of the classes (-1), of no weight or without probabilities are left out.
        By default the most probable class is predicted, each row is a unit, and `sides` are all
        pairs of single classes.
        """
        actual, probabilities = np.asarray(actual, int), np.asarray(probabilities, np.float32)
        predicted = probabilities.argmax(axis=1) if predicted is None else np.asarray(predicted)
        units = np.arange(len(actual)) if units is None else np.asarray(units)
        weights = np.ones(len(actual)) if weights is None else np.asarray(weights, float)
        if sides is None:
            sides = [((a,), (b,)) for a, b in combinations(range(len(classes)), 2)]
        kept = (actual >= 0) & (weights > 0) & np.isfinite(probabilities).all(axis=1)
        return cls(
            tuple(classes),
            tuple(sides),
            actual[kept].astype(np.int16),
            probabilities[kept],
            predicted[kept].astype(np.int16),
            np.unique(units[kept], return_inverse=True)[1].astype(np.int32),
            weights[kept],
            folds=0,
            planned_folds=0,
            table_rows=int(kept.sum()),
        )

    def in_folds(self, folds: int) -> Self:
        """These answers, known to come from so many rounds of training and testing."""
        return replace(self, folds=folds, variance=FOLDS_VARIANCE if folds > 1 else 1.0)

    def adjusted(self, factors: np.ndarray, shares: np.ndarray, costs: np.ndarray) -> Self:
        """With probabilities times `factors`, answers by `costs`, and classes of these `shares`."""
        probabilities = self.probabilities * factors
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        totals = np.bincount(self.actual, self.weights)[self.actual]
        return replace(
            self,
            probabilities=probabilities.astype(np.float32),
            predicted=(probabilities * costs).argmax(axis=1).astype(np.int16),
            weights=self.weights * shares[self.actual] / totals,
            stricter_tests=tuple(
                each._replace(test=each.test.adjusted(factors, shares, costs))
                for each in self.stricter_tests
            ),
        )

    @property
    def stricter(self) -> list[Stricter]:
        """Mostly empty. Each is a reason why these figures may flatter."""
        return list(self.stricter_tests)

    @property
    def tested_rows(self) -> int:
        return len(self.actual)

    @cached_property
    def class_units(self) -> dict[str, int]:
        """How many independent units of each class were tested."""
        return {name: self._unit_count(self.actual == k) for k, name in enumerate(self.classes)}

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts: actual class by predicted class."""
        counts, named = np.zeros((len(self.classes),) * 2, int), self.predicted >= 0
        np.add.at(counts, (self.actual[named], self.predicted[named]), 1)
        return counts

    @cached_property
    def accuracy(self) -> Figure:
        return self._right_among(np.arange(self.tested_rows))

    @cached_property
    def balanced_accuracy(self) -> Figure:
        """The mean recall of the classes that were tested."""
        return mean_of([self.recall[name] for name, units in self.class_units.items() if units])

    @cached_property
    def recall(self) -> dict[str, Figure]:
        return {name: self._right_among(self.actual == k) for k, name in enumerate(self.classes)}

    @cached_property
    def precision(self) -> dict[str, Figure]:
        """Unknown for a class that was never predicted."""
        return {
            name: self._precision(self.predicted == k, k) for k, name in enumerate(self.classes)
        }

    @cached_property
    def separation(self) -> dict[tuple[Any, Any], Figure]:
        """Each pair's AUC, keyed like a model's `subsets`."""
        return {
            (self._name(first), self._name(second)): self.between(first, second).auc
            for first, second in self.sides
        }

    @cached_property
    def picks_separation(self) -> dict[tuple[Any, Any], Figure]:
        """Keyed likewise: the AUC of each pair's picks alone, which each fold chose anew."""
        rows = [UNKNOWN] * len(self.sides) if self.picks_aucs is None else self.picks_aucs.tolist()
        return {key: Figure(*row) for key, row in zip(self.separation, rows, strict=True)}

    def with_picks(self, log_odds: Sequence[np.ndarray]) -> Self:
        """By `sides`, from the picks alone: the log odds of the rows of each one's classes."""
        figures, wider = [], replace(self, variance=PICKS_VARIANCE * self.variance)
        for (first, second), own in zip(self.sides, log_odds, strict=True):
            rows = np.flatnonzero(np.isin(self.actual, (*first, *second)))
            both = (
                each._auc(own, rows, np.isin(self.actual[rows], first)) for each in (self, wider)
            )
            figures.append(next(both)._replace(high=next(both).high))
        return replace(self, picks_aucs=np.array(figures))

    def between(self, first: Sequence[int], second: Sequence[int]) -> PairFigures:
        """The figures of any two sets of classes."""
        sides = tuple(first), tuple(second)
        if sides not in self._pairs:
            self._pairs[sides] = self._measure(sides)
        return self._pairs[sides]

    @cached_property
    def _pairs(self) -> dict[Sides, PairFigures]:
        return {}

    def _measure(self, sides: Sides) -> PairFigures:
        side_of = np.full(len(self.classes) + 1, 2)  # the last is for the answer -1
        side_of[list(sides[0])], side_of[list(sides[1])] = 0, 1
        rows = np.flatnonzero(side_of[self.actual] < 2)
        actual, predicted = side_of[self.actual[rows]], side_of[self.predicted[rows]]

        def right_among(mask: np.ndarray) -> Figure:
            return self._share((actual == predicted)[mask], rows[mask])

        def precision(side: int) -> Figure:
            return self._precision(predicted == side, *sides[side], rows=rows)

        units = self._unit_count(rows[actual == 0]), self._unit_count(rows[actual == 1])
        return PairFigures(
            np.bincount(3 * actual + predicted, minlength=6).reshape(2, 3),
            units,
            self._auc(self.log_odds(sides, rows), rows, actual == 0),
            self._share(actual == predicted, rows),
            (right_among(actual == 0), right_among(actual == 1)),
            (precision(0), precision(1)),
        )

    def log_odds(self, sides: Sides, rows: np.ndarray) -> np.ndarray:
        """Of the first side against the second: what separation ranks these rows by."""
        first, second = (
            np.log(self.probabilities[rows][:, side].sum(axis=1, dtype=float).clip(TINY))
            for side in sides
        )
        return np.asarray(first - second)

    def _auc(self, scores: np.ndarray, rows: np.ndarray, is_first: np.ndarray) -> Figure:
        # A side's only unit is tested by a model that never saw that side.
        if min(self._unit_count(rows[is_first]), self._unit_count(rows[~is_first])) < 2:
            return UNKNOWN
        area = area_under_curve(scores, is_first, self.weights[rows])
        return newcombe(area, self._effective(rows[is_first]), self._effective(rows[~is_first]))

    def _precision(self, named: np.ndarray, *own: int, rows: np.ndarray | None = None) -> Figure:
        """Of the `rows` that are `named`, the share whose class is among `own`."""
        rows = np.arange(self.tested_rows) if rows is None else rows
        actual, weights = self.actual[rows], self.weights[rows]
        plain = self._share(np.isin(actual[named], own), rows[named])
        is_even = np.allclose(weights, weights[:1], atol=0)  # `adjusted` leaves rounding errors
        if not named.any() or is_even or np.isin(actual, own).all():
            return plain
        # The named rows cannot show the risk from a heavy class that happened to have none.
        totals, tested = np.bincount(actual, weights / weights.sum()), np.unique(actual)

        def named_of(classes: np.ndarray) -> Figure:
            rates = [self._share(named[actual == k], rows[actual == k]) for k in classes]
            scaled = np.array(rates) * totals[classes, None] * len(classes)
            return mean_of([Figure(*each) for each in scaled.tolist()])

        is_own = np.isin(tested, own)
        return (
            part_of(named_of(tested[is_own]), named_of(tested[~is_own])) if is_own.any() else plain
        )

    def _right_among(self, rows: np.ndarray) -> Figure:
        return self._share(self.actual[rows] == self.predicted[rows], rows)

    def _share(self, hits: np.ndarray, rows: np.ndarray) -> Figure:
        if not len(hits):
            return UNKNOWN
        return wilson(float(np.average(hits, weights=self.weights[rows])), self._effective(rows))

    def _effective(self, rows: np.ndarray) -> float:
        return effective_units(self.weights[rows], self.units[rows]) / self.variance

    def _unit_count(self, rows: np.ndarray) -> int:
        return len(np.unique(self.units[rows]))

    def _name(self, side: tuple[int, ...]) -> str | tuple[str, ...]:
        names = tuple(self.classes[index] for index in side)
        return names if names[1:] else names[0]
