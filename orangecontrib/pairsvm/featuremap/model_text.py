"""Sentences about all pairs together: the headline, the source of the scores, and captions."""

from collections.abc import Sequence

import numpy as np

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE
from ..tables import flattery
from ..tables.phrases import counted, in_quotes, interval, listed, percent
from .summary import Summary

SELDOM = 0.25  # times that a class is predicted, for each of its rows
MOST_NAMED = 6  # of the features that the model needs


def test(summary: Summary) -> str:
    """Follows an accuracy."""
    validation, evaluation = summary.validation, summary.evaluation
    if validation is None:
        return ""
    if evaluation:
        is_held_out = evaluation.seen == 0 and not evaluation.splits_units
        rows = counted(evaluation.rows, "held-out row" if is_held_out else "row")
        return f"for {evaluation.learner} in Evaluation Results, on {rows}."
    rows = counted(validation.table_rows, "row")
    if validation.tested_rows < validation.table_rows:
        rows = f"{validation.tested_rows:,} of {rows}"
    together = f", with each '{name}' kept together" if (name := summary.model.group_by) else ""
    before = ", before calibration or a threshold was added" * summary.is_calibrated
    source = "at the shares and costs that were set, from" if summary.is_expected else "in"
    return f"{source} cross-validation on {rows}{together}{before}."


def method(summary: Summary) -> str:
    validation, evaluation = summary.validation, summary.evaluation
    if validation is None:
        return "The model was not validated."
    if evaluation:
        text = f"Scores are those of {evaluation.learner} on {counted(evaluation.rows, 'test row')}"
        text += f", in {evaluation.rounds:,} splits." if evaluation.rounds > 1 else "."
    else:
        text = (
            "The whole procedure, with scaling, tuning and selection, was repeated in "
            f"{validation.planned_folds}-fold cross-validation"
        )
        if validation.folds < validation.planned_folds:
            text += f", of which {counted(validation.folds, 'fold')} ran"
        text += f", and tested on {counted(validation.tested_rows, 'held-out row')}."
        text += (
            " Accuracy and precision are expected ones: rows were reweighted to the set shares."
            * summary.is_expected
        )
    name = evaluation.group_by if evaluation else summary.model.group_by
    return (
        f"{text} A pair's separation is the area under the ROC curve among its rows, ranked by the "
        "ratio of its two probabilities. Intervals are 95% score intervals (Wilson's for shares, "
        "Newcombe's for separation)" + (f", which count each '{name}' once." if name else ".")
    )


def doubt(summary: Summary) -> str:
    """Why the scores are too high or absent, with the cure."""
    evaluation = summary.evaluation
    if summary.validation is None:
        return summary.untested
    if summary.validation.stricter:
        return flattery.caution(summary.validation)
    if evaluation is None:
        return ""
    if evaluation.seen is None:
        return "The scores are optimistic if the model learnt from these rows."
    if evaluation.seen:
        return (
            f"The scores are optimistic: the model learnt from {evaluation.seen:,} of these rows. "
            "Choose cross validation in Test & Score, or give Predictions new rows."
        )
    return split_units(summary).replace("\n", " ")


def split_units(summary: Summary) -> str:
    """A warning, if Test & Score split rows that belong together."""
    evaluation = summary.evaluation
    if evaluation is None or evaluation.seen or not evaluation.splits_units:
        return ""
    name, first = evaluation.group_by, "Link the learner's"
    rows = f"rows with the same '{name}'" if name else "copies of the same row"
    if name and name != summary.model.group_by:  # the folds keep only the learner's own groups
        first = f"Choose '{name}' under Keep together in the learner, link its"
    return (
        f"The scores are too high: {rows} were both learnt from and tested.\n{first} Data with "
        "Folds output to Test & Score's Data input, and choose Cross validation by feature there."
    )


def short(summary: Summary) -> str:
    if summary.validation is None:
        return "training (optimistic)"
    evaluation = summary.evaluation
    kind = "expected" if summary.is_expected else "held-out"
    if doubt(summary):
        kind = "perhaps optimistic" if evaluation and evaluation.seen is None else "optimistic"
    if evaluation is None:
        return f"model ({kind})"
    return f"{evaluation.learner} ({kind}{', summed over repeats' * evaluation.is_summed})"


def accuracy(summary: Summary) -> str:
    if summary.validation is None:
        return ""
    validation, first = summary.validation, flattery.leading(summary.validation)
    name = "Expected accuracy" if summary.is_expected else "Accuracy"
    if summary.model.chosen_from:  # the figure that Feature Panel gave
        name = f"Balanced accuracy {percent(first.balanced_accuracy.value)}, and {name.lower()}"
    text = f"{name} {percent(first.accuracy.value)} (95% interval {interval(first.accuracy)})"
    if validation.stricter:
        text += f" {flattery.condition(validation)}; otherwise {percent(validation.accuracy.value)}"
    return text


def headline(summary: Summary) -> str:
    """The one figure to remember."""
    is_held_out = not (doubt(summary) or summary.is_expected or summary.validation is None)
    before = ", before calibration" * (summary.is_calibrated and not summary.evaluation)
    return summary.new_score or accuracy(summary) + f" on held-out rows{before}" * is_held_out


def weakest_class(summary: Summary) -> str:
    if (validation := summary.validation) is None or validation.stricter:
        return ""
    units, recall = validation.class_units, validation.recall
    tested = [name for name in units if units[name]]
    judged = [name for name in tested if units[name] >= FEWEST_ROWS_TO_VALIDATE]
    found = recall[weakest := min(judged or tested, key=recall.__getitem__)]
    among = " that can be judged" * any(recall[name].value < found.value for name in tested)
    share = f"{percent(found.value)} found ({interval(found)})"
    return f"Weakest class{among}: {in_quotes(weakest)}, with {share}." * bool(found.value < 1)


def needs(summary: Summary) -> str:
    needed, model = summary.needed, summary.model
    everything = model.chosen_from or len(model.original_domain.attributes)
    amount = f"{len(needed):,} of " if len(needed) < everything else "all " * (everything > 1)
    text = f"The model needs {amount}{counted(everything, 'feature')}"
    if 0 < len(needed) <= min(MOST_NAMED, everything - 1):
        text += f" ({listed([variable.name for variable in needed], MOST_NAMED)})"
    if len(needed) > 1 and any(pair.is_partly_linear for pair in summary.pairs):
        text += ", and includes a linear model"
    could_be_fewer = len(needed) > 1 and model.chosen_from is None
    return f"{text}{'. Feature Panel finds the fewest to measure' * could_be_fewer}."


def suspects(summary: Summary) -> str:
    if not summary.suspects:
        return ""
    return (
        f"{counted(summary.suspects, 'row')} may have a wrong label: check the Suspect Labels "
        "output against your records, since just deleting such rows flatters every score."
    )


def cautions(summary: Summary) -> list[str]:
    parts = doubt, _majority, _overlooked_classes
    return list(filter(None, (part(summary) for part in parts)))


def _majority(summary: Summary) -> str:
    """Where one class is large, a high accuracy can mean nothing."""
    if (validation := summary.validation) is None:
        return ""
    shares = np.bincount(validation.actual, validation.weights) / validation.weights.sum()
    if validation.accuracy.low > shares.max():
        return ""
    largest = in_quotes(summary.class_names[shares.argmax()])
    return f"Always answering {largest} would give an accuracy of {percent(shares.max())}."


def _overlooked_classes(summary: Summary) -> str:
    if (validation := summary.validation) is None:
        return ""
    units, confusion = validation.class_units, validation.confusion
    counts = zip(units, confusion.sum(axis=0), confusion.sum(axis=1), strict=True)
    rare = {name: named for name, named, rows in counts if named < SELDOM * rows}
    if not rare:
        return ""
    is_balanced = len(set(summary.model.ensemble.class_weights)) > 1
    is_small = any(FEWEST_ROWS_TO_VALIDATE <= units[n] < max(units.values()) / 2 for n in rare)
    cure = "Add rows or better features, or merge classes in Edit Domain."
    if summary.is_expected:
        cure = "In Shares and Costs, raise the cost of missing such a class."
    elif is_small and not is_balanced:
        cure = 'In the learner, tick "Give small classes equal weight".'
    never = [in_quotes(name) for name in rare if not rare[name]]
    seldom = [in_quotes(name) for name in rare if rare[name]]
    lists = {"Never": never, "Seldom": seldom}.items()
    return "".join(f"{how} predicted: {listed(names)}. " for how, names in lists if names) + cure


def of_map(summary: Summary, features: Sequence[int] | None) -> str:
    """`features` are those that it shows, if it has such. Its legend explains the signs."""
    text = f"The pairs of classes of '{summary.target.name}', and what tells each apart."
    if features is None:
        return text
    text += f" It has {len(features):,} of {counted(len(summary.feature_names), 'feature')}."
    return text + " A longer bar is more of the pair's weight." * (len(summary.pairs) > 1)


def of_picks_alone(summary: Summary) -> str:
    kept = " and the features that are always kept" * bool(summary.fixed)
    return (
        f"Picks alone is the separation from only a pair's picks{kept}, chosen anew in each fold. "
        "It and Whole model come from the model's own cross-validation."
    )


def of_scores(summary: Summary) -> str:
    if summary.validation is None:
        return "Counts come from training, and are optimistic."
    parts = [
        "Separation is the area under a pair's ROC curve, and ranges are 95% intervals.",
        f"Scores were measured {test(summary)}",
        of_picks_alone(summary) * bool(summary.order.any()),
        summary.rival.caption if summary.rival else "",
        doubt(summary),
    ]
    return " ".join(filter(None, parts))
