"""Fit all pairs' SVMs on the folds, block by block."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..data.samples import Samples
from ..fitted.machine import SvmConfig
from ..options import Options
from ..runtime.workers import Job, Workers
from ..svm.cross_validation import Fits, fit_sets
from ..svm.problems import FitRows, Solving
from .pair_data import PairData
from .scheduler import Block, Scheduler


@dataclass(frozen=True)
class Fitter:
    table: np.ndarray
    samples: Samples
    scheduler: Scheduler
    tolerance: float

    @classmethod
    def of(cls, data: PairData, options: Options, workers: Workers) -> "Fitter":
        table, tolerance = data.features.table, options.recipe.tolerance(options.criterion)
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
