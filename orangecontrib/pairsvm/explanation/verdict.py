"""A verdict in words. The exported page's verdict.js says the same."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.validation.conformal import ConformalSets
from ..core.validation.figures import Validation
from ..predictor.description import Predictor
from ..predictor.portable import Wording
from ..tables.phrases import in_quotes, interval, listed, percent

BAND_EDGES = (0.2, 0.5, 0.8, 0.95)  # between the chances that count as alike
BANDS = ("under 20%", "20 to 50%", "50 to 80%", "80 to 95%", "over 95%")
FEWEST_ANSWERS = 5
LISTED = "Not ruled out, as some real cases scored no higher in the test"
HIDDEN = "Not ruled out while values are missing"
LIKELIER = "Likelier than the answer"
PASSED_OVER = "Not listed, as few real cases scored this low in the test"
UNPROMISED = "Possible too, as the test had too few cases to judge by"


class Case(NamedTuple):
    """One row. Lists are by classes."""

    predicted: int
    chances: list[float]
    plausible: list[bool]
    reached: list[bool]  # plausible even without what its missing values could be
    doubt: str  # a flag under which no chance holds


def chance(share: float) -> str:
    """A probability is never certain."""
    return "over 99%" if share >= 0.995 else "under 1%" if share < 0.005 else percent(share)


def wording_of(names: Sequence[str], model: Predictor, promise: ConformalSets | None) -> Wording:
    """All that a verdict takes from the test, so that a page needs no test rows."""
    labels = tuple(map(in_quotes, names))
    if promise is None:
        return Wording(labels, BAND_EDGES, (), ())
    test = promise.validation
    chances = test.probabilities / (model.class_weights if model.share_factors is None else 1)
    chances = chances / chances.sum(axis=1, keepdims=True)
    bands = np.digitize(chances[np.arange(len(chances)), test.predicted], BAND_EDGES)
    alike = [
        replace(test, predicted=np.where(bands == b, test.predicted, -1)) for b in range(len(BANDS))
    ]
    records = (tuple(map(partial(_record, name), alike, BANDS)) for name in names)
    unlisted = (UNPROMISED if name in promise.unpromised else PASSED_OVER for name in names)
    return Wording(labels, BAND_EDGES, tuple(records), tuple(unlisted))


def _record(name: str, alike: Validation, band: str) -> str:
    such = f"the answer {in_quotes(name)} with a chance of {band}"
    if len(np.unique(alike.units[alike.predicted == alike.classes.index(name)])) < FEWEST_ANSWERS:
        return f"In the test, {such} was too rare to tell how often it is right."
    right = alike.precision[name]
    return (
        f"In the test, {such} was right {percent(right.value)} of the time "
        f"(for new cases, expect {interval(right)})."
    )


def verdict_text(case: Case, wording: Wording, costs: Sequence[float]) -> str:
    """Short enough for a cell."""
    others = [wording.labels[k] for k in _others(case, costs) if case.plausible[k]]
    rest = f"; {listed(others)} cannot be ruled out" if others else ""
    return _answer(case, wording.labels, costs) + rest


def verdict_grounds(case: Case, wording: Wording, costs: Sequence[float]) -> list[str]:
    """How often such an answer was right, then the classes down to the last plausible one."""
    if case.doubt or not wording.records:
        return []
    band = sum(case.chances[case.predicted] >= edge for edge in wording.band_edges)
    others = _others(case, costs)
    while others and not case.plausible[others[-1]]:
        others.pop()
    by_reason: dict[str, list[str]] = {}
    for k in others:
        why = LISTED if case.reached[k] else HIDDEN
        why = LIKELIER if case.chances[k] > case.chances[case.predicted] else why
        names = by_reason.setdefault(why if case.plausible[k] else wording.unlisted[k], [])
        names.append(f"{wording.labels[k]} ({chance(case.chances[k])})")
    sentences = (f"{why}: {', '.join(names)}." for why, names in by_reason.items())
    return [wording.records[case.predicted][band], *sentences]


def _outweighed(case: Case, costs: Sequence[float]) -> int | None:
    """The likeliest class, if the verdict says that costs named another."""
    likeliest = case.chances.index(max(case.chances))
    is_ahead = case.chances[likeliest] > case.chances[case.predicted]
    return likeliest if is_ahead and min(costs) < max(costs) and not case.doubt else None


def _others(case: Case, costs: Sequence[float]) -> list[int]:
    """Those that the answer itself does not name, the likeliest first."""
    named = case.predicted, _outweighed(case, costs)
    order = sorted(range(len(case.chances)), key=lambda k: -case.chances[k])
    return [k for k in order if k not in named]


def _answer(case: Case, labels: Sequence[str], costs: Sequence[float]) -> str:
    own = case.predicted
    name, share = labels[own], chance(case.chances[own])
    if min(costs) == max(costs):
        return f"{name} ({case.doubt or share})"
    if case.doubt:
        return f"Treat as {name} ({case.doubt})"
    if (likeliest := _outweighed(case, costs)) is None:
        return f"Treat as {name}: it is the likeliest class ({share})"
    ratio = costs[own] / costs[likeliest]
    times = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.3g}"
    return (
        f"Treat as {name}: its chance is {share}, but missing it costs {times} times as much as "
        f"missing {labels[likeliest]} ({chance(case.chances[likeliest])})"
    )
