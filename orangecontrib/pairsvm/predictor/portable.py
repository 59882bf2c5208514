"""A model that needs no Orange: from a row of the user's columns to its answer."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .answering import answer
from .description import Predictor
from .doubts import Limits, flags_of

ROWS_AT_ONCE = 1000


class Field(NamedTuple):
    """A column of the user's table that the model needs."""

    name: str
    categories: tuple[str, ...]  # empty for a number
    low: float | None  # the training range, rounded outwards
    high: float | None


class Step(NamedTuple):
    """One value: offset + weights @ earlier values, or the entry of `table` at an earlier value.

    The first values are the fields: a category as its place, and a gap as NaN. Each step adds one.
    """

    sources: np.ndarray
    weights: np.ndarray
    offset: float
    table: np.ndarray | None
    unknown: float | None  # replaces a result of NaN


@dataclass(frozen=True)
class Portable:
    name: str
    target: str
    classes: tuple[str, ...]
    fields: tuple[Field, ...]
    steps: tuple[Step, ...]
    inputs: np.ndarray  # for each of the predictor's columns, the value that it is
    predictor: Predictor
    limits: Limits
    thresholds: np.ndarray | None  # of the 90% promise; without, only one class is plausible


def answer_rows(portable: Portable, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A row is {column name: number, category or None}. Other columns are ignored."""
    if isinstance(rows, Mapping):
        raise ValueError("Give a list of rows, also for a single one: [row].")
    rows, answers = list(rows), []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        answers += _answers(portable, columns_of(portable, rows[start : start + ROWS_AT_ONCE]))
    return answers


def columns_of(portable: Portable, rows: list[Mapping[str, Any]]) -> np.ndarray:
    """The rows as the predictor reads them."""
    values = np.empty((len(portable.fields) + len(portable.steps), len(rows)))
    for place, field in enumerate(portable.fields):
        values[place] = [_value_in(row, field) for row in rows]
    for place, step in enumerate(portable.steps, len(portable.fields)):
        if step.table is None:
            result = step.offset + step.weights @ values[step.sources]
        else:
            entries = np.nan_to_num(values[step.sources[0]], nan=-1).astype(int)
            result = np.append(step.table, np.nan)[entries]
        if step.unknown is not None:
            result[np.isnan(result)] = step.unknown
        values[place] = result
    return np.ascontiguousarray(values[portable.inputs].T)


def _answers(portable: Portable, X: np.ndarray) -> list[dict[str, Any]]:
    classes, thresholds = portable.classes, portable.thresholds
    answered = answer(portable.predictor, X)
    flags = flags_of(portable.predictor, portable.limits, X, answered)._asdict()
    listed = answered.plausible(np.full(len(classes), np.inf) if thresholds is None else thresholds)
    orders = np.argsort(-answered.probabilities, kind="stable")
    return [
        {
            "predicted": classes[answered.predicted[row]],
            "probabilities": dict(zip(classes, answered.probabilities[row].tolist(), strict=True)),
            "plausible": [classes[place] for place in order if listed[row, place]],
            "flags": [kind for kind, found in flags.items() if found[row].any()],
        }
        for row, order in enumerate(orders)
    ]


def _value_in(row: Mapping[str, Any], field: Field) -> float:
    if field.name not in row:
        raise ValueError(
            f"A row lacks '{field.name}', which the model needs. Give None if it is unknown."
        )
    value = row[field.name]
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return np.nan
    return _category(value, field) if field.categories else _number(value, field)


def _number(value: Any, field: Field) -> float:
    if isinstance(value, str) and value.strip() in ("", "?"):
        return np.nan
    with suppress(TypeError, ValueError, OverflowError):
        if not np.isinf(number := float(value)):
            return number
    raise ValueError(
        f"The model needs a number in '{field.name}', but a row has {value!r} there. "
        "Give a finite number with a decimal point, or None if it is unknown."
    )


def _category(value: Any, field: Field) -> float:
    """Its place among the field's; NaN for a new one."""
    if isinstance(value, str) and value in field.categories:
        return field.categories.index(value)
    is_number = not isinstance(value, str)
    meant = _meaning(str(value), is_number)
    alike = [label for label in field.categories if _meaning(label, is_number) == meant]
    if len(alike) > 1:
        raise ValueError(
            f"In '{field.name}', {value!r} could mean '{alike[0]}' or '{alike[1]}'. "
            "Give it as text, with the exact spelling."
        )
    return field.categories.index(alike[0]) if alike else np.nan


def _meaning(label: str, is_number: bool) -> str:
    """2 and 2.0 are one category. Codes such as 1.1 and 1.10 are two, unless given as numbers."""
    with suppress(ValueError):
        if is_number or float(label).is_integer():
            return repr(float(label))
    return label.strip().casefold()
