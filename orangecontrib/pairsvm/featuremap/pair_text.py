"""Sentences about one pair."""

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE
from ..tables.phrases import called, counted, decimal_figure, listed, percent
from . import feature_text, model_text
from .direction import Numbers
from .feature_text import spoken, which_way
from .pair import PairView
from .summary import MOST_LEADING, Summary

MANY_ELSEWHERE = 0.2  # of a side's rows


def score(pair: PairView) -> str:
    figure = "" if pair.too_small else decimal_figure(pair.separation)
    return figure and f"Separation {figure}, where 0.5 is chance and 1 is perfect."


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
    if lost[side] >= MANY_ELSEWHERE and taken.any():
        third = called(summary.class_names[taken.argmax()])
        return (
            f"{percent(lost[side])} of {spoken(pair, side)} went to other classes, "
            f"most often to {third}."
        )
    return ""


def picked(summary: Summary, pair: PairView) -> str:
    """What tells the two sides apart."""
    # A pick that only helps another, as a baseline does, is no place of difference.
    clear = [pick for pick in pair.picks if _has_direction(summary, pair, pick)]
    if summary.axis and clear and not (pair.may_be_chance or pair.too_small):
        where = feature_text.places(summary, pair, clear)
        return f"{spoken(pair, 0)} and {spoken(pair, 1)} differ {where}."
    if picks := summary.names(pair.picks):
        why = ", perhaps by luck" if pair.may_be_chance or pair.too_small else " to tell them apart"
        at = "the value at " * bool(summary.axis and pair.picks[0] in summary.axis)
        return f"Picked{why}: {at}{picks[0]}{f', then {listed(picks[1:], 6)}' * bool(picks[1:])}."
    if not summary.searched:
        return "No picks: the model was set to use all features."
    if summary.fixed:
        return "No picks: no feature adds anything measurable to those that are always kept."
    if pair.too_small:
        return "No picks: on so few rows, no feature stands out."
    if pair.may_be_chance or not pair.subset:
        return "No picks: no feature was found to tell them apart."
    if _is_a_pattern(summary, pair):
        return (
            "No picks: they differ in a pattern across many features, which a linear model reads."
        )
    return "No picks: no short list of features was clearly enough. These came closest."


def _has_direction(summary: Summary, pair: PairView, feature: int) -> bool:
    contrast = summary.contrast(pair, feature)
    return isinstance(contrast, Numbers) and contrast.higher is not None


def _is_a_pattern(summary: Summary, pair: PairView) -> bool:
    return summary.searched and pair.is_partly_linear and summary.linear_share > 0.5


def findings(summary: Summary, pair: PairView) -> list[str]:
    stands_out = not (pair.too_small or pair.may_be_chance or _is_a_pattern(summary, pair))
    described = summary.leading(pair) if pair.picks or stands_out else []
    directions = [which_way(summary, pair, feature) for feature in described]
    if not all(directions) and summary.rows is None:
        directions.append("Connect the model's data to see which way they differ.")
    if not (described or summary.axis) and summary.rows and summary.leading(pair):
        directions.append("The rows are plotted on the likeliest features, which may be luck.")
    found = [
        picked(summary, pair),
        *directions,
        feature_text.stand_ins(summary, pair) * (not summary.axis),  # the band says it
        *(feature_text.steadiness(summary, pair, pick) for pick in pair.picks[:MOST_LEADING]),
        *feature_text.rivals(summary, pair),
    ]
    return list(filter(None, dict.fromkeys(found)))


def story(summary: Summary, pair: PairView) -> list[str]:
    parts = score(pair), mix_ups(summary, pair), caution(summary, pair)
    return [*filter(None, parts), *findings(summary, pair)]


def table_note(summary: Summary) -> str:
    if (evaluation := summary.evaluation) and evaluation.is_summed:
        return f"Counts are summed over {evaluation.rounds} repeats."
    return "These counts come from training, and are optimistic." * (not summary.validation)


def notes(summary: Summary, pair: PairView) -> list[str]:
    """On method, for those who ask for details."""
    is_short = pair.uses_picks_alone and pair.subset == pair.picks
    found = [
        f"This pair predicts from {counted(len(pair.subset), 'feature')}{', its picks' * is_short}."
    ]
    if pair.is_partly_linear:
        share = percent(summary.linear_share)
        rest = ", and SVMs the rest" * (summary.linear_share < 1)
        found.append(f"A linear model gives {share} of its answer{rest}.")
    alone, whole = pair.picks_alone, pair.whole
    if pair.picks and alone and whole and whole.features > alone.features:
        wrong = [int(each.confusion.sum() - each.confusion.trace()) for each in (alone, whole)]
        found.append(
            f"While training, the picks alone got {wrong[0]:,} of "
            f"{counted(int(alone.confusion.sum()), 'row')} wrong, and "
            f"{counted(whole.features, 'feature')} got {wrong[1]:,}. Both counts are optimistic."
        )
    if summary.fixed:
        found.append(f"Always kept: {listed(summary.names(summary.fixed))}.")
    if summary.shares_picks and pair.picks:
        found.append("The picks were made for all pairs together.")
    if pair.picks and not pair.stand_ins:
        found.append("This model did not look for features that would do as well as its picks.")
    if pair.is_sampled:
        found.append(f"Picking saw a sample: {pair.searched_rows:,} of {sum(pair.rows):,} rows.")
    if not pair.converged:
        found.append("Training stopped at its step limit; a smaller cost (C) may help.")
    return [*found, model_text.method(summary)]
