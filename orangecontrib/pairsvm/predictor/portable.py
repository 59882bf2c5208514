"""A model that needs no Orange: from a row of the user's columns to its answer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .answering import answer
from .description import Predictor
from .doubts import Limits, flags_of
from .spelling import Spellings, is_in_other_terms, plain_name

ROWS_AT_ONCE = 1000
GAP_TEXTS = ("", "?", ".", "~", "NA", "nan")  # as Orange reads them among numbers


class Alias(NamedTuple):
    """What a category was called before it was renamed or merged."""

    label: str
    category: str


class Field(NamedTuple):
    """A column of the user's table that the model needs."""

    name: str
    categories: tuple[str, ...]  # empty for a number
    low: float | None  # the training range, rounded outwards
    high: float | None
    aliases: tuple[Alias, ...] = ()


class Step(NamedTuple):
    """One value: offset + weights @ earlier values, or the entry of `table` at an earlier value.

    The first values are the fields: a category as its index, and a gap as NaN. Each step adds one.
    """

    sources: np.ndarray
    weights: np.ndarray
    offset: float
    table: np.ndarray | None
    unknown: float | None  # replaces a result of NaN


class Wording(NamedTuple):
    """The parts of a verdict that are the same for all rows. Most are by classes."""

    labels: tuple[str, ...]
    band_edges: tuple[float, ...]
    records: tuple[tuple[str, ...], ...]  # by bands of chance too; empty without a test
    unlisted: tuple[str, ...]  # why a class is left out though a less likely one is listed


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
    thresholds: np.ndarray | None  # for 90% coverage; without, only one class is plausible
    wording: Wording


def answer_rows(portable: Portable, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A row is {column name: number, category or None}, or a DataFrame's. Others are ignored."""
    rows = rows.to_dict("records") if hasattr(rows, "columns") else list(rows)  # type: ignore[attr-defined]
    if not all(hasattr(row, "keys") for row in rows):
        raise ValueError(
            "Give a DataFrame, or a list of rows that each are {column name: value}. "
            "A single row also goes in a list: [row]."
        )
    X, answers = columns_of(portable, rows), []
    for start in range(0, len(X), ROWS_AT_ONCE):
        answers += _answers(portable, X[start : start + ROWS_AT_ONCE])
    return answers


def columns_of(portable: Portable, rows: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """The rows as the predictor reads them."""
    return np.ascontiguousarray(values_of(portable, rows)[portable.inputs].T)


def values_of(portable: Portable, rows: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """The fields and then the steps, by rows."""
    values = np.empty((len(portable.fields) + len(portable.steps), len(rows)))
    headings = [tuple(row.keys()) for row in rows]
    matched = {own: _keys_of(portable.fields, own) for own in set(headings)}
    keys = [matched[own] for own in headings]
    for index, field in enumerate(portable.fields):
        cells = [row[own[index]] for row, own in zip(rows, keys, strict=True)]
        is_number = not field.categories
        values[index] = [_number(c, field) for c in cells] if is_number else _indices(cells, field)
    for index, step in enumerate(portable.steps, len(portable.fields)):
        if step.table is None:
            result = step.offset + step.weights @ values[step.sources]
        else:
            entries = np.nan_to_num(values[step.sources[0]], nan=-1).astype(int)
            result = np.append(step.table, np.nan)[entries]
        if step.unknown is not None:
            result[np.isnan(result)] = step.unknown
        values[index] = result
    return values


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
            "plausible": [classes[index] for index in order if listed[row, index]],
            "flags": [kind for kind, found in flags.items() if found[row].any()],
        }
        for row, order in enumerate(orders)
    ]


def _keys_of(fields: Sequence[Field], headings: Sequence[Any]) -> list[Any]:
    """A column with the very name of one field stands for no other."""
    names, exact, spelled = {field.name for field in fields}, set(headings), defaultdict(list)
    for heading in headings:
        if heading not in names:
            spelled[plain_name(str(heading))].append(heading)
    keys = []
    for name in (field.name for field in fields):
        alike = [name] if name in exact else spelled.pop(plain_name(name), [])
        if not alike:
            raise ValueError(
                f"A row lacks '{name}', which the model needs. Give None if it is unknown."
            )
        if len(alike) > 1:
            raise ValueError(
                f"'{alike[0]}' and '{alike[1]}' could each mean '{name}'. Give the exact name."
            )
        keys.append(alike[0])
    return keys


def _is_gap(value: Any) -> bool:
    """None, NaN, or one of pandas' own."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")


def _number(value: Any, field: Field) -> float:
    if _is_gap(value) or (isinstance(value, str) and value.strip() in GAP_TEXTS):
        return np.nan
    with suppress(TypeError, ValueError, OverflowError):
        if not np.isinf(number := float(value)):
            return number
    raise ValueError(
        f"The model needs a number in '{field.name}', but a row has {value!r} there. "
        "Give a finite number with a decimal point, or None if it is unknown."
    )


def _indices(cells: Sequence[Any], field: Field) -> list[float]:
    """Each cell's index among the field's categories; NaN for a gap or a new one."""
    keys = [None if _is_gap(cell) else (type(cell), str(cell)) for cell in cells]
    given = {key: cell for key, cell in zip(keys, cells, strict=True) if key and key[1]}
    own = {label: index for index, label in enumerate(field.categories)}
    indices = {label: own[category] for label, category in field.aliases} | own
    spelled, found = Spellings(indices), dict[Any, float]()
    for key, cell in given.items():
        alike = spelled.meant(str(cell), not isinstance(cell, str))
        if not alike and isinstance(cell, bool | np.bool_):
            alike = spelled.meant(str(int(cell)), is_number=True)
        if len(alike) > 1:
            raise ValueError(
                f"In '{field.name}', {cell!r} could mean '{alike[0]}' or '{alike[1]}'. "
                "Give it as text, with the exact spelling."
            )
        if alike:
            found[key] = indices[alike[0]]
    if not found and is_in_other_terms(len(given), sum(k in given for k in keys), len(own)):
        raise ValueError(
            f"In '{field.name}', the rows have values such as {next(iter(given.values()))!r}, but "
            f"the model knows only ones such as '{field.categories[0]}'. Give those, or None."
        )
    return [found.get(key, np.nan) for key in keys]
