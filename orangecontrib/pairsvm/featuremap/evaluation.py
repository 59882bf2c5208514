"""Read what Test & Score, Predictions and Confusion Matrix send."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ..core.validation.figures import Validation
from ..model import PerPairSFSModel
from ..tables.results import grouping, is_resampled, learnt_rows
from ..tables.subjects import group_names
from ..tables.testing import units_of


@dataclass(frozen=True)
class Evaluation:
    learner: str
    validation: Validation
    group_by: str | None
    rows: int  # that were tested, each counted once
    rounds: int  # of training and testing
    seen: int | None  # tested rows that the learner had learnt from; None if that is not known
    splits_units: bool  # whether a group, or a row's copies, lay in both training and testing
    mistakes: Table | None  # the rows that got a wrong answer

    @property
    def is_summed(self) -> bool:
        return self.validation.tested_rows > self.rows


def learner_names(results: Results) -> list[str]:
    count = 0 if results.predicted is None else len(results.predicted)
    names = getattr(results, "learner_names", None) or [f"Learner {k + 1}" for k in range(count)]
    # Two widgets may have one name, and the choice among them is saved by name.
    return [
        f"{name} ({names[: k + 1].count(name)})" if name in names[:k] else name
        for k, name in enumerate(names)
    ]


def evaluate(model: PerPairSFSModel, results: Results, learner: int) -> Evaluation:
    actual, predicted = _answers(model, results, learner)
    data, rows = results.data, np.asarray(results.row_indices)
    group_by = None if data is None else grouping(data, [model])
    units = np.arange(rows.max() + 1)
    if data is not None:
        units = units_of(data, group_by, copies=model.counts_copies_once)
    weights = data.W.ravel()[rows] if data is not None and data.has_weights() else None
    probabilities = _probabilities(model, results, learner)
    seen: int | None
    if is_resampled(results):
        tests = [rows[fold] for fold in results.folds]
        rounds, seen, splits = len(tests), 0, _splits(units, tests)
    else:
        # Test & Score sends the model that it trained; Predictions is taken to use ours.
        trained = model if results.models is None else results.models[0, learner]
        learnt = learnt_rows(trained, data)
        rounds, seen = 1, None if learnt is None else int(learnt[np.unique(rows)].sum())
        splits = _shares_a_group(trained.original_data, data, group_by)
    return Evaluation(
        learner=learner_names(results)[learner],
        validation=Validation.of(
            model.class_names, actual, probabilities, predicted, units[rows], weights
        ),
        group_by=group_by,
        rows=len(np.unique(rows)),
        rounds=rounds,
        seen=seen,
        splits_units=splits,
        mistakes=None if data is None else data[np.unique(rows[actual != predicted])],
    )


def _answers(
    model: PerPairSFSModel, results: Results, learner: int
) -> tuple[np.ndarray, np.ndarray]:
    target, name = model.domain.class_var, learner_names(results)[learner]
    other = results.domain.class_var if results.domain is not None else None
    if other is None or not other.is_discrete or other.name != target.name:
        raise ValueError(
            f"The evaluation results are not for the target '{target.name}', and are ignored.\n"
            "Give Test & Score the same data as the model."
        )
    if results.failed and results.failed[learner]:
        raise ValueError(f"'{name}' failed in Test & Score.\nIts message there names the cause.")
    actual = model.places_of(other.values, results.actual)
    if len(np.unique(actual[actual >= 0])) < 2:
        raise ValueError(
            f"The evaluation results are for other classes of '{target.name}', and are ignored.\n"
            "Give Test & Score the same data as the model."
        )
    return actual, model.places_of(other.values, results.predicted[learner])


def _probabilities(model: PerPairSFSModel, results: Results, learner: int) -> np.ndarray:
    """Rows by the model's classes. A learner that gives none is taken to be sure."""
    values = results.domain.class_var.values
    if results.probabilities is None:
        given = np.eye(len(values))[results.predicted[learner].astype(int)]
    else:
        given = results.probabilities[learner]
    return given @ np.array([[value == name for name in model.class_names] for value in values])


def _splits(units: np.ndarray, tests: list[np.ndarray]) -> bool:
    """Each round learns from the rows that it does not test."""
    sizes = np.bincount(units)
    tested = (np.unique(units[rows], return_counts=True) for rows in tests)
    return any((counts < sizes[labels]).any() for labels, counts in tested)


def _shares_a_group(train: Table | None, test: Table | None, group_by: str | None) -> bool:
    if train is None or test is None:
        return False
    return bool(group_names(train, group_by) & group_names(test, group_by))


def confusions(model: PerPairSFSModel, data: Table) -> tuple[str, set[tuple[int, int]]]:
    """The learner behind Confusion Matrix's selected rows, and their (actual, predicted) pairs."""
    actual, target = model.classes_in(data), model.domain.class_var.name
    columns = [v for v in data.domain.metas if v.is_discrete and v.name.startswith(f"{target}(")]
    if not columns:
        raise ValueError(
            "Confused Data holds no predictions.\n"
            "Connect Confusion Matrix's Selected Data, with its Predictions box ticked."
        )
    predicted = model.places_of(columns[-1].values, data.get_column(columns[-1]))
    mixed_up = (actual >= 0) & (predicted >= 0) & (actual != predicted)
    pairs = set(zip(actual[mixed_up].tolist(), predicted[mixed_up].tolist(), strict=True))
    return columns[-1].name[len(target) + 1 : -1], pairs
