"""Prices by name: read from a user's table, and matched to the features as in predicting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import inf, isnan, nan
from typing import Any, NamedTuple

from Orange.data import Table, Variable

from ..tables.conversion import distinct_texts
from ..tables.phrases import quoted
from ..tables.spelling import plain_spelling

PRICE_WORDS = ("price", "cost")
TWO_COLUMNS = (
    "Give it a row for each feature, with its name in one column and its price in another."
)


class Matched(NamedTuple):
    prices: dict[str, float]  # by the features' own names; NaN where the price is empty
    unmatched: list[str]


def match_names(names: Iterable[str], features: Sequence[str]) -> dict[str, str | None]:
    """For each name, the feature that it means. One that is named exactly answers to no other."""
    names, own = list(names), set(features)
    spelled = defaultdict(list)
    for feature in sorted(own - set(names)):
        spelled[_spelling(feature)].append(feature)
    meant = {name: [name] if name in own else spelled[_spelling(name)] for name in names}
    for name, alike in meant.items():
        if len(alike) > 1:
            raise ValueError(
                f"'{name}' could mean {quoted(alike)}.\nWrite the feature's name exactly."
            )
    return {name: alike[0] if alike else None for name, alike in meant.items()}


def _spelling(name: str) -> str:
    with suppress(ValueError):  # Orange reads a column of wavelengths as numbers: 400 becomes 400.0
        return repr(float(name))
    return plain_spelling(name)


def match_prices(listed: Iterable[tuple[str, Any]], features: Sequence[str]) -> Matched:
    listed = [(str(name), price) for name, price in listed]
    meant = match_names((name for name, _ in listed), features)
    prices: dict[str, float] = {}
    for name, given in listed:
        if (feature := meant[name]) is None:
            continue
        price, other = as_price(given, name), prices.get(feature, nan)
        if price != other and not isnan(price + other):
            raise ValueError(
                f"'{feature}' has two prices, {other:g} and {price:g}.\nKeep just one of them."
            )
        prices[feature] = other if isnan(price) else price
    return Matched(prices, [name for name, feature in meant.items() if feature is None])


def as_price(given: Any, name: str) -> float:
    """NaN for an empty one."""
    if given is None or given == "":
        return nan
    try:
        return float(given)
    except (TypeError, ValueError):
        raise ValueError(
            f"The price of '{name}' is '{given}', which is no number.\n"
            "Write prices with a decimal point, and without a currency."
        ) from None


def checked_prices(prices: Mapping[str, float], features: Sequence[str]) -> list[float]:
    """Each feature's price. A guess at a missing one would decide the panel."""
    each = {name: prices.get(name, nan) for name in features}
    if negative := [name for name, price in each.items() if price < 0]:
        raise ValueError(
            f"The price of {quoted(negative, 4)} is negative.\nGive 0 for a feature that is free."
        )
    if missing := [name for name, price in each.items() if not price < inf]:
        them = "them" if missing[1:] else "it"
        raise ValueError(
            f"The price of {quoted(missing, 4)} is missing.\n"
            f"Give {them} a price (0 if free), or rule {them} out."
        )
    return list(each.values())


def read_prices(table: Table, features: Sequence[str]) -> Matched:
    """Orange guesses the columns' types: names may come as numbers, and prices as categories."""
    if not len(table):
        raise ValueError(f"The Costs table has no rows.\n{TWO_COLUMNS}")
    columns = {each: _texts(table, each) for each in (*table.domain.metas, *table.domain.variables)}
    if len(columns) < 2:
        raise ValueError(f"The Costs table needs two columns.\n{TWO_COLUMNS}")
    spellings = set(map(_spelling, features))

    def naming(column: Variable) -> tuple[int, bool]:
        return len(spellings & set(map(_spelling, columns[column]))), not column.is_continuous

    names = columns.pop(max(columns, key=naming))
    prices = columns[_price_column(columns)]
    return match_prices((each for each in zip(names, prices, strict=True) if each[0]), features)


def _price_column(columns: dict[Variable, list[str]]) -> Variable:
    titled = [each for each in columns if any(word in each.name.lower() for word in PRICE_WORDS)]
    numeric = [each for each in titled or columns if _are_numbers(columns[each])]
    found = numeric or titled or list(columns)
    if len(found) > 1:
        raise ValueError(
            f"In the Costs table, {quoted(found, 4)} could each hold the prices.\n"
            "Keep only the names and the prices, in Select Columns."
        )
    return found[0]


def _are_numbers(texts: list[str]) -> bool:
    with suppress(ValueError):
        return bool([float(text) for text in texts if text])
    return False


def _texts(table: Table, variable: Variable) -> list[str]:
    texts, places = distinct_texts(table, variable)
    return [texts[place].strip() if place >= 0 else "" for place in places]
