"""Sentences about what features are to a pair: where they lie, and whether they come back."""

from collections.abc import Sequence

from ...tables.phrases import listed
from ..sentences import ordinal, percent
from .direction_text import which_way
from .pair import PairView
from .stability import RESAMPLES, times, trust_of
from .summary import Summary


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
