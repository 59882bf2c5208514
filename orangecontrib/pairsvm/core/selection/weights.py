"""Weigh each pair's features by how steeply its SVM's decision depends on them.

Weights are learnt anew in every fold, or all held-out values after this step would be optimistic.
Arrays are pairs by training sets by dimensions; a single pair or set stands for all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.features import Features
from ..data.statistics import group_means
from ..ensemble import SvmConfig
from .allowance import Allowance, dispersion_of, heaviest, mass_of, scales_of
from .fitter import Fitter, PairData

HIGHEST = 100  # so that a dimension which parts the classes perfectly leaves others some weight
TRIED_ROUNDS = (1, 2, 4)
RANKING_ROUND = 2  # after fewer, noise still ranks high
OWN_SHARE = 0.5  # of a pair's relevance; the rest is that of all pairs, which have seen more rows
KEPT_WEIGHT = 0.98
CHANCE_RATIO = 3  # Fisher's F that chance reaches now and then


def subject_ratios(table: np.ndarray, classes: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Fisher's F on the subjects' means: about one where only the subjects differ."""
    if not len(units):
        return np.zeros(len(table))
    _, first, unit_of = np.unique(units, return_index=True, return_inverse=True)
    subjects, class_of = (
        group_means(table.T, unit_of),
        np.unique(classes[first], return_inverse=True)[1],
    )
    centres, count = group_means(subjects, class_of)[class_of], class_of.max() + 1
    between = centres.var(axis=0) / max(count - 1, 1)
    within = (subjects - centres).var(axis=0) / max(len(subjects) - count, 1)
    return between / (within + between / HIGHEST + 1e-12)


class Round(NamedTuple):
    config: SvmConfig
    weights: np.ndarray  # zero for features that were dropped
    relevance: np.ndarray | None  # what the weights came from


class Trial(NamedTuple):
    """How a setting did with some weights."""

    config: SvmConfig
    weighting: Round
    values: np.ndarray  # held out
    converged: np.ndarray  # by pair, in all solves that led here


def even_round(features: Features, config: SvmConfig) -> Round:
    return Round(config, np.ones((1, 1, len(features.table)), np.float32), None)


@dataclass(frozen=True)
class Weigher:
    data: PairData
    fit: Fitter
    allowance: Allowance
    shared: bool  # whether all pairs get the same weights
    kept_weight: float = KEPT_WEIGHT  # the features that hold the rest are dropped in each round

    def learn(
        self, even: Round, tried: Sequence[int] = TRIED_ROUNDS, work: float = 1
    ) -> list[Trial]:
        """The weights after each of the `tried` numbers of rounds."""
        if (units := self.data.folds.units) is None:
            return self._run(even, tried, work)
        # From even weights, an SVM can learn to recognise a few subjects and never get past that.
        starts = even, Round(even.config, self._by_subjects(units), None)
        runs, samples = [self._run(start, tried, work / 2) for start in starts], self.data.samples
        loss_weights = samples.fit_weights * samples.informative

        def hinge_loss(trial: Trial) -> float:
            return (loss_weights * (1 - samples.signs * trial.values).clip(0)).sum()

        return min(runs, key=lambda run: min(map(hinge_loss, run)))

    def relevance(self, config: SvmConfig) -> np.ndarray | None:
        """For a search without tuning."""
        (last,) = self.learn(even_round(self.data.features, config), [RANKING_ROUND], work=0)
        return last.weighting.relevance

    def _by_subjects(self, units: np.ndarray) -> np.ndarray:
        """Weights that favour, steeply, the dimensions whose subjects differ between classes."""
        samples, table, classes = self.data.samples, self.data.features.table, self.data.classes
        by_set = [np.unique(samples.rows[each]) for each in samples.trains]
        ratios = [subject_ratios(table[:, rows], classes[rows], units[rows]) for rows in by_set]
        return ((CHANCE_RATIO + np.array([ratios])) ** 3).astype(np.float32)

    def _run(self, current: Round, tried: Sequence[int], work: float) -> list[Trial]:
        kept, fits, last, converged = [], None, max(tried), np.ones(len(self.data.pairs), bool)
        dispersion = dispersion_of(self.data.features, current.config.kernel)
        for number in range(last + 1):
            current = self._next_round(current.config, fits.gradients) if fits else current
            fits = self.fit(
                scales_of(current.weights, current.config, dispersion),
                current.config,
                sets=slice(None if number < last else -1),
                start=fits.coefficients if fits else None,
                work=work / (last + 1),
                gradients=number < last,
            )
            converged = converged & fits.converged
            if number in tried:
                kept.append(Trial(current.config, current, fits.values[0, 0], converged))
        return kept

    def _next_round(self, config: SvmConfig, gradients: np.ndarray) -> Round:
        features, allowance = self.data.features, self.allowance
        own = gradients / np.maximum(gradients.sum(axis=-1, keepdims=True), 1e-30)
        pooled = np.einsum("p,psa->sa", self.data.shares.astype(np.float32), own)
        if self.shared:
            own = pooled[None]
        # Damped by the power 3/4. Roots, unlike powers, round alike on all processors.
        root = np.sqrt(OWN_SHARE * own + (1 - OWN_SHARE) * pooled)
        weights = root * np.sqrt(root) + np.float32(1e-12)
        kept = heaviest(mass_of(features, weights, config.kernel), self.kept_weight)
        weights *= kept.take(features.owner, -1)
        if allowance.fixed.any() and not allowance.cap:
            weights = allowance.insisting_on(allowance.fixed, weights, config.kernel)
        return Round(config._replace(rounds=config.rounds + 1), weights, own)
