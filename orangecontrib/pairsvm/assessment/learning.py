"""Would more rows help? Each learner's held-out accuracy from growing shares of the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from Orange.classification import Learner
from Orange.data import Table

from ..core.validation.figures import Validation
from ..core.validation.intervals import UNKNOWN, Figure
from ..core.validation.outer import OuterFolds, inner_cv
from ..core.workers import ProgressCallback, progress_between
from ..learner import PerPairSFSLearner
from ..tables.concerns import Concern
from ..tables.held_out import HeldOut
from ..tables.order import NEIGHBOURS
from ..tables.settled import Settled
from .forecast import Trend

SHARES = 0.25, 0.4, 0.63  # of a fold's training rows, besides all of them
FURTHEST = 3  # times the table's rows
FEWEST_SIZES = 3  # that show a trend


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One learner's held-out accuracy against the rows that it learnt from.

    Attributes
    ----------
    name : str
    rows : list of int
        A fold's mean number of training rows, rising. Sizes that could not be fitted are left out.
    accuracy : list of Figure
        (value, low, high) for each of `rows`, at 95%.
    table_rows : int
        The size of the whole table.
    subjects : str or None
        The column whose rows stayed together. All sizes then count its values, and not rows.
    fault : str
        Why the curve is empty, if the learner failed.
    """

    name: str
    table_rows: int
    subjects: str | None
    tests: dict[int, Validation] = field(repr=False)  # by size
    fault: str = ""
    is_calibrated: bool = field(default=False, repr=False)  # known of our learner alone

    @property
    def rows(self) -> list[int]:
        return sorted(self.tests)

    @property
    def accuracy(self) -> list[Figure]:
        return [self.tests[size].accuracy for size in self.rows]

    def forecast(self, rows: float) -> Figure:
        """The accuracy to expect of a model that learns from so many rows, or subjects.

        Parameters
        ----------
        rows : number
            At most three times `table_rows`. More raise a ValueError.

        Returns
        -------
        Figure
            (value, low, high), at 95%. All are NaN if fewer than three sizes were tested.
        """
        if not 0 < rows <= FURTHEST * self.table_rows:
            raise ValueError(
                f"A forecast reaches from 1 to {FURTHEST * self.table_rows:,}, which is "
                f"{FURTHEST} times this table's size. Ask for a size in that range."
            )
        trend = self.trend()
        return trend.accuracy(rows) if trend else UNKNOWN

    def trend(self, of_class: str | None = None) -> Trend | None:
        """Of accuracy, or of one class's recall."""
        if len(self.tests) < FEWEST_SIZES:
            return None
        tests = [self.tests[size] for size in self.rows]
        actual, names = tests[-1].actual, tests[-1].classes
        mask = actual >= 0 if of_class is None else actual == names.index(of_class)
        if not mask.any():
            return None
        trend = Trend.of(self.rows, tests, mask)
        return trend.steadied(tests[-1]) if self.is_calibrated and of_class is None else trend


def learning_curves(data: Table, learners: Sequence[Learner]) -> list[LearningCurve]:
    """Test each learner on growing shares of the training rows, to see if more would help.

    All get the same folds, and the same table: the first `PerPairSFSLearner` among them, or else
    the default one, decides on subjects, copies and columns to leave out. If a stricter test
    scores clearly lower for any learner, all curves are those of that test.

    Parameters
    ----------
    data : Table
    learners : sequence of Learner
        Any of Orange's classifiers.

    Returns
    -------
    list of LearningCurve
        One for each learner, with `rows`, `accuracy` and `forecast(rows)`.

    Examples
    --------
    >>> from Orange.classification import KNNLearner
    >>> from Orange.data import Table
    >>> (curve,) = learning_curves(Table("iris"), [KNNLearner()])
    >>> curve.forecast(300).value > 0.9
    True
    """
    study = Study(data, learners)
    list(study.steps())
    return study.curves()


@dataclass(frozen=True, eq=False)
class Sampler:
    """Nested, stratified shares of each fold's training rows. None splits a unit."""

    settled: Settled

    @property
    def subjects(self) -> str | None:
        return None if self.settled.group_by == NEIGHBOURS else self.settled.group_by

    @cached_property
    def _entries(self) -> list[np.ndarray]:
        folds, random = self.settled.folds, np.random.default_rng(0)
        return [_entry_shares(folds, fold.train, random) for fold in folds]

    def rows(self, fold: int, share: float) -> np.ndarray:
        return self.settled.folds.planned[fold].train[self._entries[fold] <= share]

    def count(self, rows: np.ndarray) -> int:
        return len(np.unique(self.settled.folds.units[rows]) if self.subjects else rows)

    def size(self, share: float) -> int:
        counts = [self.count(self.rows(fold, share)) for fold in range(len(self.settled.folds))]
        return round(sum(counts) / len(counts))


def _entry_shares(folds: OuterFolds, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The share from which each row is used. A unit goes with its rarest class."""
    classes = folds.classes[rows]
    units = np.unique(folds.units[rows], return_inverse=True)[1]
    entries = np.empty(units.max() + 1)
    waiting = np.ones(len(entries), bool)
    for each in np.argsort(np.bincount(classes), kind="stable"):
        own = random.permutation(np.unique(units[(classes == each) & waiting[units]]))
        entries[own] = (np.arange(len(own)) + random.random()) / max(len(own), 1)
        entries[own[:1]], waiting[own] = 0, False  # no share lacks a class
    return entries[units]


class Study:
    """The curves as they grow. The largest size comes first, and decides which test counts."""

    def __init__(self, data: Table, learners: Sequence[Learner]) -> None:
        self.data, self.learners = data, list(learners)
        ours = (each for each in self.learners if isinstance(each, PerPairSFSLearner))
        self._settler = next(ours, PerPairSFSLearner())
        settled = self._settler.settled(data)
        self._samplers: dict[Concern | None, Sampler] = {None: Sampler(settled)}  # the usual test
        self._samplers |= {concern: Sampler(each) for concern, each in settled.stricter().items()}
        self.sampler = self._samplers[None]
        self.flattered: tuple[int, Validation] | None = None  # a learner, and its usual test
        self._whole: dict[int, dict[Sampler, HeldOut]] = {}  # by learner
        self._smaller: list[dict[int, Validation]] = [{} for _ in self.learners]
        self._faults: dict[int, str] = {}

    def steps(self, callback: ProgressCallback | None = None) -> Iterator[None]:
        """Yields after each point. `callback` cancels by raising, from then on."""
        points = list(product((1.0, *SHARES), range(len(self.learners))))
        costs = [share if share < 1 else len(self._samplers) for share, _ in points]
        ends = (np.cumsum([0, *costs]) / (sum(costs) or 1)).tolist()
        for (share, place), start, end in zip(points, ends, ends[1:], strict=False):
            if place in self._faults:
                continue
            message = f"Testing {self.learners[place].name}"
            part = progress_between(callback, start, end, message)
            try:
                if share == 1:
                    self._test_whole(place, part)
                else:
                    self._test_share(place, share, part)
            except Exception as fault:  # other add-ons' learners may raise anything
                if callback:
                    callback(end, message)
                if share == 1:  # a smaller share may just be too few rows for this learner
                    self._faults[place] = str(fault) or type(fault).__name__
            yield

    def _test_whole(self, place: int, callback: ProgressCallback | None) -> None:
        records = {each: self._record(each, place, 1) for each in self._samplers.values()}
        usual = records[self._samplers[None]]
        usual.stricter = {key: records[each] for key, each in self._samplers.items() if key}
        if not (test := usual.validation(callback)).tested_rows:
            raise ValueError(test.fault or "No row could be tested.\nAdd rows of each class.")
        self._whole[place] = records
        if not test.stricter:
            return
        lowest = test.stricter[0]
        if self.flattered is None or lowest.accuracy < self.flattered[1].stricter[0].accuracy:
            self.flattered = place, test
            self.sampler = next(
                sampler
                for concern, sampler in self._samplers.items()
                if concern and concern.kind == lowest.kind and lowest.column in concern.columns
            )

    def _test_share(self, place: int, share: float, callback: ProgressCallback | None) -> None:
        if (size := self.sampler.size(share)) not in self._smaller[place]:
            test = self._record(self.sampler, place, share).validation(callback)
            self._smaller[place][size] = test

    def _record(self, sampler: Sampler, place: int, share: float) -> HeldOut:
        settled, learner = sampler.settled, self.learners[place]

        def fit(fold: int, callback: ProgressCallback | None) -> Any:
            rows = sampler.rows(fold, share)
            if learner is self._settler:
                return settled.learner_for(rows)(settled.cases[rows], callback)
            if isinstance(learner, PerPairSFSLearner):
                shared = {k: settled.learner.params[k] for k in ("group_by", "accept_misread")}
                own = learner.with_params(cv=inner_cv(learner.params["cv"], rows), **shared)
                return own(settled.cases[rows], callback)
            return learner(settled.cases[rows])

        n_jobs = settled.n_jobs if learner is self._settler else 1  # others may not bear threads
        return replace(settled.held_out(), fit=fit, n_jobs=n_jobs, keeps_models=False)

    def curves(self) -> list[LearningCurve]:
        """As far as they are known. Nothing is fitted."""
        return [self._curve(place) for place in range(len(self.learners))]

    def _curve(self, place: int) -> LearningCurve:
        sampler, tests, fault = self.sampler, {}, self._faults.get(place, "")
        if place in self._whole:
            whole = self._whole[place][sampler].validation()
            tests = self._smaller[place] | {sampler.size(1): whole}
            # A size at which some fold failed does not compare with the others.
            tests = {n: t for n, t in tests.items() if 0 < t.tested_rows == whole.tested_rows}
            fault = whole.fault
        size = sampler.count(np.flatnonzero(sampler.settled.folds.classes >= 0))
        learner = self.learners[place]
        is_ours = isinstance(learner, PerPairSFSLearner)
        return LearningCurve(learner.name, size, sampler.subjects, tests, fault, is_ours)
