"""Titles, second headers and rows of units that Orange has read as names or as data."""

import re
from collections.abc import Sequence

import numpy as np
from Orange.data import Table

from .misreading import CSV_IMPORT, SAMPLE_ROWS, WRITTEN_NUMBER, listed, texts

UNNAMED = re.compile(r"Feature \d+|Unnamed: \d+")  # as File and CSV File Import name a column
HEAD_ROWS = 8  # where such rows may be


def header_fault(data: Table) -> str | None:
    variables = (*data.domain.variables, *data.domain.metas)
    # Orange drops the columns that the first row has no cell for.
    if len(variables) == 1 and not data.domain.class_vars and not variables[0].is_continuous:
        return (
            f"Only one column, {listed(variables)}, was read.\n"
            "If the file has a title or notes above its column names, delete those rows.\n"
            "If the table is on another Excel sheet, choose that sheet in File."
        )
    unnamed = [bool(UNNAMED.fullmatch(variable.name)) for variable in variables[:50]]
    has_title = len(unnamed) / 2 <= sum(unnamed) < len(variables)
    rows, labels = _label_rows(data, has_title)
    if not rows:
        return None
    shown = listed(dict.fromkeys(labels), 3)
    if has_title:
        return (
            f"A title was read as the column names, and the names as row {rows} of the data.\n"
            f"That row holds {shown}. Delete the rows above it in the file.\n"
            f"Or {CSV_IMPORT}. Under Import Options,\n"
            "right-click the numbers of those rows and choose Skip; for the names, choose Header."
        )
    which = "Row 1 of the data is" if rows == 1 else f"Rows 1 to {rows} of the data are"
    return (
        f"{which} a second header or units, with {shown}.\n"
        "In the file, delete all but one row of column names above the data.\n"
        f"Or {CSV_IMPORT}. Under Import Options,\n"
        "right-click the number of each such row and choose Skip."
    )


def _label_rows(data: Table, has_title: bool) -> tuple[int, list[str]]:
    """How many of the first rows hold labels instead of data, and the labels in the last one."""
    head = min(HEAD_ROWS, len(data) // 4)
    if not head or data.is_sparse() or not (has_title or _starts_oddly(data)):
        return 0, []
    columns = [texts(data, variable) for variable in (*data.domain.variables, *data.domain.metas)]
    found: tuple[int, list[str]] = 0, []
    for row in range(head):
        kinds = [_cell_kind(column[row], column[head:]) for column in columns]
        labels = [
            c[row] for c, kind in zip(columns, kinds, strict=True) if kind in ("word", "rare")
        ]
        if has_title and labels and _is_axis(data.X[row]):
            return row + 1, [column[row] for column in columns]
        if kinds.count("usual") > len(labels) / 4:
            break
        if "word" in kinds or len(labels) >= (2 if has_title else 3):
            found = row + 1, labels
    return found


def _is_axis(row: np.ndarray) -> bool:
    """Whether the numbers run like the names of a spectrum's columns."""
    steps = np.sign(np.diff(row[~np.isnan(row)]))
    return len(steps) >= 10 and abs(steps.sum()) >= 0.8 * len(steps)


def _starts_oddly(data: Table) -> bool:
    """A glance that clears nearly every table: its first row has usual values in most features."""
    X = data.X[:SAMPLE_ROWS]
    numeric = np.array([variable.is_continuous for variable in data.domain.attributes], bool)
    usual = ~np.isnan(X[0]) & (numeric | (X[1:] == X[0]).any(axis=0))
    return bool(usual.sum() <= len(usual) / 2)


def _cell_kind(cell: str, below: Sequence[str]) -> str:
    """A "word" above numbers, "rare" above recurring categories, "usual", or "" if unclear."""
    known = [text for text in below if text]
    if not cell or not known:
        return ""
    if cell in known:
        return "usual"
    numbers = sum(bool(WRITTEN_NUMBER.fullmatch(text)) for text in known[:50])
    if numbers >= 0.9 * len(known[:50]):
        return "usual" if WRITTEN_NUMBER.fullmatch(cell) else "word"
    return "rare" if len(set(known)) <= len(known) / 3 else ""
