"""Several learners' answers for the same rows: each one's scores, and who is clearly behind."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from .differences import UNTOLD, Difference, mean_gain
from .figures import Validation
from .intervals import UNKNOWN, Figure, effective_units, newcombe, placements, wilson

# The part that a class's own rows have in the denominator. The rows named as it have the rest.
OWN_PART = {"recall": 1.0, "precision": 0.0, "f1": 0.5}


class Ratio(NamedTuple):
    """A score that is the weighted sum of the rows' `hits` over that of their `tries`."""

    answers: Validation
    hits: np.ndarray
    tries: np.ndarray

    @property
    def value(self) -> float:
        tried = (self.answers.weights * self.tries).sum()
        return float((self.answers.weights * self.hits).sum() / tried) if tried else np.nan

    @property
    def units(self) -> float:
        tried = self.tries > 0
        return effective_units(self.answers.weights[tried], self.answers.units[tried])

    def pseudo_values(self, rows: np.ndarray) -> np.ndarray:
        """By the delta method: their mean is the ratio, and varies as it does."""
        hits, tries, value = self.hits[rows], self.tries[rows], self.value
        mean_tries = np.average(tries, weights=self.answers.weights[rows])
        return np.asarray(value + (hits - value * tries) / mean_tries)


def accuracy_ratio(answers: Validation) -> Ratio:
    return Ratio(answers, answers.actual == answers.predicted, np.ones(answers.tested_rows))


def class_ratio(answers: Validation, index: int, score: str) -> Ratio:
    own, named, part = answers.actual == index, answers.predicted == index, OWN_PART[score]
    return Ratio(answers, own & named, part * own + (1 - part) * named)


def class_figure(ratio: Ratio, name: str, score: str) -> Figure:
    if score != "f1":
        return getattr(ratio.answers, score)[name]
    # F1 rises with Jaccard's index, which is a plain share of the rows that are own or named.
    jaccard = wilson(ratio.value / (2 - ratio.value), ratio.units / ratio.answers.variance)
    return Figure(*(2 * each / (1 + each) for each in jaccard))


def behind(ratios: Sequence[Ratio], resampled: bool, contests: int = 1) -> list[bool]:
    """A mask of those that are clearly below the highest, in one of so many `contests`.

    The highest was chosen by looking, so Bonferroni's correction counts all pairs. Those behind
    drop out and the rest are tested again, as in Hansen, Lunde and Nason's model confidence set.
    """
    best = max(ratios, key=lambda each: np.nan_to_num(each.value, nan=-1))
    leads = [_lead(best, each, resampled) for each in ratios]
    mask = [False] * len(ratios)
    while pairs := comb(mask.count(False), 2):
        clear = [lead.figure(looked_at=pairs * contests).low > 0 for lead in leads]
        if clear == mask:
            break
        mask = clear
    return mask


def _lead(first: Ratio, second: Ratio, resampled: bool) -> Difference:
    if not (fewest := min(first.units, second.units)):
        return UNTOLD
    rows = np.flatnonzero(first.tries + second.tries)
    gains = first.pseudo_values(rows) - second.pseudo_values(rows)
    return mean_gain(first.answers, resampled, (rows, gains), most_units=fewest)


def overall_auc(answers: Validation) -> Figure:
    """Each class against the rest, weighted by its pairs of rows as in Test & Score."""
    weights, units, everything = answers.weights, answers.units, np.arange(answers.tested_rows)
    figures, errors, pairs = [], [], []
    for index in np.unique(answers.actual).tolist():
        own = answers.actual == index
        if min(len(np.unique(units[side])) for side in (own, ~own)) < 2:
            continue
        rest = tuple(k for k in range(len(answers.classes)) if k != index)
        placed = placements(answers.log_odds(((index,), rest), everything), own, weights)
        area = round(float(np.average(placed[own], weights=weights[own])), 12)
        counts = (effective_units(weights[s], units[s]) / answers.variance for s in (own, ~own))
        figures.append(newcombe(area, *counts))
        totals = np.bincount(own, weights)
        errors.append(np.bincount(units, weights / totals[own.astype(int)] * (placed - area)))
        pairs.append(totals.prod())
    if not figures:
        return UNKNOWN
    value, low, high = np.average(figures, axis=0, weights=pairs).tolist()
    # Averaged limits suppose that the classes err as one. DeLong's errors tell how far they do.
    as_one = np.average(np.linalg.norm(errors, axis=1), weights=pairs)
    together = np.linalg.norm(np.average(errors, axis=0, weights=pairs))
    scale = float(together / as_one) if as_one else 1.0
    return Figure(value, value - scale * (value - low), value + scale * (high - value))
