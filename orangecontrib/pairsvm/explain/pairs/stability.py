"""The stability check's result: what it says of a pair, and its form in a saved workflow."""

from hashlib import sha256
from typing import Any

import numpy as np

from ...core.selection.stability import RESAMPLES
from .labelled import LabelledRows
from .pair import PairView

__all__ = ["RESAMPLES", "STEADY", "mean_stability", "pack", "steady_picks", "times", "unpack"]

STEADY = 0.8  # share of resamples from which a pick counts as steady


def times(share: float) -> int:
    return round(share * RESAMPLES)


def steady_picks(stability: np.ndarray, pair: PairView) -> list[int]:
    return [pick for pick in pair.picks if stability[pair.index, pick] >= STEADY]


def mean_stability(stability: np.ndarray, pair: PairView) -> float:
    return float(stability[pair.index, list(pair.picks)].mean()) if pair.picks else np.nan


def pack(stability: np.ndarray, rows: LabelledRows) -> dict[str, Any]:
    """Plain data, which Orange saves as text."""
    places = np.flatnonzero(stability)
    return {
        "of": _fingerprint(rows),
        "places": places.tolist(),
        "shares": stability.flat[places].tolist(),
    }


def unpack(saved: dict[str, Any] | None, rows: LabelledRows | None) -> np.ndarray | None:
    """What `pack` kept, if the model and the rows are still the same."""
    if saved is None or rows is None or saved["of"] != _fingerprint(rows):
        return None
    stability = np.zeros((len(rows.model.ensemble.pairs), len(rows.model.features)))
    stability.flat[saved["places"]] = saved["shares"]
    return stability


def _fingerprint(rows: LabelledRows) -> str:
    """The same after a refit of the same learner on the same table."""
    model, ensemble = rows.model, rows.model.ensemble
    searches = [
        (pair.sides, pair.picks, [(step.feature, f"{step.score:.4f}") for step in pair.steps])
        for pair in ensemble.pairs
    ]
    names = model.class_names, [variable.name for variable in model.features]
    digest = sha256(repr((names, ensemble.search_config, searches)).encode())
    values = map(rows.values, range(len(model.features)))
    for array in (rows.classes, rows.data.W, () if rows.groups is None else rows.groups, *values):
        digest.update(np.asarray(array, np.float32).tobytes())
    return digest.hexdigest()
