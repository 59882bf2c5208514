"""Sentences about all pairs together."""

import numpy as np

from ...tables.phrases import listed
from ..sentences import counted, percent
from .evaluation import Evaluation
from .summary import Summary


def how_few(summary: Summary) -> str:
    """How few features have to be measured, and what that costs."""
    needed, everything = summary.short_list, len(summary.feature_names)
    if not summary.searched:
        return f"The model was set to use all features: it needs {len(needed):,} of {everything:,}."
    if not needed:
        return "No pair has picks, so there is no short list of features to measure."
    amount = "all" if len(needed) == everything else f"{len(needed):,} of"
    names = f": {listed(summary.names(needed), most=8)}" if len(needed) < everything else ""
    kept = " and what is always kept" * bool(summary.fixed)
    text = f"For every pair's picks{kept}, measure {amount} {counted(everything, 'feature')}"
    text += f"{names}."
    if without := sum(not pair.picks for pair in summary.pairs):
        text += f" {counted(without, 'pair')} {'has' if without == 1 else 'have'} no picks."
    scores = [
        (pair.picks_alone.measures.balanced.value, pair.whole.measures.balanced.value)
        for pair in summary.pairs
        if pair.picks_alone and pair.whole and not pair.few_rows
    ]
    if scores:
        alone, whole = map(percent, np.nanmean(scores, axis=0))
        who = "the average pair" if len(summary.pairs) > 1 else "the pair"
        who = f"In the model's own test, {who}" if summary.evaluation else who.capitalize()
        text += f" {who} scores {alone} on its picks alone, and {whole} on its whole subset"
        text += " (optimistic)." if summary.is_optimistic else "."
    if (used := int(summary.used.any(axis=0).sum())) > len(needed):
        text += f" The model uses {counted(used, 'feature')}."
    return text


def source(summary: Summary) -> str:
    """Where the scores come from, and how far to trust them."""
    if summary.evaluation:
        text = _tested(summary, summary.evaluation)
    elif summary.is_optimistic:
        text = "Scores come from the search that chose the features, so they are optimistic."
    elif name := summary.overlooked_groups:
        text = f"Scores come from the model's own cross-validation. {_too_high(name)}"
    else:
        text = "Scores come from the model's own cross-validation, on held-out rows."
    if name := summary.counted_by:
        return f"{text} Ranges are 95% intervals that count each '{name}' once."
    if name := summary.model.group_by:
        return f"{text} Ranges are 95% intervals; without the column '{name}' they are too narrow."
    return f"{text} Ranges are 95% intervals."


def _tested(summary: Summary, evaluation: Evaluation) -> str:
    start = f"Scores come from predictions of {evaluation.learner}"
    if evaluation.seen is None:
        text = f"{start}; they are optimistic if it learnt from the same rows."
    elif evaluation.seen:
        rows = "its own training rows"
        if evaluation.seen < evaluation.rows:
            rows = f"{evaluation.rows:,} rows, {evaluation.seen:,} of which it learnt from"
        text = f"{start} on {rows}, so they are optimistic."
    elif evaluation.splits_groups:
        text = f"{start}. {_too_high(evaluation.group_by)}"
    else:
        text = f"{start} on held-out rows."
    if evaluation.is_summed:
        text += f" Counts are summed over {evaluation.rounds} repeats."
    third = summary.is_pairwise and len(summary.class_names) > 2
    return text + " A row given to a third class counts as wrong." * third


def _too_high(group_by: str | None) -> str:
    return f"They are too high: rows with the same '{group_by}' were both learnt from and tested."


def advice(summary: Summary) -> str:
    """How to get held-out scores, if these are not."""
    evaluation = summary.evaluation
    if evaluation and evaluation.seen:
        return "Choose cross validation in Test & Score."
    if evaluation:
        return _score_by_subject(summary) * evaluation.splits_groups
    if summary.is_optimistic:
        return "Connect Test & Score for held-out scores."
    name = summary.overlooked_groups
    return f"Choose '{name}' under Keep together in the learner widget." if name else ""


def _score_by_subject(summary: Summary) -> str:
    # The learner widget sends folds only for the column that it keeps together.
    first = f"choose '{summary.counted_by}' under Keep together in the learner widget, link its"
    if summary.model.group_by == summary.counted_by:
        first = "link the learner widget's"
    return (
        f"To score by subject, {first} Data with Folds output to Test & Score's Data input, and "
        "choose Cross validation by feature there."
    )


def split_groups(summary: Summary) -> str:
    """A warning, if Test & Score split rows that belong together."""
    evaluation, name = summary.evaluation, summary.counted_by
    if evaluation is None or evaluation.seen or not evaluation.splits_groups:
        return ""
    return (
        f"The scores are too high: rows with the same '{name}' were split between training and "
        f"testing, which rewards recognising the subject.\n{_score_by_subject(summary)}"
    )


def short_source(summary: Summary) -> str:
    evaluation = summary.evaluation
    if evaluation is None:
        own = "groups split, optimistic" if summary.overlooked_groups else "held-out"
        return "search (optimistic)" if summary.is_optimistic else f"model ({own})"
    if evaluation.seen is None:
        kind = "perhaps training rows"
    elif evaluation.seen:
        kind = "training rows, optimistic"
    else:
        kind = "groups split, optimistic" if evaluation.splits_groups else "held-out"
    return f"{evaluation.learner} ({kind}{', summed over repeats' * evaluation.is_summed})"
