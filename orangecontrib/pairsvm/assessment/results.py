"""The one reader of the Results that Test & Score and Predictions send."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.evaluation import Results

from ..core.validation.differences import Comparison, compare_answers
from ..core.validation.figures import Validation
from ..model import PerPairSFSModel, unwrap
from ..tables.labels import class_indices
from ..tables.learnt import learnt_rows
from ..tables.order import NEIGHBOURS
from ..tables.prepare import as_rows, weights_of
from ..tables.subjects import find_grouping, known_subjects, stem_of

NO_ROWS = "No rows were tested.\nGive Test & Score rows whose class is known."
SEEN_ROWS = (
    "The learners were tested on rows that they had learnt from, which favours the one "
    "that memorises.\nChoose Cross validation in Test & Score."
)


@dataclass(frozen=True)
class Evaluation:
    """One learner's test. All that are read together have the same rows, in the same order."""

    learner: str
    validation: Validation
    data: Table | None
    indices: np.ndarray  # for each answer, of its row in `data`
    group_by: str | None
    rounds: int  # of training and testing
    is_resampled: bool  # whether the tested rows were other rows' training
    seen: int | None  # tested rows that the learner had learnt from; None if that is not known
    left_out: int  # rows that a learner had learnt from, and that are in none of the figures
    splits_units: bool  # whether a group, or a row's copies, lay in both training and testing

    @property
    def rows(self) -> int:
        """That were tested, each counted once."""
        return len(np.unique(self.indices))

    @property
    def is_summed(self) -> bool:
        return self.validation.tested_rows > self.rows

    @property
    def mistakes(self) -> Table | None:
        wrong = self.indices[self.validation.actual != self.validation.predicted]
        return None if self.data is None else self.data[np.unique(wrong)]


def read(
    results: Results,
    indices: Sequence[int] | None = None,
    group_by: str | None = None,
    like: PerPairSFSModel | None = None,
) -> dict[int, Evaluation]:
    """By index, the learners at `indices`: by default all that worked. Or else a ValueError.

    Rows that one of them learnt from are left out, unless that leaves fewer than two classes.
    Rows that share a value of the column `group_by` count once. By default that is the column
    that a model of ours kept together, or else the one that plainly names subjects.
    The model `like` sets the classes, and stands in where the Results hold no models.
    """
    _check(results)
    names, stored = learner_names(results), models_of(results)
    failed = [index for index, fault in enumerate(results.failed or ()) if fault]
    for name in (names[index] for index in indices or () if index in failed):
        raise ValueError(f"'{name}' failed in Test & Score.\nIts message there names the cause.")
    working = indices or [index for index in range(len(names)) if index not in failed]
    models = [like if stored[index] is None else stored[index] for index in working]
    data, rows = results.data, np.asarray(results.row_indices)
    resampled = results.folds is not None and results.folds[0] is not Ellipsis

    labels = results.domain.class_var.values
    more = (name for model in models if model for name in model.domain.class_var.values)
    classes = like.class_names if like else list(dict.fromkeys([*labels, *more]))
    actual = class_indices(classes, labels, results.actual)
    answers = {k: _answers(results, k, None if resampled else stored[k], classes) for k in working}
    weights = weights_of(data)[rows] if data else np.ones(len(rows))
    usable = (actual >= 0) & (weights > 0)
    for probabilities, _ in answers.values():
        usable &= np.isfinite(probabilities).all(axis=1)

    learnt = {
        index: np.zeros(len(rows), bool) if resampled else _learnt(model, data, rows)
        for index, model in zip(working, models, strict=True)
    }
    new = usable & ~np.any([mask for mask in learnt.values() if mask is not None], axis=0)
    kept = new if len(np.unique(actual[new])) > 1 else usable

    ours = _ours([like, *models])
    trained = [] if resampled else [getattr(model, "original_data", None) for model in models]
    tables = [table for table in trained if table is not None]
    group_by, units, known_subject = _grouping(results, group_by, ours, tables)
    tests = [rows[fold] for fold in results.folds] if resampled else []

    splits_units = known_subject[rows[kept]].any().item() or _splits(units, tests)

    def evaluation(index: int) -> Evaluation:
        probabilities, predicted = answers[index]
        own = actual[kept], probabilities[kept], predicted[kept], units[rows[kept]], weights[kept]
        return Evaluation(
            learner=names[index],
            validation=Validation.of(classes, *own).in_folds(len(tests)),
            data=data,
            indices=rows[kept],
            group_by=group_by,
            rounds=len(tests) or 1,
            is_resampled=resampled,
            seen=None if (mask := learnt[index]) is None else int(mask[kept].sum()),
            left_out=int(usable.sum() - kept.sum()),
            splits_units=splits_units,
        )

    return {index: evaluation(index) for index in working}


def compare(
    results: Results,
    first: int,
    second: int,
    group_by: str | None = None,
    like: PerPairSFSModel | None = None,
) -> Comparison:
    """Compare two learners on the rows that both were tested on.

    Parameters
    ----------
    results : Orange.evaluation.Results
        With its data. If it has the models too, rows that either learnt from are left out.
    first, second : int
        The learners' indices in `results`.
    group_by : str, optional
        The column of subjects, whose rows count once. By default it is found as in training.
    like : PerPairSFSModel, optional
        Only this model's classes count.

    Returns
    -------
    Comparison
        The first learner's figures less the second's.
    """
    tests = read(results, [first, second], group_by, like)
    one, other = tests[first], tests[second]
    if one.seen or other.seen:
        raise ValueError(SEEN_ROWS)
    if not one.rows:
        raise ValueError(NO_ROWS)
    return compare_answers(one.validation, other.validation, one.is_resampled)


def given_names(results: Results) -> list[str]:
    """As their widgets name them: several learners may have one name."""
    count = 0 if results.predicted is None else len(results.predicted)
    return getattr(results, "learner_names", None) or [f"Learner {k + 1}" for k in range(count)]


def learner_names(results: Results) -> list[str]:
    """Each its own, so that a choice among them can be saved."""
    names = given_names(results)
    return [
        f"{name} ({names[: k + 1].count(name)})" if name in names[:k] else name
        for k, name in enumerate(names)
    ]


def models_of(results: Results) -> list[Any]:
    """For each learner its first model, or None."""
    count = len(given_names(results))
    models = [] if results.models is None else list(results.models[0])
    if len(models) > count:  # Predictions also lists those that it could not use
        models = [model for model in models if _can_predict(model, results.data)]
    return models if len(models) == count else [None] * count


def _can_predict(model: Model, data: Table) -> bool:
    with suppress(ValueError, DomainTransformationError):
        if model.domain.class_var == data.domain.class_var:
            model(_without_target(data))
            return True
    return False


def _without_target(data: Table) -> Table:
    return data.transform(Domain(data.domain.attributes, None, data.domain.metas))


def _check(results: Results) -> None:
    if results.predicted is None or not np.size(results.predicted):
        raise ValueError(NO_ROWS)
    if results.domain is None:
        raise ValueError(
            "The results do not name their classes.\n"
            "Take them from Test & Score, or in a script pass store_data=True."
        )
    if not results.domain.has_discrete_class:
        raise ValueError(
            "The results are for predicting a number, so there are no classes to compare.\n"
            "Choose a categorical target in Select Columns."
        )


def _answers(
    results: Results, index: int, model: Model | None, classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities and predictions, by `classes`. A learner without the first is sure."""
    labels, predicted = results.domain.class_var.values, results.predicted[index]
    if model and results.data and not set(model.domain.class_var.values) <= set(labels):
        # Orange has swapped each answer that the test table lacks for the next best one.
        labels, rows = model.domain.class_var.values, results.data[results.row_indices]
        predicted, probabilities = model(_without_target(rows), Model.ValueProbs)
    else:
        probabilities = np.nan if results.probabilities is None else results.probabilities[index]
    sure = np.where(np.isnan(predicted[:, None]), np.nan, predicted[:, None] == range(len(labels)))
    # Naive Bayes gives none that are finite on thousands of features.
    probabilities = np.where(
        np.isfinite(probabilities + sure).all(axis=1)[:, None], probabilities, sure
    )
    indices = class_indices(classes, labels, np.arange(len(labels)))
    is_class = indices[:, None] == np.arange(len(classes))
    return probabilities @ is_class, class_indices(classes, labels, predicted)


def _learnt(model: Any, data: Table | None, rows: np.ndarray) -> np.ndarray | None:
    with suppress(ValueError):  # the model cannot read these rows
        if data is not None and (mask := learnt_rows(model, data)) is not None:
            return mask[rows]
    return None


def _ours(models: list[Any]) -> list[PerPairSFSModel]:
    found = []
    for model in models:
        with suppress(ValueError):  # another learner's
            found.append(unwrap(model))
    return found


def _grouping(
    results: Results, name: str | None, ours: list[PerPairSFSModel], trained: list[Table]
) -> tuple[str | None, np.ndarray, np.ndarray]:
    """The subjects' column; and for each row its unit, and whether `trained` has its subject."""
    data = results.data
    columns = {NEIGHBOURS, *(v.name for v in data.domain)} if data else set()
    if name is not None and name not in columns:
        raise ValueError(
            f"The tested rows have no column '{name}'.\nName the column of their subjects."
        )
    if not data:
        count = np.max(results.row_indices) + 1
        return None, np.arange(count), np.zeros(count, bool)
    # Split subjects raise the scores, also for a model that did not keep them together.
    guesses = chain((model.group_by for model in ours), map(find_grouping, [*trained[:1], data]))
    name = name or next((guess for guess in guesses if guess in columns), None)
    stems = [model.stem for model in ours if model.group_by == name]
    stem = stems[0] if stems else stem_of([*trained, data][0], name)
    copies = not ours or any("copies" not in model.ensemble.options.no_guess for model in ours)
    units = as_rows(data, name, stem).units(copies)
    return name, units, known_subjects(data, trained, name, stem)


def _splits(units: np.ndarray, tests: list[np.ndarray]) -> bool:
    """Each round learns from the rows that it does not test."""
    sizes = np.bincount(units)
    tested = (np.unique(units[rows], return_counts=True) for rows in tests)
    return any((counts < sizes[labels]).any() for labels, counts in tested)
