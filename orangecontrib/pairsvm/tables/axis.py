"""Columns that lie along an axis, as a spectrum's do, and bands of neighbouring ones.

By Orange-Spectroscopy's convention, such columns are named by their place, as in 1731.836.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.data import Variable

from .phrases import NUMBER

FEWEST_COLUMNS = 20
EVEN_SHARE = 0.9  # of the steps, that are like the one before; the rest may skip a cut-out region
CUT = 2.5  # times the step beside it
YEARS = 1700, 2100
ROUGHEST = 0.2  # a smooth curve's mean squared step, as a share of its variance


class Band(NamedTuple):
    features: tuple[int, ...]  # by rising place
    low: float
    high: float
    name: str  # "1728 to 1755", or "1732" for one column

    @property
    def phrase(self) -> str:
        return f"in the band {self.name}" if self.features[1:] else f"at {self.name}"


@dataclass(frozen=True)
class Axis:
    places: dict[int, float]  # by feature, rising; features off the axis are absent
    falls: bool  # whether the table has them from high to low, as is usual for wavenumbers

    def __contains__(self, feature: int) -> bool:
        return feature in self.places

    @cached_property
    def _ranks(self) -> dict[int, int]:
        """Neighbours differ by one, but not across a region that was cut out."""
        steps = np.pad(np.diff(list(self.places.values())), 1, "edge")
        is_cut = steps[1:-1] > CUT * np.minimum(steps[:-2], steps[2:])
        ranks = np.cumsum([0, *np.where(is_cut, len(self.places), 1)])
        return dict(zip(self.places, ranks.tolist(), strict=True))

    @cached_property
    def _decimals(self) -> int:
        places = np.array(list(self.places.values()))
        return next(d for d in range(324) if np.diff(places.round(d)).all())

    def label(self, feature: int) -> str:
        """Its place, with the fewest decimals that tell all columns apart."""
        return f"{self.places[feature]:z.{self._decimals}f}"

    def band(self, features: Iterable[int]) -> Band:
        own = sorted(features, key=self.places.__getitem__)
        name = " to ".join(dict.fromkeys(map(self.label, (own[0], own[-1]))))
        return Band(tuple(own), self.places[own[0]], self.places[own[-1]], name)

    def bands(self, features: Iterable[int], skip: int = 0) -> list[Band]:
        """Runs of neighbours, which may `skip` some columns. Features off the axis are in none."""
        own = sorted({each for each in features if each in self}, key=self.places.__getitem__)
        steps = np.diff([self._ranks[each] for each in own])
        runs = np.split(own, np.flatnonzero(steps > skip + 1) + 1)
        return [self.band(run.tolist()) for run in runs if len(run)]


def find_axis(variables: Sequence[Variable], typical: np.ndarray) -> Axis | None:
    """`typical` has each variable's usual value, such as its median."""
    named = {
        feature: float(variable.name.replace(",", "."))
        for feature, variable in enumerate(variables)
        if variable.is_continuous and NUMBER.fullmatch(variable.name.strip())
    }
    order = sorted(named, key=named.__getitem__)
    places = np.array([named[feature] for feature in order])
    if len(order) < max(FEWEST_COLUMNS, len(variables) / 2) or not _is_evenly_spaced(places):
        return None
    could_be_years = YEARS[0] <= places[0] and places[-1] <= YEARS[1] and (places % 1 == 0).all()
    if could_be_years or (_could_be_numbering(places) and not _is_smooth(typical[order])):
        return None
    return Axis({feature: named[feature] for feature in order}, falls=order[0] > order[-1])


def _is_evenly_spaced(places: np.ndarray) -> bool:
    """Codes, such as genes' numbers, are not."""
    steps = np.diff(places)
    if not np.isfinite(places).all() or not steps.all():
        return False
    # Rounded names make steps differ by one in their last digit.
    return bool(np.mean(abs(np.log2(steps[1:] / steps[:-1])) < 1.01) >= EVEN_SHARE)


def _could_be_numbering(places: np.ndarray) -> bool:
    """As of a questionnaire's items: 1, 2, 3 or 101, 102, 103 or 1.1, 1.2, 1.3."""
    return bool(0 <= places[0] <= 2 or np.median(np.diff(places)) == 1)


def _is_smooth(curve: np.ndarray) -> bool:
    """Answers on a scale have few different values, which may come in long runs."""
    has_many_values = len(np.unique(curve)) > len(curve) / 2
    return bool(has_many_values and np.mean(np.diff(curve) ** 2) < ROUGHEST * curve.var())
