"""Read a new table's column as the variable that a model knows, or say why it is another one."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from Orange.data import Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.preprocess.transformation import Identity, Lookup

from ..predictor.spelling import Spellings, is_in_other_terms, plain_spelling

COUNTER_NAMES = {"no", "no.", "nr", "nr.", "n", "id", "index", "row", "number"}
FEWEST_TO_JUDGE = 5  # fewer rows may all be extreme


class MismatchError(DomainTransformationError, ValueError):
    """Orange's widgets catch one or the other."""


def converted(data: Table, theirs: Variable, ours: Variable) -> np.ndarray:
    """Orange guesses a column's type from its values, so a small file often gets another."""
    if not ours.is_primitive():
        raise MismatchError(
            f"The model needs the text column '{ours.name}', which the data has as "
            f"'{theirs.name}'.\nGive it that name and the type Text in Edit Domain."
        )
    if ours.is_continuous and theirs.is_continuous:
        return data.get_column(theirs)
    texts, indices = distinct_texts(data, theirs)
    if ours.is_discrete:
        values = _categories(texts, ours, are_numbers=theirs.is_continuous)
        filled = int((indices >= 0).sum())
        if np.isnan(values).all() and is_in_other_terms(len(texts), filled, len(ours.values)):
            raise MismatchError(
                f"In '{ours.name}', the data has values such as '{texts[0]}', but the model knows "
                f"only ones such as '{ours.values[0]}'.\nRename the values in Edit Domain. "
                "If they are really new, train the model without this column."
            )
    else:
        values = [_number(text, ours) for text in texts]
    return np.array([*values, np.nan])[indices]


def distinct_texts(data: Table, variable: Variable) -> tuple[list[str], np.ndarray]:
    """The values that occur in a column, and each row's index among them; -1 if it is unknown."""
    column = data.get_column(variable)
    known = column != "" if variable.is_string else ~np.isnan(column)
    indices = np.full(len(column), -1)
    values, indices[known] = np.unique(
        column[known].astype(str if variable.is_string else float), return_inverse=True
    )
    return [variable.values[int(v)] if variable.is_discrete else str(v) for v in values], indices


def check_values_fit(
    column: np.ndarray, theirs: Variable, ours: Variable, limits: tuple[float, float]
) -> None:
    """A column that differs in name or type is taken on a guess, which its values can refute."""
    values, (low, high) = column[~np.isnan(column)], limits
    if not len(values) or (theirs.name == ours.name and theirs.is_time == ours.is_time):
        return
    are_far = ((values < 2 * low - high) | (values > 2 * high - low)).mean() >= 0.9
    if are_far and ours.is_time and not theirs.is_time:
        raise _no_date(f"{values[0]:.10g}", ours)
    counts_rows = (
        plain_spelling(theirs.name) in COUNTER_NAMES
        and not (values % 1).any()
        and len(np.unique(values)) == len(values)
    )
    if counts_rows or (are_far and len(values) >= FEWEST_TO_JUDGE):
        cause = (
            "looks like a row number"
            if counts_rows
            else f"is around {theirs.str_val(np.median(values))}, where training had "
            f"{ours.str_val(low)} to {ours.str_val(high)}"
        )
        raise MismatchError(
            f"The data lacks '{ours.name}', which the model needs. Its '{theirs.name}' {cause}.\n"
            "Add the column. If the two are the same, give it the exact name in Edit Domain."
        )


def _number(text: str, variable: Variable) -> float:
    with suppress(ValueError):
        return variable.to_val(text.strip())
    if variable.is_time:
        raise _no_date(text, variable)
    raise MismatchError(
        f"The model needs numbers in '{variable.name}', but the data has '{text}' there.\n"
        "Leave only numbers, with a decimal point, and empty cells for unknown values."
    )


def _no_date(text: str, variable: Variable) -> MismatchError:
    return MismatchError(
        f"The model needs dates in '{variable.name}', but the data has '{text}' there.\n"
        "Use the date format year-month-day, as in 2023-12-31.\n"
        "Or give the column the type Time in Edit Domain, and choose its format there."
    )


def _categories(texts: Sequence[str], variable: Variable, are_numbers: bool) -> list[float]:
    """Each text's index among the variable's values; NaN for a new category."""
    indices = category_indices(variable)
    spelled, values = Spellings(indices), []
    for text in texts:
        if len(alike := spelled.meant(text, are_numbers)) > 1:
            raise MismatchError(
                f"In '{variable.name}', '{text}' could mean '{alike[0]}' or '{alike[1]}'.\n"
                "Make the column categorical in File, and give it the exact spelling."
            )
        values.append(indices[alike[0]] if alike else np.nan)
    return values


def category_indices(variable: Variable) -> dict[str, float]:
    """The variable's categories, and those that were merged or renamed into them."""
    how, earlier = variable.compute_value, {}
    if isinstance(how, Lookup | Identity) and how.variable.is_discrete:
        indices = category_indices(how.variable)
        results = how.transform(np.array(list(indices.values()), float))
        earlier = {a: b for a, b in zip(indices, results, strict=True) if not np.isnan(b)}
    return earlier | {label: index for index, label in enumerate(variable.values)}
