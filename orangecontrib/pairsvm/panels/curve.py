"""The curve of tested panels, the one to suggest, and the learner that makes that choice."""

from collections import deque
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral, Real
from threading import Lock
from typing import Self

import numpy as np
from Orange.classification import Model
from Orange.data import Domain, Table

from ..core.at_once import Task, at_once
from ..core.validation.figures import Validation
from ..core.validation.intervals import Figure
from ..core.validation.outer import ENOUGH_OF_A_CLASS, OuterFolds
from ..core.workers import progress_between
from ..learner import (
    PerPairSFSLearner,
    PerPairSFSModel,
    ProgressCallback,
    ValidatingLearner,
    fitted_and_tested,
)
from ..tables.concerns import Concern
from ..tables.held_out import Answers, HeldOut
from ..tables.settled import Settled
from .choosing import Limits, PanelSearch
from .memory import Memory
from .offer import MOST_FEATURES, NOTHING_VARIES, PanelFitter

NEGLIGIBLE = 0.01  # of a Brier score; a tiny gain may be steady enough to beat its error
# Each point costs a fit in every fold, and one feature more matters less in a larger panel.
EVERY_SIZE_UP_TO, GROWTH = 5, 1.4
START_SHARE = 0.3  # of a curve's time, before its first point
TOO_FEW_ROWS = "The data has too few rows to test a panel on.\nUse more rows."


def is_clearly_better(one: Validation, other: Validation) -> bool:
    """Whether its Brier score is lower by over a standard error, paired on the same rows.

    Classes weigh the same, as in balanced accuracy, but a small one only as its rows allow.
    """
    if not one.tested_rows or not other.tested_rows:
        return one.tested_rows > 0
    gains, weights = _losses(other) - _losses(one), _weights(one)
    gain = weights @ gains
    error = np.linalg.norm(np.bincount(one.units, weights * (gains - gain)))
    return bool(gain > max(error, NEGLIGIBLE))


def gaining(curve: Sequence[Validation]) -> list[int]:
    """The first point, and each that is clearly better than the last one listed."""
    indices = [0]
    for index, each in enumerate(curve):
        if is_clearly_better(each, curve[indices[-1]]):
            indices.append(index)
    return indices


def points_chosen_by_others(
    folds: OuterFolds, classes: Sequence[str], curve: Sequence[Sequence[Answers]]
) -> list[int]:
    """For each fold, the point that the other folds' answers choose.

    A point that is chosen for being high is partly high by luck: on 50 rows of noise, by 6 points.
    """
    chosen = []
    for fold in range(len(folds)):
        others = [[*answers[:fold], None, *answers[fold + 1 :]] for answers in curve]
        chosen.append(gaining([folds.validation(classes, answers) for answers in others])[-1])
    return chosen


def thinned(points: Sequence[Limits], also: Container[int]) -> list[Limits]:
    """Those of 1 to 5, 7, 10, 14, 20... features, from the smallest; the last; and `also`."""
    skipped = min(each.size for each in points) - 1
    sizes = list(range(1, EVERY_SIZE_UP_TO + 1))
    while sizes[-1] < max(each.size for each in points):
        sizes.append(round(GROWTH * sizes[-1]))
    return [
        each
        for each in points
        if each.size - skipped in sizes or each.size in also or each is points[-1]
    ]


def _losses(test: Validation) -> np.ndarray:
    return np.square(test.probabilities - np.eye(len(test.classes))[test.actual]).sum(axis=1)


def _weights(test: Validation) -> np.ndarray:
    by_class = np.minimum(list(test.class_units.values()), ENOUGH_OF_A_CLASS)[test.actual]
    weights = by_class * test.weights / np.bincount(test.actual, test.weights)[test.actual]
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Panel:
    """One tested point of the curve.

    Attributes
    ----------
    features : tuple of str
        As chosen on all rows, in their order.
    cost : float
        Without prices, the number of features.
    validation : Validation
        Each fold chose its own features for it: `fold_features`.
    """

    features: tuple[str, ...]
    cost: float
    validation: Validation = field(repr=False)
    fold_features: tuple[tuple[str, ...], ...] = field(repr=False)

    @property
    def balanced_accuracy(self) -> Figure:
        return self.validation.balanced_accuracy


def find_panels(
    data: Table,
    learner: PerPairSFSLearner | None = None,
    costs: Mapping[str, float] | None = None,
    max_features: int = MOST_FEATURES,
    *,
    budget: float | None = None,
    forced: Sequence[str] = (),
    excluded: Sequence[str] = (),
    progress_callback: ProgressCallback | None = None,
) -> list[Panel]:
    """Find and test the best panels of features, of rising size or cost.

    Parameters
    ----------
    data : Table
    learner, costs, max_features, budget, forced, excluded
        As in `PanelLearner`.
    progress_callback : callable or None
        It gets the share done and a message, and cancels by raising.

    Returns
    -------
    list of Panel
        The smallest or cheapest first.
    """
    chooser = PanelLearner(learner, max_features, budget, costs, forced, excluded)
    return PanelCurve(chooser, data, progress_callback).panels()


def suggested(panels: Sequence[Panel]) -> Panel:
    """Choose the panel that Feature Panel suggests.

    Parameters
    ----------
    panels : sequence of Panel
        As `find_panels` gives them.

    Returns
    -------
    Panel
        The last one that is a clear gain, by the paired Brier score of held-out rows.
    """
    return panels[gaining([each.validation for each in panels])[-1]]


class PanelLearner(ValidatingLearner):
    """Chooses a panel inside each fit, and gives `learner`'s model of just those features.

    Parameters
    ----------
    learner : PerPairSFSLearner or None
        Its `fixed_features` are forced in too.
    max_features : int or None
        The panel's size. With None, each fit draws the whole curve and takes the suggested panel.
    budget : float or None
        The most that the panel may cost.
    costs : dict or None
        {name: price}, for every feature that is not excluded.
    forced, excluded : sequence of str
        The names of the features that the panel must hold, and must not.
    """

    def __init__(
        self,
        learner: PerPairSFSLearner | None = None,
        max_features: int | None = None,
        budget: float | None = None,
        costs: Mapping[str, float] | None = None,
        forced: Sequence[str] = (),
        excluded: Sequence[str] = (),
    ) -> None:
        super().__init__()
        if not isinstance(learner, PerPairSFSLearner | None):
            raise ValueError(
                f"Feature Panel cannot use the learner '{getattr(learner, 'name', learner)}': "
                "it builds Per-Pair SFS OVO SVM models.\nConnect that learner, or none."
            )
        if not (max_features is None or (isinstance(max_features, Integral) and max_features > 0)):
            raise ValueError(f"max_features must be a whole number from 1, not {max_features!r}.")
        if budget is not None and not (isinstance(budget, Real) and budget >= 0):
            raise ValueError(f"The budget must be a number from 0, not {budget!r}.")
        self.learner = learner or PerPairSFSLearner()
        self.max_features: int | None = max_features
        self.budget: float | None = budget
        self.costs = costs
        self.forced, self.excluded = tuple(forced), tuple(excluded)
        self.name = "Feature Panel"

    def limited_to(self, panel: Panel) -> Self:
        """The learner that `panel` was tested with."""
        limited = copy(self)
        limited.max_features = len(panel.features)
        limited.budget = panel.cost if self.costs else None
        return limited

    def fitter(self, settled: Settled, memory: Memory | None = None) -> PanelFitter:
        return PanelFitter(settled, self.costs, self.forced, self.excluded, memory)

    @property
    def makes_picks(self) -> bool:
        return self.learner.makes_picks

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return self.learner.incompatibility_reason(domain)

    def __call__(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        if self.max_features is None:
            curve = PanelCurve(self, data, progress_callback, is_strict=False)
            return curve.fitter.model(suggested(curve.panels()).features, self)
        fitter = self.fitter(self.learner.settled(data))
        limits = fitter.offer.limits(self.max_features, self.budget)
        search = fitter.search(None, progress_between(progress_callback, 0, 0.7))[1]
        check = progress_callback and partial(progress_callback, 0.7, "Choosing the panel")
        panel = fitter.offer.names(search.choose(limits, check))
        return fitter.model(panel, self, progress_between(progress_callback, 0.7, 1))

    def held_out(self, data: Table) -> HeldOut:
        """Each fold chooses its own panel."""

        def around(learner: PerPairSFSLearner) -> PanelLearner:
            chooser = copy(self)
            chooser.learner = learner
            return chooser

        return self.learner.held_out(data, around)


class FoldPanels:
    """The panels that each fold chooses for itself, and their held-out records."""

    def __init__(self, fitter: PanelFitter) -> None:
        record = fitter.allowed.held_out()
        folds = record.folds
        # A class's only row or subject is never found, whatever is measured.
        units = [len(set(folds.units[folds.classes == k])) for k in range(len(record.classes))]
        if sum(count > 1 for count in units) < 2:
            raise ValueError(TOO_FEW_ROWS)
        self.fitter = fitter
        self.folds = replace(folds, weights=folds.weights * (np.take(units, folds.classes) > 1))
        self.searches: dict[int, PanelSearch] = {}
        self.all_features = replace(record, folds=self.folds, fit=self._start_search)

    def _start_search(self, fold: int, callback: ProgressCallback | None) -> Model:
        model, self.searches[fold] = self.fitter.search(self.folds.planned[fold].train, callback)
        return model

    def within(
        self, limits: Limits, picks: bool = False, by_fold: Mapping[int, Limits] | None = None
    ) -> HeldOut:
        """Some folds may have their own limits. Without `picks`, the same answers come sooner."""

        def fit(fold: int, callback: ProgressCallback | None) -> Model | None:
            self.all_features.result(fold, callback)
            if fold not in self.searches:
                return None
            own = (by_fold or {}).get(fold, limits)
            panel = self.searches[fold].choose(own, callback and partial(callback, 0, ""))
            train = self.folds.planned[fold].train
            return self.fitter.fold_model(self.fitter.offer.names(panel), train, picks, callback)

        return replace(self.all_features, fit=fit, stricter={}, keeps_models=picks)


class PanelCurve:
    """Tests panels of rising size or cost. Each fold makes the whole choice for itself.

    With `is_strict`, each panel also gets the stricter tests that the table calls for.
    Curves of the same data and learner may share a `memory`. `sizes` are never skipped.
    """

    def __init__(
        self,
        chooser: PanelLearner,
        data: Table,
        callback: ProgressCallback | None = None,
        is_strict: bool = True,
        memory: Memory | None = None,
        sizes: Container[int] = (),
    ) -> None:
        self.chooser, self.fitter = chooser, chooser.fitter(chooser.learner.settled(data), memory)
        self.offer, self.is_priced = self.fitter.offer, bool(chooser.costs)
        most = self.offer.limits(chooser.max_features, chooser.budget)
        self._own = FoldPanels(self.fitter)
        self.folds = self._own.folds
        self._stricter: dict[Concern, FoldPanels] = {}
        for concern, each in self.fitter.allowed.stricter().items() if is_strict else ():
            with suppress(ValueError):  # a feature that is forced in cannot be left out
                fitter = chooser.fitter(replace(each, data=data), memory)
                self._stricter[concern] = FoldPanels(fitter)
        self._callback = callback
        self._records: dict[Panel, HeldOut] = {}
        record = self._record(lambda each: each.all_features)
        tasks = [Task(partial(self._choose_points, most), 2), *record.needs(picks=False)]
        testing = progress_between(callback, 0, START_SHARE, "Testing all features")
        points, *_ = at_once(tasks, record.n_jobs, testing)
        self._sides = [pair.sides for pair in self.whole_model.ensemble.pairs]
        self.all_features = record.validation(None, self._sides)
        if not self.all_features.tested_rows:
            raise ValueError(self.all_features.fault or TOO_FEW_ROWS)
        # Other features may make up for a giveaway in the whole model, and not in a small panel.
        lower = {"giveaway", *(each.kind for each in self.all_features.stricter)}
        self._stricter = {key: each for key, each in self._stricter.items() if key.kind in lower}
        self.lone_classes = [name for name, n in self.all_features.class_units.items() if not n]
        if not points:
            raise ValueError(NOTHING_VARIES)
        self.limits = thinned(points, sizes)

    def _choose_points(self, most: Limits, callback: ProgressCallback | None) -> list[Limits]:
        model, self.search = self.fitter.search(None, progress_between(callback, 0, 0.5))
        self.whole_model = self.fitter.noted(model, self.chooser)  # of all rows and all features
        return self.search.rising_limits(most, callback and partial(callback, 0.5, ""))

    def panels(self, on_each: Callable[[], object] = lambda: None) -> list[Panel]:
        """One for each of `limits`. `on_each` is called, in turn, as soon as one is `tested`."""
        records = [self._record(partial(FoldPanels.within, limits=each)) for each in self.limits]
        waiting, turn = deque(records), Lock()

        def run(task: Task, callback: ProgressCallback | None) -> None:
            task.call(callback)
            with turn:
                while waiting and not waiting[0].needs(picks=False):
                    self._add(waiting.popleft())
                    on_each()

        # One queue, so that no core waits for the last fold of a point.
        tasks = [
            Task(partial(run, task))
            for number, record in enumerate(records, start=1)
            for task in record.needs(False, f"Testing panel {number} of {len(records)}")
        ]
        at_once(tasks, records[0].n_jobs, progress_between(self._callback, START_SHARE, 1))
        return self.tested

    def _add(self, record: HeldOut) -> None:
        limits, validation = self.limits[len(self._records)], record.validation(None, self._sides)
        searches = self.search, *(each for _, each in sorted(self._own.searches.items()))
        own, *of_folds = (self.offer.names(each.choose(limits)) for each in searches)
        self._records[Panel(own, limits.budget, validation, tuple(of_folds))] = record
        if limits is self.limits[-1] and not self.suggested.validation.tested_rows:
            raise ValueError(validation.fault)

    @property
    def tested(self) -> list[Panel]:
        return list(self._records)

    @cached_property
    def suggested(self) -> Panel:
        """Once the curve is whole."""
        return suggested(self.tested)

    def expected(self, panel: Panel) -> Validation:
        """What to expect of a panel. For the suggested one, that allows for its being suggested."""
        return self._expected(panel)[1]

    def _expected(self, panel: Panel) -> tuple[dict[int, Limits], Validation]:
        """With the limits of the folds that were tested at another point."""
        own: tuple[dict[int, Limits], Validation] = {}, panel.validation
        if (
            len(self._records) < len(self.limits)
            or panel is not self.suggested
            or len(self.folds) < 2
        ):
            return own
        return min(own, self._suggested_by_others, key=lambda each: each[1].balanced_accuracy.value)

    @cached_property
    def _suggested_by_others(self) -> tuple[dict[int, Limits], Validation]:
        tested = [panel for panel in self._records if panel.validation.tested_rows]
        curve = [self._records[panel].answers() for panel in tested]
        points = points_chosen_by_others(self.folds, self.all_features.classes, curve)
        by_fold = {fold: self._limits(tested[point]) for fold, point in enumerate(points)}
        mixed = self._own.within(self._limits(self.suggested), by_fold=by_fold)
        mixed.stricter = self._records[self.suggested].stricter
        return by_fold, mixed.validation(None, self._sides)

    def _limits(self, panel: Panel) -> Limits:
        return self.limits[self.tested.index(panel)]

    def model(self, panel: Panel, callback: ProgressCallback | None = None) -> PerPairSFSModel:
        """Of all rows, with what to expect of it as its validation."""
        within = partial(FoldPanels.within, limits=self._limits(panel), picks=True)
        record = within(self._own, by_fold=self._expected(panel)[0])
        record.stricter = {
            key: within(self._stricter[key]) for key in self._records[panel].stricter
        }
        fit = partial(self.fitter.model, panel.features, self.chooser.limited_to(panel))
        return fitted_and_tested(fit, record, self.chooser.learner.makes_picks, callback)

    def _record(self, of: Callable[[FoldPanels], HeldOut]) -> HeldOut:
        record = of(self._own)
        record.stricter = {concern: of(each) for concern, each in self._stricter.items()}
        return record
