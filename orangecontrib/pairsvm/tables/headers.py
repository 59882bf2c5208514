"""Titles, second headers and rows of units that Orange has read as names or as data."""

import re

import numpy as np
from Orange.data import Table

from .columns import first_texts
from .misreading import CSV_IMPORT, WRITTEN_NUMBER
from .phrases import quoted

UNNAMED = re.compile(r"Feature \d+|Unnamed: \d+")  # as File and CSV File Import name a column
HEAD_ROWS = 8  # where such rows may be
COLUMNS = 15  # at each end of a wide table: enough to tell by


def header_fault(data: Table) -> tuple[str, bool]:
    """What is wrong above the data, or nothing; and whether that is beyond doubt."""
    variables = [*data.domain.variables, *data.domain.metas]
    del variables[COLUMNS:-COLUMNS]
    texts = [first_texts(data, v) for v in variables if not v.is_continuous]
    numbers = [data.get_column(v) for v in variables if v.is_continuous]
    unnamed = sum(bool(UNNAMED.fullmatch(variable.name)) for variable in variables)
    has_title = unnamed >= len(variables) / 2
    found, is_sure = "", False
    for row in range(min(HEAD_ROWS, len(data) // 4)):
        cells = [(column[row], _kind(column, row)) for column in texts]
        labels = [cell for cell, kind in cells if kind in ("word", "rare")]
        known = [column[row] for column in numbers if not np.isnan(column[row])]
        usual = sum(kind == "usual" for _, kind in cells) + len(known)
        if usual > len(labels) / 4:
            if has_title and labels and _is_axis(known):
                found = _message(row + 1, labels, has_title)
            break
        if len(labels) >= 3 or any(kind == "word" for _, kind in cells):
            found = _message(row + 1, labels, has_title)
            is_sure |= len(labels) >= 3 and not usual
    return found, is_sure


def _kind(column: list[str], row: int) -> str:
    """A "word" above numbers, "rare" above recurring categories, "usual", or "" if unclear."""
    cell, below = column[row], [text for text in column[row + 1 :] if text]
    if not cell or not below:
        return ""
    if cell in below[HEAD_ROWS:]:
        return "usual"
    if np.mean([bool(WRITTEN_NUMBER.fullmatch(text)) for text in below[-20:]]) >= 0.9:
        return "usual" if WRITTEN_NUMBER.fullmatch(cell) else "word"
    return "rare" if cell not in below and len(set(below)) <= len(below) / 3 else ""


def _is_axis(numbers: list[float]) -> bool:
    """Whether the numbers run like the names of a spectrum's columns."""
    steps = np.sign(np.diff(numbers))
    return len(steps) >= 10 and abs(steps.sum()) >= 0.8 * len(steps)


def _message(rows: int, labels: list[str], has_title: bool) -> str:
    which = "Row 1 of the data is" if rows == 1 else f"Rows 1 to {rows} of the data are"
    title = f"A title was read as the column names, and the names as row {rows} of the data"
    return (
        f"{title if has_title else f'{which} a second header or units'}, "
        f"with {quoted(dict.fromkeys(labels), 4)}.\n"
        "In the file, leave just the row of column names above the data.\n"
        f"Or {CSV_IMPORT}. Under Import Options,\n"
        "right-click the number of each other row and choose Skip; for the names, choose Header."
    )
