"""Prices by name: read from a user's table, and matched to the features as in predicting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import isnan, nan
from typing import Any, NamedTuple

from Orange.data import Table, Variable

from ..tables.conversion import distinct_texts
from ..tables.phrases import plain_name, quoted

PRICE_TITLE = re.compile(r"(price|cost|fee)s?\W*(\(.*\))?", re.IGNORECASE)  # not "Cost centre"
HIGHEST_PRICE = 1e15
TWO_COLUMNS = (
    "Give it a row for each feature, with its name in one column and its price in another."
)


class MissingPriceError(ValueError):
    pass


class Matched(NamedTuple):
    prices: dict[str, float]  # by the features' own names; NaN where the price is empty
    unmatched: list[str]


def match_names(names: Iterable[str], features: Sequence[str]) -> dict[str, str | None]:
    """For each name, the feature that it means. One that is named exactly answers to no other."""
    names, own = list(names), set(features)
    spelled = defaultdict(list)
    for feature in sorted(own - set(names)):
        spelled[plain_name(feature)].append(feature)
    meant = {name: [name] if name in own else spelled[plain_name(name)] for name in names}
    for name, alike in meant.items():
        if len(alike) > 1:
            raise ValueError(
                f"'{name}' could mean {quoted(alike)}.\nWrite the feature's name exactly."
            )
    return {name: alike[0] if alike else None for name, alike in meant.items()}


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
    if huge := [name for name, price in each.items() if price > HIGHEST_PRICE]:
        raise ValueError(
            f"The price of {quoted(huge, 4)} is too large to add up.\n"
            "Use a larger unit, or rule out a feature that cannot be bought."
        )
    if missing := [name for name, price in each.items() if isnan(price)]:
        them = "them" if missing[1:] else "it"
        raise MissingPriceError(
            f"The price of {quoted(missing, 4)} is missing.\n"
            f"Give {them} a price (0 if free), or rule {them} out."
        )
    return list(each.values())


class PriceList(NamedTuple):
    names: list[str]
    columns: dict[str, list[str]]  # all the others, by title

    def price_column(self, chosen: str = "") -> str:
        """The user's, the only one, or the one that is plainly so titled. Otherwise empty."""
        titled = [title for title in self.columns if PRICE_TITLE.fullmatch(title)]
        found = [chosen] if chosen in self.columns else titled or list(self.columns)
        return "" if found[1:] else found[0]

    def prices(self, features: Sequence[str], chosen: str = "") -> Matched:
        if not (title := self.price_column(chosen)):
            raise ValueError(
                f"In the Costs table, {quoted(list(self.columns), 4)} could each hold the prices.\n"
                "Choose one under 'Prices are in'."
            )
        listed = zip(self.names, self.columns[title], strict=True)
        return match_prices((each for each in listed if each[0]), features)


def read_price_list(table: Table, features: Sequence[str]) -> PriceList:
    """Orange guesses the columns' types: names may come as numbers, and prices as categories."""
    if not len(table):
        raise ValueError(f"The Costs table has no rows.\n{TWO_COLUMNS}")
    columns = {each: _texts(table, each) for each in (*table.domain.metas, *table.domain.variables)}
    if len(columns) < 2:
        raise ValueError(f"The Costs table needs two columns.\n{TWO_COLUMNS}")
    spellings = set(map(plain_name, features))

    def naming(column: Variable) -> tuple[int, bool]:
        return len(spellings & set(map(plain_name, columns[column]))), not column.is_continuous

    names = columns.pop(max(columns, key=naming))
    return PriceList(names, {each.name: texts for each, texts in columns.items()})


def _texts(table: Table, variable: Variable) -> list[str]:
    texts, indices = distinct_texts(table, variable)
    return [texts[index].strip() if index >= 0 else "" for index in indices]
