"""Choose a panel on some of a table's rows, and fit a model of just its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from Orange.classification import Learner
from Orange.data import Table

from ..core.panels.scoring import PanelScorer
from ..core.panels.search import PanelSearch
from ..learner import PerPairSFSLearner, PerPairSFSModel, ProgressCallback
from ..ranking import feature_scores
from ..tables.checks import usable_rows
from ..tables.subjects import AUTO
from .offer import Offer, encoded_rows, with_features

NOTHING_VARIES = (
    "Every feature within the budget is empty or has a single value.\nRaise the budget."
)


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
        self.offer = Offer.of(features, self.group_by, costs, forced, excluded)
        allowed = with_features(data, self.offer.features, self.group_by)
        self.table = learner.counted_out(allowed, self.group_by)
        tick_boxes = "tick_boxes" not in learner.no_guess
        self._encoded, self._columns = encoded_rows(self.table, self.group_by, tick_boxes)

    def search(
        self, rows: np.ndarray | None, callback: ProgressCallback | None
    ) -> tuple[PerPairSFSModel, PanelSearch]:
        """The model of all features, and a search that starts from its weights."""
        model = self._fit(self.learner, self.table, rows, callback)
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
        fixed, cap = (
            list(self.learner.params["fixed_features"]),
            self.learner.params["max_features"],
        )
        while True:
            keywords = {"fixed_features": fixed, "max_features": cap and max(cap, len(fixed))}
            model = self._fit(self.learner.with_params(**keywords), table, rows, callback)
            read = set(model.ensemble.feature_of[model.ensemble.read_columns])
            unread = {each.name for k, each in enumerate(model.features) if k not in read}
            if not (wanted := [name for name in features if name in unread - set(fixed)]):
                return model
            fixed = fixed + wanted

    def model(
        self, panel: Sequence[str], recipe: Learner, callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """Of all rows. A validation must repeat the `recipe` that chose the panel."""
        model = self.fit(panel, None, callback)
        model.name, model.original_data, model.learner = recipe.name, self.data, recipe
        model.chosen_from = len(self.offer.features)
        return self.with_guesses(model)

    def with_guesses(self, model: PerPairSFSModel) -> PerPairSFSModel:
        """Adds those that were made of the whole table, before its fit."""
        assert model.guesses is not None
        subjects = self.group_by if self.learner.params["group_by"] == AUTO else None
        counts = len(self.table) if len(self.table) > len(self.data) else model.guesses.counts
        model.guesses = replace(model.guesses, subjects=subjects, counts=counts)
        model.left_out = next(
            (v.name for v in self.data.domain.attributes if v.name == subjects), None
        )
        return model

    def _fit(
        self,
        learner: PerPairSFSLearner,
        table: Table,
        rows: np.ndarray | None,
        callback: ProgressCallback | None,
    ) -> PerPairSFSModel:
        rows = np.arange(len(table)) if rows is None else rows
        return learner.fit_fold(self.group_by, table, rows, callback)
