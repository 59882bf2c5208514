"""What looks wrong in a usable table: each message names the cause and the cure."""

import re
from collections import defaultdict
from itertools import compress

import numpy as np
from Orange.data import DiscreteVariable, Table
from scipy.sparse import issparse

from .checks import usable_rows
from .misreading import (
    header_fault,
    lost_numbers_message,
    may_be_measurements,
    number_cure,
    numbers_as_text,
)
from .phrases import plain_label, quoted
from .subjects import columns_like_names

# As in the vowel hId and the genotype Aa.
MEANT_CAPITALS = re.compile(r"[a-z][A-Z]|^(?i:([a-z])\1)$")


def header_doubts(data: Table) -> list[str]:
    """For any table, since a misread header also explains why it has no target."""
    fault, is_sure = header_fault(data)
    if not fault or is_sure:
        return []
    return [f"Check the first rows in Data Table: they look misread.\n{fault}"]


def suspicions(data: Table, group_by: str | None = None) -> list[str]:
    """Warnings about a table that passes `check_table`. The column `group_by` holds names."""
    categories = [v for v in data.domain.variables if v.is_discrete and v.name != group_by]
    lost = {v: values for v, values in numbers_as_text(data).items() if v.name != group_by}
    return [
        *([lost_numbers_message(lost)] if lost else []),
        *_numbers_as_categories([v for v in categories if v != data.domain.class_var]),
        *_row_numbers(data),
        *([] if group_by else _subject_names(data)),
        *(message for variable in categories for message in _twin_labels(variable)),
    ]


def _numbers_as_categories(features: list[DiscreteVariable]) -> list[str]:
    """They may be codes or bands, so they only get a warning."""
    doubtful = [variable for variable in features if may_be_measurements(variable.values)]
    if not doubtful:
        return []
    return [
        f"The numbers in {quoted(doubtful)} are used as categories.\n"
        f"That is right for codes, but not for measurements.\n{number_cure(doubtful[0].values)}"
    ]


def _subject_names(data: Table) -> list[str]:
    if not (columns := columns_like_names(data)):
        return []
    return [
        f"{quoted(columns, 4)} may name subjects, whose rows give away each other's class.\n"
        "If so, choose the column under Keep together, or scores will be too good to be true."
    ]


def _row_numbers(data: Table) -> list[str]:
    rows = usable_rows(data)
    classes = data.get_column(data.domain.class_var)[rows]
    # A glance at the first rows spares sorting every column of a large table.
    head = data.X[rows[:100]]
    head = head.toarray() if issparse(head) else head
    steps = np.nan_to_num(np.diff(head, axis=0))
    countlike = (steps % 1 == 0).all(axis=0) | (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    plausible = countlike & ((steps != 0).mean(axis=0) > 0.8)
    numeric = [v for v in compress(data.domain.attributes, plausible) if v.is_continuous]
    found = [v for v in numeric if _is_telling_id(data.get_column(v)[rows], classes)]
    if not found:
        return []
    return [
        f"{quoted(found)} looks like a row number or id that gives the class away.\n"
        "Scores will be too good to be true. Make it a meta attribute in File or Select Columns."
    ]


def _is_telling_id(column: np.ndarray, classes: np.ndarray) -> bool:
    known = ~np.isnan(column)
    column, classes = column[known], classes[known]
    if len(column) < 10:
        return False
    order = np.argsort(column, kind="stable")
    gaps = np.diff(column[order])
    if np.mean(gaps > 0) < 0.95:
        return False
    in_row_order = (np.diff(column) >= 0).all() or (np.diff(column) <= 0).all()
    evenly_spaced = np.mean(np.isclose(gaps, gaps[gaps > 0].min())) > 0.5
    if not (evenly_spaced or (in_row_order and (column % 1 == 0).all())):
        return False
    shares = np.unique(classes, return_counts=True)[1] / len(classes)
    changes_by_chance = 1 - (shares**2).sum()
    return bool(np.mean(np.diff(classes[order]) != 0) < 0.6 * changes_by_chance)


def _twin_labels(variable: DiscreteVariable) -> list[str]:
    spellings = defaultdict(list)
    for value in variable.values:
        if not MEANT_CAPITALS.search(value):
            spellings[plain_label(value)].append(value)
    twins = [quoted(alike) for alike in spellings.values() if len(alike) > 1]
    if not twins:
        return []
    return [
        f"In '{variable.name}', {'; '.join(twins[:5])} differ only in how they are typed, "
        "as in capitals or spacing.\n"
        "They are kept apart. If they mean the same, merge them in Edit Domain."
    ]
