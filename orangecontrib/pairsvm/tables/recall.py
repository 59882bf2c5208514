"""The cost of missing a class at which a given share of its new rows is found."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from ..core.validation.conformal import ConformalSets
from ..core.validation.figures import Validation
from .phrases import quoted
from .shares import LEAST

MARGIN = 1 + 1e-5  # a row at the threshold is found, though tests keep single precision


def cost_for_recall(
    test: Validation | None, costs: np.ndarray, recall: Mapping[str, float]
) -> dict[str, float]:
    """The other classes keep their `costs`. The target is also met in the stricter tests."""
    if not isinstance(recall, Mapping) or len(recall) != 1:
        raise ValueError(
            "A share to find can be set for one class only.\nGive it as {class name: 0.95}."
        )
    ((name, share),) = recall.items()
    if not (isinstance(share, Real) and 0 < float(share) < 1):
        raise ValueError(
            f"The share of '{name}' to find is {share!r}.\n"
            "Give a number above 0 and below 1, such as 0.95."
        )
    if test is None or not test.tested_rows:
        raise ValueError(
            "This model was never tested, so the cost that finds this share is not known.\n"
            "Train it in the Per-Pair SFS OVO SVM widget, or with learner.validated(data)."
        )
    if name not in test.classes:
        raise ValueError(f"There is no class '{name}': they are {quoted(test.classes, 100)}.")
    index, tests = test.classes.index(name), (test, *(each.test for each in test.stricter))
    thresholds = [_threshold(each, costs, index, float(share)) for each in tests]
    wanted = f"{100 * float(share):g}% of '{name}'"
    if np.isnan(thresholds[0]):
        raise ValueError(
            f"Too few rows were tested to find {wanted}: that takes "
            f"{ConformalSets(test, float(share)).fewest_units:,} rows or subjects of the class, "
            f"more if their weights differ, and there are {test.class_units[name]:,}.\n"
            "Ask for less, or train on more rows."
        )
    if (lowest := float(np.nanmin(thresholds))) * np.delete(costs, index).max() < LEAST * MARGIN:
        raise ValueError(
            f"No cost finds {wanted}: the model all but rules it out for too many of its rows.\n"
            "Ask for less, or raise the class's share of the new rows."
        )
    return {name: MARGIN / lowest}


def leads(test: Validation, costs: np.ndarray, index: int) -> np.ndarray:
    """A row gets the class if its lead, times the class's cost, is above 1."""
    rivals = np.delete(test.probabilities * costs.astype(float), index, axis=1).max(axis=1)
    return test.probabilities[:, index] / rivals.clip(LEAST**2)


def _threshold(test: Validation, costs: np.ndarray, index: int, share: float) -> float:
    """The conformal rank among the class's leads; NaN if they are too few."""
    scores = np.broadcast_to(leads(test, costs, index)[:, None], test.probabilities.shape)
    return float(ConformalSets(replace(test, probabilities=scores), share).thresholds[index])
