"""The held-out record: a recipe's fit and answers in each fold. No fold is fitted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np
from Orange.classification import Model
from Orange.data import Table

from ..core.validation.figures import Sides, Stricter, Validation
from ..core.validation.outer import OuterFolds
from ..core.validation.stricter import is_clearly_lower
from ..core.workers import ProgressCallback, progress_between
from .checks import OneClassError
from .concerns import Concern

# From a fold's number to its model; None where the fold cannot be tested.
FoldFitter = Callable[[int, ProgressCallback | None], Any]


class FoldResult(NamedTuple):
    model: Any
    answers: np.ndarray | str | None  # probabilities, test rows by classes; or why the fit failed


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

    @cached_property
    def _results(self) -> list[tuple[Lock, list[FoldResult]]]:
        """Several widgets may ask for one fold at once."""
        return [(Lock(), []) for _ in self.folds.planned]

    def result(self, fold: int, callback: ProgressCallback | None = None) -> FoldResult:
        lock, found = self._results[fold]
        with lock:
            if not found:
                found.append(self._tested(fold, callback))
        return found[0]

    def _tested(self, fold: int, callback: ProgressCallback | None) -> FoldResult:
        try:
            model = self.fit(fold, callback)
        except OneClassError:  # the other class's only row is in this fold, and cannot be tested
            return FoldResult(None, None)
        except ValueError as fault:
            return FoldResult(None, str(fault))
        test = self.table[self.folds.planned[fold].test]
        return FoldResult(model, model and model(test, Model.Probs)[:, list(self.classes)])

    def answers(
        self,
        callback: ProgressCallback | None = None,
        doing: str = "Validating",
        whole: bool = False,
    ) -> list[np.ndarray | str | None]:
        """Of the folds that a validation needs or, if `whole`, of all."""
        found, count = [], len(self.folds.planned if whole else self.folds)
        for fold in range(count):
            message, end = f"{doing}: fold {fold + 1} of {count}", (fold + 1) / count
            found.append(self.result(fold, progress_between(callback, fold / count, end, message)))
            if callback:
                callback(end, message)
        return [each.answers for each in found]

    def validation(self, callback: ProgressCallback | None = None) -> Validation:
        """With the stricter tests that score clearly lower."""
        step, names = 1 / (1 + len(self.stricter)), self.table.domain.class_var.values
        own = self.folds.validation(
            [names[each] for each in self.classes],
            self.answers(progress_between(callback, 0, step)),
            self.sides,
        )
        lower = []
        for number, (concern, record) in enumerate(self.stricter.items(), start=1):
            ends = number * step, (number + 1) * step
            test = record.validation(progress_between(callback, *ends, "Testing more strictly"))
            if is_clearly_lower(test, own):
                lower += [Stricter(concern.kind, column, test) for column in concern.columns]
        return replace(own, stricter_tests=tuple(sorted(lower, key=lambda each: each.accuracy)))

    def changed(self, change: Callable[[Any, ProgressCallback | None], Any]) -> Self:
        """The record of this recipe followed by `change(model, callback)`, from the same fits."""

        def fit(fold: int, callback: ProgressCallback | None) -> Any:
            model = self.model(fold, callback)
            return model and change(model, callback)

        stricter = {concern: each.changed(change) for concern, each in self.stricter.items()}
        return replace(self, fit=fit, stricter=stricter)

    def model(self, fold: int, callback: ProgressCallback | None = None) -> Any:
        """Raises the ValueError of a fit that failed."""
        model, answers = self.result(fold, callback)
        if isinstance(answers, str):
            raise ValueError(answers)
        return model
