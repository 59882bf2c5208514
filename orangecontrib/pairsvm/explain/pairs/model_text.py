"""The headline: sentences about all pairs together."""

import numpy as np

from ...core.fitted.pair import FEWEST_ROWS_TO_VALIDATE
from ...tables.phrases import listed
from ..sentences import called, counted, decimal, interval, percent
from . import source_text
from .summary import Summary

SELDOM = 0.25  # times that a class is predicted, for each of its rows
MOST_NAMED = 6  # of the features that the model needs


def accuracy(summary: Summary) -> str:
    if summary.validation is None:
        return ""
    figure = summary.validation.accuracy
    return f"Accuracy {percent(figure.value)} (95% interval {interval(figure)})"


def weak_spots(summary: Summary) -> str:
    """The weakest class and the hardest pair."""
    if (validation := summary.validation) is None:
        return ""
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
        value = hardest.separation.value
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


def cautions(summary: Summary) -> list[str]:
    parts = source_text.doubt, _majority, _overlooked_classes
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
    is_ours = not summary.evaluation or summary.evaluation.learner == summary.model.name
    is_balanced = len(set(summary.model.ensemble.class_weights)) > 1
    is_small = any(FEWEST_ROWS_TO_VALIDATE <= units[n] < max(units.values()) / 2 for n in rare)
    cure = "Add rows or better features, or merge classes in Edit Domain."
    if is_ours and is_small and not is_balanced:
        cure = 'In the learner, tick "Give small classes equal weight".'
    never, seldom = [n for n in rare if not rare[n]], [n for n in rare if rare[n]]
    lists = {"Never": never, "Seldom": seldom}.items()
    return "".join(f"{how} predicted: {listed(names)}. " for how, names in lists if names) + cure
