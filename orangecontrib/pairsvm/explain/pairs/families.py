"""Features that vary together among a pair's rows, and so can take each other's place."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...tables.axis import Axis, Band
from .labelled import LabelledRows
from .pair import PairView
from .stability import Stability

WIDEST_BAND = 0.5  # of the axis; a family that is wider points to no place
# Shares of the resamples. A feature is a rival if picked so often, or more often than a pick.
OFTEN, SELDOM = 0.5, 0.25
MOST_RIVALS = 2


class Families:
    def __init__(
        self,
        pairs: Sequence[PairView],
        rows: LabelledRows | None,
        axis: Axis | None,
        stability: Stability | None,
    ) -> None:
        self._pairs, self._rows, self._axis, self._stability = pairs, rows, axis, stability

    @cached_property
    def _members(self) -> dict[int, dict[int, tuple[int, ...]]]:
        """By pair and feature, for all that may be named."""
        if (rows := self._rows) is None:
            return {}
        wanted = {pair.index: [*pair.picks, *self._often_picked(pair)] for pair in self._pairs}
        try:
            return rows.model.families(rows.data, wanted)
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
        """The most often first."""
        if self._stability is None:
            return []
        own, family = (shares[pair.index] for shares in self._stability)
        beats_a_pick = family > min(family[list(pair.picks)], default=1)
        often = (own > 0) & ((family >= OFTEN) | ((family >= SELDOM) & beats_a_pick))
        return sorted(np.flatnonzero(often).tolist(), key=lambda feature: -own[feature])
