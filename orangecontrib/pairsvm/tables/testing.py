"""Cross-validation of a whole recipe from outside, and its folds for Test & Score."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from Orange.classification import Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.util import get_unique_names
from scipy.sparse import issparse

from ..core.data.folds import USUAL_FOLDS, Folds
from ..core.data.rows import Rows
from ..core.data.together import rows_counted
from ..core.validation.figures import Validation
from ..core.validation.outer import OuterFolds
from ..core.workers import ProgressCallback
from ..model import PerPairSFSModel
from .checks import OneClassError, usable_rows
from .subjects import FOLD_PREFIX, group_labels

FoldFitter = Callable[[Table, np.ndarray, ProgressCallback | None], Model]


def outer_folds(
    data: Table, group_by: str | None, cv: Any = USUAL_FOLDS, seed: int = 0, copies: bool = True
) -> OuterFolds:
    """Its classes are places among the target's values that have rows, as a model's are."""
    return OuterFolds.draw(_as_rows(data, group_by), cv, seed, copies)


def with_folds(data: Table, name: str) -> Table:
    """The table with a first meta column of folds that split no group, and share out each class.

    The column `name` becomes a meta attribute, so that no learner takes it for a feature.
    """
    rows, domain = _as_rows(data, name), data.domain
    # A group goes with its rarest class, which its rows without a class must not decide.
    known = rows.classes >= 0
    classes = np.where(known, rows.classes, np.bincount(rows.classes[known]).argmax())
    dealt = Folds(replace(rows, classes=classes), USUAL_FOLDS, seed=0, split_each_pair=False)
    _, tests = dealt.split_each([np.arange(len(data))])
    values = [str(fold + 1) for fold in range(len(tests))]
    folds = DiscreteVariable(get_unique_names(domain, FOLD_PREFIX + name), values=values)
    features = [variable for variable in domain.attributes if variable.name != name]
    moved = [variable for variable in domain.attributes if variable.name == name]
    # First, because Test & Score offers the first categorical meta.
    ordered = Domain(features, domain.class_vars, (folds, *domain.metas, *moved))
    return data.add_column(folds, tests.argmax(axis=0), to_metas=True).transform(ordered)


def counted_out(data: Table, group_by: str | None, cv: Any = USUAL_FOLDS) -> Table:
    """The table to draw folds of: where weights count people, it has a row for each of them."""
    if not data.has_weights() or not isinstance(cv, Integral):  # a splitter counts on every row
        return data
    usable = usable_rows(data)
    rows = _as_rows(data, group_by).take(usable)
    counts = rows_counted(rows.X, rows.classes, rows.weights)
    if counts.max() == 1:
        return data
    people = data[usable.repeat(counts)].copy()
    with people.unlocked_reference():
        people.W = (rows.weights / counts).repeat(counts)
    return people


def units_of(data: Table, group_by: str | None, copies: bool = True) -> np.ndarray:
    """For each row a number, which its group and its copies share."""
    return _as_rows(data, group_by).units(copies)


def cross_validate(
    model: PerPairSFSModel,
    data: Table,
    folds: OuterFolds,
    fit: FoldFitter,
    callback: ProgressCallback | None = None,
) -> Validation:
    """The figures of the recipe that made `model`. `fit(data, rows, callback)` repeats it."""
    probabilities: list[np.ndarray | str | None] = []
    for number, (train, test) in enumerate(folds):
        message = f"Validating: fold {number + 1} of {len(folds)}"
        start, end = number / len(folds), (number + 1) / len(folds)
        own = partial(fit, data, train, progress_between(callback, start, end, message))
        probabilities.append(answers_of(own, data, test, model.classes))
        if callback:
            callback(end, message)
    sides = [pair.sides for pair in model.ensemble.pairs]
    validation = folds.validation(model.class_names, probabilities, sides)
    predictor = model.ensemble.predictor
    if predictor.share_factors is None:
        return validation
    return model.adjusted_test(validation, predictor.class_weights)


def answers_of(
    fit: Callable[[], Model | None], data: Table, test: np.ndarray, classes: Sequence[int]
) -> np.ndarray | str | None:
    """A fold's held-out probabilities, or why its fit failed."""
    try:
        model = fit()
    except OneClassError:  # the other class's only row is in this fold, and cannot be tested
        return None
    except ValueError as fault:
        return str(fault)
    return model and model(data[test], Model.Probs)[:, list(classes)]


def progress_between(
    callback: ProgressCallback | None, start: float, end: float, message: str | None = None
) -> ProgressCallback | None:
    """The callback for one part of the work, with that part's own messages unless one is given."""
    if callback is None:
        return None
    return lambda share, own: callback(min(end, start + share * (end - start)), message or own)


def _as_rows(data: Table, group_by: str | None) -> Rows:
    usable, classes = usable_rows(data), np.full(len(data), -1)
    values = data.get_column(data.domain.class_var)[usable]
    classes[usable] = np.unique(values, return_inverse=True)[1]
    X = data.X.toarray() if issparse(data.X) else data.X
    weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
    return Rows.of(X, classes, weights, group_labels(data, group_by))
