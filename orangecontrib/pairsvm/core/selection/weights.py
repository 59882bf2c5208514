"""Weigh each pair's features by how steeply its SVM's decision depends on them.

Weights are learnt anew in every fold, or all held-out values after this step would be too hopeful.
Arrays are pairs by training sets by axes or features; a single pair or set stands for all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.subjects import subject_ratios
from ..fitted.machine import SvmConfig
from ..svm.cross_validation import Fits
from .study import Study, stretch_of

TRIED_ROUNDS = (1, 2, 4)
RANKING_ROUND = 2  # after fewer, noise still ranks high
OWN_SHARE = 0.5  # of a pair's relevance; the rest is that of all pairs, which have seen more rows
KEPT_WEIGHT = 0.98
CHANCE_RATIO = 3  # Fisher's F that chance reaches now and then
# The least weight of a pick or a fixed feature, as a share of the mean weight.
LEAST, LEAST_UNDER_CAP = 0.25, 0.5


@dataclass(frozen=True)
class Round:
    config: SvmConfig
    weights: np.ndarray  # zero for features that were dropped
    relevance: np.ndarray | None  # what the weights came from

    @property
    def key(self) -> tuple[str, int]:
        return self.config.kernel, self.config.rounds


def even_round(study: Study, config: SvmConfig) -> Round:
    return Round(config, np.ones((1, 1, len(study.features.table)), np.float32), None)


def learn_weights(
    study: Study, even: Round, tried: Sequence[int] = TRIED_ROUNDS, work: float = 1
) -> list[tuple[Round, np.ndarray]]:
    """The weights after each of the `tried` numbers of rounds, with their held-out values."""
    if study.folds.units is None:
        return _run_rounds(study, even, tried, work)
    # From even weights, an SVM can learn to recognise a few subjects and never get past that.
    starts = even, Round(even.config, _by_subjects(study), None)
    runs = [_run_rounds(study, start, tried, work / 2) for start in starts]
    say, signs = study.samples.fit_weights * study.samples.informative, study.samples.signs
    return min(runs, key=lambda run: min((say * (1 - signs * v).clip(0)).sum() for _, v in run))


def rank_features(study: Study, config: SvmConfig) -> np.ndarray | None:
    """Only the relevance, for a search without tuning."""
    ((last, _),) = learn_weights(study, even_round(study, config), [RANKING_ROUND], work=0)
    return last.relevance


def _by_subjects(study: Study) -> np.ndarray:
    """Weights that favour, steeply, the axes whose subjects' means differ between classes."""
    samples, table, units = study.samples, study.features.table, study.folds.units
    assert units is not None
    by_set = [np.unique(samples.rows[each]) for each in samples.trains]
    ratios = [subject_ratios(table[:, rows], study.classes[rows], units[rows]) for rows in by_set]
    return ((CHANCE_RATIO + np.array([ratios])) ** 3).astype(np.float32)


def _run_rounds(
    study: Study, current: Round, tried: Sequence[int], work: float
) -> list[tuple[Round, np.ndarray]]:
    kept, fits, last = [], None, max(tried)
    for number in range(last + 1):
        current = _next_round(study, current, fits) if fits else current
        fits = study.fit(
            stretch_of(current.weights, current.config, study.spread(current.config.kernel)),
            current.config,
            sets=slice(None if number < last else -1),
            start=fits.coefficients if fits else None,
            work=work / (last + 1),
            slopes=number < last,
        )
        if number in tried:
            kept.append((current, fits.values[0, 0]))
    return kept


def _next_round(study: Study, current: Round, fits: Fits) -> Round:
    own = fits.slopes / np.maximum(fits.slopes.sum(axis=-1, keepdims=True), 1e-30)
    pooled = np.einsum("p,psa->sa", study.shares.astype(np.float32), own)
    if study.options.selection == "shared":
        own = pooled[None]
    # Damped by the power 3/4. Roots, unlike powers, round alike on all processors.
    root = np.sqrt(OWN_SHARE * own + (1 - OWN_SHARE) * pooled)
    weights = root * np.sqrt(root) + np.float32(1e-12)
    config = current.config._replace(rounds=current.config.rounds + 1)
    weights *= heaviest(mass_of(study, weights, config.kernel), KEPT_WEIGHT).take(
        study.features.owner, -1
    )
    if study.options.fixed and not study.cap:
        weights = insisting_on(study, weights, config.kernel, fixed_marks(study))
    return Round(config, weights, own)


def fixed_marks(study: Study) -> np.ndarray:
    return study.features.marks([study.options.fixed])[None]


def mass_of(study: Study, weights: np.ndarray, kernel: str) -> np.ndarray:
    """Each feature's share of the kernel's distances."""
    mass = study.features.add_up(weights * study.spread(kernel).astype(np.float32))
    return mass / np.maximum(mass.sum(axis=-1, keepdims=True), 1e-30)


def heaviest(mass: np.ndarray, share: float) -> np.ndarray:
    """Marks the features that together hold this share of the weight."""
    rising = np.sort(mass, axis=-1)
    dropped = (rising.cumsum(axis=-1) < 1 - share).sum(axis=-1, keepdims=True)
    return mass >= np.take_along_axis(rising, dropped.clip(max=mass.shape[-1] - 1), axis=-1)


def topped_up(study: Study, mass: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Marks the `wanted` features and, up to the cap, the heaviest others."""
    mass = np.where(wanted, 2, mass)
    marks, order = np.zeros(mass.shape, bool), np.argsort(-mass, axis=-1, kind="stable")
    np.put_along_axis(marks, order[..., : study.cap], True, axis=-1)
    return marks & (mass > 0)


def insisting_on(study: Study, weights: np.ndarray, kernel: str, wanted: np.ndarray) -> np.ndarray:
    """Weights that hold the `wanted` features and honour the cap."""
    if study.cap:
        wanted = topped_up(study, mass_of(study, weights, kernel), wanted)
    wanted = wanted.take(study.features.owner, -1)
    if study.cap:
        weights = weights * wanted
    usual = weights.sum(axis=-1) / np.count_nonzero(weights, axis=-1).clip(1)
    least = usual * (LEAST_UNDER_CAP if study.cap else LEAST) + (usual == 0)
    return np.where(wanted, np.maximum(weights, least[..., None], dtype=np.float32), weights)
