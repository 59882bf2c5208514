"""Validate a model that has no validation, by repeating its recipe on its training rows."""

from typing import Any

import numpy as np
from Orange.classification import Model
from Orange.data import Table

from ..core.validation.figures import Validation
from ..core.validation.outer import first_fit_share
from ..core.workers import ProgressCallback
from ..learner import CLASSIFIER_DEFAULTS, PerPairSFSLearner
from ..model import PerPairSFSModel
from ..tables.checks import usable_rows
from ..tables.subjects import group_labels
from ..tables.testing import progress_between

COMPARED_ROWS = 200
SAME_PROBABILITY = 1e-3  # another processor rounds differently

RETRAIN = "Train it again in the Per-Pair SFS OVO SVM widget, which tests it."
NO_ROWS = (
    "This model was not tested, and a saved model does not hold its training rows.\n"
    "Connect the data that it learnt from."
)
OTHER_ROWS = (
    "This model was not tested, and the data is not the table that it learnt from.\n"
    "Connect that table, with the same rows and features."
)
UNKNOWN_STEPS = (
    "This model was not tested, and the steps that prepared or chose its features "
    f"cannot be repeated here.\n{RETRAIN}"
)
UNTESTED_PANEL = (
    "This model was not tested, and its features were chosen on all of its rows.\n"
    "Choose the panel in Feature Panel, which tests that choice too."
)
OTHER_MODEL = (
    "This model was not tested, and training on the data gives a different one: another version "
    f"made it, or the rows or their order differ.\n{RETRAIN}"
)


def why_not_repeatable(model: PerPairSFSModel, data: Table | None) -> str | None:
    """The cause and the cure, as far as they can be told without a fit."""
    if _is_fresh(model):
        return None
    if model.chosen_from is not None:
        return UNTESTED_PANEL
    if model.features != model.original_domain.attributes:
        return UNKNOWN_STEPS
    if data is None:
        return NO_ROWS
    return None if _looks_like_training_rows(model, data) else OTHER_ROWS


def validate(
    model: PerPairSFSModel, data: Table | None, callback: ProgressCallback | None = None
) -> Validation:
    """Raises a ValueError that says why, if the recipe cannot be repeated.

    A fresh model has its learner and its rows. For a loaded one, a learner is rebuilt from its
    options, and must give the same model of `data`.
    """
    if reason := why_not_repeatable(model, data):
        raise ValueError(reason)
    if _is_fresh(model):
        return model.learner.validate(model, model.original_data, callback)
    assert data is not None
    learner, share = _rebuilt_learner(model), first_fit_share(len(data))
    again = learner(data, progress_between(callback, 0, share))
    some = data[:: 1 + len(data) // COMPARED_ROWS]
    if np.abs(again(some, Model.Probs) - model(some, Model.Probs)).max() > SAME_PROBABILITY:
        raise ValueError(OTHER_MODEL)
    return learner.validate(again, data, progress_between(callback, share, 1))


def _is_fresh(model: PerPairSFSModel) -> bool:
    return model.learner is not None and model.original_data is not None


def _looks_like_training_rows(model: PerPairSFSModel, data: Table) -> bool:
    """The same columns, and rows enough on each side of each pair."""
    trained, given = model.original_domain, data.domain
    features = [v for v in given.attributes if v.name not in (model.group_by, model.left_out)]
    if set(features) != set(trained.attributes) or given.class_vars != trained.class_vars:
        return False
    if given.class_var.values != trained.class_var.values:
        return False
    if model.group_by is not None and group_labels(data, model.group_by) is None:
        return False
    classes = model.classes_in(data)[usable_rows(data)]
    sizes = np.bincount(classes + 1, minlength=len(model.classes) + 1)[1:]
    if classes.min(initial=0) < 0 or not sizes.all():
        return False
    # Training writes counts out, and sets blank rows aside.
    return data.has_weights() or all(
        sizes[list(side)].sum() >= rows
        for pair in model.ensemble.pairs
        for side, rows in zip(pair.sides, pair.rows, strict=True)
    )


class _Drawn(np.random.RandomState):
    """The state from which a fit drew its seed. Only that seed was saved."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._drawn = seed

    def randint(self, *_: Any, **__: Any) -> Any:
        return self._drawn


def _rebuilt_learner(model: PerPairSFSModel) -> PerPairSFSLearner:
    ensemble, options = model.ensemble, model.ensemble.options
    keywords = {name: value for name, value in vars(options).items() if name in CLASSIFIER_DEFAULTS}
    weights, shares = ensemble.class_weights, ensemble.class_shares
    if (weights != 1).any():
        balanced = np.allclose(weights, shares.mean() / shares)
        by_name = dict(zip(model.class_names, weights.tolist(), strict=True))
        keywords["class_weight"] = "balanced" if balanced else by_name
    return PerPairSFSLearner(
        fixed_features=[model.features[feature].name for feature in options.fixed],
        random_state=_Drawn(options.seed),
        group_by=model.group_by,
        accept_misread=True,
        **keywords,
    )
