"""Numbers that Orange has read as categories or as text, and the cures."""

import re
from collections.abc import Iterable, Sequence

from Orange.data import Table, Variable

# A number as people write it: 1,52 or 1.234,5 or 1 200 or <0.5 or 12 % or 3.5 kg or (0.2).
WRITTEN_NUMBER = re.compile(
    r"[<>~$€£(]?\s*[-+\u2212]?(\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|\d*[.,]?\d+)"
    r"([eE][-+]?\d+)?\s*[^\d\s]{0,4}"
)
DECIMAL_COMMA = re.compile(r"[-+]?(\d{1,3}(\.\d{3})+|\d+),\d+([eE][-+]?\d+)?")
THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
ANSWERS = re.compile(r"[1-9]\d?(,[1-9]\d?)*")

LONG_MINUS = "\N{MINUS SIGN}"
SAMPLE_ROWS = 500

CSV_IMPORT = "open the file with CSV File Import (save an Excel file as CSV first)"


def listed(names: Iterable[Variable | str], most: int = 10) -> str:
    texts = [name if isinstance(name, str) else name.name for name in names]
    shown = ", ".join(f"'{t if len(t) <= 40 else t[:39] + '…'}'" for t in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def number_fault(data: Table) -> str | None:
    """What is beyond doubt: many bare numbers with commas as categories, or most columns lost."""
    features = data.domain.attributes
    if misread := [v for v in features if v.is_discrete and _comma_numbers(v.values) >= 10]:
        cure = number_cure(misread[0].values)
        return f"The numbers in {listed(misread)} were read as categories.\n{cure}"
    if len(data.domain.metas) > len(features):
        lost = numbers_as_text(data)
        if len(lost) > len(features):
            return lost_numbers_message(data, lost)
    return None


def may_be_measurements(values: Sequence[str]) -> bool:
    """Whether the distinct `values` look like numbers that something kept from being read."""
    if _comma_numbers(values) >= 5:
        return True
    # Sizes and doses are fair categories, until there are too many to be that.
    numbers = [value for value in values if WRITTEN_NUMBER.fullmatch(value.strip())]
    if len(numbers) < max(15, 0.7 * len(values)) or _are_answers(numbers):
        return False
    return not all(map(_is_plain_number, values))


def _comma_numbers(values: Sequence[str]) -> int:
    """How many of the distinct `values` are numbers with a comma, if nothing else explains them."""
    numbers = [v for v in values if DECIMAL_COMMA.fullmatch(v) or THOUSANDS_COMMA.fullmatch(v)]
    if not numbers or _are_answers(values):
        return 0
    if len(numbers) + sum(map(_is_plain_number, values)) < 0.9 * len(values):
        return 0
    return sum(not number.endswith("00") for number in numbers)  # 1,000 and 2,500 name bands


def _are_answers(values: Sequence[str]) -> bool:
    """Whether values such as '1,2' list the boxes that were ticked."""
    lists = [value.split(",") for value in values if "," in value]
    if not lists or not all(ANSWERS.fullmatch(value) for value in values if "," in value):
        return False
    firsts, others = {v.split(",")[0] for v in values}, {a for each in lists for a in each[1:]}
    repeats = any(len(set(each)) < len(each) for each in lists)
    return not repeats and len(firsts & others) >= len(others) / 2


def _is_plain_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def number_cure(values: Sequence[str]) -> str:
    odd = [value for value in values if not _is_plain_number(value)]
    decimals = [value for value in odd if DECIMAL_COMMA.fullmatch(value)]
    thousands = [value for value in odd if THOUSANDS_COMMA.fullmatch(value)]
    if plainly := [value for value in decimals if value not in thousands]:
        example, setting = plainly[0], "Decimal to a comma"
        if any("." in value for value in plainly):
            setting += " and Grouping to a point"
    elif plainly := [value for value in thousands if value not in decimals]:
        example, setting = plainly[0], "Grouping to a comma"
    elif decimals:
        example, setting = decimals[0], "Decimal to a comma, or Grouping if it marks thousands"
    else:
        return _stray_text_cure(odd, len(values))
    return (
        f"They have commas, as in '{example}'.\nTo read them, {CSV_IMPORT}.\n"
        f"Under Import Options, set {setting}."
    )


def _stray_text_cure(odd: Sequence[str], values: int) -> str:
    if dashed := [value for value in odd if _is_plain_number(value.replace(LONG_MINUS, "-"))]:
        return (
            f"The minus in {listed(dashed[:1])} is a long dash.\n"
            f"In the file, replace every {LONG_MINUS} with a plain -."
        )
    words = [value for value in odd if not WRITTEN_NUMBER.fullmatch(value.strip())]
    cure = (
        f"The value {listed((words or odd)[:1])} is not a plain number.\n"
        "Leave only numbers in the file, with empty cells for unknown values."
    )
    if len(words) == len(odd) <= values / 5:  # so that few cells are lost, and no numbers
        cure += (
            "\nOr make the column Numeric in Edit Domain, which empties such cells,\n"
            "and see that it is a feature in Select Columns."
        )
    return cure


def texts(data: Table, variable: Variable) -> list[str]:
    """The first cells of a column; unknown ones are empty."""
    column = data.get_column(variable)[:SAMPLE_ROWS].tolist()
    if variable.is_discrete:
        return ["" if value != value else variable.values[int(value)] for value in column]
    return ["" if value != value else str(value) for value in column]


def numbers_as_text(data: Table) -> list[Variable]:
    return [v for v in data.domain.metas if v.is_string and may_be_measurements(_distinct(data, v))]


def lost_numbers_message(data: Table, lost: Sequence[Variable]) -> str:
    cure = number_cure(_distinct(data, lost[0]))
    return f"The numbers in {listed(lost)} were read as text, and are not used.\n{cure}"


def _distinct(data: Table, variable: Variable) -> list[str]:
    return [text for text in dict.fromkeys(texts(data, variable)) if text]
