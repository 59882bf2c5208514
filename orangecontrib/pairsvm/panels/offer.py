"""The features that a panel may hold, and the fits on some of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum, inf

import numpy as np
from Orange.classification import Learner
from Orange.data import Domain, Table, Variable

from ..core.data.rows import Rows
from ..learner import PerPairSFSLearner, PerPairSFSModel, ProgressCallback, feature_scores
from ..tables.checks import usable_rows
from ..tables.columns import EncodeCategories, group_by_source, transformed
from ..tables.phrases import quoted
from ..tables.subjects import AUTO, group_labels
from .choosing import Limits, PanelSearch, is_within
from .prices import checked_prices, match_names, match_prices
from .scorer import PanelScorer

MOST_FEATURES = 20
NOTHING_VARIES = (
    "Every feature within the budget is empty or has a single value.\nRaise the budget."
)


class Offer:
    """The column `group_by` names subjects, and so is ruled out. Without `costs`, each costs 1."""

    def __init__(
        self,
        features: Sequence[Variable],
        group_by: str | None,
        costs: Mapping[str, float] | None,
        forced: Sequence[str],
        excluded: Sequence[str],
    ) -> None:
        names = [variable.name for variable in features]
        kept = match_names(forced, [name for name in names if name != group_by])
        ruled_out = match_names(excluded, names)
        prices, unmatched = match_prices((costs or {}).items(), names)
        if unmatched := [*unmatched, *(name for name, own in ruled_out.items() if own is None)]:
            warnings.warn(f"No feature of the data is named {quoted(unmatched)}.", stacklevel=2)
        if lacking := [name for name, own in kept.items() if own is None]:
            raise ValueError(
                f"The panel must hold {quoted(lacking)}, but the data has no such feature.\n"
                "Add it to the data, or do not force it in."
            )
        if both := [name for name in kept.values() if name and name in ruled_out.values()]:
            raise ValueError(
                f"{quoted(both)} cannot be forced in and ruled out.\nUndo one of them."
            )
        gone = {group_by, *ruled_out.values()}
        self.features = tuple(variable for variable in features if variable.name not in gone)
        if not (names := [variable.name for variable in self.features]):
            raise ValueError("Every feature is ruled out.\nAllow at least one.")
        self.prices = np.array(checked_prices(prices, names)) if costs else np.ones(len(names))
        self.forced = tuple(dict.fromkeys(names.index(name) for name in kept.values() if name))

    def limits(self, size: int | None, budget: float | None) -> Limits:
        """Raises a ValueError if no panel can keep them."""
        size = size or max(MOST_FEATURES, len(self.forced))
        limits = Limits(size, inf if budget is None else budget)
        if len(self.forced) > limits.size:
            raise ValueError(
                f"{len(self.forced)} features are forced in, but a panel may hold only "
                f"{limits.size}.\nForce fewer in, or allow more features."
            )
        least, what = self.prices.min(), "the cheapest feature costs"
        if self.forced:
            least = fsum(self.prices[list(self.forced)])
            what = "the features that are forced in cost"
        if not is_within(least, limits.budget):
            raise ValueError(
                f"A budget of {limits.budget:g} buys no panel: {what} {least:g}.\nRaise the budget."
            )
        return limits

    def names(self, panel: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.features[each].name for each in panel)


def with_features(data: Table, features: Sequence[Variable], group_by: str | None) -> Table:
    """The table with just these features. A column that names subjects stays, as a meta."""
    domain = data.domain
    if tuple(features) == domain.attributes:
        return data
    subjects = [variable for variable in domain.attributes if variable.name == group_by]
    return transformed(data, Domain(features, domain.class_vars, (*domain.metas, *subjects)))


def encoded_rows(
    data: Table, group_by: str | None, tick_boxes: bool = True
) -> tuple[Rows, list[tuple[int, ...]]]:
    """The table as arrays, with the target's own class numbers, and each feature's columns."""
    encoded = EncodeCategories(tick_boxes)(data.to_dense() if data.is_sparse() else data)
    columns = [tuple(each) for each in group_by_source(encoded.domain, data.domain).values()]
    weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
    classes = np.nan_to_num(encoded.Y, nan=-1).astype(int)
    return Rows.of(encoded.X, classes, weights, group_labels(data, group_by)), columns


class PanelFitter:
    """`rows` are a fold's training rows of `table`, or None for all."""

    def __init__(
        self,
        learner: PerPairSFSLearner,
        data: Table,
        costs: Mapping[str, float] | None,
        forced: Sequence[str],
        excluded: Sequence[str],
    ) -> None:
        self.learner, self.data, self.group_by = learner, data, learner.check(data)
        features, forced = data.domain.attributes, (*learner.params["fixed_features"], *forced)
        self.offer = Offer(features, self.group_by, costs, forced, excluded)
        allowed = with_features(data, self.offer.features, self.group_by)
        self.table = learner.counted_out(allowed, self.group_by)
        tick_boxes = "tick_boxes" not in learner.no_guess
        self._encoded, self._columns = encoded_rows(self.table, self.group_by, tick_boxes)

    def search(
        self, rows: np.ndarray | None, callback: ProgressCallback | None
    ) -> tuple[PerPairSFSModel, PanelSearch]:
        """The model of all features, and a search that starts from its weights."""
        given = np.arange(len(self.table)) if rows is None else rows
        model = self.learner.fit_fold(self.group_by, self.table, given, callback)
        rows = usable_rows(self.table) if rows is None else rows
        own = self._encoded.take(rows)
        class_weights = np.ones(len(self.table.domain.class_var.values))
        class_weights[list(model.classes)] = model.ensemble.class_weights
        weights, classes = own.weights * class_weights[own.classes], own.classes
        own = replace(own, weights=weights, classes=np.unique(classes, return_inverse=True)[1])
        scorer = PanelScorer(own, self._columns, model.ensemble.options)
        relevance = feature_scores(model, self.table[rows])
        return model, PanelSearch(scorer, relevance, self.offer.prices, self.offer.forced)

    def fit(
        self, panel: Sequence[str], rows: np.ndarray | None, callback: ProgressCallback | None
    ) -> PerPairSFSModel:
        """A model that reads every feature of the panel: one that no pair wants is insisted on."""
        if not panel:
            raise ValueError(NOTHING_VARIES)
        features = sorted(panel, key=self.table.domain.index)
        table = with_features(self.table, [self.table.domain[n] for n in features], self.group_by)
        fixed = list(self.learner.params["fixed_features"])
        cap = self.learner.params["max_features"]
        rows = np.arange(len(table)) if rows is None else rows
        while True:
            keywords = {"fixed_features": fixed, "max_features": cap and max(cap, len(fixed))}
            learner = self.learner.with_params(**keywords)
            model = learner.fit_fold(self.group_by, table, rows, callback)
            read = set(model.ensemble.predictor.features)
            unread = {each.name for k, each in enumerate(model.features) if k not in read}
            if not (wanted := [name for name in features if name in unread - set(fixed)]):
                return model
            fixed = fixed + wanted

    def model(
        self, panel: Sequence[str], chooser: Learner, callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """Of all rows. A validation must repeat the `chooser` that chose the panel."""
        model = self.fit(panel, None, callback)
        model.note_origin(chooser, self.data)
        model.chosen_from = len(self.offer.features)
        return self.with_guesses(model)

    def reduced_data(self, panel: Sequence[str]) -> Table:
        return with_features(self.data, [self.data.domain[name] for name in panel], self.group_by)

    def with_guesses(self, model: PerPairSFSModel) -> PerPairSFSModel:
        """Adds those that were made of the whole table, before its fit."""
        assert model.guesses is not None
        subjects = self.group_by if self.learner.params["group_by"] == AUTO else None
        counts = len(self.table) if len(self.table) > len(self.data) else model.guesses.counts
        model.note_guesses(subjects=subjects, counts=counts)
        model.left_out = next(
            (v.name for v in self.data.domain.attributes if v.name == subjects), None
        )
        return model
