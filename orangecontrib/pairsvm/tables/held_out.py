"""The held-out record: a recipe's fit and answers in each fold. No fold is fitted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import Any, Self

import numpy as np
from Orange.classification import Model
from Orange.data import Table

from ..core.at_once import Task, at_once, computed
from ..core.selection.picks_alone import picks_log_odds
from ..core.validation.figures import Sides, Stricter, Validation
from ..core.validation.outer import OuterFolds
from ..core.validation.stricter import is_clearly_lower
from ..core.workers import ProgressCallback, progress_between
from .checks import OneClassError
from .concerns import Concern
from .prepare import training_rows

# From a fold's number to its model; None where the fold cannot be tested.
FoldFitter = Callable[[int, ProgressCallback | None], Any]
Change = Callable[[Any, ProgressCallback | None], Any]
Answers = np.ndarray | str | None  # probabilities, test rows by classes; or why the fit failed
PICKS_COST = 0.25  # of testing a fold's picks alone, in fits


@dataclass(eq=False)
class HeldOut:
    """A fold is fitted when first asked for. It is never saved, and lives as long as its model.

    `classes` are the target's values that have rows. With `n_jobs`, folds are fitted at once.
    """

    table: Table
    folds: OuterFolds
    classes: Sequence[int]
    fit: FoldFitter
    n_jobs: int | None = 1
    stricter: dict[Concern, "HeldOut"] = field(default_factory=dict)
    keeps_models: bool = True  # each until an export has tested its hiding on it

    def __post_init__(self) -> None:
        self._locks = [Lock() for _ in self.folds.planned]  # several widgets may ask at once
        self._answers: dict[int, Answers] = {}
        self._models: dict[int, Any] = {}
        self._picks: dict[int, dict[Sides, np.ndarray]] = {}
        self._changed: dict[Change, Self] = {}

    def result(self, fold: int, callback: ProgressCallback | None = None) -> Answers:
        with self._locks[fold]:
            if fold not in self._answers:
                self._answers[fold] = self._tested(fold, callback)
        return self._answers[fold]

    def _tested(self, fold: int, callback: ProgressCallback | None) -> Answers:
        try:
            model = self.fit(fold, callback)
        except OneClassError:  # the other class's only row is in this fold, and cannot be tested
            return None
        except ValueError as fault:
            return str(fault)
        if self.keeps_models and fold < len(self.folds):
            self._models[fold] = model
        test = self.table[self.folds.planned[fold].test]
        return model and model(test, Model.Probs)[:, list(self.classes)]

    def _unfitted(self, doing: str, count: int) -> list[Task]:
        def task(fold: int, callback: ProgressCallback | None) -> None:
            message = f"{doing}: fold {fold + 1} of {count}"
            if callback:
                callback(0, message)
            self.result(fold, progress_between(callback, 0, 1, message))

        return [Task(partial(task, fold)) for fold in range(count) if fold not in self._answers]

    def needs(self, picks: bool, doing: str = "Validating") -> list[Task]:
        """What is still to be fitted for a validation, with its stricter tests."""
        tasks = self._unfitted(doing, len(self.folds))
        for each in self.stricter.values():
            tasks += each.needs(False, "Testing more strictly")
        untested = (fold for fold in range(len(self.folds)) if picks and fold not in self._picks)
        return tasks + [Task(partial(self._test_picks, fold), PICKS_COST) for fold in untested]

    def answers(
        self,
        callback: ProgressCallback | None = None,
        doing: str = "Validating",
        whole: bool = False,
    ) -> list[Answers]:
        """Of the folds that a validation needs or, if `whole`, of all."""
        count = len(self.folds.planned if whole else self.folds)
        at_once(self._unfitted(doing, count), self.n_jobs, callback)
        return [self._answers[fold] for fold in range(count)]

    def validation(
        self,
        callback: ProgressCallback | None = None,
        sides: Sequence[Sides] | None = None,
        picks: bool = False,
    ) -> Validation:
        """With the stricter tests that score clearly lower and, if asked, the `picks`' scores.

        `sides` are those of the model's pairs.
        """
        at_once(self.needs(picks), self.n_jobs, callback)
        names = [self.table.domain.class_var.values[each] for each in self.classes]
        own, lower = self.folds.validation(names, self.answers(), sides), []
        for concern, record in [*self.stricter.items()]:
            if is_clearly_lower(test := record.validation(None, sides), own):
                if picks:
                    test = record.validation(progress_between(callback, 1, 1), sides, picks)
                lower += [Stricter(concern.kind, column, test) for column in concern.columns]
            else:
                self.stricter = {key: each for key, each in self.stricter.items() if key != concern}
        own = self._with_picks(own) if picks and own.tested_rows else own
        return replace(own, stricter_tests=tuple(sorted(lower, key=lambda each: each.accuracy)))

    def _test_picks(self, fold: int, callback: ProgressCallback | None) -> None:
        callback = progress_between(callback, 0, 1, "Testing the picks alone")
        model = isinstance(self.result(fold, callback), np.ndarray) and self.model(fold, callback)
        test = self.table[self._weighed_tests(fold)]
        self._picks[fold] = _picks_log_odds(model, test, callback) if model else {}

    def _weighed_tests(self, fold: int) -> np.ndarray:
        test = self.folds.planned[fold].test
        return test[self.folds.weights[test] > 0]

    def _with_picks(self, validation: Validation) -> Validation:
        """A fold that lacks a class lacks its pairs, whose rows then get even odds."""
        tested = [fold for fold, each in enumerate(self.answers()) if each is not None]
        classes = {fold: self.folds.classes[self._weighed_tests(fold)] for fold in tested}

        def log_odds(sides: Sides, fold: int) -> np.ndarray:
            if (found := self._picks[fold].get(_as_values(sides, self.classes))) is not None:
                return found
            return np.zeros(np.isin(classes[fold], [*sides[0], *sides[1]]).sum())

        by_pair = ([log_odds(each, fold) for fold in tested] for each in validation.sides)
        return validation.with_picks([np.concatenate(each) for each in by_pair])

    def changed(self, change: Change) -> Self:
        """The record of this recipe followed by `change(model, callback)`, from the same fits."""

        def fit(fold: int, callback: ProgressCallback | None) -> Any:
            model = self.model(fold, callback)
            made = model and change(model, callback)
            self._models.pop(fold, None)
            return made

        stricter = {concern: each.changed(change) for concern, each in self.stricter.items()}
        record = replace(self, fit=fit, stricter=stricter, keeps_models=False)
        return self._changed.setdefault(change, record)

    def model(self, fold: int, callback: ProgressCallback | None = None) -> Any:
        """Raises the ValueError of a fit that failed."""
        if isinstance(answers := self.result(fold, callback), str):
            raise ValueError(answers)
        return None if answers is None else self._models.get(fold) or self.fit(fold, callback)


def _picks_log_odds(
    model: Any, test: Table, callback: ProgressCallback | None
) -> dict[Sides, np.ndarray]:
    """By the pairs' sides, as the target's values."""
    sides = [_as_values(pair.sides, model.classes) for pair in model.ensemble.pairs]
    members = np.array([np.isin(test.Y, first + second) for first, second in sides])
    rows, X = training_rows(model, model.original_data), model.data_to_model_domain(test).X
    odds = computed(partial(picks_log_odds, model.ensemble, rows, X, members), callback)
    return dict(zip(sides, odds, strict=True))


def _as_values(sides: Sides, classes: Sequence[int]) -> Sides:
    return tuple(classes[k] for k in sides[0]), tuple(classes[k] for k in sides[1])
