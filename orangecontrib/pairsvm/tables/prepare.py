"""The one way from a table to arrays."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable

from ..core.data.inputs import tick_boxes
from ..core.data.rows import Rows
from .checks import check_finite, check_table, usable_rows
from .columns import EncodeCategories, dense, group_by_source, transformed
from .matching import encoded
from .subjects import Stem, group_labels


class Prepared(NamedTuple):
    rows: Rows  # the usable ones, with the target's own class numbers
    indices: np.ndarray  # of those in the table; -1 for a row that a preprocessor made
    domain: Domain  # the numeric columns, which a new table can be transformed to
    features: dict[Variable, list[int]]  # the user's variables, each with its columns
    tick_boxes: tuple[int, ...]  # features


def prepare(
    data: Table,
    group_by: str | None = None,
    no_guess: Collection[str] = (),
    preprocess: Callable[[Table], Table] | None = None,
) -> Prepared:
    """Every feature of `data` is used. Categories become 0/1 columns, after any preprocessing."""
    indices, given = usable_rows(data), Domain(data.domain.attributes, data.domain.class_vars)
    known = data if len(indices) == len(data) else data[indices]
    table = known.to_dense() if known.is_sparse() else known
    encode = EncodeCategories("tick_boxes" not in no_guess, "spellings" not in no_guess)
    if preprocess or given.has_discrete_attributes() or any(tick_boxes(table.X)):
        table = encode(preprocess(table) if preprocess else table)
        if not table.domain.attributes:
            raise ValueError(
                "No features are left to learn from.\n"
                "Loosen the preprocessing in Preprocess, or add features in Select Columns."
            )
        check_table(table)
        if not np.array_equal(table.ids, known.ids):  # a preprocessor dropped or moved rows
            index_of = dict(zip(known.ids.tolist(), indices, strict=True))
            indices = np.array([index_of.get(each, -1) for each in table.ids.tolist()])
        domain, features = table.domain, group_by_source(table.domain, given)
    else:  # on thousands of columns, Orange's bookkeeping would take as long as the fit
        domain, features = given, {v: [column] for column, v in enumerate(given.attributes)}
    groups = group_labels(data, group_by)
    groups = None if groups is None else groups[indices]
    rows = Rows.of(table.X, table.Y.astype(int), weights_of(table), groups)
    ticked = tuple(map(list(features).index, group_by_source(Domain(encode.tick_boxes), given)))
    return Prepared(rows, indices, domain, features, ticked)


def as_rows(
    data: Table,
    group_by: str | None,
    stem: Stem | None = None,
    X: Any = None,
    classes: np.ndarray | None = None,
) -> Rows:
    """All rows, with the table's own values and classes unless a model's are given.

    Its own classes count from 0, and an unusable row has -1.
    """
    if classes is None:
        usable, classes = usable_rows(data), np.full(len(data), -1)
        values = data.get_column(data.domain.class_var)[usable]
        classes[usable] = np.unique(values, return_inverse=True)[1]
    X = dense(data.X if X is None else X)
    return Rows.of(X, classes, weights_of(data), group_labels(data, group_by, stem))


def training_rows(model: Model, data: Table) -> Rows:
    """The usable rows of `data`, with all columns that our `model` saw in training."""
    model.check_readable()
    table = encoded(data, model.all_columns, model.original_domain, model.ranges)
    rows = as_rows(data, model.group_by, model.stem, table.X, model.classes_in(table))
    rows = rows.take(np.flatnonzero((rows.classes >= 0) & (rows.weights > 0)))
    for missing in np.delete(model.class_names, rows.classes):
        raise ValueError(
            f"The data has no rows of '{missing}'.\nConnect the data that the model learnt from."
        )
    check_finite(rows.X, model.all_columns.attributes)
    return rows


def weights_of(data: Table) -> np.ndarray:
    return data.W.ravel() if data.has_weights() else np.ones(len(data))


def without_features(data: Table, names: Collection[str | None]) -> Table:
    """With the named features as meta attributes, so that no learner uses them."""
    domain = data.domain
    if not (moved := [variable for variable in domain.attributes if variable.name in names]):
        return data
    features = [variable for variable in domain.attributes if variable.name not in names]
    return transformed(data, Domain(features, domain.class_vars, (*domain.metas, *moved)))


def with_classes(data: Table, classes: np.ndarray) -> Table:
    if np.array_equal(classes, data.Y, equal_nan=True):
        return data
    changed = data[:]
    with changed.unlocked_reference():
        changed.Y = classes
    return changed
