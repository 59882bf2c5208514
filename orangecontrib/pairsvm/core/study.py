"""The training rows as tuning and search see them."""

from collections.abc import Sequence

import numpy as np

from .kernels import Setting
from .options import Options
from .sampling import Sample, Sampler
from .scaling import Features
from .search import Subset
from .solver import TOLERANCE
from .validation import Validation, cross_validate
from .workers import Workers

MOST_ROWS_KEPT = 10**6  # over all problems' samples, at 30 bytes each


class Overall:
    """Validations of the binary problems, added up row by row."""

    def __init__(self, rows: int) -> None:
        self.loss = self.mistakes = self.hinge = self.share = 0.0
        self.row_losses = np.zeros(rows)

    def add(self, sample: Sample, share: float, validation: Validation) -> None:
        self.share += share
        self.loss += share * validation.loss
        self.mistakes += share * validation.mistakes
        self.hinge += share * validation.hinge
        self.row_losses[sample.rows] += share * validation.row_losses


class Study:
    def __init__(
        self,
        features: Features,
        classes: np.ndarray,
        weights: np.ndarray,
        code: np.ndarray,
        options: Options,
        workers: Workers,
    ) -> None:
        self.features, self.classes, self.weights, self.code = features, classes, weights, code
        self.options, self.workers = options, workers
        self.problems = range(len(code))
        self.all_features = tuple(sorted({*features.usable, *options.fixed}))
        random = np.random.RandomState(options.seed)
        self.sampler = Sampler(classes, weights, options.cv, options.search_rows, random)
        self._samples: dict[int, Sample] = {}
        sizes, rows = np.empty(len(code)), 0
        for problem in self.problems:
            workers.check()
            sample = self.sample(problem)
            sizes[problem], rows = sample.weights.sum(), rows + len(sample.rows)
            # Others are drawn anew each time. A splitter might not give the same folds again.
            if rows <= MOST_ROWS_KEPT or hasattr(options.cv, "split"):
                self._samples[problem] = sample
        self.shares: list[float] = (sizes / sizes.sum()).tolist()

    def sample(self, problem: int) -> Sample:
        return self._samples.get(problem) or self.sampler.sample(self.code[problem])

    def validate(self, problem: int, subset: Subset, setting: Setting) -> Validation:
        return self.validate_sample(self.sample(problem), self.features.columns_of(subset), setting)

    def validate_sample(
        self,
        sample: Sample,
        chosen: np.ndarray,
        setting: Setting,
        give_up_above: float = np.inf,
        criterion: str | None = None,
    ) -> Validation:
        self.workers.check()
        # A mean of hinge losses averages the solver's error away; a count of mistakes does not.
        tolerance = 10 * TOLERANCE if self.options.criterion == "margin" else TOLERANCE
        criterion = criterion or self.options.criterion
        return cross_validate(
            self.features.columns, chosen, sample, setting, criterion, tolerance, give_up_above
        )

    def validate_all(
        self, chosen: Sequence[np.ndarray], setting: Setting, criterion: str, give_up_above: float
    ) -> Overall:
        """The sum over all problems, each on its own `chosen` columns."""
        total = Overall(len(self.classes))
        for problem, share, columns in zip(self.problems, self.shares, chosen, strict=True):
            sample = self.sample(problem)
            left = (give_up_above + 2e-9 - total.loss) / share
            total.add(
                sample, share, self.validate_sample(sample, columns, setting, left, criterion)
            )
            if total.loss > give_up_above + 1e-9:
                total.loss /= min(1.0, total.share)
                break
        total.loss = round(total.loss, 10)
        return total
