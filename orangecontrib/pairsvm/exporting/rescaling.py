"""A predictor in the user's units: Normalize's own numbers may be a column's exact ends."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..predictor.description import Predictor
from ..predictor.doubts import Limits


def reads_any_units(model: Predictor) -> np.ndarray:
    """By its columns. Codes such as -999, and the 0 and 1 of a yes or no, are known by value."""
    scaling = model.scaling
    return np.isinf(scaling.known_from) & np.isinf(scaling.known_to) & ~model.spread.yes_or_no


def unscaled(
    model: Predictor, limits: Limits, offsets: np.ndarray, factors: np.ndarray
) -> tuple[Predictor, Limits]:
    """The two that give the same answers to values before their rescaling."""

    def back(record: object, *names: str) -> dict[str, Any]:
        return {name: getattr(record, name) / factors + offsets for name in names}

    scaling, z = model.scaling, model.z_scores
    positions = back(scaling, "centre", "clip_from", "clip_to")
    scaling = replace(scaling, width=scaling.width / factors, **positions)
    z = replace(z, unit=z.unit / factors, **back(z, "centre", "low", "high"))
    limits = replace(limits, **back(limits, "lowest", "highest"))
    return replace(model, scaling=scaling, z_scores=z), limits
