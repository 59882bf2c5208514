"""Our model, wherever Orange has put it."""

from typing import Any

from ..model import PerPairSFSModel


def unwrap(model: Any) -> PerPairSFSModel:
    """Our model, also from inside Calibrated Learner's."""
    while not isinstance(model, PerPairSFSModel):
        model = getattr(model, "base_model", None)
        if model is None:
            raise ValueError(
                "This model has no pairs to show.\nConnect one from Per-Pair SFS OVO SVM."
            )
    model.check_readable()
    return model
