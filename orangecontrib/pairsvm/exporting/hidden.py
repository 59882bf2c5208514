"""A model as it is exported: without its training rows, and validated as such."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.at_once import Task, at_once, computed
from ..core.data.rows import Rows
from ..core.hiding.whole import exposed_classes, hidden
from ..core.workers import ProgressCallback, progress_between
from ..learner import held_out_of, validate
from ..model import PerPairSFSModel
from ..tables.columns import rescaling
from ..tables.phrases import quoted
from ..tables.prepare import training_rows
from .axes import axes_expose_a_row
from .carrying import check_nothing_merged, portable
from .rare_categories import can_forget, common_categories, forget_rare_categories

CANNOT_HIDE = (
    "This model was loaded from a file, so it cannot be tested without its training rows.\n"
    "Train it again, or choose the exact model, which holds most of those rows."
)
HAS_AXES = (
    "The model reads components of PCA that a single row decides, which would give it away.\n"
    "Train it with fewer components or without PCA, or choose the exact model."
)
HIDING = "Hiding the training rows"


def as_exported(
    model: PerPairSFSModel,
    exact: bool = False,
    callback: ProgressCallback | None = None,
    earlier: PerPairSFSModel | None = None,
) -> PerPairSFSModel:
    """Without its training rows, and with a validation of fitting and then hiding them.

    An `earlier` result for the same fit saves that work, whatever its shares and costs.
    """
    if not exact:
        check_nothing_merged(model)
    portable(model)  # refuses what no file could hold, before the long wait for validation
    if exact:
        return model
    if not model.can_retrain:
        raise ValueError(CANNOT_HIDE)
    if model.is_hidden and model.validation:
        return model
    own = model.ensemble.predictor
    # Neither hiding nor adjusting copies the slopes, so they tell the fit.
    if earlier and earlier.is_hidden and earlier.ensemble.predictor.slopes is own.slopes:
        predictor = replace(
            earlier.ensemble.predictor, share_factors=own.share_factors, costs=own.costs
        )
        exported = earlier.with_ensemble(replace(earlier.ensemble, predictor=predictor))
        exported.name, model.held_out = model.name, model.held_out or earlier.held_out
    else:
        _check_steps(model)
        record = held_out_of(model).changed(_for_a_test)
        tasks = [Task(partial(without_rows, model)), *record.needs(picks=False)]
        exported, *_ = at_once(tasks, record.n_jobs, callback)
        callback = progress_between(callback, 1, 1)
    exported.validation = validate(model, callback, _for_a_test)
    exported.held_out = model.held_out
    return exported


def without_rows(
    model: PerPairSFSModel, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    """It has no validation: the exact model's figures are not its own."""
    units = np.array([rescaling(column) for column in model.all_columns.attributes]).reshape(-1, 2)
    changed = model.with_ensemble(model.ensemble)
    forget_rare_categories(changed)
    hide = partial(hidden, model.ensemble, _rows(changed), units)
    changed = changed.with_ensemble(computed(hide, progress_between(callback, 0, 1, HIDING)))
    changed.is_hidden = True
    changed.validation = None
    return changed


def _for_a_test(model: PerPairSFSModel, callback: ProgressCallback | None) -> PerPairSFSModel:
    """A fold's test reads only probabilities, and does not ask which rows are unusual."""
    return without_rows(model.with_ensemble(replace(model.ensemble, novelty=None)), callback)


def holds(model: PerPairSFSModel, exact: bool) -> str:
    """What the exported file gives away."""
    if exact:
        return (
            "The file holds the exact model, and most of the training rows can be read back from "
            "it. Give it only to people who may see the data."
        )
    rows = _rows_called(model)
    exposed = []
    if model.can_retrain:
        indices = exposed_classes(model.ensemble, _rows(model))
        exposed = [model.class_names[index] for index in indices]
    text = (
        "The file holds the names of the columns and classes, and of each category that at least "
        f"three {rows} have. Beside those it holds rounded ranges and spreads, and a model made "
        f"of averages of at least three similar {rows}"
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


def _check_steps(model: PerPairSFSModel) -> None:
    """Refuses the preprocessors whose own numbers or names would give rows away."""
    if axes_expose_a_row(model):
        raise ValueError(HAS_AXES)
    for variable, common in common_categories(model).items():
        if not can_forget(model, variable):
            raise ValueError(
                f"'{variable.name}' may have categories of under three rows. The file would name "
                "them, since a step such as Continuize changed the column before training.\n"
                "Train without that step: the learner reads categories itself."
            )
        if not common:
            raise ValueError(
                f"No category of '{variable.name}' has three {_rows_called(model)}, so each "
                "would point at its own.\nTrain the model without that column."
            )


def _rows_called(model: PerPairSFSModel) -> str:
    return "rows of different subjects" if model.group_by else "rows"


def _rows(model: PerPairSFSModel) -> Rows:
    return training_rows(model, model.original_data)
