"""What the pairs' held-out decision values show, and how far to lean on the linear model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from ..data.samples import Samples
from ..ensemble import HeldOut
from ..svm.calibration import calibrate, usual_slope
from .fitter import PairData
from .forward import is_clear

# For the picks alone to replace the weighted subset. At one, luck passes too often.
CLEARLY_BETTER = 1.5  # standard errors
SUREST_MISTAKE = 7  # log odds; a mislabelled row must not decide between two models
SHARES = (0, 0.25, 0.5, 0.75, 1)  # of the linear model, in every pair's log odds
# The linear model reads every feature, so it has to show a gain over the SVMs alone.
LEAST_LEAD = 0.5  # standard errors


@dataclass(frozen=True)
class Outcomes:
    """Each pair's list of features, tried on held-out rows and calibrated there."""

    data: PairData
    features: np.ndarray  # how many each pair has
    values: np.ndarray  # the SVMs' decisions
    slopes: np.ndarray
    intercepts: np.ndarray
    log_odds: np.ndarray
    by_decision: bool  # whether answers go by `values`, rather than by the odds

    @classmethod
    def of(
        cls, data: PairData, values: np.ndarray, features: np.ndarray, by_decision: bool
    ) -> "Outcomes":
        samples, empty = data.samples, features == 0
        values = np.where(empty[samples.pair_of], np.float32(0), values)
        slopes, intercepts = calibrate(samples, values, usual_slope(samples, values)).T
        totals = samples.by_side(samples.weights)[empty]  # all that is known without a feature
        slopes[empty], intercepts[empty] = 0, np.log(totals[:, 0] / totals[:, 1])
        log_odds = slopes[samples.pair_of] * values + intercepts[samples.pair_of]
        return cls(data, features, values, slopes, intercepts, log_odds, by_decision)

    @cached_property
    def aucs(self) -> np.ndarray:
        return RankTest(self.data.samples, self.log_odds).aucs

    def record(self, pair: int) -> HeldOut:
        return HeldOut(int(self.features[pair]), self._confusions[pair].copy())

    def clearly_better(self, other: "Outcomes", shared: bool) -> np.ndarray:
        """For each pair: a clearly lower loss, and no more mistakes."""
        samples = self.data.samples
        leads = samples.by_unit(samples.loss_weights * (other._losses() - self._losses()))
        sums = [np.bincount(samples.pair_of_unit, each) for each in (leads, leads**2, None)]
        lead, squares, count = (pooled(each, shared) for each in sums)
        no_worse = pooled(self._mistakes() - other._mistakes(), shared) <= 1e-9
        return is_clear(lead, squares, count, CLEARLY_BETTER) & no_worse.all(axis=1)

    @cached_property
    def _confusions(self) -> np.ndarray:
        samples = self.data.samples
        cells = 2 * samples.side_of + ((self.values if self.by_decision else self.log_odds) <= 0)
        counts = self.data.copies[samples.rows] * (samples.times_tested > 0)
        return np.bincount(cells, counts, 4 * len(samples)).astype(int).reshape(-1, 2, 2)

    def _losses(self) -> np.ndarray:
        return np.logaddexp(0, -self.data.samples.signs * self.log_odds)

    def _mistakes(self) -> np.ndarray:
        """Their number, and the sum of the two sides' shares of them."""
        wrong, rows = self._confusions[:, [0, 1], [1, 0]], self._confusions.sum(axis=2)
        return np.c_[wrong.sum(axis=1), (wrong / rows.clip(1)).sum(axis=1)]


def logistic_losses(margins: np.ndarray) -> np.ndarray:
    """Of log odds for the true side."""
    losses = np.exp(-margins.clip(-SUREST_MISTAKE, 30))
    return np.log1p(losses, out=losses)


def pooled(by_pair: np.ndarray, shared: bool) -> np.ndarray:
    """Under shared selection all pairs choose together, and each gets their sum."""
    return np.broadcast_to(by_pair.sum(axis=0), by_pair.shape) if shared else by_pair


class RankTest:
    """Mann and Whitney's test of held-out values, by pair: whether its first side ranks higher."""

    def __init__(self, samples: Samples, values: np.ndarray) -> None:
        rows = samples.by_unit(samples.informative.astype(float))
        pair_of, count = samples.pair_of_unit[rows > 0], len(samples)
        values, signs = (
            samples.by_unit(each * samples.informative)[rows > 0] / rows[rows > 0]
            for each in (values, samples.signs)
        )
        units, firsts = np.bincount(pair_of, None, count), np.bincount(pair_of, signs > 0, count)
        # One sort ranks all pairs, each in a range of its own.
        ranks = (
            rankdata(1000 * pair_of + values.clip(-400, 400)) - (units.cumsum() - units)[pair_of]
        )
        self._lead = np.bincount(pair_of, ranks * (signs > 0), count) - firsts * (units + 1) / 2
        self._meetings, self._units = firsts * (units - firsts), units
        self.aucs = 0.5 + self._lead / self._meetings.clip(1)

    def beats_chance(self, deviations: float) -> np.ndarray:
        """A small pair cannot reach many `deviations`, so a flawless ranking needs only two."""
        needed = np.where(self._lead >= self._meetings / 2, 2, deviations)
        return self._lead > needed * np.sqrt(self._meetings * (self._units + 1) / 12)


def unit_losses(data: PairData, log_odds: np.ndarray) -> np.ndarray:
    """Each independent observation's held-out loss, over all of its pairs."""
    samples, units = data.samples, data.folds.units
    losses = samples.loss_weights * logistic_losses(samples.signs * log_odds)
    labels = samples.rows if units is None else units[samples.rows]
    return np.bincount(np.unique(labels, return_inverse=True)[1], losses)


def best_share(data: PairData, svms: np.ndarray, linear: np.ndarray) -> float:
    """From the held-out log odds of each."""
    losses = [unit_losses(data, (1 - share) * svms + share * linear) for share in SHARES]
    best = int(np.argmin([each.sum() for each in losses]))
    leads = losses[0] - losses[best]
    return SHARES[best] if is_clear(leads.sum(), leads @ leads, len(leads), LEAST_LEAD) else 0
