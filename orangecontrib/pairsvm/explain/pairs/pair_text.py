"""Sentences about one pair."""

from ...core.fitted.pair import FEWEST_ROWS_TO_VALIDATE
from ...core.selection.stand_ins import MOST_TRIED
from ...tables.phrases import listed
from ..sentences import SCORE_NAMES, counted, interval, ordinal, percent
from .border import Scatter
from .direction_text import spoken, which_way
from .pair import PairView
from .stability import RESAMPLES, STEADY, steady_picks, times
from .summary import Summary

MOST_DESCRIBED = 3  # picks; the cells' tooltips describe the others
VISIBLE_GAIN = 0.005  # on the curve
OTHER_SCORE = 0.05  # a difference in balanced accuracy that needs explaining
MANY_ELSEWHERE = 0.2  # of a side's rows


def headline(summary: Summary, pair: PairView) -> str:
    """What tells the two sides apart."""
    if picks := summary.names(pair.picks):
        return f"The search picked {picks[0]}{f', then {listed(picks[1:])}' if picks[1:] else ''}."
    features = counted(len(pair.subset), "feature")
    if not summary.searched:
        return f"No picks: the model was set to use all features, and has {features}."
    if summary.fixed:
        return "No picks: no feature adds anything measurable to those that are always kept."
    if pair.few_rows:
        return "No picks: on so few rows, no feature adds anything measurable."
    if pair.too_small or pair.is_guessing or pair.own.is_guessing or not pair.subset:
        return "No picks: no feature was found to tell them apart."
    return f"No picks: no short list held up, so the pair needs its whole subset of {features}."


def score(summary: Summary, pair: PairView) -> str:
    """How well, in the counts of the pair's table."""
    measures = pair.measures
    if not measures.total:
        return "None of its rows was tested."
    summed = summary.evaluation.is_summed if summary.evaluation else measures.total > sum(pair.rows)
    who = summary.evaluation.learner if summary.evaluation else "The model"
    tried = counted(measures.total, "answer" if summed else "row")
    text = f"{who} got {measures.right:,} of {tried} right{', summed over repeats' * summed}"
    if not pair.too_small:
        balanced = measures.balanced
        text += f": balanced accuracy {percent(balanced.value)} ({interval(balanced)})"
    if measures.elsewhere:
        mixed = f"{measures.mixed_up:,}" if measures.mixed_up else "none"
        text += f". It mixed up {mixed}, and gave {measures.elsewhere:,} to a third class"
    return f"{text}."


def caution(summary: Summary, pair: PairView) -> str:
    """Why the pair's score is low, or may mislead."""
    measures, evaluation = pair.measures, summary.evaluation
    if pair.few_rows:
        side = int(pair.rows[1] < pair.rows[0])
        return (
            f"Too few rows to judge: {spoken(pair, side)} has {counted(pair.rows[side], 'row')}, "
            f"and it takes {FEWEST_ROWS_TO_VALIDATE}."
        )
    if pair.too_small:
        return f"Cannot be judged: no row of {spoken(pair, measures.answers.index(0))} was tested."
    for side in (0, 1):
        if evaluation and evaluation.never_predicts(pair.sides[side]):
            return f"{evaluation.learner} never predicts {spoken(pair, side)}."
    if pair.is_guessing:
        rare = int(pair.rows[1] < pair.rows[0])
        seldom = pair.picks and 2 * measures.named(rare) < measures.answers[rare]
        why = f" The smaller side, {spoken(pair, rare)}, is seldom named." if seldom else ""
        return f"Not clearly better than guessing, which scores 50%.{why}"
    lost = [row[2] / sum(row) for row in measures.counts]
    if evaluation and max(lost) >= MANY_ELSEWHERE:
        side = lost.index(max(lost))
        third = evaluation.commonest_third(pair.sides, side)
        most = "" if third is None else f", most often to {summary.class_names[third]}"
        return f"{percent(lost[side])} of {spoken(pair, side)} went to a third class{most}."
    return ""


def directions(summary: Summary, pair: PairView) -> list[str]:
    found = [which_way(summary, pair, pick) for pick in pair.picks[:MOST_DESCRIBED]]
    if not all(found) and summary.rows is None:
        found.append("Connect the model's data to see which way they differ.")
    return list(filter(None, found))


def swaps(summary: Summary, pair: PairView) -> str:
    return "; ".join(
        f"{listed(summary.names(others), most=6, last='or')} for {summary.feature_names[pick]}"
        for pick, others in pair.stand_ins.items()
        if others
    )


def stand_ins(summary: Summary, pair: PairView) -> str:
    found = swaps(summary, pair)
    more = any(len(others) >= MOST_TRIED for others in pair.stand_ins.values())
    return found and f"Would do as well: {found}.{' There may be more.' * more}"


def choice(summary: Summary, pair: PairView) -> str:
    """Which list the pair predicts from and, where its scores would not say so, why."""
    alone, whole = pair.picks_alone, pair.whole
    if not summary.searched:
        return ""
    if not pair.subset:
        return "With no features, the model gives every row the same answer."
    if pair.uses_picks_alone:
        uses = f"The model uses the {'picks' if pair.picks else 'features always kept'} alone"
        if summary.short_lists:
            return f"{uses}, as it was set to."
        surer = whole and summary.recipe.tunes
        return f"{uses}, as they gave clearly better probabilities." if surer else f"{uses}."
    if not pair.picks:
        return ""
    uses = "The model uses the whole subset"
    if alone and whole:
        as_good = alone.measures.balanced.value >= whole.measures.balanced.value
        if as_good or alone.measures.mixed_up <= whole.measures.mixed_up:
            return (
                f"{uses}: it switches to the picks only if they give clearly better "
                "probabilities and no more mistakes."
            )
    return f"{uses}."


def own_test_note(summary: Summary, pair: PairView) -> str:
    """Why the two tables disagree, where they plainly do."""
    if not summary.evaluation or not summary.searched or pair.too_small:
        return ""
    lead = pair.own.balanced.value - pair.measures.balanced.value
    if abs(lead) < OTHER_SCORE:
        return ""
    why = ""
    if lead > 0 and pair.measures.elsewhere:
        why = ", which offers no third class"
    elif lead < 0 and summary.evaluation.splits_groups and summary.model.group_by:
        why = f", which keeps each '{summary.model.group_by}' together"
    return f"The lower table is a separate test{why}."


def curve_note(summary: Summary, pair: PairView) -> str:
    """Why the picks do not end at the curve's highest point, or gain nothing."""
    curve = pair.curve
    taken = [point.score for point in curve if point.taken]
    if pair.picks and taken[-1] <= taken[0] and not summary.shares_picks:
        return "This search always picks a feature, even though none raised the score."
    if not curve or max(point.score for point in curve) <= taken[-1] + VISIBLE_GAIN:
        return ""
    if not pair.picks:
        return "The curve rises, but the search's own score is too kind, and that may be luck."
    if summary.shares_picks:
        return "The picks end where all pairs together did best, not at this curve's top."
    if not summary.recipe.tunes:
        return "The picks need not end at the curve's top."
    return "The curve goes higher, but with a feature whose gain is within the noise."


def passengers(summary: Summary, pair: PairView) -> str:
    """Picks that the search only passed on its way to a better list."""
    taken = [point.score for point in pair.curve if point.taken]
    idle = summary.names(pick for pick in pair.picks[:-1] if pair.gains[pick] <= 0)
    if not idle or summary.shares_picks or taken[-1] <= taken[0]:
        return ""
    return f"The score did not rise with {listed(idle, last='or')}, only with later picks."


def plot_note(summary: Summary, pair: PairView) -> str:
    if pair.picks or summary.rows is None or not summary.plotted(pair):
        return ""
    if not pair.tried and not summary.has_profiles:
        return "The plot shows the first of the pair's features."
    which = "the search tried first" if pair.tried else "differs most between the two"
    return f"The plot shows what {which}, which can look good by luck."


def border_note(pair: PairView, scatter: Scatter | None) -> str:
    """A flexible border can part classes that overlap, and make a hard pair look easy."""
    if scatter is None or scatter.decisions is None or not pair.picks:
        return ""
    held_out = pair.picks_alone.measures if pair.picks_alone else pair.own
    expected = len(scatter.wrong) * (1 - held_out.accuracy)
    flatters = 2 * scatter.wrong.sum() + 1 < expected
    return "The plot's border is fitted to the rows shown, and would do worse on new ones." * bool(
        flatters
    )


def steadiness(summary: Summary, pair: PairView) -> str:
    if summary.stability is None or not pair.picks:
        return ""
    steady = steady_picks(summary.stability, pair)
    shaky = listed(summary.names(pick for pick in pair.picks if pick not in steady))
    came_back = f"came back in at least {times(STEADY)} of {RESAMPLES} resamples"
    if not shaky:
        return f"Steady: every pick {came_back}."
    if steady:
        return f"Partly steady: {listed(summary.names(steady))} {came_back}; {shaky} less often."
    return f"Not steady: no pick {came_back}."


def notes(summary: Summary, pair: PairView, scatter: Scatter | None) -> list[str]:
    parts = choice, own_test_note, curve_note, passengers, plot_note
    found = [part(summary, pair) for part in parts] + [border_note(pair, scatter)]
    if summary.fixed:
        found.append(f"Always kept: {listed(summary.names(summary.fixed))}.")
    if summary.shares_picks and pair.picks:
        found.append("The picks were made for all pairs together.")
    if pair.picks and not pair.stand_ins:
        found.append("This model did not look for features that could stand in for its picks.")
    if pair.is_sampled:
        sample = f"{pair.searched_rows:,} of {sum(pair.rows):,} rows"
        found.append(f"The model's own test{' and search' * summary.searched} saw {sample}.")
    if not pair.converged:
        found.append("Training stopped at its step limit; a smaller cost (C) may help.")
    return list(filter(None, found))


def role(summary: Summary, pair: PairView, feature: int) -> list[str]:
    """What a feature is to a pair."""
    place = pair.index, feature
    weight = f"It has {percent(summary.weight[place])} of the pair's weight."
    if order := summary.order[place]:
        score_name, gain = SCORE_NAMES[summary.criterion].lower(), summary.gain[place]
        lines = [f"Picked {ordinal(order)}; it changed the {score_name} by {gain:+.3f}.", weight]
        if others := pair.stand_ins.get(feature):
            lines.append(f"Would do as well: {listed(summary.names(others), 6, 'or')}.")
    elif feature in summary.fixed:
        lines = ["Always kept, as set in the learner.", weight]
    else:
        lines = ["Kept, though not picked.", weight] if summary.used[place] else ["Not used."]
    if replaced := pair.picks_replaced_by(feature):
        lines.append(f"It would do as well as {listed(summary.names(replaced), last='or')}.")
    if summary.stability is not None:
        lines.append(f"Picked in {times(summary.stability[place])} of {RESAMPLES} resamples.")
    return [*lines, which_way(summary, pair, feature)]
