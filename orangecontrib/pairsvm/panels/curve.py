"""The curve of tested panels, the one to suggest, and the learner that makes that choice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import cycle
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from Orange.classification import Learner, Model
from Orange.data import Domain, Table

from ..core.validation.figures import Validation
from ..core.validation.intervals import Figure
from ..core.validation.outer import ENOUGH_OF_A_CLASS, OuterFolds
from ..core.workers import Workers
from ..learner import PerPairSFSLearner, PerPairSFSModel, ProgressCallback, RefusesArrays
from ..tables.testing import FoldFitter, answers_of, progress_between
from .choosing import Limits, PanelSearch
from .offer import MOST_FEATURES, NOTHING_VARIES, PanelFitter

# Each fold's held-out probabilities, or why it failed.
FoldAnswers = Sequence[np.ndarray | str | None]

NEGLIGIBLE = 0.01  # of a Brier score; a tiny gain may be steady enough to beat its error
START_SHARE = 0.1  # of a curve's time, before its first point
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
    places = [0]
    for place, each in enumerate(curve):
        if is_clearly_better(each, curve[places[-1]]):
            places.append(place)
    return places


def points_chosen_by_others(
    folds: OuterFolds, classes: Sequence[str], curve: Sequence[FoldAnswers]
) -> list[int]:
    """For each fold, the point that the other folds' answers choose.

    A point that is chosen for being high is partly high by luck: on 50 rows of noise, by 6 points.
    """
    chosen = []
    for fold in range(len(folds)):
        others = [[*answers[:fold], None, *answers[fold + 1 :]] for answers in curve]
        chosen.append(gaining([folds.validation(classes, answers) for answers in others])[-1])
    return chosen


def _losses(test: Validation) -> np.ndarray:
    return np.square(test.probabilities - np.eye(len(test.classes))[test.actual]).sum(axis=1)


def _weights(test: Validation) -> np.ndarray:
    by_class = np.minimum(list(test.class_units.values()), ENOUGH_OF_A_CLASS)[test.actual]
    weights = by_class * test.weights / np.bincount(test.actual, test.weights)[test.actual]
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Panel:
    """`features` were chosen on all rows. In `validation`, each fold chose its own."""

    features: tuple[str, ...]
    cost: float  # without prices, the number of features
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
    """Panels of each size, the smallest or cheapest first. The keywords are `PanelLearner`'s."""
    chooser = PanelLearner(learner, max_features, budget, costs, forced, excluded)
    return list(PanelCurve(chooser, data, progress_callback).panels())


def suggested(panels: Sequence[Panel]) -> Panel:
    """The last panel that is a clear gain, by the paired Brier score of held-out rows."""
    return panels[gaining([each.validation for each in panels])[-1]]


class PanelLearner(RefusesArrays, Learner):
    """Chooses a panel inside each fit, and gives `learner`'s model of just those features.

    The panel has `max_features` features, or as many as `budget` buys. With None, the fit draws
    the whole curve and takes the suggested panel. `costs` is {name: price}. `forced` and
    `excluded` hold names; the learner's `fixed_features` are forced in too.
    """

    __returns__ = PerPairSFSModel
    supports_weights = True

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
        # For a suggested size: what each fold of a new validation must use in its place.
        self.fold_choosers: list[PanelLearner] = []

    def limited_to(self, panel: Panel) -> Self:
        """The learner that `panel` was tested with."""
        limited = copy(self)
        limited.max_features = len(panel.features)
        limited.budget = panel.cost if self.costs else None
        return limited

    def fitter(self, data: Table) -> PanelFitter:
        return PanelFitter(self.learner, data, self.costs, self.forced, self.excluded)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return self.learner.incompatibility_reason(domain)

    def __call__(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        if self.max_features is None:
            curve = PanelCurve(self, data, progress_callback)
            return curve.fitter.model(suggested(list(curve.panels())).features, self)
        fitter = self.fitter(data)
        limits = fitter.offer.limits(self.max_features, self.budget)
        search = fitter.search(None, progress_between(progress_callback, 0, 0.7))[1]
        check = progress_callback and partial(progress_callback, 0.7, "Choosing the panel")
        panel = fitter.offer.names(search.choose(limits, check))
        return fitter.model(panel, self, progress_between(progress_callback, 0.7, 1))

    def fit_storage(self, data: Table) -> PerPairSFSModel:
        return self(data)

    def validated(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """The model that `learner(data)` gives, with a `validation` that repeats the choice."""
        model = self(data, progress_between(progress_callback, 0, 0.2))
        model.validation = self.validate(model, data, progress_between(progress_callback, 0.2, 1))
        return model

    def validate(
        self,
        model: PerPairSFSModel,
        data: Table,
        callback: ProgressCallback | None = None,
        fit: FoldFitter | None = None,
    ) -> Validation:
        return self.learner.validate(model, data, callback, fit or self.fold_fitter(model.group_by))

    def fold_fitter(self, group_by: str | None) -> FoldFitter:
        """For one validation: it chooses a panel anew in each fold, in their order."""
        choosers = cycle(self.fold_choosers or [self])

        def fit(data: Table, rows: np.ndarray, callback: ProgressCallback | None) -> Model:
            of_fold = copy(next(choosers))
            of_fold.learner = self.learner.for_fold(group_by, rows)
            return of_fold(data[rows], callback)

        return fit


class PanelCurve:
    """Tests panels of rising size or cost. Each fold makes the whole choice for itself."""

    def __init__(
        self, chooser: PanelLearner, data: Table, callback: ProgressCallback | None = None
    ) -> None:
        self.chooser, self.fitter = chooser, chooser.fitter(data)
        self.offer, self.is_priced = self.fitter.offer, bool(chooser.costs)
        learner, most = chooser.learner, self.offer.limits(chooser.max_features, chooser.budget)
        model, self.search = self.fitter.search(None, progress_between(callback, 0, 0.05))
        self.whole_model = self.fitter.with_guesses(model)  # of all rows and all features
        folds = learner.outer_folds(self.fitter.table, model.group_by, model.ensemble.options.seed)
        # A class's only row or subject is never found, whatever is measured.
        units = [len(set(folds.units[folds.classes == k])) for k in range(len(model.classes))]
        if sum(count > 1 for count in units) < 2:
            raise ValueError(TOO_FEW_ROWS)
        self.folds = replace(folds, weights=folds.weights * (np.take(units, folds.classes) > 1))
        self._workers = Workers(learner.params["n_jobs"], progress_between(callback, 0.05, 1))
        self._searches: dict[int, PanelSearch] = {}
        self._answers: dict[Panel, FoldAnswers] = {}
        answers = self._test("Testing all features", START_SHARE, self._start_search)
        self.all_features = self._validation(answers)
        if not self.all_features.tested_rows:
            raise ValueError(self.all_features.fault or TOO_FEW_ROWS)
        self.lone_classes = [name for name, n in self.all_features.class_units.items() if not n]
        with self._workers.reporting():
            self.limits = self.search.rising_limits(most, self._workers.check)
        if not self.limits:
            raise ValueError(NOTHING_VARIES)

    def panels(self) -> Iterator[Panel]:
        """One for each of `limits`, as soon as it is tested."""
        ends = np.linspace(START_SHARE, 1, len(self.limits) + 1)
        for number, limits in enumerate(self.limits, start=1):
            message = f"Testing panel {number} of {len(self.limits)}"
            answers = self._test(message, ends[number], partial(self._fit_fold, limits))
            searches = self.search, *(self._searches[fold] for fold in sorted(self._searches))
            own, *of_folds = (self.offer.names(each.choose(limits)) for each in searches)
            panel = Panel(own, limits.budget, self._validation(answers), tuple(of_folds))
            self._answers[panel] = answers
            if number == len(self.limits) and not self.suggested.validation.tested_rows:
                raise ValueError(panel.validation.fault)
            yield panel

    @property
    def tested(self) -> list[Panel]:
        return list(self._answers)

    @cached_property
    def suggested(self) -> Panel:
        """Once the curve is whole."""
        return suggested(self.tested)

    def expected(self, panel: Panel) -> Validation:
        """What to expect of a panel. For the suggested one, that allows for its being suggested."""
        is_whole = len(self._answers) == len(self.limits)
        return self._corrected if is_whole and panel is self.suggested else panel.validation

    @cached_property
    def _corrected(self) -> Validation:
        own = self.suggested.validation
        if len(self.folds) < 2:
            return own
        answers = [
            self._answers[panel][fold] for fold, panel in enumerate(self._suggested_by_others)
        ]
        return min(own, self._validation(answers), key=lambda each: each.balanced_accuracy.value)

    @cached_property
    def _suggested_by_others(self) -> list[Panel]:
        tested = [panel for panel in self._answers if panel.validation.tested_rows]
        curve, classes = [self._answers[panel] for panel in tested], self.all_features.classes
        return [tested[point] for point in points_chosen_by_others(self.folds, classes, curve)]

    def model(self, panel: Panel, callback: ProgressCallback | None = None) -> PerPairSFSModel:
        """Of all rows, with what to expect of it as its validation."""
        model = self.fitter.model(panel.features, self.chooser.limited_to(panel), callback)
        model.validation = self.expected(panel)
        if model.validation is not panel.validation:
            model.learner.fold_choosers = [*map(self.chooser.limited_to, self._suggested_by_others)]
        return model

    def _start_search(self, fold: int, train: np.ndarray) -> Model:
        model, self._searches[fold] = self.fitter.search(train, self._check)
        return model

    def _fit_fold(self, limits: Limits, fold: int, train: np.ndarray) -> Model | None:
        if fold not in self._searches:
            return None
        panel = self._searches[fold].choose(limits, self._check)
        return self.fitter.fit(self.offer.names(panel), train, self._check)

    def _check(self, *_: Any) -> None:
        self._workers.check()

    def _test(self, message: str, until: float, fit: Callable[..., Model | None]) -> FoldAnswers:
        def answers(fold: int) -> np.ndarray | str | None:
            train, test = self.folds.folds[fold]
            classes = self.whole_model.classes
            own = answers_of(partial(fit, fold, train), self.fitter.table, test, classes)
            self._workers.advance()
            return own

        with self._workers.reporting():
            self._workers.stage(message, until, len(self.folds))
            return self._workers.map(answers, range(len(self.folds)))

    def _validation(self, answers: FoldAnswers) -> Validation:
        sides = [pair.sides for pair in self.whole_model.ensemble.pairs]
        return self.folds.validation(self.whole_model.class_names, answers, sides)
