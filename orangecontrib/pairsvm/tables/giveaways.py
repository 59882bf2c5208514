"""Columns that give the class away: row numbers, and what may be known only once the class is."""

from itertools import compress

import numpy as np
from Orange.data import Table
from scipy.stats.contingency import crosstab

from .checks import usable_rows
from .columns import dense
from .subjects import ID

GLANCE = 200  # rows; they spare sorting every column of a large table
FEWEST_ROWS = 10
IN_RUNS = 0.25  # of the changes of class that chance gives: the class follows the number
STRAYS = 0.06


def row_numbers(data: Table) -> tuple[str, ...]:
    """The features that number the rows, where neighbouring numbers share their class."""
    rows = usable_rows(data)
    classes, head = data.get_column(data.domain.class_var)[rows], dense(data.X[rows[:GLANCE]])
    may_count = (np.nan_to_num(head) % 1 == 0).all(axis=0)
    may_count &= (np.diff(np.sort(head, axis=0), axis=0) == 0).mean(axis=0) < 0.05
    return tuple(
        variable.name
        for variable in compress(data.domain.attributes, may_count)
        if variable.is_continuous
        and not variable.is_time
        and _is_telling_id(data.get_column(variable)[rows], classes, bool(ID.search(variable.name)))
    )


def _is_telling_id(column: np.ndarray, classes: np.ndarray, is_named: bool) -> bool:
    column, classes = column[~np.isnan(column)], classes[~np.isnan(column)]
    gaps = np.diff(np.sort(column))
    if len(column) < FEWEST_ROWS or np.mean(gaps > 0) < 0.95:
        return False
    sizes = np.unique(classes, return_counts=True)[1]
    changes = np.count_nonzero(np.diff(classes[np.argsort(column, kind="stable")]))
    by_chance = len(column) - sizes @ sizes / len(column)
    if is_named:
        return bool(changes < by_chance - 2 * np.sqrt(len(column)))
    # A measurement that has neighbouring values has equal ones too, half as often. An id has none.
    neighbouring = np.sum(gaps == gaps[gaps > 0].min())
    is_dense = neighbouring >= FEWEST_ROWS * (0.5 + np.sum(gaps == 0))
    steps = np.sign(np.diff(column))
    is_listed = abs(steps.sum()) == np.count_nonzero(steps)
    return bool(changes < IN_RUNS * by_chance if is_dense else is_listed and changes < len(sizes))


def giveaways(data: Table) -> tuple[str, ...]:
    """The features that name a class almost without error: by a category, or by being filled.

    A measurement with more values than there are classes is no category.
    """
    rows = usable_rows(data)
    classes = np.unique(data.get_column(data.domain.class_var)[rows], return_inverse=True)[1]
    X = dense(data.X[rows])
    gaps, head = np.isnan(X), np.sort(X[:: 1 + len(X) // GLANCE], axis=0)
    has_few_values = (np.diff(head, axis=0) > 0).sum(axis=0) <= classes.max()
    return tuple(
        variable.name
        for variable, column, empty, is_few in zip(
            data.domain.attributes, X.T, gaps.T, has_few_values, strict=True
        )
        # A test that only the ill get need not be given to all of them.
        if (empty.any() and _names_a_class(empty, classes, share=0.5))
        or ((variable.is_discrete or is_few) and _names_a_class(column, classes, 0.9))
    )


def _names_a_class(column: np.ndarray, classes: np.ndarray, share: float) -> bool:
    """Whether some values hold `share` of a class, and hardly another row."""
    counts = crosstab(column, classes).count
    counts, sizes = counts[counts.sum(axis=1) > 2], counts.sum(axis=0)  # no name of a single row
    others = counts.sum(axis=1, keepdims=True) - counts
    is_own = counts > others
    found, strays = (counts * is_own).sum(axis=0), (others * is_own).sum(axis=0)
    # Against the smaller side, or any common value would name a class that has most of the rows.
    smaller = np.minimum(found, len(classes) - sizes)
    is_clean = (strays <= STRAYS * smaller) & (smaller >= FEWEST_ROWS)
    # Among many classes, an honest feature often marks one.
    return bool(np.mean(is_clean & (found >= share * sizes)) >= 0.2)
