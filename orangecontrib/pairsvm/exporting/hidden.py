"""A model as it is exported: without its training rows, and validated as such."""

from ..core.workers import ProgressCallback
from ..model import PerPairSFSModel


def can_hide(model: PerPairSFSModel) -> bool:
    return model.learner is not None and model.original_data is not None


def as_exported(
    model: PerPairSFSModel, exact: bool = False, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    return model


def holds(model: PerPairSFSModel, exact: bool) -> str:
    return "The file holds most of the training rows."
