"""Plain sentences about a model and its pairs. Plain text: whoever shows it as HTML escapes it."""

from collections.abc import Sequence

import numpy as np

from ..core.problem import FEWEST_ROWS_TO_VALIDATE
from ..core.stability import RESAMPLES
from .summary import Summary

SCORE_NAMES = {
    "margin": "Margin score",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
}


def percent(share: float) -> str:
    if np.isnan(share):
        return "?"
    # 100% is kept for no mistakes at all.
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def source(summary: Summary) -> str:
    """Where the scores come from, and how far to trust them."""
    evaluation = summary.evaluation
    if evaluation is None:
        return (
            "Scores come from the model's own search, so they are optimistic. "
            "Connect Test & Score for held-out ones."
        )
    third = " Rows predicted as a third class are left out of a pair's scores."
    return (
        f"Scores come from Test & Score's held-out predictions for {evaluation.learner}."
        if evaluation.held_out
        else f"Scores come from predictions of {evaluation.learner} on its own training rows, so "
        "they are optimistic. Choose cross validation in Test & Score."
    ) + (third if summary.is_pairwise else "")


def headline(summary: Summary, pair: int) -> str:
    """What tells the two sides apart, and how well."""
    problem, measures = summary.problems[pair], summary.measures[pair]
    picks, size = summary.names(problem.picks), len(problem.subset)
    if summary.is_guessing(pair):
        what = (
            f"Nothing tells them apart well, not even {picks[0]}" if picks else "Hard to tell apart"
        )
    elif not picks:
        what = f"Told apart by {listed(summary.names(problem.subset)) or 'no feature'}"
    elif len(picks) == size == 1:
        what = f"Told apart by {picks[0]} alone"
    else:
        what = f"Told apart first by {picks[0]}" + (
            f", then {listed(picks[1:])}" if picks[1:] else ""
        )
    right = f"{measures.total - measures.mistakes:,} of {counted(measures.total, 'row')}"
    return f"{what}: {right} right ({percent(measures.accuracy)})."


def caution(summary: Summary, pair: int) -> str:
    """Why the pair's scores may mislead, if they may."""
    problem, measures, names = (
        summary.problems[pair],
        summary.measures[pair],
        summary.side_names(pair),
    )
    if problem.too_small:
        smaller = int(np.argmin(problem.rows))
        return (
            f"Too small to validate: {names[smaller]} has {counted(problem.rows[smaller], 'row')}; "
            f"it takes {FEWEST_ROWS_TO_VALIDATE}."
        )
    rows = measures.counts.sum(axis=1)
    if not measures.has_both_sides:
        return f"Too small to validate: no tested row of {names[rows.argmin()]} is left to count."
    if measures.is_guessing:
        return (
            f"No better than guessing: always answering {names[rows.argmax()]} "
            f"gets {percent(measures.majority_rate)} right."
        )
    return ""


def notes(summary: Summary, pair: int) -> list[str]:
    problem, measures, options = summary.problems[pair], summary.measures[pair], summary.options
    kept = [f for f in problem.subset if f not in problem.picks and f not in options.fixed]
    found = []
    if options.fixed:
        found.append(f"Always kept: {listed(summary.names(options.fixed))}.")
    if options.selection == "none":
        found.append("The model was set to use all features.")
    elif kept:
        whose = "all features" if problem.basis == "all" else "the features chosen for all pairs"
        found.append(f"It keeps {whose} ({len(problem.subset)}): fewer were not clearly better.")
    if options.selection == "shared":
        found.append("The picks were made for all pairs together.")
    if summary.stability is not None and problem.picks:
        found.append(steadiness(summary, pair))
    if measures.elsewhere:
        found.append(f"Left out: {counted(measures.elsewhere, 'row')} predicted as a third class.")
    if problem.searched_rows < sum(problem.rows):
        found.append(f"The search saw {problem.searched_rows:,} of {sum(problem.rows):,} rows.")
    if not problem.converged:
        found.append("Training stopped at its step limit; a smaller cost (C) may help.")
    return found


def steadiness(summary: Summary, pair: int) -> str:
    assert summary.stability is not None
    picks, steady = summary.problems[pair].picks, summary.steady_picks(pair)
    shaky = listed(summary.names(f for f in picks if f not in steady))
    came_back = f"came back in most of {RESAMPLES} resamples"
    if len(steady) == len(picks):
        return f"Steady: every pick {came_back}."
    if steady:
        return f"Partly steady: {listed(summary.names(steady))} {came_back}; {shaky} may be luck."
    return "Not steady: on other rows the search often picks other features."


def role(summary: Summary, pair: int, feature: int) -> str:
    """What a feature is to a pair."""
    if place := summary.order[pair, feature]:
        score = SCORE_NAMES[summary.options.criterion].lower()
        text = f"Pick {place}; it changed the {score} by {summary.gain[pair, feature]:+.3f}."
    elif feature in summary.options.fixed:
        return "Always kept, as set in the learner."
    else:
        text = "Kept, though not picked." if summary.used[pair, feature] else "Not used."
    if summary.stability is not None:
        text += f" Picked in {percent(summary.stability[pair, feature])} of resamples."
    return text
