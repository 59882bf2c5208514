"""Undo Normalize. Scaled to an interval, a column has its exact ends in its offset and factor."""

from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Variable
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Normalizer

from ..predictor.description import Predictor
from ..predictor.doubts import Limits


def only_rescales(variable: Variable) -> bool:
    """Whether it is its source but for the units and the gaps. A subclass may compute anything."""
    how = variable.compute_value
    if type(how) is Normalizer:
        return bool(0 < how.factor < np.inf)
    return type(how) in (Identity, ReplaceUnknowns)


def rescaling(variable: Variable) -> tuple[float, float]:
    """The variable is (value - offset) * factor, of a value in the user's units."""
    if not only_rescales(variable):
        return 0.0, 1.0
    how = variable.compute_value
    offset, factor = rescaling(how.variable)
    if type(how) is Normalizer:
        return offset + how.offset / factor, factor * how.factor
    return offset, factor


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
    places = back(scaling, "centre", "clip_from", "clip_to")
    scaling = replace(scaling, width=scaling.width / factors, **places)
    z = replace(z, unit=z.unit / factors, **back(z, "centre", "low", "high"))
    limits = replace(limits, **back(limits, "lowest", "highest"))
    return replace(model, scaling=scaling, z_scores=z), limits
