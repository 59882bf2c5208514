"""Cut the pairs into blocks of work, and spare small fits the cost of threads."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import call
from typing import Any, NamedTuple

import numpy as np

from ..data.samples import Samples
from ..runtime.workers import Item, Job, Result, Workers

JOBS_FOR_EACH_WORKER = 3  # where there is work for them, so that workers finish together
# A block's work, in rows squared times dimensions. Less is not worth a call; more stalls progress.
LEAST_WORK, MOST_WORK = 2 * 10**6, 10**8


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
