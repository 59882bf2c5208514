"""Fit the pairs' final SVMs on what selection chose for them, and write their records."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...predictor.description import Svm
from ..ensemble import Pair, Step
from ..options import Options, Recipe
from ..svm import final
from ..svm.final import Solution
from ..workers import Job, Workers
from .fitter import Fitter, PairData
from .forward import Path
from .strategies import Choice, SvmSpec


class FittedPair(NamedTuple):
    """The pair's history, and its part of the predictor."""

    record: Pair
    svms: tuple[Svm, ...]
    slope: float
    coefficients: np.ndarray
    intercept: float

    def mirrored(self) -> "FittedPair":
        svms = tuple(s._replace(coefficients=-s.coefficients, bias=-s.bias) for s in self.svms)
        record = self.record.mirrored()
        return FittedPair(record, svms, self.slope, -self.coefficients, -self.intercept)


def fit_pairs(
    data: PairData, fit: Fitter, options: Options, choice: Choice
) -> tuple[list[FittedPair], np.ndarray]:
    """With the support vectors that they share."""
    in_use = np.flatnonzero(choice.dims_in_use)
    workers = fit.scheduler.workers
    recipe = replace(options.recipe, balances_sides=data.samples.is_balanced)
    workers.stage("Training: {done} of {total} pairs", 1, len(data.pairs))
    tasks = [
        (svm, users, 1 / len(basis.svms))
        for basis, users in choice.bases_in_use
        for svm in basis.svms
    ]
    fit_all = partial(_solve, data, replace(fit, tolerance=recipe.final_tolerance), recipe)
    all_small = fit.scheduler.is_small and len(data.samples.rows) == data.all_rows.sum()
    fitted = workers.map(lambda task: fit_all(*task), tasks, all_small)
    workers.advance(len(data.pairs))  # work in other processes reports nothing
    support = np.zeros(len(data.classes), bool)
    for solution in (solution for each in fitted for solution in each.values()):
        support[solution.support] = True
    table, index_of = data.features.table[np.ix_(in_use, support)], support.cumsum() - 1

    def final_svm(svm: SvmSpec, pair: int, solution: Solution) -> Svm:
        dims = np.flatnonzero(svm.scales[pair, in_use])
        scales, support = svm.scales[pair, in_use[dims]], _compact(index_of[solution.support])
        weights, (kernel, _, gamma, *_) = solution.coefficients.astype(np.float32), svm.config
        return Svm(kernel, gamma, _compact(dims), scales, support, weights, solution.bias)

    pairs, width = [], len(in_use) * bool(choice.linear)
    for pair in data.pairs:
        own = [(svm, of[pair]) for (svm, *_), of in zip(tasks, fitted, strict=True) if pair in of]
        svms = tuple(final_svm(svm, pair, solution) for svm, solution in own)
        record = _record(data, choice, options.fixed, pair, all(each.converged for _, each in own))
        basis = choice.basis_of(pair)
        linear = basis.linear.coefficients[pair, in_use] if basis.linear else np.zeros(width)
        slope, intercept = basis.outcomes.slopes[pair], basis.outcomes.intercepts[pair]
        pairs.append(FittedPair(record, svms, slope, linear.astype(np.float32), intercept))
    return pairs, table


def _compact(indices: np.ndarray) -> np.ndarray:
    """Every SVM saves its own, so they take as few bytes as they can."""
    return indices.astype(np.min_scalar_type(indices.max(initial=0)))


def _solve(
    data: PairData, fit: Fitter, recipe: Recipe, svm: SvmSpec, users: np.ndarray, work: float
) -> dict[int, Solution]:
    """The SVM of each pair among `users`."""
    (config, scales), samples, table = svm, data.samples, data.features.table
    # Pairs whose sample holds all their rows are solved together, and the others one by one.
    together = users & (samples.sizes == data.all_rows) & (data.all_rows <= final.PART)
    solutions = {}
    if together.any():
        chosen = (scales * together[:, None])[:, None]
        fits = fit(chosen, config, sets=slice(-1, None), work=work * together.sum())
        for pair in np.flatnonzero(together).tolist():
            start, end = samples.starts[pair : pair + 2]
            indices = start + np.flatnonzero(fits.coefficients[0, start:end])
            bias, converged = float(fits.biases[pair, 0]), fits.converged[pair]
            solutions[pair] = Solution(
                samples.rows[indices], fits.coefficients[0, indices], bias, converged
            )

    large, workers = np.flatnonzero(users & ~together).tolist(), fit.scheduler.workers
    fit_large = partial(_fit_large, table, data.classes, data.weights, recipe, workers, work)
    heaviest = (samples.by_side(samples.fit_weights) / samples.by_side()).max(axis=1)
    jobs = [
        Job(partial(fit_large, data.code[p], SvmSpec(config, scales[p]), heaviest[p]), rows, 0)
        for p, rows in zip(large, data.all_rows[large], strict=True)
    ]
    return solutions | dict(zip(large, workers.run(jobs), strict=True))


def _fit_large(
    table: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    recipe: Recipe,
    workers: Workers,
    work: float,
    code: np.ndarray,
    svm: SvmSpec,
    heaviest: float,
) -> Solution:
    """`heaviest` is the mean weight of a row of the smaller side, in the pair's sample."""
    (config, scales), rows = svm, np.flatnonzero(code[classes])
    signs, weights = code[classes[rows]].astype(np.float32), weights[rows]
    if recipe.balances_sides:
        side = (signs > 0).astype(int)
        weights = weights * (weights.sum() / 2 / np.bincount(side, weights)[side])
        # The sample keeps a rare class whole, and thins the other. Its rows must weigh no more
        # now, or the SVM would fit them more closely than the one that was tuned and calibrated.
        weights *= min(1, heaviest / (np.bincount(side, weights) / np.bincount(side)).max())
    dims, bounds = np.flatnonzero(scales), config.C * weights
    points = table[np.ix_(dims, rows)] * scales[dims, None]
    solution = final.fit_svm(
        points,
        signs,
        bounds,
        config.kernel,
        config.gamma,
        recipe.final_tolerance,
        workers,
        work,
        recipe.final_duality_gap,
    )
    return solution._replace(support=rows[solution.support])


def _record(
    data: PairData, choice: Choice, fixed: tuple[int, ...], pair: int, solved: bool
) -> Pair:
    code, basis = data.code[pair], choice.basis_of(pair)
    found, short = choice.found[pair] if choice.found else None, choice.picks_alone
    picks = found.path.subset[len(fixed) :] if found else ()
    subset = tuple(dict.fromkeys((*fixed, *picks, *np.flatnonzero(basis.mass[pair]).tolist())))
    mass, searched = basis.mass[pair, list(subset)], data.samples.span(slice(pair, pair + 1))
    converged = [each.converged[pair] for each in (short, choice.whole) if each]
    converged += [not found or found.converged, solved]
    return Pair(
        sides=(tuple(np.flatnonzero(code > 0).tolist()), tuple(np.flatnonzero(code < 0).tolist())),
        rows=(int(data.class_rows @ (code > 0)), int(data.class_rows @ (code < 0))),
        searched_rows=int(data.copies[data.samples.rows[searched]].sum()),
        subset=subset,
        weights=tuple((mass / max(mass.sum(), 1e-300)).tolist()),
        picks=picks,
        stand_ins=found.stand_ins if found else None,
        steps=_steps(found.path) if found else (),
        chosen_steps=found.path.chosen if found else 0,
        start_score=1 - found.path.visited[0].loss if found else np.nan,
        picks_alone=short.outcomes.record(pair) if short and choice.tested_picks[pair] else None,
        whole=choice.whole.outcomes.record(pair),
        step_aucs=tuple(each.auc for each in found.path.visited[1:]) if found else (),
        whole_auc=float(choice.whole.outcomes.aucs[pair]),
        uses_picks_alone=bool(choice.uses_picks_alone[pair]),
        converged=all(converged),
    )


def _steps(path: Path) -> tuple[Step, ...]:
    return tuple(
        Step(
            (set(before.subset) ^ set(after.subset)).pop(),
            len(after.subset) > len(before.subset),
            float(1 - after.loss),
        )
        for before, after in pairwise(path.visited)
    )
