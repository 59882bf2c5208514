"""Choose the kernels, rounds of weighting, C and gamma, for all pairs at once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..data.samples import Samples
from ..ensemble import SvmConfig
from ..options import Options
from ..svm.kernels import AUTOMATIC_KERNELS, KERNELS
from ..workers import Workers
from .allowance import Allowance, dispersion_of, scales_of
from .fitter import Fitter
from .held_out import Outcomes, unit_losses
from .linear import LinearFit, LinearFitter
from .weights import RANKING_ROUND, Round, Trial, Weigher, even_round

CHOSEN = 3
SHORTLIST = 16
ROWS_FOR_THREADS = 2000
SLOPES = np.array([1, 1.5, 2.2, 3.3, 5, 7.5], np.float32)
ROWS_FOR_EQUAL_WEIGHT = 30  # on each side; a smaller side's loss is too noisy to be scaled up
COSTLY = 2 * 10**9  # the scheduler's work, from which weighting and tuning take many seconds
FAR_AHEAD = 0.5  # of the loss after one round; tuning seldom halves that

Scored = dict[SvmConfig, tuple[float, Trial]]  # each trial with its loss


@dataclass(frozen=True)
class Tuned:
    configs: tuple[SvmConfig, ...]  # a pair's decision is the mean of their SVMs
    rounds: tuple[Round, ...]  # the weights of each
    values: np.ndarray  # that mean, held out; empty where nothing was tuned
    search_config: SvmConfig
    # Pairs by training sets by dimensions; None if all are candidates.
    relevance: np.ndarray | None
    converged: np.ndarray  # by pair


class _LossOfMean:
    """The logistic loss of some held-out values' mean, at the slope that suits it best.

    Among trials it is the hinge loss. There an SVM that fits gives only each condition's majority,
    so the logistic loss would favour one too stiff to fit, which outvotes the smaller conditions.
    """

    def __init__(self, samples: Samples, are_trials: bool) -> None:
        self._are_trials = are_trials
        equal = (samples.by_side().min(axis=1) >= ROWS_FOR_EQUAL_WEIGHT)[samples.pair_of]
        weights = samples.informative * np.where(equal, samples.fit_weights, samples.weights)
        self._weights, self._signs = weights.astype(np.float32), samples.signs

    def __call__(self, *values: np.ndarray) -> float:
        margins = sum(values) * (self._signs / np.float32(len(values)))
        if self._are_trials:
            return float((self._weights * (1 - margins).clip(0)).sum())
        losses = np.multiply.outer(-SLOPES, margins.clip(-10, 5))
        np.log1p(np.exp(losses, out=losses), out=losses)
        return float(np.einsum("sr,r->s", losses, self._weights).min())

    def of_each(self, trials: Iterable[Trial]) -> Scored:
        return {trial.config: (self(trial.values), trial) for trial in trials}


def tune(weigher: Weigher, linear: LinearFitter | None, options: Options, until: float) -> Tuned:
    """Meanwhile fits the linear model on all features, if the pairs may use them all."""
    scheduler, in_full = weigher.fit.scheduler, partial(_tune_in_full, weigher, options, until)
    if linear is None or not weigher.allowance.allows_all:
        return in_full()
    if scheduler.work < COSTLY or options.selection == "none":
        # Python does much of the one's work, and compiled code the other's, so they share well.
        return scheduler.both(in_full, linear.on_all_features)[0]
    scheduler.workers.stage("Fitting the linear model", 0.1 * until)
    return _untuned_if_outclassed(weigher, options, linear.on_all_features(), until) or in_full()


def _tune_in_full(weigher: Weigher, options: Options, until: float) -> Tuned:
    fit, allowance, scheduler = weigher.fit, weigher.allowance, weigher.fit.scheduler
    kernels = AUTOMATIC_KERNELS if options.kernel == "auto" else (options.kernel,)
    even = [even_round(allowance.features, _middling(options, kernel)) for kernel in kernels]
    if not options.recipe.tunes:
        config, converged = even[0].config, np.ones(len(fit.samples), bool)
        return Tuned((config,), (even[0],), np.zeros(0), config, None, converged)
    loss = _LossOfMean(fit.samples, weigher.data.are_trials)
    grids, weighted = even, Scored()
    if options.selection != "none":
        # One kernel learns the weights for both, and the other is tried without any too.
        # Doing both with each takes a seventh longer, and gains only amid much noise: 0.4 points.
        scheduler.workers.stage("Weighing features", 0.5 * until)
        weighted = loss.of_each(weigher.learn(even[-1]))
        learnt = min(weighted.values(), key=lambda each: each[0])[1].weighting
        configs = (each.config._replace(rounds=learnt.config.rounds) for each in even)
        grids = [] if allowance.cap else even[:1]
        grids += [learnt._replace(config=config) for config in configs]

    scheduler.workers.stage("Tuning", until, len(grids))
    scored = {} if allowance.cap else dict(weighted)  # or they had more features than are allowed
    try_grid = partial(_try_grid, fit, allowance, options.C == "auto")
    for tried in scheduler.map(lambda weighting: loss.of_each(try_grid(weighting)), grids):
        scored |= tried
    chosen = complementary(loss, scored, scheduler.workers)
    best = chosen[0].config
    ranking = even[-1].config._replace(rounds=max(best.rounds, RANKING_ROUND))
    return Tuned(
        tuple(each.config for each in chosen),
        tuple(each.weighting for each in chosen),
        np.mean([each.values for each in chosen], axis=0),
        _for_search(options, best),
        weighted[ranking][1].weighting.relevance if weighted else None,
        np.all([each.converged for _, each in (*weighted.values(), *scored.values())], axis=0),
    )


def _untuned_if_outclassed(
    weigher: Weigher, options: Options, linear: LinearFit, until: float
) -> Tuned | None:
    """One round of weighting, if the linear model is far ahead even then."""
    data, config = weigher.data, _middling(options, AUTOMATIC_KERNELS[0])
    weigher.fit.scheduler.workers.stage("Weighing features", 0.3 * until)
    # That round asks whether a few features do better than all, so it needs only the heaviest.
    trials = replace(weigher, kept_weight=0.5).learn(even_round(data.features, config), [0, 1])

    def loss(trial: Trial) -> float:
        svms = Outcomes.of(data, trial.values, np.ones(len(data.pairs)), by_decision=False)
        return unit_losses(data, svms.log_odds).sum()

    best, relevance = min(trials, key=loss), trials[-1].weighting.relevance
    if unit_losses(data, linear.log_odds).sum() > FAR_AHEAD * loss(best):
        return None
    return Tuned((best.config,), (best.weighting,), best.values, config, relevance, best.converged)


def _middling(options: Options, kernel: str) -> SvmConfig:
    """What the user set, and middling values for the rest."""
    cost, gamma = KERNELS[kernel].middling
    return SvmConfig(
        kernel,
        cost if options.C == "auto" else float(options.C),
        gamma if options.gamma == "auto" else float(options.gamma),
        relative=options.gamma == "auto" and KERNELS[kernel].gammas > 0,
    )


def _for_search(options: Options, best: SvmConfig) -> SvmConfig:
    """No more flexible than middling: a close fit is slow, and makes the scores noisy."""
    middling = _middling(options, best.kernel)
    return middling._replace(C=min(best.C, middling.C), gamma=min(best.gamma, middling.gamma))


def _try_grid(fit: Fitter, allowance: Allowance, tunes_cost: bool, current: Round) -> list[Trial]:
    """Each gamma and C, with these weights."""
    config, weights, kernel = current.config, current.weights, KERNELS[current.config.kernel]
    costs = kernel.costs if tunes_cost else (config.C,)
    steps = range(-(kernel.gammas // 2), kernel.gammas // 2 + 1) if config.relative else [0]
    gammas = [config.gamma * 3.0**step for step in steps]
    if allowance.cap:
        weights = allowance.insisting_on(allowance.fixed, weights, config.kernel)
    scales = scales_of(weights, config, dispersion_of(allowance.features, config.kernel))
    fits = fit(scales, config._replace(gamma=gammas[0]), costs, work=1, gammas=len(gammas))
    return [
        Trial(config._replace(C=cost, gamma=gamma), current, values, fits.converged)
        for gamma, by_cost in zip(gammas, fits.values, strict=True)
        for cost, values in zip(costs, by_cost, strict=True)
    ]


def complementary(loss: _LossOfMean, scored: Scored, workers: Workers) -> list[Trial]:
    """The best trial, and then those that improve the mean most."""
    good = [trial for _, trial in sorted(scored.values(), key=lambda each: each[0])[:SHORTLIST]]
    chosen = [good.pop(0)]
    few_rows = len(chosen[0].values) < ROWS_FOR_THREADS
    while good and len(chosen) < CHOSEN:
        with_chosen = partial(loss, *(each.values for each in chosen))
        losses = workers.map(with_chosen, [each.values for each in good], alone=few_rows)
        chosen.append(good.pop(np.argmin(losses)))
    return chosen
