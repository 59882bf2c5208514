"""What Orange has misread: numbers as text, and titles or units as data. With the cures."""

import re
from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from .phrases import plain_name, quoted

PLAIN_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
# A number as people write it: 1,52 or 1.234,5 or 1 200 or <0.5 or 12 % or 3.5 kg or (0.2).
WRITTEN_NUMBER = re.compile(
    r"\s*[<>~$€£(]?\s*[-+\u2212]?(\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|\d*[.,]?\d+)"
    r"([eE][-+]?\d+)?\s*[^\d\s]{0,4}\s*"
)
DECIMAL_COMMA = re.compile(r"[-+]?(\d{1,3}(\.\d{3})+|\d+),\d+([eE][-+]?\d+)?")
THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
ANSWERS = re.compile(r"[1-9]\d?(,[1-9]\d?)+")
LONG_MINUS = "\N{MINUS SIGN}"
UNNAMED = re.compile(r"Feature \d+|Unnamed: \d+")  # as File and CSV File Import name a column
SEPARATOR_LINE = re.compile(r"sep=\W*", re.IGNORECASE)  # a hint for Excel, above the column names
HEAD_ROWS = 8  # where titles and units may be
COLUMNS = 15  # at each end of a wide table: enough to tell by

CSV_IMPORT = "open the file with CSV File Import (save an Excel file as CSV first)"
HEADER_CURE = (
    "In the file, leave just the row of column names above the data.\n"
    f"Or {CSV_IMPORT}. Under Import Options,\n"
    "right-click the number of each other row and choose Skip; for the names, choose Header."
)


def number_fault(data: Table) -> str | None:
    """What is beyond doubt: many bare numbers with commas as categories, or most decimals lost."""
    features = data.domain.attributes
    if misread := [v for v in features if v.is_discrete and _comma_numbers(v.values) >= 10]:
        cure = number_cure(misread[0].values)
        return f"The numbers in {quoted(misread)} were read as categories.\n{cure}"
    if len(data.domain.metas) <= len(features) or len(data.domain) == 1:  # as under a title
        return None
    lost = numbers_as_text(data)
    decimals = sum(bool(re.search(r"\d[.,]\d", " ".join(values))) for values in lost.values())
    return lost_numbers_message(lost) if decimals > len(features) else None


def numbers_as_text(data: Table) -> dict[Variable, list[str]]:
    """The text columns that seem to hold measurements, with some of their values."""
    columns = {v: _first_texts(data, v) for v in data.domain.metas if v.is_string}
    distinct = {v: list(filter(None, dict.fromkeys(texts))) for v, texts in columns.items()}
    return {v: values for v, values in distinct.items() if may_be_measurements(values)}


def lost_numbers_message(lost: dict[Variable, list[str]]) -> str:
    cure = number_cure(next(iter(lost.values())))
    return f"The numbers in {quoted(lost)} were read as text, and are not used.\n{cure}"


def may_be_measurements(values: Sequence[str]) -> bool:
    """Whether the distinct `values` look like numbers that something kept from being read."""
    # Sizes and doses are fair categories, until there are too many to be that.
    are_many = len(_matching(WRITTEN_NUMBER, values)) >= max(15, 0.7 * len(values))
    are_plain = all(map(PLAIN_NUMBER.fullmatch, values))
    return _comma_numbers(values) >= 5 or (are_many and not are_plain and not _are_answers(values))


def _comma_numbers(values: Sequence[str]) -> int:
    """How many of the distinct `values` are numbers with a comma, if nothing else explains them."""
    numbers = {*_matching(DECIMAL_COMMA, values), *_matching(THOUSANDS_COMMA, values)}
    if len(numbers) + len(_matching(PLAIN_NUMBER, values)) < 0.9 * len(values):
        return 0
    # 1,000 and 2,500 name bands.
    return 0 if _are_answers(values) else sum(not number.endswith("00") for number in numbers)


def _are_answers(values: Sequence[str]) -> bool:
    """Whether values such as '1,2' list the boxes that were ticked."""
    lists = [value.split(",") for value in values if "," in value]
    firsts, others = {v.split(",")[0] for v in values}, {a for each in lists for a in each[1:]}
    are_sets = all(len(set(each)) == len(each) for each in lists)
    is_listed = 0 < len(lists) == len(_matching(ANSWERS, values))
    return is_listed and are_sets and len(firsts & others) >= len(others) / 2


def number_cure(values: Sequence[str]) -> str:
    odd = [value for value in values if not PLAIN_NUMBER.fullmatch(value)]
    decimals, thousands = _matching(DECIMAL_COMMA, odd), _matching(THOUSANDS_COMMA, odd)
    if examples := [value for value in decimals if value not in thousands]:
        setting = "Decimal to a comma" + " and Grouping to a point" * ("." in "".join(examples))
    elif examples := [value for value in thousands if value not in decimals]:
        setting = "Grouping to a comma"
    elif examples := decimals:
        setting = "Decimal to a comma, or Grouping if it marks thousands"
    elif dashed := [value for value in odd if value.startswith(LONG_MINUS)]:
        return f"The minus in {quoted(dashed[:1])} is a long dash.\nIn the file, replace it with -."
    else:
        return _stray_text_cure(odd, len(values))
    return (
        f"They have commas, as in '{examples[0]}'.\nTo read them, {CSV_IMPORT}.\n"
        f"Under Import Options, set {setting}."
    )


def _stray_text_cure(odd: Sequence[str], values: int) -> str:
    words = [value for value in odd if not WRITTEN_NUMBER.fullmatch(value)]
    loses_little = len(words) == len(odd) <= values / 5
    return (
        f"The value {quoted((words or odd)[:1])} is not a plain number.\n"
        "Leave only numbers in the file, with empty cells for unknown values."
    ) + loses_little * (
        "\nOr make the column Numeric in Edit Domain, which empties such cells,\n"
        "and see that it is a feature in Select Columns."
    )


def _first_texts(data: Table, variable: Variable) -> list[str]:
    """A glance at a column of categories or text; unknown cells are empty."""
    text = (lambda value: variable.values[int(value)]) if variable.is_discrete else str
    return ["" if cell != cell else text(cell) for cell in data.get_column(variable)[:500].tolist()]


def _matching(pattern: re.Pattern[str], values: Sequence[str]) -> list[str]:
    return list(filter(pattern.fullmatch, values))


def header_fault(data: Table) -> tuple[str, bool]:
    """What is wrong above the data, or nothing; and whether that is beyond doubt."""
    variables = [*data.domain.variables, *data.domain.metas]
    if _matching(SEPARATOR_LINE, [variable.name for variable in variables]):
        return (
            "The file's first line, which starts with 'sep=', was read as the column names.\n"
            "Excel hides that line, so delete it in a text editor.\n"
            "Or open the file with CSV File Import. Under Import Options, set the Cell delimiter,\n"
            "right-click the number of row 1 and choose Skip; for row 2, choose Header."
        ), True
    del variables[COLUMNS:-COLUMNS]
    texts = [_first_texts(data, v) for v in variables if not v.is_continuous]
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


def new_header_fault(data: Table, trained: Domain) -> tuple[str, bool]:
    """As `header_fault`. The names in training also show a title above few rows or columns."""
    names, head = {plain_name(variable.name) for variable in trained}, data[:HEAD_ROWS]
    fault, is_sure = header_fault(data)
    if is_sure or any(plain_name(variable.name) in names for variable in data.domain):
        return fault, is_sure
    texts = [_first_texts(head, v) for v in data.domain if not v.is_continuous]
    for row, cells in enumerate(zip(*texts, strict=True), start=1):
        if labels := [cell for cell in cells if plain_name(cell) in names]:
            return _message(row, labels, has_title=True), True
    if len(data.domain) == len(texts) == 1:  # Orange drops the columns that a title has no cell for
        return f"The only column, {quoted(data.domain)}, may be a title.\n{HEADER_CURE}", False
    return fault, False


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
        f"with {quoted(dict.fromkeys(labels), 4)}.\n{HEADER_CURE}"
    )
