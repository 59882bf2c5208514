"""What Evaluation Results and Confusion Matrix's rows say about the map's model."""

from typing import Any

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ..assessment.results import Evaluation, given_names, models_of, read
from ..model import PerPairSFSModel
from ..tables.labels import classes_in, prediction_column


def possible_indices(given: Any, results: Results) -> list[int]:
    """The learners that may be this model's. Cross-validation keeps only their names."""
    models, recipe = models_of(results), repr(getattr(given, "learner", None))
    named = [index for index, name in enumerate(given_names(results)) if name == given.name]
    same = [index for index, model in enumerate(models) if model is given]
    alike = [k for k in named if repr(getattr(models[k], "learner", None) or "") == recipe]
    return same[:1] or alike or named


def evaluate(model: PerPairSFSModel, results: Results, learner: int) -> Evaluation:
    target, cure = model.domain.class_var.name, "Give Test & Score the same data as the model."
    other = results.domain.class_var if results.domain is not None else None
    if other is None or not other.is_discrete or other.name != target:
        raise ValueError(
            f"The evaluation results are not for the target '{target}', and are ignored.\n{cure}"
        )
    evaluation = read(results, [learner], like=model)[learner]
    if len(np.unique(evaluation.validation.actual)) < 2:
        raise ValueError(
            f"The evaluation results are for other classes of '{target}', and are ignored.\n{cure}"
        )
    return evaluation


def most_accurate(model: PerPairSFSModel, results: Results, ours: int) -> int | None:
    """Of the other learners, if any of them worked."""
    tests = read(results, like=model)
    accuracy = {k: test.validation.accuracy.value for k, test in tests.items() if k != ours}
    return max(accuracy, key=accuracy.__getitem__, default=None)


def confusions(model: PerPairSFSModel, data: Table) -> set[tuple[int, int]]:
    """The (actual, predicted) pairs among Confusion Matrix's selected rows."""
    actual = model.classes_in(data)
    if (name := prediction_column(data, model.domain.class_var)) is None:
        raise ValueError(
            "Confused Data holds no predictions.\n"
            "Connect Confusion Matrix's Selected Data, with its Predictions box ticked."
        )
    predicted = classes_in(data, name, model.class_names)
    mixed_up = (actual >= 0) & (predicted >= 0) & (actual != predicted)
    return set(zip(actual[mixed_up].tolist(), predicted[mixed_up].tolist(), strict=True))
