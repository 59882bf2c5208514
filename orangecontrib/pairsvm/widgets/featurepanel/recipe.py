"""From what was typed and connected to a `PanelLearner`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isnan, nan

from Orange.base import Learner

from ...panel import PanelLearner
from ...panels.prices import as_price
from .feature_list import Wishes


def recipe_of(
    learner: Learner | None,
    features: Sequence[str],
    wishes: Wishes,
    listed_prices: Mapping[str, float],
    other_price: str,
    budget: str,
) -> PanelLearner:
    """Wishes about features that the data lacks are ignored. So is a budget without prices."""
    own = set(features)
    forced, excluded = (
        [n for n in names if n in own] for names in (wishes.forced, wishes.excluded)
    )
    typed = {name: as_price(text, name) for name, text in wishes.prices.items() if name in own}
    if not (prices := dict(listed_prices) | typed):
        return PanelLearner(learner, forced=forced, excluded=excluded)
    others, most = _amount(other_price, "The price of the others"), _amount(budget, "The budget")
    costs = {name: others if isnan(prices.get(name, nan)) else prices[name] for name in features}
    return PanelLearner(learner, None, None if isnan(most) else most, costs, forced, excluded)


def _amount(typed: str, what: str) -> float:
    """NaN if nothing was typed."""
    if not typed.strip():
        return nan
    with suppress(ValueError):
        if float(typed) >= 0:
            return float(typed)
    raise ValueError(
        f"{what} must be a number from 0, not '{typed}'.\n"
        "Write it with a decimal point and without a currency, or leave it empty."
    )
