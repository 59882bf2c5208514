"""The held-out record: a recipe's fit and answers in each fold. No fold is fitted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, Self

import numpy as np
from Orange.classification import Model
from Orange.data import Table

from ..core.selection.picks_alone import picks_log_odds
from ..core.validation.figures import Sides, Stricter, Validation
from ..core.validation.outer import OuterFolds
from ..core.validation.stricter import is_clearly_lower
from ..core.workers import ProgressCallback, Workers, progress_between
from .checks import OneClassError
from .concerns import Concern
from .prepare import training_rows

# From a fold's number to its model; None where the fold cannot be tested.
FoldFitter = Callable[[int, ProgressCallback | None], Any]
Change = Callable[[Any, ProgressCallback | None], Any]
Answers = np.ndarray | str | None  # probabilities, test rows by classes; or why the fit failed


@dataclass(eq=False)
class HeldOut:
    """A fold is fitted when first asked for. It is never saved, and lives as long as its model.

    `classes` are the target's values that have rows, and `sides` those of the model's pairs.
    """

    table: Table
    folds: OuterFolds
    classes: Sequence[int]
    sides: Sequence[Sides] | None
    fit: FoldFitter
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

    def answers(
        self,
        callback: ProgressCallback | None = None,
        doing: str = "Validating",
        whole: bool = False,
    ) -> list[Answers]:
        """Of the folds that a validation needs or, if `whole`, of all."""
        found, count = [], len(self.folds.planned if whole else self.folds)
        for fold in range(count):
            message, end = f"{doing}: fold {fold + 1} of {count}", (fold + 1) / count
            found.append(self.result(fold, progress_between(callback, fold / count, end, message)))
            if callback:
                callback(end, message)
        return found

    def validation(
        self, callback: ProgressCallback | None = None, picks: bool = False
    ) -> Validation:
        """With the stricter tests that score clearly lower and, if asked, the `picks`' scores."""
        step, names = 1 / (1 + len(self.stricter)), self.table.domain.class_var.values
        own = self.folds.validation(
            [names[each] for each in self.classes],
            self.answers(progress_between(callback, 0, step)),
            self.sides,
        )
        lower = []
        for number, (concern, record) in enumerate([*self.stricter.items()], start=1):
            ends = number * step, (number + 1) * step
            test = record.validation(progress_between(callback, *ends, "Testing more strictly"))
            if is_clearly_lower(test, own):
                test = (
                    record._with_picks(test, progress_between(callback, ends[1], ends[1]))
                    if picks
                    else test
                )
                lower += [Stricter(concern.kind, column, test) for column in concern.columns]
            else:
                self.stricter = {key: each for key, each in self.stricter.items() if key != concern}
        own = self._with_picks(own, progress_between(callback, 1, 1)) if picks else own
        return replace(own, stricter_tests=tuple(sorted(lower, key=lambda each: each.accuracy)))

    def _with_picks(self, validation: Validation, callback: ProgressCallback | None) -> Validation:
        if not validation.tested_rows:
            return validation
        sides = [[[self.classes[k] for k in side] for side in each] for each in validation.sides]
        workers = Workers(1, callback)
        with workers.reporting():
            workers.stage("Testing the picks alone", 1)
            by_fold = [
                _picks_log_odds(
                    model, self.table[test[self.folds.weights[test] > 0]], sides, workers
                )
                for fold, (_, test) in enumerate(self.folds)
                if (model := self.model(fold))
            ]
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
    model: Any, test: Table, sides: list[list[list[int]]], workers: Workers
) -> list[np.ndarray]:
    """By `sides`, which hold the target's values. A fold that lacks a class lacks its pairs."""
    own = [
        [[model.classes[k] for k in side] for side in pair.sides] for pair in model.ensemble.pairs
    ]
    members = np.array([np.isin(test.Y, first + second) for first, second in own])
    rows, X = training_rows(model, model.original_data), model.data_to_model_domain(test).X
    odds = picks_log_odds(model.ensemble, rows, X, members, workers)
    found = dict(zip(map(repr, own), odds, strict=True))
    return [
        found[repr(each)]
        if repr(each) in found
        else np.zeros(np.isin(test.Y, each[0] + each[1]).sum())
        for each in sides
    ]
