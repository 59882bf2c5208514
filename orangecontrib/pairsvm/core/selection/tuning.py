"""Choose the kernels, rounds of weighting, C and gamma, for all pairs at once."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..fitted.machine import SvmConfig
from ..svm.kernels import AUTOMATIC_KERNELS, KERNELS
from .study import Study, stretch_of
from .weights import (
    RANKING_ROUND,
    Round,
    even_round,
    fixed_marks,
    insisting_on,
    learn_weights,
)

CHOSEN = 3
SHORTLIST = 16
ROWS_FOR_THREADS = 10**4
SLOPES = np.array([1, 1.5, 2.2, 3.3, 5, 7.5], np.float32)
ROWS_FOR_EQUAL_SAY = 30  # on each side; a smaller side's loss is too noisy to be scaled up


@dataclass(frozen=True)
class Tuned:
    configs: tuple[SvmConfig, ...]  # a pair's decision is the mean of their SVMs
    rounds: tuple[Round, ...]  # the weights of each
    values: np.ndarray  # that mean, held out; empty where nothing was tuned
    search_config: SvmConfig
    relevance: np.ndarray | None  # pairs by training sets by axes; None if all are candidates


def tune(study: Study, weighed_at: float, until: float) -> Tuned:
    options = study.options
    kernels = AUTOMATIC_KERNELS if options.kernel == "auto" else (options.kernel,)
    even = [even_round(study, _middling(study, kernel)) for kernel in kernels]
    if options.is_plain:
        return Tuned((even[0].config,), (even[0],), np.zeros(0), even[0].config, None)
    trials, rounds = Trials(study), {each.key: each for each in even}
    grids = [] if study.cap else list(even)
    if options.selection != "none":
        study.workers.stage("Weighing features", weighed_at, len(even))
        for tried in study.map(partial(learn_weights, study), even):
            rounds |= {each.key: each for each, _ in tried}
            best = trials.add({each.config: values for each, values in tried})
            grids.append(rounds[best.kernel, best.rounds])
    if study.cap:  # those trials had more features than are allowed
        trials = Trials(study)

    study.workers.stage("Tuning", until, len(grids))
    for grid in study.map(partial(_try_grid, study), grids):
        trials.add(grid)
    chosen = trials.complementary()
    ranking = rounds.get((chosen[0].kernel, max(chosen[0].rounds, RANKING_ROUND)))
    return Tuned(
        tuple(chosen),
        tuple(rounds[config.kernel, config.rounds] for config in chosen),
        trials.mean(chosen),
        _for_search(study, chosen[0]),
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


def _try_grid(study: Study, current: Round) -> dict[SvmConfig, np.ndarray]:
    """The held-out values of each gamma and C, with these weights."""
    config, weights, kernel = current.config, current.weights, KERNELS[current.config.kernel]
    costs = kernel.costs if study.options.C == "auto" else (config.C,)
    steps = range(-(kernel.gammas // 2), kernel.gammas // 2 + 1) if config.relative else [0]
    gammas = [config.gamma * 3.0**step for step in steps]
    if study.cap:
        weights = insisting_on(study, weights, config.kernel, fixed_marks(study))
    stretch = stretch_of(weights, config, study.spread(config.kernel))
    fits = study.fit(stretch, config._replace(gamma=gammas[0]), costs, work=1, gammas=len(gammas))
    return {
        config._replace(C=cost, gamma=gamma): values
        for gamma, by_cost in zip(gammas, fits.values, strict=True)
        for cost, values in zip(costs, by_cost, strict=True)
    }


class Trials:
    """The held-out values of the configurations tried so far."""

    def __init__(self, study: Study) -> None:
        self._study, samples = study, study.samples
        equal = (samples.by_side().min(axis=1) >= ROWS_FOR_EQUAL_SAY)[samples.pair_of]
        say = samples.informative * np.where(equal, samples.fit_weights, samples.weights)
        self._say = say.astype(np.float32)
        self._values: dict[SvmConfig, np.ndarray] = {}
        self._losses: dict[SvmConfig, float] = {}

    def add(self, values: dict[SvmConfig, np.ndarray]) -> SvmConfig:
        """Returns the best of these."""
        self._values |= values
        self._losses.update(zip(values, self._losses_with([], list(values)), strict=True))
        return min(values, key=self._losses.__getitem__)

    def mean(self, configs: list[SvmConfig]) -> np.ndarray:
        return np.mean([self._values[config] for config in configs], axis=0)

    def complementary(self) -> list[SvmConfig]:
        """The best configuration, and then those that improve the mean most."""
        good = sorted(self._losses, key=self._losses.__getitem__)[:SHORTLIST]
        chosen = [good.pop(0)]
        while good and len(chosen) < CHOSEN:
            chosen.append(good.pop(np.argmin(self._losses_with(chosen, good))))
        return chosen

    def _losses_with(self, chosen: list[SvmConfig], others: list[SvmConfig]) -> list[float]:
        """The logistic loss with each of `others` in the mean, at the slope that suits it best."""
        signs = self._study.samples.signs / np.float32(len(chosen) + 1)
        total = sum(self._values[config] for config in chosen)

        def loss(other: SvmConfig) -> float:
            losses = np.multiply.outer(
                -SLOPES, ((total + self._values[other]) * signs).clip(-10, 5)
            )
            np.log1p(np.exp(losses, out=losses), out=losses)
            return float(np.einsum("sr,r->s", losses, self._say).min())

        return self._study.workers.map(loss, others, alone=len(signs) < ROWS_FOR_THREADS)
