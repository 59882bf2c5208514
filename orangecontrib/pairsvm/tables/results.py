"""The Results that Test & Score sends: how their rows were tested, and which learner is better."""

from contextlib import suppress
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ..core.validation.differences import Comparison, compare_answers
from ..core.validation.figures import Validation
from ..model import PerPairSFSModel, unwrap
from .subjects import find_grouping
from .testing import units_of

NO_ROWS = "No rows were tested by both learners.\nGive Test & Score rows whose class is known."


def compare(results: Results, first: int, second: int, group_by: str | None = None) -> Comparison:
    """The figures of the learner at place `first`, less those of the one at `second`.

    Rows that share a value of the column `group_by` count once. By default that is the column
    that our model kept together, or else the one that plainly names subjects. Test rows that
    either model learnt from are left out.
    """
    places = [first, second]
    _check(results, places)
    data, rows = results.data, np.asarray(results.row_indices)
    models = [] if results.models is None else list(results.models[0, places])
    resampled = is_resampled(results)
    is_new = np.ones(len(rows), bool)
    for model in [] if resampled else models:
        if (learnt := learnt_rows(model, data)) is not None:
            is_new &= ~learnt[rows]
    if not is_new.any():
        raise ValueError(
            "The learners were tested on rows that they had learnt from, which favours the one "
            "that memorises.\nChoose Cross validation in Test & Score."
        )
    units = _units(data, group_by, models)
    classes = results.domain.class_var.values
    predicted = np.nan_to_num(results.predicted[places], nan=-1).astype(int)
    given = results.probabilities
    probabilities = np.eye(len(classes))[predicted] if given is None else given[places]
    answered = np.isfinite(probabilities).all(axis=(0, 2)) & np.isfinite(results.actual)
    actual = np.where(answered & is_new, results.actual, -1)
    weights = data.W.ravel()[rows] if data is not None and data.has_weights() else None
    one, other = (
        Validation.of(classes, actual, *answers, rows if units is None else units[rows], weights)
        for answers in zip(probabilities, predicted, strict=True)
    )
    if not one.tested_rows:
        raise ValueError(NO_ROWS)
    return compare_answers(one, other, resampled)


def _check(results: Results, places: list[int]) -> None:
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
    names = getattr(results, "learner_names", None)
    for place in places:
        if results.failed and results.failed[place]:
            name = names[place] if names else f"Learner {place + 1}"
            raise ValueError(
                f"'{name}' failed in Test & Score, so it cannot be compared.\n"
                "See the error there, or compare with another learner."
            )


def _ours(models: list[Any]) -> list[PerPairSFSModel]:
    found = []
    for model in models:
        with suppress(ValueError):  # another learner's
            found.append(unwrap(model))
    return found


def _units(data: Table | None, group_by: str | None, models: list[Any]) -> np.ndarray | None:
    if group_by is not None and (data is None or group_by not in data.domain):
        raise ValueError(
            f"The tested rows have no column '{group_by}'.\nName the column of their subjects."
        )
    if data is None:
        return None
    ours = _ours(models)
    copies = not ours or any(model.counts_copies_once for model in ours)
    return units_of(data, group_by or grouping(data, ours), copies=copies)


def is_resampled(results: Results) -> bool:
    return results.folds is not None and results.folds[0] is not Ellipsis


def grouping(data: Table, models: list[PerPairSFSModel]) -> str | None:
    """Split subjects raise the scores, also for a model that did not keep them together."""
    used = (m.group_by for m in models if m.group_by is not None and m.group_by in data.domain)
    return next(used, None) or find_grouping(data)


def learnt_rows(model: Any, data: Table | None) -> np.ndarray | None:
    """For each row, whether a model of any learner learnt from it; None if it cannot tell."""
    if data is None:
        return None
    marks: list[np.ndarray | None] = []
    if (train := getattr(model, "original_data", None)) is not None:
        # One file, opened twice, has new ids.
        is_same = train.X.shape == data.X.shape and np.array_equal(
            train.to_dense().X, data.to_dense().X, equal_nan=True
        )
        marks.append(np.isin(data.ids, train.ids) | is_same)
    with suppress(ValueError):  # another learner's model, or other columns
        marks.append(unwrap(model).learnt_from(data))  # a loaded one has no training table
    known = [each for each in marks if each is not None]
    return np.any(known, axis=0) if known else None
