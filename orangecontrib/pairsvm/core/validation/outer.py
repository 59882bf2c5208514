"""The folds that test a whole recipe from outside. None splits a group, or a row's copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.folds import USUAL_FOLDS, Folds, restricted, split_masks
from ..data.rows import Rows
from ..data.together import kinds
from ..options import check_cv
from .figures import Sides, Validation

MOST_FOLDS = 10  # of a user's splitter; each costs a fit
# Testing stops at so many units, which fix accuracy to 4 points and a class's recall to 18.
ENOUGH_IN_ALL = 1000
ENOUGH_OF_A_CLASS = 40
FAILED = "The model could not be tested: training failed in {} of {} folds.\n{}"


class Fold(NamedTuple):
    """Row numbers in the whole table."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class OuterFolds:
    """Iterating gives the folds to run: on a large table, fewer than were planned."""

    planned: tuple[Fold, ...]
    needed: int
    # By rows of the whole table. A row of class -1 is in no fold.
    classes: np.ndarray
    units: np.ndarray
    weights: np.ndarray

    @classmethod
    def draw(cls, table: Rows, cv: Any, seed: int, copies: bool = True) -> Self:
        """A splitter or list as `cv` gives the folds. Otherwise they are five, stratified."""
        usable = np.flatnonzero(table.classes >= 0)
        rows = table if len(usable) == len(table.classes) else table.take(usable)
        units = rows.units(copies)
        if isinstance(cv, Integral):
            folds = Folds(replace(rows, groups=units), USUAL_FOLDS, seed, split_each_pair=False)
            trains, tests = folds.split_each([np.arange(len(usable))])
        else:
            cv = restricted(cv, usable)
            check_cv(cv)
            trains, tests = _users_splits(cv, rows, units)
        needed = _folds_needed(tests, rows.classes, units)
        all_units = np.full(len(table.classes), -1)
        all_units[usable] = units
        planned = tuple(Fold(usable[a], usable[b]) for a, b in zip(trains, tests, strict=True))
        return cls(planned, needed, table.classes, all_units, table.weights)

    def __iter__(self) -> Iterator[Fold]:
        return iter(self.planned[: self.needed])

    def __len__(self) -> int:
        return self.needed

    def validation(
        self,
        names: Sequence[str],
        probabilities: Sequence[np.ndarray | str | None],
        sides: Sequence[Sides] | None = None,
    ) -> Validation:
        """From each fold's probabilities, test rows by classes; None leaves a fold out.

        A text says why its fit failed. The others would be the lucky ones, so none counts then.
        """
        causes = [each for each in probabilities if isinstance(each, str)]
        answered = zip(self, probabilities, strict=True)
        run = [(fold, p) for fold, p in answered if isinstance(p, np.ndarray) and not causes]
        rows = np.concatenate([np.empty(0, int), *(fold.test for fold, _ in run)])
        pooled = np.concatenate([np.empty((0, len(names))), *(each for _, each in run)])
        actual, units, weights = self.classes[rows], self.units[rows], self.weights[rows]
        figures = Validation.of(names, actual, pooled, pooled.argmax(axis=1), units, weights, sides)
        usable = int((self.classes >= 0).sum())
        fault = causes and FAILED.format(len(causes), len(self), causes[0])
        return replace(
            figures.in_folds(len(run)),
            planned_folds=len(self.planned),
            table_rows=usable,
            fault=fault or "",
        )


def inner_cv(cv: Any, rows: np.ndarray) -> Any:
    """`cv` for a fold's training rows. Of a list of splits, that fold's own has become useless."""
    inner = restricted(cv, rows)
    if not isinstance(inner, list):
        return inner
    return [split for split in inner if all(map(len, split))] or USUAL_FOLDS


def _users_splits(cv: Any, rows: Rows, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """They may know of an order or of batches. Each unit goes where they put its first row."""
    trains, tests = split_masks(cv, np.arange(len(units)), rows.classes, rows.groups)
    if len(tests) > MOST_FOLDS and (tests.sum(axis=0) == 1).all() and (trains != tests).all():
        tests = np.array([tests[k::USUAL_FOLDS].any(axis=0) for k in range(USUAL_FOLDS)])
        trains = ~tests
    first = kinds(units)[0][units]
    trains, tests = (trains & ~tests)[-MOST_FOLDS:, first], tests[-MOST_FOLDS:, first]
    testing = tests.any(axis=1)
    return trains[testing], tests[testing]


def _folds_needed(tests: np.ndarray, classes: np.ndarray, units: np.ndarray) -> int:
    for count, tested in enumerate(np.logical_or.accumulate(tests), start=1):
        by_class = (len(np.unique(units[tested & (classes == k)])) for k in np.unique(classes))
        if len(np.unique(units[tested])) >= ENOUGH_IN_ALL and min(by_class) >= ENOUGH_OF_A_CLASS:
            return count
    return len(tests)
