"""Sentences about one pair: how well its sides are told apart, and by which features."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan

import numpy as np
from Orange.data import Variable

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE
from ..core.options import LONGEST
from ..core.selection.stability import RESAMPLES
from ..tables import flattery
from ..tables.phrases import (
    counted,
    decimal,
    decimal_figure,
    in_quotes,
    listed,
    number,
    ordinal,
    percent,
)
from .direction import CategoryContrast, Cut, NumberContrast
from .pair import CHANCE, PairView
from .steadiness import times, trust_of
from .summary import MOST_LEADING, Summary

MANY = 0.2  # of a side's rows, that went astray
WIDER = 2  # times, for one side to be said to vary more
AS_GOOD = 0.02  # in AUC, by which picks that do the job may fall short
MOST_OF_IT = 0.8  # of the model's lead over chance


def scores(pair: PairView) -> list[tuple[str, str]]:
    """Whose separation, and its figure. The picks' follows the model's on the same rows."""
    if pair.too_small or isnan(pair.auc.value):
        return []
    whose = "In Evaluation Results" if pair.is_from_results else "Whole model"
    found = [(whose, pair.stricter + decimal_figure(pair.auc))]
    if pair.is_from_results and not isnan(pair.picks_auc.value):
        found.append(("Whole model", decimal_figure(pair.own_auc)))
    if pair.picks:
        found.append(("Picks alone", decimal_figure(pair.picks_auc) or "not tested"))
    return found


def score(pair: PairView) -> str:
    figures = ", ".join(f"{whose[0].lower()}{whose[1:]} {figure}" for whose, figure in scores(pair))
    return figures and f"Separation: {figures}."


def worth(summary: Summary, pair: PairView) -> str:
    """How much of the model's separation its picks give; empty where there is none to share."""
    if pair.is_doubtful or isnan(pair.picks_auc.value):
        return ""
    where = "in the model's own test, " * pair.is_from_results
    sentence = ("in the easier test, " if pair.picks_may_flatter else where) + _share(summary, pair)
    return f"{sentence.capitalize()}."


def _share(summary: Summary, pair: PairView) -> str:
    alone, whole = pair.picks_auc, pair.own_auc
    if whole.low <= CHANCE:
        return "the two were not clearly told apart, so the picks may be luck"
    count, more = len(pair.picks), len({*pair.subset} - {*pair.picks, *summary.fixed})
    these = f"these {count} features" if count > 1 else "this one feature"
    these += ", with those always kept," * bool(summary.fixed)
    if round(float(decimal(whole.value)) - float(decimal(alone.value)), 2) <= AS_GOOD:  # as printed
        rest = f", though the model also reads {more:,} more of the panel"
        rest *= bool(summary.model.chosen_from and more)
        return f"{these} {'do' if count > 1 else 'does'} the job{rest}"
    share = max(alone.value - CHANCE, 0) / (whole.value - CHANCE)
    gives = f"{these} give{'s' * (count == 1)} {percent(share)} of the model's lead over chance"
    if alone.high >= whole.value:
        return f"{gives}; the gap may be luck"
    gives += f", and the rest is spread over {more:,} more" * bool(more)
    return "no short list will do: " * (share < MOST_OF_IT and count + more > LONGEST) + gives


def lead(summary: Summary, pair: PairView) -> str:
    return summary.rival.of_pair(pair) if summary.rival else ""


def merging(summary: Summary, pair: PairView) -> str:
    """For two classes that are often mixed up: the accuracy if those answers were right."""
    can_merge = summary.is_pairwise and len(summary.pairs) > 1
    if not (summary.validation and can_merge) or pair.too_small or pair.mixed_share < MANY:
        return ""
    test, ((kept,), (gone,)) = flattery.leading(summary.validation), pair.sides
    actual, predicted = (np.where(k == gone, kept, k) for k in (test.actual, test.predicted))
    merged = replace(test, actual=actual, predicted=predicted).accuracy
    return (
        f"Merging the two in Edit Domain would give an accuracy of about {percent(merged.value)}, "
        f"against {percent(test.accuracy.value)} now."
    )


def mix_ups(summary: Summary, pair: PairView) -> str:
    summed = summary.evaluation and summary.evaluation.is_summed
    tested = counted(int(pair.figures.counts.sum()), "answer" if summed else "row")
    return f"Mixed up with each other: {pair.mixed_up:,} of {tested}."


def caution(summary: Summary, pair: PairView) -> str:
    """What the separation alone does not say."""
    counts, units, validation = pair.figures.counts, pair.figures.units, summary.validation
    if pair.too_small:
        side = int(units[1] < units[0])
        tested = counted(units[side], "tested row" if validation else "row")
        are_alike = units[side] < min(counts[side].sum(), pair.rows[side])
        return (
            f"Too few to judge: {spoken(pair, side)} has {tested}, "
            f"and it takes {FEWEST_ROWS_TO_VALIDATE}."
            + " Copies, and one subject's rows, count once."
            * bool(are_alike)
        )
    if pair.may_be_chance:
        return "This may be chance: the interval does not lie above 0.5."
    if validation is None:
        return ""
    for side in (0, 1):
        if not validation.confusion[:, pair.sides[side]].any():
            return f"The two can be told apart, but {spoken(pair, side)} is never predicted."
    lost = counts[:, 2] / counts.sum(axis=1)
    taken = validation.confusion[list(pair.sides[side := int(lost.argmax())])].sum(axis=0)
    taken[[*pair.sides[0], *pair.sides[1]]] = 0
    if lost[side] >= MANY and taken.any():
        third = in_quotes(summary.class_names[taken.argmax()])
        return (
            f"{percent(lost[side])} of {spoken(pair, side)} went to other classes, "
            f"most often to {third}."
        )
    return ""


def picked(summary: Summary, pair: PairView) -> str:
    """What tells the two sides apart."""
    # A pick that only helps another, as a baseline does, is no place of difference.
    clear = [pick for pick in pair.picks if _has_direction(summary, pair, pick)]
    if summary.axis and clear and not pair.is_doubtful:
        where = places(summary, pair, clear)
        return f"{spoken(pair, 0)} and {spoken(pair, 1)} differ {where}."
    if picks := summary.names(pair.picks):
        why = ", perhaps by luck" * pair.is_doubtful
        at = "the value at " * bool(summary.axis and pair.picks[0] in summary.axis)
        return f"Picked{why}: {at}{picks[0]}{f', then {listed(picks[1:], 6)}' * bool(picks[1:])}."
    if not summary.searched:
        return "The model was set to use all features."
    why = "no short list of features was clearly enough"
    if summary.fixed:
        why = "no feature adds anything measurable to those that are always kept"
    elif pair.is_doubtful or not pair.subset:
        why = "no feature stands out"
    elif _is_a_pattern(summary, pair):
        why = "they differ in a pattern across many features, which a linear model reads"
    return f"{reads(summary, pair)} Nothing counts as a pick: {why}."


def reads(summary: Summary, pair: PairView) -> str:
    names = summary.names(pair.subset)
    few = 0 < len(names) <= MOST_LEADING
    return f"This pair reads {listed(names) if few else counted(len(names), 'feature')}."


def _has_direction(summary: Summary, pair: PairView, feature: int) -> bool:
    contrast = summary.contrast(pair, feature)
    return isinstance(contrast, NumberContrast) and contrast.higher is not None


def _is_a_pattern(summary: Summary, pair: PairView) -> bool:
    return summary.searched and pair.is_partly_linear and summary.linear_share > 0.5


def findings(summary: Summary, pair: PairView) -> list[str]:
    stands_out = not (pair.is_doubtful or _is_a_pattern(summary, pair))
    described = summary.leading(pair) if pair.picks or stands_out else []
    directions = [which_way(summary, pair, feature) for feature in described]
    if not all(directions) and summary.rows is None:
        directions.append("Connect the model's data to see which way they differ.")
    found = [
        picked(summary, pair),
        *directions,
        stand_ins(summary, pair) * (not summary.axis),  # the band says it
        *(steadiness(summary, pair, pick) for pick in pair.picks[:MOST_LEADING]),
        *rivals(summary, pair),
    ]
    return list(filter(None, dict.fromkeys(found)))


def verdict(summary: Summary, pair: PairView) -> list[str]:
    parts = (part(summary, pair) for part in (worth, lead, mix_ups, caution, merging))
    return list(filter(None, [score(pair), *parts]))


def story(summary: Summary, pair: PairView) -> list[str]:
    return verdict(summary, pair) + findings(summary, pair)


def table_note(summary: Summary) -> str:
    if (evaluation := summary.evaluation) and evaluation.is_summed:
        return f"Counts are summed over {evaluation.rounds} repeats."
    if summary.is_expected and summary.validation:
        return "Precision is what to expect at the shares that were set."
    return "These counts come from training, and are optimistic." * (not summary.validation)


def notes(summary: Summary, pair: PairView) -> list[str]:
    """For those who ask for details. The report's methods paragraph has the rest."""
    found = [reads(summary, pair)] * bool(pair.picks)
    if pair.picks and not pair.stand_ins:
        found.append("This model did not look for features that would do as well as its picks.")
    return found


def spoken(pair: PairView, side: int) -> str:
    """A side's name inside a sentence."""
    if side and pair.against_rest:
        return "the rest"
    if len(pair.sides[side]) > 1:
        return f"the {('first', 'second')[side]} side"
    return in_quotes(pair.names[side])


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
    if isinstance(contrast, CategoryContrast):
        return _categories(pair, name, contrast)
    return _numbers(pair, name, variable, contrast)


def _categories(pair: PairView, name: str, contrast: CategoryContrast) -> str:
    if contrast.typical is None:
        return f"Taken alone, {name} has about the same values in both."
    first, second = (
        f"'{contrast.values[value]}' in {spoken(pair, side)} "
        f"({percent(contrast.shares[side, value])} against "
        f"{percent(contrast.shares[1 - side, value])})"
        for side, value in enumerate(contrast.typical)
    )
    return f"{name} is more often {first}, and {second}."


def _numbers(pair: PairView, name: str, variable: Variable, contrast: NumberContrast) -> str:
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
    """Along an axis, as in "in the band 1728 to 1755 and at 1030"."""
    phrases, named = [], set[int]()  # two picks may lie in one band
    for feature in (each for each in features if each not in named):
        band = summary.families.band(pair, feature)
        named.update(band.features if band else ())
        phrases.append(band.phrase if band else f"in {summary.feature_names[feature]}")
    return listed(phrases)


def _times(summary: Summary, pair: PairView, feature: int) -> str:
    assert summary.stability
    return f"{times(summary.stability.family[pair.index, feature])} of {RESAMPLES}"


def stand_ins(summary: Summary, pair: PairView, most: int = MOST_LEADING) -> str:
    found = [
        f"{listed(summary.names(others), 6, 'or')} for {summary.feature_names[pick]}"
        for pick, others in pair.stand_ins.items()
        if others
    ]
    if found[most:]:
        found[most:] = [f"others for {counted(len(found) - most, 'more pick')}"]
    return f"Would do as well: {'; '.join(found)}." * bool(found)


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
    cell = pair.index, feature
    weight = f"It has {percent(summary.weight[cell])} of this pair's weight."
    if order := summary.order[cell]:
        lines = [f"Picked {ordinal(order)}. {weight}", steadiness(summary, pair, feature)]
        if not summary.stability and summary.trust(pair, feature):
            lines.append("Doubtful: the pair is not clearly told apart.")
    elif feature in summary.fixed:
        lines = [f"Always kept, as set in the learner. {weight}"]
    else:
        lines = [f"Used, though not picked. {weight}" if summary.used[cell] else "Not used."]
    if replaced := [pick for pick, others in pair.stand_ins.items() if feature in others]:
        lines.append(f"It would do as well as {listed(summary.names(replaced), last='or')}.")
    if summary.stability and not order:
        often = _times(summary, pair, feature)
        lines.append(f"It, or a feature that varies with it, was picked in {often} repeats.")
    return [*lines, which_way(summary, pair, feature)]
