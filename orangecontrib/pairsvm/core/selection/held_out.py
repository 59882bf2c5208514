"""What the pairs' held-out decision values show."""

import numpy as np
from scipy.stats import rankdata

from ..data.samples import Samples
from ..fitted.pair import HeldOut
from ..svm.calibration import calibrate, usual_slope
from .forward import is_clear
from .study import Study

# For the picks alone to replace the weighted subset. At one, luck passes too often.
CLEARLY_BETTER = 1.5  # standard errors


class Outcomes:
    """Each pair's list of features, tried on held-out rows and calibrated there."""

    def __init__(self, study: Study, values: np.ndarray, features: np.ndarray) -> None:
        """`features` is how many each pair has."""
        samples, empty, self._study, self._features = study.samples, features == 0, study, features
        values = np.where(empty[samples.pair_of], np.float32(0), values)
        self.slopes, self.intercepts = calibrate(samples, values, usual_slope(samples, values)).T
        totals = samples.by_side(samples.weights)[empty]  # all that is known without a feature
        self.slopes[empty], self.intercepts[empty] = 0, np.log(totals[:, 0] / totals[:, 1])

        log_odds = self.slopes[samples.pair_of] * values + self.intercepts[samples.pair_of]
        self._margins = (samples.signs * log_odds).astype(np.float32)
        # The published recipe votes by the decision value itself.
        by_value = not study.options.recipe.tunes and study.options.decoding == "vote"
        cells = 2 * samples.side_of + ((values if by_value else log_odds) <= 0)
        counts = study.copies[samples.rows] * (samples.times_tested > 0)
        self._confusions = (
            np.bincount(cells, counts, 4 * len(samples)).astype(int).reshape(-1, 2, 2)
        )

    def record(self, pair: int) -> HeldOut:
        return HeldOut(int(self._features[pair]), self._confusions[pair].copy())

    def clearly_better(self, other: "Outcomes") -> np.ndarray:
        """For each pair: a clearly lower loss, and no more mistakes."""
        study, samples = self._study, self._study.samples
        say = samples.weights * samples.informative
        leads = samples.by_unit(say * (other._losses() - self._losses()))
        sums = [np.bincount(samples.pair_of_unit, each) for each in (leads, leads**2, None)]
        lead, squares, count = map(study.by_team, sums)
        no_worse = study.by_team(self._mistakes() - other._mistakes()) <= 1e-9
        return is_clear(lead, squares, count, CLEARLY_BETTER) & no_worse.all(axis=1)

    def _losses(self) -> np.ndarray:
        return np.maximum(-self._margins, 0) + np.log1p(np.exp(-np.abs(self._margins)))

    def _mistakes(self) -> np.ndarray:
        """Their number, and the sum of the two sides' shares of them."""
        wrong, rows = self._confusions[:, [0, 1], [1, 0]], self._confusions.sum(axis=2)
        return np.c_[wrong.sum(axis=1), (wrong / rows.clip(1)).sum(axis=1)]


def beats_chance(samples: Samples, values: np.ndarray, deviations: float) -> np.ndarray:
    """For each pair, whether its first side outranks its second, by Mann and Whitney's test.

    A small pair cannot reach many `deviations`, so a flawless ranking needs only two.
    """
    rows = samples.by_unit(samples.informative.astype(float))
    pair_of, count = samples.pair_of_unit[rows > 0], len(samples)
    values, signs = (
        samples.by_unit(each * samples.informative)[rows > 0] / rows[rows > 0]
        for each in (values, samples.signs)
    )
    units, firsts = np.bincount(pair_of, None, count), np.bincount(pair_of, signs > 0, count)
    # One sort ranks all pairs, each in a range of its own.
    ranks = rankdata(1000 * pair_of + values.clip(-400, 400)) - (units.cumsum() - units)[pair_of]
    lead = np.bincount(pair_of, ranks * (signs > 0), count) - firsts * (units + 1) / 2
    meetings = firsts * (units - firsts)
    needed = np.where(lead >= meetings / 2, 2, deviations)
    return lead > needed * np.sqrt(meetings * (units + 1) / 12)
