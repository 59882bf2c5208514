"""A fitted binary problem: what the search found, and the machine that came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from .calibration import calibrate
from .machine import Machine, fit_machine
from .selection import Path, Selection
from .study import Study

FEWEST_ROWS_TO_VALIDATE = 5  # on each side: one for each of the usual folds


@dataclass(frozen=True)
class Step:
    feature: int
    added: bool  # or removed, by a floating search
    score: float  # 1 - loss, so that higher is better


@dataclass(frozen=True)
class Problem:
    sides: tuple[tuple[int, ...], tuple[int, ...]]
    rows: tuple[int, int]
    searched_rows: int
    basis: str  # whose subset it is: "own", "shared" or "all"
    subset: tuple[int, ...]  # fixed features, picks in their order, the rest in column order
    picks: tuple[int, ...]
    steps: tuple[Step, ...]
    chosen_steps: int
    start_score: float  # with the fixed features alone; NaN where nothing was searched
    all_features_score: float
    score: float
    confusion: np.ndarray  # out-of-fold counts: actual side by predicted side
    converged: bool
    machine: Machine
    slope: float
    intercept: float

    @property
    def too_small(self) -> bool:
        return min(self.rows) < FEWEST_ROWS_TO_VALIDATE

    @property
    def gains(self) -> dict[int, float]:
        """How much each pick raised the score when it entered."""
        steps = self.steps[: self.chosen_steps]
        before = (self.start_score, *(step.score for step in steps))
        gains = {s.feature: s.score - b for s, b in zip(steps, before, strict=False) if s.added}
        return {feature: gains[feature] for feature in self.picks}

    def key(self, labels: Sequence[Any]) -> tuple[Any, Any]:
        """The two sides by label: a class, or a tuple of several."""
        first, second = (
            labels[side[0]] if len(side) == 1 else tuple(labels[each] for each in side)
            for side in self.sides
        )
        return first, second

    def log_odds(self, decisions: np.ndarray) -> np.ndarray:
        return self.slope * decisions + self.intercept


def fit_problem(study: Study, selection: Selection, index: int) -> Problem:
    path, plan, sample = selection.paths[index], selection.plans[index], study.sample(index)
    code, fixed = study.code[index], study.options.fixed
    rows = np.flatnonzero(code[study.classes])
    signs = code[study.classes[rows]]
    columns = study.features.columns_of(plan.subset)
    table, weights = study.features.columns, study.weights[rows]
    machine = fit_machine(table, columns, rows, signs, weights, plan.setting, study.workers.check)
    validation = with_all = study.validate(index, plan.subset, plan.setting)
    if plan.basis != "all":
        with_all = study.validate(index, study.all_features, selection.all_features_setting)
    slope, intercept = calibrate(sample, validation.decisions)
    # A pair that takes the shared subset keeps its own picks as far as that subset holds them.
    kept = tuple(takewhile(plan.subset.__contains__, path.subset))
    picks = kept[len(fixed) :]
    folds, held_out = np.nonzero(sample.tests)
    cells = 2 * (sample.signs[held_out] < 0) + (validation.decisions[folds, held_out] <= 0)
    return Problem(
        sides=(tuple(np.flatnonzero(code > 0).tolist()), tuple(np.flatnonzero(code < 0).tolist())),
        rows=(int((signs > 0).sum()), int((signs < 0).sum())),
        searched_rows=len(sample.rows),
        basis=plan.basis,
        subset=tuple(dict.fromkeys((*fixed, *picks, *sorted(plan.subset)))),
        picks=picks,
        steps=_steps(path),
        chosen_steps=path.subsets.index(kept) if kept in path.subsets else path.chosen,
        start_score=1 - path.losses[0] if path.losses else np.nan,
        all_features_score=1 - with_all.loss,
        score=1 - validation.loss,
        confusion=np.bincount(cells, minlength=4).reshape(2, 2),
        converged=path.converged and validation.converged and machine.converged,
        machine=machine,
        slope=slope,
        intercept=intercept,
    )


def _steps(path: Path) -> tuple[Step, ...]:
    return tuple(
        Step((set(before) ^ set(after)).pop(), len(after) > len(before), 1 - loss)
        for (before, after), loss in zip(pairwise(path.subsets), path.losses[1:], strict=True)
    )
