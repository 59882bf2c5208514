"""Sentences about all pairs together: the headline, the source of the scores, and captions."""

from collections.abc import Sequence

import numpy as np

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE
from ..core.selection.stability import RESAMPLES
from ..tables import flattery
from ..tables.phrases import called, counted, decimal, interval, listed, percent
from .steadiness import DOUBTFUL, STEADY, times
from .summary import Summary

SELDOM = 0.25  # times that a class is predicted, for each of its rows
MOST_NAMED = 6  # of the features that the model needs
TABLE = "Tables count each class's rows by the class that was predicted."
ROWS = "Plots show a pair's rows on the one or two features that tell it apart best."
SPECTRUM = (
    "Curves are the two classes' means, with the middle 80% of their rows shaded; below them are "
    "the first mean minus the second, and each column's weight in the pair's model. Diamonds mark "
    "the picks, and vertical bands their correlated neighbours."
)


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
    if (name := evaluation.group_by) is None:
        return f"{_too_high(None)}\nDisconnect Evaluation Results to see the model's own test."
    # The learner widget sends folds only for the column that it keeps together.
    first = f"Choose '{name}' under Keep together in the learner, link its"
    if summary.model.group_by == name:
        first = "Link the learner's"
    return (
        f"{_too_high(name)}\n{first} Data with Folds output to Test & Score's Data input, and "
        "choose Cross validation by feature there."
    )


def _too_high(group_by: str | None) -> str:
    rows = f"rows with the same '{group_by}'" if group_by else "copies of the same row"
    return f"The scores are too high: {rows} were both learnt from and tested."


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
    validation, figure = summary.validation, flattery.leading(summary.validation).accuracy
    name = "Expected accuracy" if summary.is_expected else "Accuracy"
    text = f"{name} {percent(figure.value)} (95% interval {interval(figure)})"
    if validation.stricter:
        text += f" {flattery.condition(validation)}; otherwise {percent(validation.accuracy.value)}"
    return text


def weak_spots(summary: Summary) -> str:
    """The weakest class and the hardest pair."""
    if (validation := summary.validation) is None:
        return ""
    if validation.stricter:
        return "The pairs' scores below are those of the higher figure."
    units, recall = validation.class_units, validation.recall
    tested = [name for name in units if units[name]]
    judged = [name for name in tested if units[name] >= FEWEST_ROWS_TO_VALIDATE]
    weakest, hardest = min(judged or tested, key=recall.__getitem__), summary.hardest_first[0]
    found, sentences = recall[weakest], []
    if found.value < 1:
        among = " that can be judged" * any(recall[name].value < found.value for name in tested)
        share = f"{percent(found.value)} found ({interval(found)})"
        sentences.append(f"Weakest class{among}: {weakest}, with {share}.")
    if not hardest.too_small:
        value = hardest.auc.value
        if len(summary.pairs) == 1:
            sentences.append(f"Separation: {decimal(value)}.")
        elif value < 1 or hardest.mixed_up:
            sentences.append(f"Hardest pair: {hardest.title}, separation {decimal(value)}.")
        else:
            sentences.append("No pair is hard to separate.")
    return " ".join(sentences)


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


def comparison(summary: Summary) -> str:
    return summary.rival.sentence if summary.rival else ""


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
    largest = called(summary.class_names[shares.argmax()])
    return f"Always answering {largest} would score {percent(shares.max())}."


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
    never, seldom = [n for n in rare if not rare[n]], [n for n in rare if rare[n]]
    lists = {"Never": never, "Seldom": seldom}.items()
    return "".join(f"{how} predicted: {listed(names)}. " for how, names in lists if names) + cure


def of_map(summary: Summary, features: Sequence[int] | None, shown: int, rows: int) -> str:
    """`features` are its columns, if it has such."""
    text = f"The pairs of classes of '{summary.target.name}', and what tells each apart."
    if shown < rows:
        text += f" The first {shown:,} of {rows:,} rows are shown."
    if features is None:
        return text
    text += f" Columns are {len(features):,} of {counted(len(summary.feature_names), 'feature')}."
    if not summary.order.any():
        return f"{text} A darker cell has more of the pair's weight."
    text += (
        " Cells give the order in which forward selection picked them, and how the class that is "
        "named first differs."
    )
    if summary.stability:
        return (
            f"{text} Fractions say in how many of {RESAMPLES} random halves of the rows the "
            f"feature or a correlated one was picked: filled cells have at least {times(STEADY)}, "
            f"and dashed ones under {times(DOUBTFUL)}."
        )
    doubted = any(summary.trust(pair, pick) for pair in summary.pairs for pick in pair.picks)
    return text + " Dashed cells are picks of pairs that may differ only by chance." * doubted


def of_scores(summary: Summary) -> str:
    if summary.validation is None:
        return "Counts come from training, and are optimistic."
    leads = f"{summary.pair_rival.caption} " if summary.pair_rival else ""
    return (
        "Separation is the area under a pair's ROC curve, and ranges are 95% intervals. "
        f"{leads}{accuracy(summary)} {test(summary)} "
        + " ".join(filter(None, [comparison(summary), doubt(summary)]))
    ).strip()
