"""A model as it is exported: without its training rows, and validated as such."""

import numpy as np
from Orange.data import Table

from ..core import hiding
from ..core.data.rows import Rows
from ..core.validation.figures import Validation
from ..core.workers import ProgressCallback
from ..model import PerPairSFSModel
from ..tables.phrases import quoted
from ..tables.testing import progress_between
from .carrying import portable
from .rescaling import rescaling

CANNOT_HIDE = (
    "This model was loaded from a file, so it cannot be tested without its training rows.\n"
    "Train it again, or choose the exact model, which holds most of those rows."
)
HIDING, HIDING_SHARE = "Hiding the training rows", 0.1


def as_exported(
    model: PerPairSFSModel, exact: bool = False, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    """Without its training rows, and with a validation of fitting and then hiding them."""
    portable(model)  # refuses what no file could hold, before the long wait for validation
    if exact:
        return model
    if not model.can_retrain:
        raise ValueError(CANNOT_HIDE)
    if model.ensemble.row_hashes is None and model.validation:  # it has been here before
        return model
    exported = without_rows(model, progress_between(callback, 0, HIDING_SHARE))
    exported.validation = _validated(model, progress_between(callback, HIDING_SHARE, 1))
    return exported


def without_rows(
    model: PerPairSFSModel, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    """It has no validation: the exact model's figures are not its own."""
    units = np.array([rescaling(column) for column in model.all_columns.attributes]).reshape(-1, 2)
    own = hiding.hidden(
        model.ensemble, _rows(model), units, lambda: callback and callback(1, HIDING)
    )
    changed = model.with_predictor(
        own.predictor, novelty=own.novelty, profiles=own.profiles, row_hashes=None
    )
    changed.validation = None
    return changed


def holds(model: PerPairSFSModel, exact: bool) -> str:
    """What the exported file gives away."""
    if exact:
        return (
            "The file holds the exact model, and most of the training rows can be read back from "
            "it. Give it only to people who may see the data."
        )
    rows = "rows of different subjects" if model.group_by else "rows"
    exposed = []
    if model.can_retrain:
        places = hiding.exposed_classes(hiding.distinct_rows(model.ensemble, _rows(model)))
        exposed = [model.class_names[place] for place in places]
    text = (
        "The file holds the names of columns, categories and classes, rounded ranges, and "
        f"averages of at least three similar {rows}"
    )
    if exposed:
        one = len(exposed) == 1
        text += (
            f". But {quoted(exposed, len(exposed))} {'has' if one else 'each have'} fewer than "
            f"three {'subjects' if model.group_by else 'different rows'}, which cannot be hidden: "
            f"to keep them private, train without {'that class' if one else 'those classes'}."
        )
    else:
        text += ", but no training row."
    return text + " This is no formal guarantee of privacy."


def _rows(model: PerPairSFSModel) -> Rows:
    assert model.original_data is not None
    return model._training_rows(model.original_data)


def _validated(model: PerPairSFSModel, callback: ProgressCallback | None) -> Validation:
    """On the folds of the model's own validation."""
    fit = model.learner.fold_fitter(model.group_by)

    def fit_and_hide(
        data: Table, rows: np.ndarray, callback: ProgressCallback | None
    ) -> PerPairSFSModel:
        return without_rows(fit(data, rows, callback), callback)

    return model.learner.validate(model, model.original_data, callback, fit_and_hide)
