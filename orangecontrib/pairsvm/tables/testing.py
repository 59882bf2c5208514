"""A table's folds and units, for our own validation and for Test & Score."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.util import get_unique_names

from ..core.data.folds import USUAL_FOLDS, Folds
from ..core.data.together import rows_counted
from ..core.validation.outer import OuterFolds
from .checks import usable_rows
from .order import NEIGHBOURS, stretches
from .prepare import as_rows
from .subjects import FOLD_PREFIX


def splits_for(data: Table, group_by: str | None, cv: Any) -> Any:
    """`cv`, unless neighbouring rows must stay together."""
    is_own = group_by == NEIGHBOURS and isinstance(cv, Integral)
    return stretches(data, cv) if is_own else cv


def outer_folds(
    data: Table, group_by: str | None, cv: Any = USUAL_FOLDS, seed: int = 0, copies: bool = True
) -> OuterFolds:
    """Its classes are indices among the target's values that have rows, as a model's are."""
    cv = splits_for(data, group_by, USUAL_FOLDS if isinstance(cv, Integral) else cv)
    return OuterFolds.draw(as_rows(data, group_by), cv, seed, copies)


def with_folds(data: Table, group_by: str | None, copies: bool = True) -> Table:
    """The table with a first meta column of folds that split no unit, and share out each class."""
    if group_by == NEIGHBOURS:
        tests = np.array([test for _, test in stretches(data, USUAL_FOLDS)])
    else:
        rows = as_rows(data, group_by)
        # A group goes with its rarest class, which its rows without a class must not decide.
        known = rows.classes >= 0
        classes = np.where(known, rows.classes, np.bincount(rows.classes[known]).argmax())
        rows = replace(rows, classes=classes, groups=rows.units(copies))
        tests = Folds(rows, USUAL_FOLDS, 0, False).split_each([np.arange(len(data))])[1]
    domain, title = data.domain, FOLD_PREFIX + group_by if group_by else "Fold"
    values = [str(fold + 1) for fold in range(len(tests))]
    folds = DiscreteVariable(get_unique_names(domain, title), values=values)
    # First, because Test & Score offers the first categorical meta.
    ordered = Domain(domain.attributes, domain.class_vars, (folds, *domain.metas))
    return data.add_column(folds, tests.argmax(axis=0), to_metas=True).transform(ordered)


def counted_out(data: Table, group_by: str | None, cv: Any = USUAL_FOLDS) -> Table:
    """The table to draw folds of: where weights count people, it has a row for each of them."""
    if not data.has_weights() or not isinstance(cv, Integral):  # a splitter counts on every row
        return data
    usable = usable_rows(data)
    rows = as_rows(data, group_by).take(usable)
    counts = rows_counted(rows.X, rows.classes, rows.weights)
    if counts.max() == 1:
        return data
    people = data[usable.repeat(counts)].copy()
    with people.unlocked_reference():
        people.W = (rows.weights / counts).repeat(counts)
    return people
