"""The stability check's result: what it says of a pair, and its form in a saved workflow."""

from hashlib import sha256
from typing import Any, Literal

import numpy as np

from ...core.selection.stability import RESAMPLES, Stability
from ...model import PerPairSFSModel
from .labelled import LabelledRows
from .pair import PairView

__all__ = [
    "DOUBTFUL",
    "RESAMPLES",
    "STEADY",
    "Stability",
    "Trust",
    "is_of",
    "of_picks",
    "pack",
    "times",
    "trust_of",
    "unpack",
]

# Shares of the resamples: from the first a pick is steady, and below the second doubtful.
STEADY, DOUBTFUL = 0.8, 0.5
Trust = Literal["steady", "unsure", "doubtful"]


def trust_of(share: float) -> Trust:
    return "steady" if share >= STEADY else "unsure" if share >= DOUBTFUL else "doubtful"


def of_picks(stability: Stability, pair: PairView) -> float:
    return float(stability.family[pair.index, list(pair.picks)].mean()) if pair.picks else np.nan


def times(share: float) -> int:
    return round(share * RESAMPLES)


def pack(stability: Stability, rows: LabelledRows) -> dict[str, Any]:
    """Plain data, which Orange saves as text."""
    places = np.flatnonzero(stability.family)
    own, family = (each.flat[places].tolist() for each in stability)
    return {"of": _fingerprint(rows), "places": places.tolist(), "shares": own, "families": family}


def is_of(saved: dict[str, Any], rows: LabelledRows) -> bool:
    return bool(saved["of"] == _fingerprint(rows))


def unpack(saved: dict[str, Any], model: PerPairSFSModel) -> Stability | None:
    if saved["families"] is None:
        return None
    own, family = np.zeros((2, len(model.ensemble.pairs), len(model.features)))
    own.flat[saved["places"]], family.flat[saved["places"]] = saved["shares"], saved["families"]
    return Stability(own, family)


def _fingerprint(rows: LabelledRows) -> str:
    """The same after a refit of the same learner on the same table."""
    model, ensemble = rows.model, rows.model.ensemble
    searches = [
        (pair.sides, pair.picks, [(step.feature, f"{step.score:.4f}") for step in pair.steps])
        for pair in ensemble.pairs
    ]
    names = model.class_names, [variable.name for variable in model.features]
    digest = sha256(repr((names, ensemble.search_config, searches)).encode())
    for array in (rows.classes, rows.data.W, () if rows.groups is None else rows.groups, *rows.X.T):
        digest.update(np.asarray(array, np.float32).tobytes())
    return digest.hexdigest()
