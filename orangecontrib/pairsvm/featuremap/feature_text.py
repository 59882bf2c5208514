"""Sentences about a pair's features: which way the sides differ, where, and how steadily."""

from collections.abc import Sequence

from Orange.data import Variable

from ..tables.phrases import called, listed, number, ordinal, percent
from .direction import Categories, Cut, Numbers
from .pair import PairView
from .steadiness import RESAMPLES, times, trust_of
from .summary import Summary

LONGEST_SIDE_NAME = 60
WIDER = 2  # times, for one side to be said to vary more


def spoken(pair: PairView, side: int) -> str:
    """A side's name inside a sentence."""
    name = pair.names[side]
    if side and pair.against_rest:
        return "the rest"
    if len(pair.sides[side]) > 1 and len(name) > LONGEST_SIDE_NAME:
        return f"the {('first', 'second')[side]} side"
    return called(name)


def which_way(summary: Summary, pair: PairView, feature: int) -> str:
    """Empty where neither the rows nor the model can tell."""
    contrast, variable = summary.contrast(pair, feature), summary.model.features[feature]
    name = summary.title(feature)
    if contrast is None:
        rows = summary.rows
        for side, classes in enumerate(pair.sides):
            if rows and len(rows.of(classes)) and not len(rows.known_values(feature, classes)):
                return f"{name} is unknown in every row of {spoken(pair, side)}."
        return ""
    if isinstance(contrast, Categories):
        return _categories(pair, name, contrast)
    return _numbers(pair, name, variable, contrast)


def _categories(pair: PairView, name: str, contrast: Categories) -> str:
    if contrast.typical is None:
        return f"Taken alone, {name} has about the same values in both."
    first, second = (
        f"'{contrast.values[value]}' in {spoken(pair, side)} "
        f"({percent(contrast.shares[side, value])} against "
        f"{percent(contrast.shares[1 - side, value])})"
        for side, value in enumerate(contrast.typical)
    )
    return f"{name} is more often {first}, and {second}."


def _numbers(pair: PairView, name: str, variable: Variable, contrast: Numbers) -> str:
    widths = [spread.range[1] - spread.range[0] for spread in contrast.spreads]

    def shown(value: float, step: float) -> str:
        return variable.str_val(value) if variable.is_time else number(value, step)

    def centres(side: int, step: float) -> str:
        own, other = (shown(contrast.centres[each], step) for each in (side, 1 - side))
        return f"{contrast.statistic} {own} against {other}"

    if (high := contrast.higher) is not None:
        figures = centres(high, abs(contrast.centres[0] - contrast.centres[1]))
        more = "later" if variable.is_time else "higher"
        cut = "" if contrast.cut is None else _cut(pair, variable, contrast.cut, high)
        return f"{name} is {more} in {spoken(pair, high)} ({figures}){cut}."
    wide = int(widths[1] > widths[0])
    if widths[wide] > WIDER * widths[1 - wide] and all(each.exact for each in contrast.spreads):
        own, other = (
            " to ".join(dict.fromkeys(shown(x, widths[wide]) for x in contrast.spreads[side].range))
            for side in (wide, 1 - wide)
        )
        return f"{name} varies more in {spoken(pair, wide)} (mostly {own}, against {other})."
    return f"{name} is not clearly higher in either ({centres(0, max(widths))})."


def _cut(pair: PairView, variable: Variable, cut: Cut, high: int) -> str:
    value = variable.str_val(cut.value) if variable.is_time else f"{cut.value:z.15g}"
    # The smaller side is the news: most rows are of the larger one anyway.
    above, below = ("after", "before") if variable.is_time else ("above", "below")
    claims = [(above, cut.above, high), (below, cut.below, 1 - high)]
    for where, rows, side in sorted(claims, key=lambda claim: pair.rows[claim[2]]):
        if rows is not None:
            often = "always" if rows[0] == rows[1] else "nearly always"
            evidence = f"{rows[0]:,} of {rows[1]:,} rows"
            return f"; {where} about {value} it is {often} {spoken(pair, side)} ({evidence})"
    return f"; a cut at about {value} separates most of them"


def places(summary: Summary, pair: PairView, features: Sequence[int]) -> str:
    """Along an axis, as in "in the band 1728 to 1755 (20 of 20) and at 1030"."""
    phrases, named = [], set[int]()  # two picks may lie in one band
    for feature in (each for each in features if each not in named):
        band = summary.families.band(pair, feature)
        named.update(band.features if band else ())
        count = f" ({_times(summary, pair, feature)})" if summary.stability else ""
        phrases.append((band.phrase if band else f"in {summary.feature_names[feature]}") + count)
    return listed(phrases)


def _times(summary: Summary, pair: PairView, feature: int) -> str:
    assert summary.stability
    return f"{times(summary.stability.family[pair.index, feature])} of {RESAMPLES}"


def stand_ins(summary: Summary, pair: PairView) -> str:
    return " ".join(
        f"As good as {summary.feature_names[pick]}: {listed(summary.names(others), 6, 'or')}."
        for pick, others in pair.stand_ins.items()
        if others
    )


def steadiness(summary: Summary, pair: PairView, pick: int) -> str:
    if not summary.stability:
        return ""
    if not (share := summary.stability.family[pair.index, pick]):
        return f"Doubtful: {summary.feature_names[pick]} never came back in {RESAMPLES} repeats."
    verdict, family = trust_of(share).capitalize(), _family(summary, pair, pick)
    return f"{verdict}: {family} came back in {_times(summary, pair, pick)} repeats."


def rivals(summary: Summary, pair: PairView) -> list[str]:
    return [
        f"Worth a look: {_family(summary, pair, rival)} was picked in "
        f"{_times(summary, pair, rival)} repeats."
        for rival in summary.families.rivals(pair)
    ]


def _family(summary: Summary, pair: PairView, feature: int) -> str:
    """As a sentence's subject."""
    name, relatives = summary.feature_names[feature], summary.families.relatives(pair, feature)
    if band := summary.families.band(pair, feature):
        name = f"the band {band.name}" if band.features[1:] else f"the value at {name}"
        return name + ", or a place that varies with it," * bool({*relatives} - {*band.features})
    others = listed(summary.names(relatives), last="or")
    return name + f", or a feature that varies with it ({others})," * bool(relatives)


def role(summary: Summary, pair: PairView, feature: int) -> list[str]:
    """What a feature is to a pair."""
    place = pair.index, feature
    weight = f"It has {percent(summary.weight[place])} of this pair's weight."
    if order := summary.order[place]:
        lines = [f"Picked {ordinal(order)}. {weight}", steadiness(summary, pair, feature)]
        if not summary.stability and summary.trust(pair, feature):
            lines.append("Doubtful: the pair is not clearly told apart.")
    elif feature in summary.fixed:
        lines = [f"Always kept, as set in the learner. {weight}"]
    else:
        lines = [f"Used, though not picked. {weight}" if summary.used[place] else "Not used."]
    if replaced := pair.picks_replaced_by(feature):
        lines.append(f"It would do as well as {listed(summary.names(replaced), last='or')}.")
    if summary.stability and not order:
        often = _times(summary, pair, feature)
        lines.append(f"It, or a feature that varies with it, was picked in {often} repeats.")
    return [*lines, which_way(summary, pair, feature)]
