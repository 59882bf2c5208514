"""Fit the pairs' final SVMs on what selection chose for them, and write their records."""

from functools import partial
from itertools import pairwise

import numpy as np

from ..fitted.machine import Machine, SvmConfig
from ..fitted.pair import Pair, Step
from ..runtime.workers import Job, Workers
from ..svm import final
from ..svm.final import Solution
from ..svm.solver import TOLERANCE
from .forward import Path
from .strategies import Blueprint, Choice
from .study import Study


def fit_pairs(study: Study, choice: Choice) -> list[Pair]:
    study.workers.stage("Training: {done} of {total} pairs", 1, len(study.pairs))
    tasks = [
        (blueprint, users, 1 / len(basis.blueprints))
        for basis, users in choice.bases_in_use
        for blueprint in basis.blueprints
    ]
    fitted = study.workers.map(lambda task: _fit_machines(study, *task), tasks, _all_small(study))
    study.workers.advance(len(study.pairs))  # work in other processes reports nothing
    class_rows = np.bincount(study.classes, study.copies).astype(int)
    rows = np.stack([(study.code == side) @ class_rows for side in (1, -1)], axis=1)
    searched = study.samples.by_pair(study.copies[study.samples.rows]).astype(int)
    return [
        _record(study, choice, pair, [each[pair] for each in fitted if pair in each], *counts)
        for pair, *counts in zip(study.pairs, rows.tolist(), searched.tolist(), strict=True)
    ]


def _all_small(study: Study) -> bool:
    return study.is_small and len(study.samples.rows) == study.all_rows.sum()


def _fit_machines(
    study: Study, blueprint: Blueprint, users: np.ndarray, work: float
) -> dict[int, Machine]:
    """The SVM of each pair among `users`."""
    (config, stretch), samples, table = blueprint, study.samples, study.features.table
    tolerance = TOLERANCE if not study.options.recipe.tunes else 10 * TOLERANCE
    # Pairs whose sample holds all their rows are solved together, and the others one by one.
    together = users & (samples.sizes == study.all_rows) & (study.all_rows <= final.PART)
    axes = {pair: np.flatnonzero(stretch[pair]) for pair in np.flatnonzero(users).tolist()}
    solutions = {}
    if together.any():
        chosen, last = (stretch * together[:, None])[:, None], slice(-1, None)
        fits = study.fit(chosen, config, sets=last, work=work * together.sum(), tolerance=tolerance)
        for pair in np.flatnonzero(together).tolist():
            start, end = samples.starts[pair : pair + 2]
            places = start + np.flatnonzero(fits.coefficients[0, start:end])
            vectors = table.take(axes[pair], 0).take(samples.rows[places], 1)
            vectors *= stretch[pair, axes[pair], None]
            solutions[pair] = Solution(
                vectors, fits.coefficients[0, places], float(fits.biases[pair, 0])
            )

    large = np.flatnonzero(users & ~together).tolist()
    rows = table, study.classes, study.weights, study.options.recipe.tunes
    svm = config, tolerance, study.workers, work
    jobs = [
        Job(partial(_fit_large, *rows, study.code[p], stretch[p], *svm), study.all_rows[p], 0)
        for p in large
    ]
    for pair, (solution, converged) in zip(large, study.workers.run(jobs), strict=True):
        solutions[pair] = solution
        if not converged:
            study.converged[pair] = False
    columns = study.features.columns
    return {
        pair: Machine(*config[:3], columns[own], stretch[pair, own], *solutions[pair])
        for pair, own in axes.items()
    }


def _fit_large(
    table: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    balance: bool,
    code: np.ndarray,
    stretch: np.ndarray,
    config: SvmConfig,
    tolerance: float,
    workers: Workers,
    work: float,
) -> tuple[Solution, bool]:
    rows, axes = np.flatnonzero(code[classes]), np.flatnonzero(stretch)
    signs, weights = code[classes[rows]].astype(np.float32), weights[rows]
    if balance:
        side = (signs > 0).astype(int)
        weights = weights * (weights.sum() / 2 / np.bincount(side, weights)[side])
    points = table[np.ix_(axes, rows)] * stretch[axes, None]
    svm = config.kernel, config.gamma, tolerance
    return final.fit_svm(points, signs, config.C * weights, *svm, workers, work)


def _record(
    study: Study,
    choice: Choice,
    pair: int,
    machines: list[Machine],
    rows: list[int],
    searched_rows: int,
) -> Pair:
    code, fixed, alone = study.code[pair], study.options.fixed, bool(choice.uses_picks_alone[pair])
    basis = choice.picks_alone if choice.picks_alone and alone else choice.whole
    path = choice.found[pair].path if choice.found else None
    picks = path.subset[len(fixed) :] if path else ()
    subset = tuple(dict.fromkeys((*fixed, *picks, *np.flatnonzero(basis.mass[pair]).tolist())))
    mass = basis.mass[pair, list(subset)]
    return Pair(
        sides=(tuple(np.flatnonzero(code > 0).tolist()), tuple(np.flatnonzero(code < 0).tolist())),
        rows=(rows[0], rows[1]),
        searched_rows=searched_rows,
        subset=subset,
        weights=tuple((mass / max(mass.sum(), 1e-300)).tolist()),
        picks=picks,
        stand_ins=choice.found[pair].stand_ins if choice.found else None,
        steps=_steps(path) if path else (),
        chosen_steps=path.chosen if path else 0,
        start_score=1 - path.stops[0].loss if path else np.nan,
        picks_alone=choice.picks_alone.outcomes.record(pair) if choice.picks_alone else None,
        whole=choice.whole.outcomes.record(pair),
        uses_picks_alone=alone,
        converged=bool(study.converged[pair]),
        machines=tuple(machines),
        slope=float(basis.outcomes.slopes[pair]),
        intercept=float(basis.outcomes.intercepts[pair]),
    )


def _steps(path: Path) -> tuple[Step, ...]:
    return tuple(
        Step(
            (set(before.subset) ^ set(after.subset)).pop(),
            len(after.subset) > len(before.subset),
            float(1 - after.loss),
        )
        for before, after in pairwise(path.stops)
    )
