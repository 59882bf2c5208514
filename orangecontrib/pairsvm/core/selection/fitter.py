"""Fit all pairs' SVMs on the folds, block by block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from operator import call
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..data.features import Features
from ..data.folds import Folds
from ..data.rows import Rows
from ..data.samples import Samples
from ..data.together import can_be_counted
from ..ensemble import SvmConfig
from ..options import Options
from ..svm.cross_validation import Fits, fit_sets
from ..svm.kernels import KERNELS
from ..svm.problems import FitRows, Solving
from ..workers import Item, Job, Result, Workers

# Many pairs lend each other weights and settings, so they share the rows of so many full samples,
# down to so many rows each. First come the steps that cost least accuracy.
SHARED_SAMPLES = (10, 650), (150, 200)
ROWS_AT_TOLERANCE = 150
JOBS_FOR_EACH_WORKER = 3  # where there is work for them, so that workers finish together
# A block's work, in rows squared times dimensions. Less is not worth a call; more stalls progress.
LEAST_WORK, MOST_WORK = 2 * 10**6, 10**8


class PairData:
    def __init__(
        self,
        rows: Rows,
        features: Features,
        class_weights: np.ndarray,
        code: np.ndarray,
        options: Options,
    ) -> None:
        self.features, self.code, self.pairs = features, code, range(len(code))
        self.classes, self.copies = rows.classes, rows.copies
        self.class_rows = np.bincount(rows.classes, rows.copies)
        self.weights = rows.weights * class_weights[rows.classes]
        if options.C == "auto":  # weights multiply C, and the costs on trial suit weights of one
            self.weights /= self.weights.mean()
        self.folds = Folds(rows, options.cv, options.seed, options.recipe.splits_each_pair)
        self.all_rows, limit = np.abs(code) @ self.folds.sizes, options.search_rows
        for full_samples, least in SHARED_SAMPLES:
            if np.minimum(self.all_rows, limit).sum() > (
                room := full_samples * options.search_rows
            ):
                limit = min(limit, max(room // len(code), least))
        samples = Samples.draw(self.folds, code, rows.classes, self.weights, limit)
        # Among trials an SVM only names each condition's majority, which balancing would move.
        self.are_trials = options.recipe.tunes and can_be_counted(rows.X, rows.classes)
        balances = options.recipe.balances_sides and not self.are_trials
        self.samples = samples.balanced() if balances else samples
        self.shares = samples.by_pair(samples.weights) / samples.weights.sum()
        self.sets = len(samples.trains)

    @cached_property
    def variances(self) -> np.ndarray:
        """Pairs by dimensions."""
        samples, rows = self.samples, self.features.table.T.astype(float, order="C")
        shares = 1 / samples.sizes[samples.pair_of]
        averaging = csr_array((shares, samples.rows, samples.starts), (len(samples), len(rows)))
        means, squares = averaging @ rows, averaging @ np.square(rows, out=rows)
        variances = squares - means**2
        return np.where(variances > 1e-11 * squares, variances, 0)  # less is rounding

    def dispersions(self, kernel: str) -> np.ndarray:
        """What each dimension adds to the kernel's distances among a pair's rows."""
        return self.variances ** (KERNELS[kernel].power / 2)


class Block(NamedTuple):
    """Pairs that compiled code takes in one call."""

    pairs: slice
    samples: Samples
    share: float  # of all work


class Scheduler:
    def __init__(self, samples: Samples, dims: int, workers: Workers) -> None:
        self._samples, self.workers = samples, workers
        # A dimension costs about as much as a twentieth of the solver's steps.
        self._work = (samples.sizes + 30.0) ** 2 * (dims + 20)
        self.work = self._work.sum()
        self.is_small = self.work < LEAST_WORK
        alone = self.is_small or workers.count == 1
        self.jobs = 1 if alone else JOBS_FOR_EACH_WORKER * workers.count
        self.blocks = self.cut()

    def cut(self, jobs_for_each: int = 1) -> list[Block]:
        """Runs of pairs with about the same work. How they are cut never changes a result."""
        work, total = self._work, self.work
        most = np.clip(total / np.ceil(self.jobs / jobs_for_each), LEAST_WORK, MOST_WORK)
        firsts = np.unique((np.cumsum(work) - work / 2) // most, return_index=True)[1]
        runs = [slice(*ends) for ends in pairwise([*firsts.tolist(), len(work)])]
        return [Block(run, self._samples.part(run), work[run].sum() / total) for run in runs]

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self.workers.map(task, items, alone=self.is_small)

    def both(self, first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
        results: list[Any] = self.map(call, [first, second])
        return results[0], results[1]

    def run(self, jobs: Sequence[Job[Result]]) -> list[Result]:
        return self.workers.run(jobs, alone=self.is_small)


@dataclass(frozen=True)
class Fitter:
    table: np.ndarray
    samples: Samples
    scheduler: Scheduler
    tolerance: float

    @classmethod
    def of(cls, data: PairData, options: Options, workers: Workers) -> "Fitter":
        table, tolerance = data.features.table, options.recipe.tolerance(options.criterion)
        if options.recipe.tunes and not data.are_trials:  # more rows average more error away
            tolerance *= float(np.clip(data.samples.sizes.mean() / ROWS_AT_TOLERANCE, 1, 4))
        return cls(table, data.samples, Scheduler(data.samples, len(table), workers), tolerance)

    def __call__(
        self,
        scales: np.ndarray,
        config: SvmConfig,
        costs: Sequence[float] = (),
        sets: slice = slice(-1),
        start: np.ndarray | None = None,
        work: float = 0,
        **more: Any,
    ) -> Fits:
        """On these training sets: by default the folds', for held-out values.

        `scales` is pairs by training sets by dimensions; a single pair or set stands for all.
        """
        scheduler, blocks = self.scheduler, self.scheduler.blocks
        chosen, own = range(len(self.samples.trains))[sets], scales.shape[1] > 1
        # With few blocks, training sets that share no kernel are jobs of their own.
        step = 1 if own and len(blocks) < scheduler.jobs / 2 else len(chosen)
        parts = [slice(first, first + step) for first in chosen[::step]]
        solving = Solving.of(config.kernel, config.gamma, self.tolerance, scheduler.workers.stop)
        fit = partial(fit_sets, solving=solving, costs=costs or [config.C], **more)

        def job(block: Block, part: slice) -> Job[Fits]:
            rows = FitRows.of(self.table, block.samples, part)
            factors = scales[block.pairs] if len(scales) > 1 else scales
            begin = None if start is None else start[part, self.samples.span(block.pairs)]
            call = partial(fit, rows, factors[:, part] if own else factors, start=begin)
            return Job(call, block.share, work * block.share / len(parts))

        done = scheduler.run([job(block, part) for block in blocks for part in parts])
        fits = Fits.joined(done, len(parts))
        np.divide(fits.values, self.samples.times_tested.clip(1), out=fits.values)
        return fits
