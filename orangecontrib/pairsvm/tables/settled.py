"""What a learner decides on the whole table. No fold decides it anew."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.utils import check_random_state

from ..core.validation.outer import OuterFolds, inner_cv
from ..core.workers import ProgressCallback
from . import testing
from .checks import usable_rows
from .concerns import Concern, concerns
from .held_out import HeldOut

CELLS_AT_ONCE = 10**6  # a larger table's fit uses threads well, and several would fill the memory


@dataclass(frozen=True)
class Settled:
    learner: Any  # it takes `table`, or a part of it, as it is
    data: Table  # the user's
    table: Table  # the same rows, with just the features in use and the labels to learn
    group_by: str | None
    guesses: dict[str, Any]

    def guessing(self, kind: str) -> bool:
        return kind not in self.learner.params["no_guess"]

    @cached_property
    def cases(self) -> Table:
        """The table to draw folds of."""
        if not self.guessing("counts"):
            return self.table
        return testing.counted_out(self.table, self.group_by, self.learner.params["cv"])

    @cached_property
    def folds(self) -> OuterFolds:
        params = self.learner.params
        # From a copy, so that a model is the same with and without its validation.
        seed = deepcopy(check_random_state(params["random_state"])).randint(2**31 - 1)
        copies = self.guessing("copies")
        return testing.outer_folds(self.cases, self.group_by, params["cv"], seed, copies)

    def learner_for(self, rows: np.ndarray) -> Any:
        """For some of the `cases`."""
        return self.learner.with_params(cv=inner_cv(self.learner.params["cv"], rows))

    @property
    def n_jobs(self) -> int | None:
        """For fitting folds at once. A splitter or a RandomState must be asked in turn."""
        params, (rows, columns) = self.learner.params, self.cases.X.shape
        are_numbers = all(isinstance(params[name], Integral) for name in ("cv", "random_state"))
        return params["n_jobs"] if are_numbers and rows * columns <= CELLS_AT_ONCE else 1

    def held_out(self, recipe: Callable[[Any], Any] = lambda learner: learner) -> HeldOut:
        def fit(fold: int, callback: ProgressCallback | None) -> Any:
            rows = self.folds.planned[fold].train
            return recipe(self.learner_for(rows))(self.cases[rows], callback)

        classes = np.unique(self.table.Y[usable_rows(self.table)]).astype(int).tolist()
        return HeldOut(self.cases, self.folds, classes, fit, self.n_jobs)

    def stricter(self) -> dict[Concern, "Settled"]:
        """For each concern, the decisions with it answered strictly. A user's own folds stand."""
        params, found = self.learner.params, {}
        for each in concerns(self.cases, self.folds.units, self.group_by, params["trusted"]):
            if each.drops or isinstance(params["cv"], Integral):
                try:
                    found[each] = self.learner.answering(each).settled(self.table)
                except ValueError:  # nothing would be left to learn from
                    continue
        return found

    def note(self, model: Any, learner: Any, **guesses: Any) -> None:
        """Tells a model of `table` where it comes from."""
        model.note_origin(learner, self.data, **self.guesses, **guesses)
        features = (variable.name for variable in self.data.domain.attributes)
        model.left_out = self.guesses["subjects"] if self.guesses["subjects"] in features else None

    @property
    def departures(self) -> tuple[object, ...]:
        """What plain folds of the user's table would get wrong; empty if nothing."""
        used = {variable.name for variable in self.table.domain.attributes}
        unused = [v.name for v in self.data.domain.attributes if v.name not in used]
        relabelled = int(np.sum((self.table.Y != self.data.Y) & ~np.isnan(self.data.Y)))
        copies = self.group_by is None and self.folds.units.max() + 1 < np.sum(
            self.folds.units >= 0
        )
        return tuple(filter(None, (self.group_by, *unused, relabelled, bool(copies))))

    def with_folds(self) -> Table:
        """For Test & Score, where other learners must not see what was left out either."""
        kept = ~np.isnan(self.table.Y) | np.isnan(self.data.Y)
        table = self.table if kept.all() else self.table[kept]
        return testing.with_folds(table, self.group_by, self.guessing("copies"))
