"""The training rows as weighting, tuning and search see them."""

from collections.abc import Callable, Sequence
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
from ..fitted.machine import SvmConfig
from ..options import Options
from ..runtime.workers import Item, Job, Result, Workers
from ..svm.cross_validation import FitRows, Fits, fit_sets
from ..svm.kernels import KERNELS

# Many pairs lend each other weights and settings, so they share the rows of so many full samples.
FULL_SAMPLES, LEAST_LIMIT = 150, 200
JOBS_FOR_EACH_WORKER = 3  # where there is work for them, so that workers finish together
# A block's work, in rows squared times axes. Less is not worth a call; more would stall progress.
LEAST_WORK, MOST_WORK = 2 * 10**6, 10**8


class Block(NamedTuple):
    """Pairs that compiled code takes in one call."""

    pairs: slice
    samples: Samples
    share: float  # of all work


class Study:
    def __init__(
        self,
        rows: Rows,
        features: Features,
        class_weights: np.ndarray,
        code: np.ndarray,
        options: Options,
        workers: Workers,
    ) -> None:
        self.features, self.code, self.options, self.workers = features, code, options, workers
        self.classes, self.copies = rows.classes, rows.copies
        self.weights = rows.weights * class_weights[rows.classes]
        if options.C == "auto":  # weights multiply C, and the costs on trial suit weights of one
            self.weights /= self.weights.mean()
        self.folds = Folds(rows, options.cv, options.seed, split_each_pair=not options.recipe.tunes)
        self.pairs = range(len(code))
        most = len(np.union1d(features.usable, options.fixed))
        self.cap = None if options.allows(most) else options.max_features
        if self.cap and options.selection == "none":
            raise ValueError(
                'selection="none" keeps all features, so it cannot honour max_features.'
            )
        self.converged = np.ones(len(code), bool)  # until a solve hits the step limit

        self.all_rows, limit = np.abs(code) @ self.folds.sizes, options.search_rows
        if np.minimum(self.all_rows, limit).sum() > FULL_SAMPLES * limit:
            limit = min(limit, max(FULL_SAMPLES * limit // len(code), LEAST_LIMIT))
        samples = Samples.draw(self.folds, code, rows.classes, self.weights, limit)
        self.samples = samples if not options.recipe.tunes else samples.balanced()
        self.shares = samples.by_pair(samples.weights) / samples.weights.sum()
        self.sets = len(samples.trains)
        # An axis costs about as much as a twentieth of the solver's steps.
        self._work = (samples.sizes + 30.0) ** 2 * (len(features.table) + 20)
        self.is_small = self._work.sum() < LEAST_WORK
        self._jobs = (
            1 if self.is_small or workers.count == 1 else JOBS_FOR_EACH_WORKER * workers.count
        )
        self.blocks = self.cut()

    def cut(self, jobs_for_each: int = 1) -> list[Block]:
        """Runs of pairs with about the same work. How they are cut never changes a result."""
        work, total = self._work, self._work.sum()
        most = np.clip(total / np.ceil(self._jobs / jobs_for_each), LEAST_WORK, MOST_WORK)
        firsts = np.unique((np.cumsum(work) - work / 2) // most, return_index=True)[1]
        runs = [slice(*ends) for ends in pairwise([*firsts.tolist(), len(work)])]
        return [Block(run, self.samples.part(run), work[run].sum() / total) for run in runs]

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """On threads, unless starting them would take longer than the work."""
        return self.workers.map(task, items, alone=self.is_small)

    def both(self, first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
        results: list[Any] = self.map(call, [first, second])
        return results[0], results[1]

    def run(self, jobs: Sequence[Job[Result]]) -> list[Result]:
        return self.workers.run(jobs, alone=self.is_small)

    def by_team(self, by_pair: np.ndarray) -> np.ndarray:
        """Sums over the pairs that choose together: each alone, or all for shared selection."""
        together = self.options.selection == "shared"
        return np.broadcast_to(by_pair.sum(axis=0), by_pair.shape) if together else by_pair

    @cached_property
    def variances(self) -> np.ndarray:
        """Pairs by axes."""
        samples, rows = self.samples, self.features.table.T.astype(float, order="C")
        shares = 1 / samples.sizes[samples.pair_of]
        averaging = csr_array((shares, samples.rows, samples.starts), (len(samples), len(rows)))
        means, squares = averaging @ rows, averaging @ np.square(rows, out=rows)
        variances = squares - means**2
        return np.where(variances > 1e-11 * squares, variances, 0)  # less is rounding

    def spread(self, kernel: str) -> np.ndarray:
        """What each axis adds to the kernel's distances."""
        return self.features.variance ** (KERNELS[kernel].power / 2)

    def own_spreads(self, kernel: str) -> np.ndarray:
        """The same among each pair's rows: pairs by axes."""
        return self.variances ** (KERNELS[kernel].power / 2)

    def fit(
        self,
        stretch: np.ndarray,
        config: SvmConfig,
        costs: Sequence[float] = (),
        sets: slice = slice(-1),
        start: np.ndarray | None = None,
        work: float = 0,
        **more: Any,
    ) -> Fits:
        """All pairs' SVMs on these training sets: by default the folds', for held-out values.

        `stretch` is pairs by training sets by axes; a single pair or set stands for all.
        """
        chosen, own = range(self.sets)[sets], stretch.shape[1] > 1
        # With few blocks, training sets that share no kernel are jobs of their own.
        step = 1 if own and len(self.blocks) < self._jobs / 2 else len(chosen)
        parts = [slice(first, first + step) for first in chosen[::step]]
        svm = config.kernel, config.gamma, costs or [config.C]
        more.setdefault("tolerance", self.options.recipe.tolerance(self.options.criterion))
        more["stop"] = self.workers.stop

        def job(block: Block, part: slice) -> Job[Fits]:
            rows = FitRows.of(self.features.table, block.samples, part)
            factors = stretch[block.pairs] if len(stretch) > 1 else stretch
            begin = None if start is None else start[part, self.samples.span(block.pairs)]
            call = partial(
                fit_sets, rows, factors[:, part] if own else factors, *svm, start=begin, **more
            )
            return Job(call, block.share, work * block.share / len(parts))

        done = self.run([job(block, part) for block in self.blocks for part in parts])
        fits = Fits.joined(done, len(parts))
        self.converged[~fits.converged] = False
        np.divide(fits.values, self.samples.times_tested.clip(1), out=fits.values)
        return fits


def stretch_of(weights: np.ndarray, config: SvmConfig, spread: np.ndarray) -> np.ndarray:
    """From weights by axis, on any scale, to the factors that the axes are multiplied by."""
    weights = weights.astype(np.float32, copy=False)
    if config.relative:
        total = np.einsum("...i,...i", weights, spread.astype(np.float32))
    else:  # a mean of one, so that gamma keeps its meaning
        total = weights.sum(axis=-1) / np.count_nonzero(weights, axis=-1).clip(1)
    shares = weights / np.maximum(total, 1e-12, dtype=np.float32)[..., None]
    return shares ** (1 / KERNELS[config.kernel].power)
