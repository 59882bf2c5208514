"""The axis that a model's features lie along."""

from ..model import PerPairSFSModel
from ..tables.axis import Axis, find_axis


def axis_of(model: PerPairSFSModel) -> Axis | None:
    """From the model alone, so that every widget agrees, also without the training rows."""
    first_columns = [columns[0] for columns in model.ensemble.features]
    return find_axis(model.features, model.ensemble.scaling.centre[first_columns])
