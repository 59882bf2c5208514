"""The stability check's result, with the families of features that can take each other's place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

import numpy as np
from Orange.data import Table

from ..core.selection.stability import RESAMPLES, Stability, as_trained, find_families
from ..core.workers import Workers
from ..model import PerPairSFSModel
from ..tables.axis import Axis, Band
from ..tables.prepare import training_rows
from .labelled import LabelledRows
from .pair import PairView

# Shares of the resamples: from the first a pick is steady, and below the second doubtful.
STEADY, DOUBTFUL = 0.8, 0.5
WIDEST_BAND = 0.5  # of the axis; a family that is wider points to no place
MOST_RIVALS = 2
Trust = Literal["steady", "unsure", "doubtful"]


def trust_of(share: float) -> Trust:
    return "steady" if share >= STEADY else "unsure" if share >= DOUBTFUL else "doubtful"


def of_picks(stability: Stability, pair: PairView) -> float:
    return float(stability.family[pair.index, list(pair.picks)].mean()) if pair.picks else np.nan


def times(share: float) -> int:
    return round(share * RESAMPLES)


def pack(stability: Stability, rows: LabelledRows) -> dict[str, Any]:
    """Plain data, which Orange saves as text."""
    indices = np.flatnonzero(stability.family)
    own, family = (each.flat[indices].tolist() for each in stability)
    return {"of": fingerprint(rows), "places": indices.tolist(), "shares": own, "families": family}


def unpack(saved: dict[str, Any], model: PerPairSFSModel) -> Stability | None:
    if saved["families"] is None:
        return None
    own, family = np.zeros((2, len(model.ensemble.pairs), len(model.features)))
    own.flat[saved["places"]], family.flat[saved["places"]] = saved["shares"], saved["families"]
    return Stability(own, family)


def fingerprint(rows: LabelledRows) -> str:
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


def families_in(model: PerPairSFSModel, data: Table, wanted: dict[int, list[int]]) -> dict:
    """By pair and feature: the features that correlate with it, itself included."""
    rows = as_trained(model.ensemble, training_rows(model, data))
    return find_families(model.ensemble, rows, wanted, Workers(1))


@dataclass
class Families:
    _pairs: Sequence[PairView]
    _rows: LabelledRows | None
    _axis: Axis | None
    _stability: Stability | None

    @cached_property
    def _members(self) -> dict[int, dict[int, tuple[int, ...]]]:
        """By pair and feature, for all that may be named."""
        if (rows := self._rows) is None:
            return {}
        wanted = {pair.index: [*pair.picks, *self._often_picked(pair)] for pair in self._pairs}
        try:
            return families_in(rows.model, rows.data, wanted)
        except ValueError:  # these rows lack a class or a feature
            return {}

    def relatives(self, pair: PairView, feature: int) -> list[int]:
        """The others of its family, the most often picked first."""
        family = self._members.get(pair.index, {}).get(feature, ())
        others = [each for each in family if each != feature]
        if stability := self._stability:
            others.sort(key=lambda each: -stability.own[pair.index, each])
        return others

    def band(self, pair: PairView, feature: int) -> Band | None:
        """The part of its family that lies around it; None off the axis."""
        axis = self._axis
        if axis is None or feature not in axis:
            return None
        bands = axis.bands([feature, *self.relatives(pair, feature)], skip=1)
        own = next(band for band in bands if feature in band.features)
        return own if len(own.features) <= WIDEST_BAND * len(axis.places) else axis.band([feature])

    def rivals(self, pair: PairView) -> list[int]:
        """Features that other rows often pick, one of each family, and none of a pick's."""
        rivals: list[int] = []
        for feature in self._often_picked(pair):
            named = [*pair.picks, *rivals]
            if not any(feature in (each, *self.relatives(pair, each)) for each in named):
                rivals.append(feature)
        return rivals[:MOST_RIVALS]

    def _often_picked(self, pair: PairView) -> list[int]:
        """Those that would not be doubtful as picks, the most often picked first."""
        if self._stability is None:
            return []
        own, family = (shares[pair.index] for shares in self._stability)
        often = (own > 0) & (family >= DOUBTFUL)
        return sorted(np.flatnonzero(often).tolist(), key=lambda feature: -own[feature])
