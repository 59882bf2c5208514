"""Choose the kernels, rounds of weighting, C and gamma, for all pairs at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..fitted.machine import SvmConfig
from ..svm.kernels import AUTOMATIC_KERNELS, KERNELS
from .study import Study, stretch_of
from .weights import RANKING_ROUND, Round, even_round, fixed_marks, insisting_on, learn_weights

CHOSEN = 3
SHORTLIST = 16
ROWS_FOR_THREADS = 2000
SLOPES = np.array([1, 1.5, 2.2, 3.3, 5, 7.5], np.float32)
ROWS_FOR_EQUAL_SAY = 30  # on each side; a smaller side's loss is too noisy to be scaled up


@dataclass(frozen=True)
class Tuned:
    configs: tuple[SvmConfig, ...]  # a pair's decision is the mean of their SVMs
    rounds: tuple[Round, ...]  # the weights of each
    values: np.ndarray  # that mean, held out; empty where nothing was tuned
    search_config: SvmConfig
    relevance: np.ndarray | None  # pairs by training sets by axes; None if all are candidates


class Trial(NamedTuple):
    config: SvmConfig
    weighting: Round
    values: np.ndarray  # held out
    loss: float


class _LossOfMean:
    """The logistic loss of some held-out values' mean, at the slope that suits it best."""

    def __init__(self, study: Study) -> None:
        samples = study.samples
        equal = (samples.by_side().min(axis=1) >= ROWS_FOR_EQUAL_SAY)[samples.pair_of]
        say = samples.informative * np.where(equal, samples.fit_weights, samples.weights)
        self._say, self._signs = say.astype(np.float32), samples.signs

    def __call__(self, *values: np.ndarray) -> float:
        margins = sum(values) * (self._signs / np.float32(len(values)))
        losses = np.multiply.outer(-SLOPES, margins.clip(-10, 5))
        np.log1p(np.exp(losses, out=losses), out=losses)
        return float(np.einsum("sr,r->s", losses, self._say).min())


def tune(study: Study, weighed_at: float, until: float) -> Tuned:
    options = study.options
    kernels = AUTOMATIC_KERNELS if options.kernel == "auto" else (options.kernel,)
    even = [even_round(study, _middling(study, kernel)) for kernel in kernels]
    if not options.recipe.tunes:
        return Tuned((even[0].config,), (even[0],), np.zeros(0), even[0].config, None)
    loss, rounds = _LossOfMean(study), {each.key: each for each in even}
    grids = [] if study.cap else list(even)
    trials: dict[SvmConfig, Trial] = {}
    if options.selection != "none":
        study.workers.stage("Weighing features", weighed_at, len(even))
        for tried in study.map(partial(_try_rounds, study, loss), even):
            rounds |= {each.weighting.key: each.weighting for each in tried}
            grids.append(min(tried, key=lambda each: each.loss).weighting)
            if not study.cap:  # or they had more features than are allowed
                trials |= {each.config: each for each in tried}

    study.workers.stage("Tuning", until, len(grids))
    for tried in study.map(partial(_try_grid, study, loss), grids):
        trials |= {each.config: each for each in tried}
    chosen = complementary(study, loss, trials.values())
    best = chosen[0].config
    ranking = rounds.get((best.kernel, max(best.rounds, RANKING_ROUND)))
    return Tuned(
        tuple(each.config for each in chosen),
        tuple(each.weighting for each in chosen),
        np.mean([each.values for each in chosen], axis=0),
        _for_search(study, best),
        ranking.relevance if ranking else None,
    )


def _middling(study: Study, kernel: str) -> SvmConfig:
    """What the user set, and middling values for the rest."""
    options, (cost, gamma) = study.options, KERNELS[kernel].middling
    relative = options.gamma == "auto" and KERNELS[kernel].gammas > 0
    return SvmConfig(
        kernel,
        cost if options.C == "auto" else float(options.C),
        gamma if options.gamma == "auto" else float(options.gamma),
        relative,
    )


def _for_search(study: Study, best: SvmConfig) -> SvmConfig:
    """No more flexible than middling: a close fit is slow, and makes the scores noisy."""
    middling = _middling(study, best.kernel)
    return middling._replace(C=min(best.C, middling.C), gamma=min(best.gamma, middling.gamma))


def _try_rounds(study: Study, loss: _LossOfMean, even: Round) -> list[Trial]:
    tried = learn_weights(study, even)
    return [Trial(each.config, each, values, loss(values)) for each, values in tried]


def _try_grid(study: Study, loss: _LossOfMean, current: Round) -> list[Trial]:
    """Each gamma and C, with these weights."""
    config, weights, kernel = current.config, current.weights, KERNELS[current.config.kernel]
    costs = kernel.costs if study.options.C == "auto" else (config.C,)
    steps = range(-(kernel.gammas // 2), kernel.gammas // 2 + 1) if config.relative else [0]
    gammas = [config.gamma * 3.0**step for step in steps]
    if study.cap:
        weights = insisting_on(study, weights, config.kernel, fixed_marks(study))
    stretch = stretch_of(weights, config, study.spread(config.kernel))
    fits = study.fit(stretch, config._replace(gamma=gammas[0]), costs, work=1, gammas=len(gammas))
    return [
        Trial(config._replace(C=cost, gamma=gamma), current, values, loss(values))
        for gamma, by_cost in zip(gammas, fits.values, strict=True)
        for cost, values in zip(costs, by_cost, strict=True)
    ]


def complementary(study: Study, loss: _LossOfMean, trials: Iterable[Trial]) -> list[Trial]:
    """The best trial, and then those that improve the mean most."""
    good = sorted(trials, key=lambda each: each.loss)[:SHORTLIST]
    chosen, few_rows = [good.pop(0)], len(study.samples.rows) < ROWS_FOR_THREADS
    while good and len(chosen) < CHOSEN:
        with_chosen = partial(loss, *(each.values for each in chosen))
        losses = study.workers.map(with_chosen, [each.values for each in good], alone=few_rows)
        chosen.append(good.pop(np.argmin(losses)))
    return chosen
