"""What looks wrong in a usable table: each message names the cause and the cure."""

from Orange.data import DiscreteVariable, Table

from .misreading import (
    header_fault,
    lost_numbers_message,
    may_be_measurements,
    number_cure,
    numbers_as_text,
)
from .phrases import quoted
from .spellings import are_letters, twins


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
        *(message for variable in categories for message in _twin_letters(variable)),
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


def _twin_letters(variable: DiscreteVariable) -> list[str]:
    letters = [each for each in twins(variable) if are_letters(variable, each)]
    if not letters:
        return []
    shown = "; ".join(quoted([variable.values[k] for k in each]) for each in letters[:5])
    return [
        f"In '{variable.name}', {shown} differ only in capitals.\n"
        "They are kept apart. If they mean the same, merge them in Edit Domain."
    ]
