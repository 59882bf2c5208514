"""Make a model's summaries of its columns too coarse to solve for a row."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...predictor.description import NINES, WILD, Scaling, ZScores

STEPS_TO_DOUBLE = 8
STEPS_IN_A_SPREAD = 16


def coarse(sizes: Any) -> Any:
    """To within 5%."""
    with np.errstate(divide="ignore"):
        return 2 ** (np.round(np.log2(sizes) * STEPS_TO_DOUBLE) / STEPS_TO_DOUBLE)


def _round_step(most: np.ndarray) -> np.ndarray:
    power = 10 ** np.floor(np.log10(most))
    return power * np.select([most >= 5 * power, most >= 2 * power], [5, 2], 1)


class Ruler(NamedTuple):
    """Rounds in the user's units: a column is (the user's value - offset) * factor.

    A round number after Normalize would give away its offset, which may be a row's value.
    """

    scaling: Scaling
    offsets: np.ndarray
    factors: np.ndarray

    def outwards(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By a step that grows away from the usual values."""
        least = np.nan_to_num(self.scaling.width, posinf=0) / 4
        below, above = (np.maximum(least, np.abs(x - self.scaling.centre) / 5) for x in (low, high))
        return self._rounded(low, below, np.floor), self._rounded(high, above, np.ceil)

    def rounded_scaling(self) -> Scaling:
        exact = self.scaling
        centre, width = self._middle(exact.centre, exact.width), self._size(exact.width)
        clip_from, clip_to = self.outwards(exact.clip_from, exact.clip_to)
        spread = coarse(exact.spread)
        # A gap that means something stays where it was: at the mean.
        mean = exact.mean + (exact.centre - centre) / width
        # Nobody types a code in rescaled units.
        no_codes = (self.offsets != 0) | (self.factors != 1)
        return replace(
            exact,
            centre=centre,
            width=width,
            mean=np.round(mean / spread * STEPS_IN_A_SPREAD) * spread / STEPS_IN_A_SPREAD,
            spread=spread,
            clip_from=clip_from,
            clip_to=clip_to,
            known_from=np.where(no_codes, -np.inf, -_up_to_next_code(-exact.known_from)),
            known_to=np.where(no_codes, np.inf, _up_to_next_code(exact.known_to)),
        )

    def rounded_z_scores(self, exact: ZScores, rounded: Scaling) -> ZScores:
        low, high = rounded.centre - WILD * rounded.width, rounded.centre + WILD * rounded.width
        return ZScores(self._middle(exact.centre, exact.unit), self._size(exact.unit), low, high)

    def _size(self, sizes: np.ndarray) -> np.ndarray:
        return coarse(sizes / self.factors) * self.factors

    def _middle(self, values: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        return self._rounded(values, spreads / STEPS_IN_A_SPREAD, np.round)

    def _rounded(
        self, values: np.ndarray, most: np.ndarray, way: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        with np.errstate(all="ignore"):
            step = _round_step(most / self.factors)
            found = way(np.round((values / self.factors + self.offsets) / step, 9)) * step
        found = np.char.mod("%.15g", found).astype(float) + 0.0  # 0.3, not 3 * 0.1; nor -0
        return np.where(np.isfinite(found), (found - self.offsets) * self.factors, values)


def _up_to_next_code(bounds: np.ndarray) -> np.ndarray:
    """They were computed from a column's ends, and only say which codes lie beyond them."""
    codes = np.r_[np.sort(np.r_[-NINES, NINES]), np.inf]
    following = codes[codes.searchsorted(bounds)]
    is_kept = (following == bounds) | np.isinf(following)
    return np.where(is_kept, following, np.nextafter(following, -np.inf))
