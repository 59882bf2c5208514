"""The features that a panel may hold, and the fits on some of them."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import fsum, inf

import numpy as np
from Orange.classification import Learner
from Orange.data import Domain, Table, Variable

from ..learner import PerPairSFSModel, ProgressCallback, feature_scores
from ..tables.columns import transformed
from ..tables.phrases import quoted
from ..tables.prepare import prepare, without_features
from ..tables.settled import Settled
from .choosing import Limits, PanelSearch, is_within
from .memory import Memory
from .prices import checked_prices, match_names, match_prices
from .scorer import PanelScorer

MOST_FEATURES = 20
NOTHING_VARIES = (
    "Every feature within the budget is empty or has a single value.\nRaise the budget."
)


class Offer:
    """What the learner has `left_out` is ruled out. Without `costs`, each feature costs 1."""

    def __init__(
        self,
        features: Sequence[Variable],
        left_out: Collection[str],
        costs: Mapping[str, float] | None,
        forced: Sequence[str],
        excluded: Sequence[str],
    ) -> None:
        names = [variable.name for variable in features]
        kept = match_names(forced, [name for name in names if name not in left_out])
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
        gone = {*left_out, *ruled_out.values()}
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


def with_features(data: Table, features: Sequence[Variable]) -> Table:
    domain = data.domain
    if tuple(features) == domain.attributes:
        return data
    return transformed(data, Domain(features, domain.class_vars, domain.metas))


class PanelFitter:
    """`rows` are a fold's training rows of `table`, or None for all."""

    def __init__(
        self,
        settled: Settled,
        costs: Mapping[str, float] | None,
        forced: Sequence[str],
        excluded: Sequence[str],
        memory: Memory | None = None,
    ) -> None:
        self._memory = memory or Memory()
        self.settled, self.data, self.group_by = settled, settled.data, settled.group_by
        features, params = self.data.domain.attributes, settled.learner.params
        left_out = {v.name for v in features} - {v.name for v in settled.table.domain.attributes}
        self.offer = Offer(
            features, left_out, costs, (*params["fixed_features"], *forced), excluded
        )
        # Narrowed before the folds are drawn: rows that are equal on the offer are copies.
        self.allowed = replace(settled, table=with_features(settled.table, self.offer.features))
        self.table = self.allowed.cases
        self._prepared = prepare(self.table, self.group_by, params["no_guess"])

    def search(
        self, rows: np.ndarray | None, callback: ProgressCallback | None
    ) -> tuple[PerPairSFSModel, PanelSearch]:
        """The model of all features, and a search that starts from its weights."""
        rows = np.arange(len(self.table)) if rows is None else rows
        key = "search", self.offer.features, self.group_by, rows.tobytes()
        model, scorer, relevance = self._memory.get(key, partial(self._weighed, rows, callback))
        return model, PanelSearch(scorer, relevance, self.offer.prices, self.offer.forced)

    def _weighed(
        self, rows: np.ndarray, callback: ProgressCallback | None
    ) -> tuple[PerPairSFSModel, PanelScorer, np.ndarray]:
        model = self.settled.learner_for(rows)(table := self.table[rows], callback)
        own = self._prepared.rows.take(np.flatnonzero(np.isin(self._prepared.indices, rows)))
        classes = np.unique(own.classes, return_inverse=True)[1]
        own = replace(own, weights=own.weights * model.ensemble.class_weights[classes])
        columns = [tuple(each) for each in self._prepared.features.values()]
        scorer = PanelScorer(replace(own, classes=classes), columns, model.ensemble.options)
        return model, scorer, feature_scores(model, table)

    def fold_model(
        self, panel: Sequence[str], rows: np.ndarray, picks: bool, callback: ProgressCallback | None
    ) -> PerPairSFSModel:
        key = frozenset(panel), self.group_by, rows.tobytes(), picks or not self._keeps_all
        return self._memory.get(key, partial(self._fit, panel, rows, picks, callback))

    @property
    def _keeps_all(self) -> bool:
        """Unless the user asked for the pairs' own lists. The picks then change no answer."""
        learner = self.settled.learner
        wishes = learner.params["subset_size"] == "compact", learner.params["max_features"]
        return not (any(wishes) or learner.preprocessors)

    def _fit(
        self, panel: Sequence[str], rows: np.ndarray, picks: bool, callback: ProgressCallback | None
    ) -> PerPairSFSModel:
        """A model that reads every feature of the panel: one that no pair wants is insisted on."""
        if not panel:
            raise ValueError(NOTHING_VARIES)
        features = sorted(panel, key=self.table.domain.index)
        table = with_features(self.table, [self.table.domain[name] for name in features])[rows]
        learner = self.settled.learner_for(rows)
        fixed, cap = list(learner.params["fixed_features"]), learner.params["max_features"]
        if self._keeps_all:
            kept = fixed if picks else features
            return learner.with_params(subset_size="all", fixed_features=kept)(table, callback)
        while True:
            keywords = {"fixed_features": fixed, "max_features": cap and max(cap, len(fixed))}
            model = learner.with_params(**keywords)(table, callback)
            read = set(model.ensemble.predictor.features)
            unread = {each.name for k, each in enumerate(model.features) if k not in read}
            if not (wanted := [name for name in features if name in unread - set(fixed)]):
                return model
            fixed = fixed + wanted

    def model(
        self, panel: Sequence[str], chooser: Learner, callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """Of all rows. A validation must repeat the `chooser` that chose the panel."""
        model = self._fit(panel, np.arange(len(self.table)), True, callback)
        self.noted(model, chooser)
        model.chosen_from = len(self.offer.features)
        return model

    def reduced_data(self, panel: Sequence[str]) -> Table:
        """A column that names subjects stays, as a meta."""
        table = without_features(self.data, [self.group_by])
        return with_features(table, [table.domain[name] for name in panel])

    def noted(self, model: PerPairSFSModel, chooser: Learner) -> PerPairSFSModel:
        """With the guesses that were made of the whole table, before its fit."""
        assert model.guesses is not None
        counts = len(self.table) if len(self.table) > len(self.data) else model.guesses.counts
        self.settled.note(model, chooser, counts=counts)
        return model
