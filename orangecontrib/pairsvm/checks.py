"""What is wrong, or looks wrong, with a user's table: each message names the cause and the cure."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from scipy.sparse import issparse

from .core.options import MAX_CLASSES, check_dense_size

# A number as people write it: 1,52 or 1.234,5 or 1 200 or <0.5 or 12 % or 3.5 kg.
WRITTEN_NUMBER = re.compile(
    r"[<>~$€£]?\s*[-+\u2212]?"
    r"(?P<digits>\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|\d*[.,]?\d+)"
    r"([eE][-+]?\d+)?\s*[^\d\s]{0,4}"
)
FEWEST_MEASURED_VALUES = 5  # fewer may well be codes, and do little harm as categories
DECIMAL_CURE = (
    "Open the file with CSV File Import and set the decimal separator under Import Options."
)
STRAY_CURE = "Leave only numbers in the file, with empty cells for unknown values."


def domain_fault(domain: Domain) -> str | None:
    """Why no table of this domain can be learnt from."""
    if len(domain.class_vars) > 1:
        return "The data has several targets.\nKeep just one, in Select Columns."
    if domain.class_var is None:
        return "The data has no target.\nChoose the column to predict in File or Select Columns."
    if not domain.class_var.is_discrete:
        return (
            f"The target '{domain.class_var.name}' is numeric, and this method predicts classes.\n"
            "If its numbers stand for classes, make it categorical in File or Edit Domain."
        )
    categories = [variable for variable in domain.attributes if variable.is_discrete]
    misread = [v for v in categories if _are_measurements(v.values, with_fractions=True)]
    if misread:
        cure = _cure(misread[0].values)
        return f"The numbers in {_listed(misread)} were read as categories.\n{cure}"
    return None


def check_table(data: Table) -> None:
    """Raise a ValueError if nothing can be learnt from the table."""
    if fault := domain_fault(data.domain):
        raise ValueError(fault)
    if not len(data):
        raise ValueError("The data has no rows.\nCheck the widget that sends it.")
    if not data.domain.attributes:
        as_text = _numbers_as_text(data)
        cure = as_text[0] if as_text else "Choose some in File or Select Columns."
        raise ValueError(f"The data has no features to learn from.\n{cure}")
    if data.has_weights() and not (np.isfinite(data.W).all() and data.W.min() >= 0):
        raise ValueError("Some row weights are negative or unknown.\nCorrect or remove those rows.")
    if issparse(data.X):
        check_dense_size(*data.X.shape)
    target, rows = data.domain.class_var, usable_rows(data)
    classes = len(np.unique(data.get_column(target)[rows]))
    if classes < 2:
        raise ValueError(
            f"The target '{target.name}' has {'only one class' if classes else 'no known values'}."
            "\nUse data with rows of at least two classes."
        )
    if classes > MAX_CLASSES:
        raise ValueError(
            f"The target '{target.name}' has {classes} classes; the limit is {MAX_CLASSES}.\n"
            "If it is an id or a name, choose another target in Select Columns."
        )
    check_finite(data.X[rows], data.domain.attributes)


def check_finite(X: np.ndarray, variables: Sequence[Variable]) -> None:
    if issparse(X):
        cells = X.tocoo()  # type: ignore[attr-defined]
        columns = np.unique(cells.col[np.isinf(cells.data)])
    else:
        columns = np.flatnonzero(np.isinf(X).any(axis=0))
    if len(columns):
        raise ValueError(
            f"There are infinite values in {_listed([variables[column] for column in columns])}.\n"
            "Remove those rows with Select Rows, or leave the cells empty."
        )


def usable_rows(data: Table) -> np.ndarray:
    known = ~np.isnan(data.get_column(data.domain.class_var))
    return np.flatnonzero(known & (data.W.ravel() > 0) if data.has_weights() else known)


def suspicions(data: Table) -> list[str]:
    """Warnings about a table that passes `check_table`."""
    categories = [variable for variable in data.domain.variables if variable.is_discrete]
    return [
        *_numbers_as_text(data),
        *_counts_as_categories(data.domain),
        *_row_numbers(data),
        *(message for variable in categories for message in _twin_labels(variable)),
    ]


def _are_measurements(values: Iterable[str], with_fractions: bool = False) -> bool:
    """Whether the distinct `values` are numbers that something kept from being read as such."""
    values = list(values)
    numbers = [match for value in values if (match := WRITTEN_NUMBER.fullmatch(value.strip()))]
    if len(numbers) < 0.7 * len(values) or all(map(_is_plain_number, values)):
        return False
    if with_fractions:
        numbers = [match for match in numbers if re.search(r"[.,]\d", match["digits"])]
    # Size classes such as "0.5 l" are fair categories, until there are too many to be that.
    has_commas = any("," in match["digits"] for match in numbers)
    return len(numbers) >= FEWEST_MEASURED_VALUES * (1 if has_commas else 3)


def _is_plain_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _cure(values: Iterable[str]) -> str:
    odd = [value for value in values if not _is_plain_number(value)]
    with_comma = [value for value in odd if re.fullmatch(r"[-+\d.\s]*,[-+\d.,eE]+", value.strip())]
    if with_comma:
        return f"They have commas, as in '{with_comma[0]}'. {DECIMAL_CURE}"
    return f"The value '{odd[0]}' is not a plain number. {STRAY_CURE}"


def _numbers_as_text(data: Table) -> list[str]:
    texts = {
        variable: sorted({str(value) for value in data.get_column(variable)[:1000]} - {""})
        for variable in data.domain.metas
        if variable.is_string
    }
    misread = [variable for variable, values in texts.items() if _are_measurements(values)]
    if not misread:
        return []
    cure = _cure(texts[misread[0]])
    return [f"The numbers in {_listed(misread)} were read as text, and are not used.\n{cure}"]


def _counts_as_categories(domain: Domain) -> list[str]:
    """Whole numbers with a stray word may be codes, so they only get a warning."""
    return [
        f"The numbers in '{variable.name}' were read as categories.\n{_cure(variable.values)}"
        for variable in domain.attributes
        if variable.is_discrete and _are_measurements(variable.values)
    ]


def _row_numbers(data: Table) -> list[str]:
    rows = usable_rows(data)
    classes = data.get_column(data.domain.class_var)[rows]
    # A glance at the first rows spares sorting every column of a large table.
    head = data[rows[:100]].to_dense().X
    steps = np.nan_to_num(np.diff(head, axis=0))
    countlike = (steps % 1 == 0).all(axis=0) | (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    plausible = countlike & ((steps != 0).mean(axis=0) > 0.8)
    numeric = [v for v in compress(data.domain.attributes, plausible) if v.is_continuous]
    found = [v for v in numeric if _is_telling_id(data.get_column(v)[rows], classes)]
    if not found:
        return []
    return [
        f"{_listed(found)} looks like a row number or id that gives the class away.\n"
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
        plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", value).casefold()))
        # Between two words, a hyphen or an underscore is one more way to type a space.
        spellings[re.sub(r"\s+|(?<=[^\W\d])[-_](?=[^\W\d])", "", plain)].append(f"'{value}'")
    twins = [" and ".join(alike) for alike in spellings.values() if len(alike) > 1]
    if not twins:
        return []
    return [
        f"In '{variable.name}', {'; '.join(twins[:5])} differ only in capitals or spacing.\n"
        "They are kept apart. If they mean the same, merge them in Edit Domain."
    ]


def _listed(variables: Sequence[Variable], most: int = 10) -> str:
    names = ", ".join(f"'{variable.name}'" for variable in variables[:most])
    return names if len(variables) <= most else f"{names} and {len(variables) - most} more"
