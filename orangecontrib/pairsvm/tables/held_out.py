"""The held-out record: a recipe's fit and answers in each fold. No fold is fitted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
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
FITS_SHARE = 0.85  # of a validation's time; the rest goes to the picks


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

    def unfitted(self, doing: str = "Validating", whole: bool = False) -> list[Task]:
        """A task for each fold that a validation still needs or, if `whole`, for each one left."""
        count = len(self.folds.planned if whole else self.folds)

        def task(fold: int, callback: ProgressCallback | None) -> None:
            message = f"{doing}: fold {fold + 1} of {count}"
            if callback:
                callback(0, message)
            self.result(fold, progress_between(callback, 0, 1, message))

        return [partial(task, fold) for fold in range(count) if fold not in self._answers]

    def needs(self) -> list[Task]:
        """Of a validation, with its stricter tests."""
        stricter = (each.unfitted("Testing more strictly") for each in self.stricter.values())
        return [*self.unfitted(), *chain.from_iterable(stricter)]

    def answers(
        self,
        callback: ProgressCallback | None = None,
        doing: str = "Validating",
        whole: bool = False,
    ) -> list[Answers]:
        at_once(self.unfitted(doing, whole), self.n_jobs, callback)
        return [self.result(k) for k in range(len(self.folds.planned if whole else self.folds))]

    def validation(
        self,
        callback: ProgressCallback | None = None,
        sides: Sequence[Sides] | None = None,
        picks: bool = False,
    ) -> Validation:
        """With the stricter tests that score clearly lower and, if asked, the `picks`' scores.

        `sides` are those of the model's pairs.
        """
        needs, values = self.needs(), self.table.domain.class_var.values
        share = FITS_SHARE * bool(needs) if picks else 1
        at_once(needs, self.n_jobs, progress_between(callback, 0, share))
        own = self.folds.validation([values[each] for each in self.classes], self.answers(), sides)
        tests = {concern: each.validation(None, sides) for concern, each in self.stricter.items()}
        tests = {concern: test for concern, test in tests.items() if is_clearly_lower(test, own)}
        self.stricter = {key: each for key, each in self.stricter.items() if key in tests}
        if picks:
            ends = pairwise(np.linspace(share, 1, len(tests) + 2).tolist())
            parts = (progress_between(callback, *each, "Testing the picks alone") for each in ends)
            own = self._with_picks(own, next(parts))
            tests = {k: self.stricter[k]._with_picks(t, next(parts)) for k, t in tests.items()}
        lower = (Stricter(k.kind, column, t) for k, t in tests.items() for column in k.columns)
        return replace(own, stricter_tests=tuple(sorted(lower, key=lambda each: each.accuracy)))

    def _with_picks(self, validation: Validation, callback: ProgressCallback | None) -> Validation:
        if not validation.tested_rows:
            return validation
        sides = [[[self.classes[k] for k in side] for side in each] for each in validation.sides]
        tasks = [
            partial(_picks_log_odds, model, self.table[test[self.folds.weights[test] > 0]], sides)
            for fold, (_, test) in enumerate(self.folds)
            if (model := self.model(fold))
        ]
        by_fold = at_once(tasks, self.n_jobs, callback)
        return validation.with_picks([np.concatenate(each) for each in zip(*by_fold, strict=True)])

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
    model: Any, test: Table, sides: list[list[list[int]]], callback: ProgressCallback | None
) -> list[np.ndarray]:
    """By `sides`, which hold the target's values. A fold that lacks a class lacks its pairs."""
    own = [
        [[model.classes[k] for k in side] for side in pair.sides] for pair in model.ensemble.pairs
    ]
    members = np.array([np.isin(test.Y, first + second) for first, second in own])
    rows, X = training_rows(model, model.original_data), model.data_to_model_domain(test).X
    odds = computed(partial(picks_log_odds, model.ensemble, rows, X, members), callback)
    found = dict(zip(map(repr, own), odds, strict=True))
    return [
        found[repr(each)]
        if repr(each) in found
        else np.zeros(np.isin(test.Y, each[0] + each[1]).sum())
        for each in sides
    ]
