"""A model, as the map shows it."""

from collections.abc import Iterable, Sequence

import numpy as np
from Orange.data import Variable

from ...model import PerPairSFSModel
from ...tables.subjects import find_grouping
from .direction import Contrast, contrast_of
from .evaluation import Evaluation
from .labelled import LabelledRows, units_of
from .pair import PairView


class Summary:
    """Its arrays are pairs by features, as `stability` is."""

    def __init__(
        self,
        model: PerPairSFSModel,
        evaluation: Evaluation | None = None,
        stability: np.ndarray | None = None,
        rows: LabelledRows | None = None,
    ) -> None:
        self.model, self.evaluation, self.stability, self.rows = model, evaluation, stability, rows
        ensemble, options = model.ensemble, model.ensemble.options
        self.class_names, self.target = model.class_names, model.domain.class_var
        self.feature_names = [variable.name for variable in model.features]
        self.recipe, self.criterion, self.fixed = ensemble.recipe, options.criterion, options.fixed
        self.searched = options.selection != "none"
        self.shares_picks = options.selection == "shared"
        self.short_lists = options.subset_size == "compact"
        self.has_profiles = ensemble.profiles is not None
        self.knows_directions = rows is not None or self.has_profiles
        self.all_features_scores = ensemble.all_features_scores
        self.is_optimistic = self.searched and not ensemble.nested

        groups = None
        if rows is not None and rows.groups is not None:
            groups = units_of(rows.classes, rows.groups, len(self.class_names))
        # The column whose groups the intervals count, rather than rows.
        self.counted_by = None if groups is None else model.group_by
        if evaluation:
            self.counted_by = evaluation.group_by
        # A column that names subjects, whose rows the model's own folds did not keep together.
        self.overlooked_groups = None
        if rows is not None and model.group_by is None and rows.data.domain.has_discrete_class:
            self.overlooked_groups = find_grouping(rows.data)
        self.pairs = [
            PairView(index, record, self.class_names, evaluation, groups)
            for index, record in enumerate(ensemble.pairs)
        ]
        self.hardest_first = sorted(self.pairs, key=_ease)
        self.is_pairwise = all(len(side) == 1 for pair in self.pairs for side in pair.sides)

        self.weight = model.weights
        self.used, self.stands_in = (np.zeros(self.weight.shape, bool) for _ in range(2))
        self.order, self.gain = np.zeros(self.weight.shape, np.int32), np.zeros(self.weight.shape)
        for pair in self.pairs:
            self.used[pair.index, list(pair.subset)] = True
            self.order[pair.index, list(pair.picks)] = range(1, len(pair.picks) + 1)
            self.gain[pair.index, list(pair.picks)] = list(pair.gains.values())
            for others in pair.stand_ins.values():
                self.stands_in[pair.index, list(others)] = True
        self._contrasts: dict[tuple[int, int], Contrast | None] = {}

    def names(self, features: Iterable[int]) -> list[str]:
        return [self.feature_names[feature] for feature in features]

    def contrast(self, pair: PairView, feature: int) -> Contrast | None:
        """How the two sides differ in a feature; None where neither rows nor model can tell."""
        if (key := (pair.index, feature)) not in self._contrasts:
            self._contrasts[key] = contrast_of(self.model, self.rows, pair.sides, feature)
        return self._contrasts[key]

    def best_features(self, pairs: Sequence[PairView], search: str = "") -> list[int]:
        """What these pairs use or could: fixed features, then by gain, picks and weight."""
        rows = [pair.index for pair in pairs]
        gain, weight = self.gain[rows].clip(0).sum(axis=0), self.weight[rows].sum(axis=0)
        picks, stand_ins = (self.order[rows] > 0).sum(axis=0), self.stands_in[rows].sum(axis=0)
        wanted = search.strip().casefold()
        found = [
            feature
            for feature in np.flatnonzero(self.used[rows].any(axis=0) | (stand_ins > 0)).tolist()
            if wanted in self.feature_names[feature].casefold()
        ]
        return sorted(
            found,
            key=lambda f: (f not in self.fixed, -gain[f], -picks[f], -stand_ins[f], -weight[f]),
        )

    @property
    def short_list(self) -> list[int]:
        """What has to be measured for every pair to have its picks, best first."""
        needed = (self.order if self.searched else self.used).sum(axis=0)
        return [f for f in self.best_features(self.pairs) if needed[f] or f in self.fixed]

    def plotted(self, pair: PairView) -> list[int]:
        """The first two picks; with none, what the search tried, or what differs most."""
        return list(pair.picks or pair.tried or self._by_difference(pair))[:2]

    def _by_difference(self, pair: PairView) -> list[int]:
        """The subset, by the distance between the sides' means."""
        ensemble = self.model.ensemble
        if ensemble.profiles is None:
            return pair.by_weight
        means = ensemble.profiles.means
        first, second = (
            np.average(ensemble.scaling.apply(means[side]), 0, ensemble.class_shares[side])
            for side in map(list, pair.sides)
        )
        apart = np.zeros(len(self.feature_names))
        np.maximum.at(apart, ensemble.feature_of, abs(first - second))
        return sorted(pair.subset, key=lambda feature: -apart[feature])

    def plot_variables(self, pairs: Sequence[PairView]) -> list[Variable]:
        """The pairs' features in order of picking: every pair's first, then every second."""
        places = sorted(
            (place, turn, feature)
            for turn, pair in enumerate(pairs)
            for place, feature in enumerate((*(pair.picks or self.plotted(pair)), *pair.by_weight))
        )
        variables = [self.model.features[f] for f in dict.fromkeys(f for *_, f in places)]
        # Scatter Plot ignores a list of one, and plots a feature against the class.
        return variables + [self.model.original_domain.class_var] * (len(variables) == 1)

    def pairs_with(self, class_index: int) -> list[PairView]:
        """Hardest first. A class that is only one of "the rest" does not count."""
        return [
            pair
            for pair in self.hardest_first
            if class_index in pair.sides[0]
            or (class_index in pair.sides[1] and not pair.against_rest)
        ]

    def pairs_between(self, classes: Iterable[tuple[int, int]]) -> list[PairView]:
        code = self.model.ensemble.code
        opposed = {pair for a, b in classes for pair in np.flatnonzero(code[:, a] * code[:, b] < 0)}
        return [pair for pair in self.hardest_first if pair.index in opposed]

    def pairs_named(self, keys: list | None) -> list[PairView]:
        """The pairs with these keys; the hardest, if the keys are None or of another model."""
        pair_of = {repr(pair.key): pair for pair in self.pairs}
        found = [pair_of[repr(key)] for key in keys or [] if repr(key) in pair_of]
        return found if found or keys == [] else self.hardest_first[:1]


def _ease(pair: PairView) -> tuple[bool, float, float, float]:
    """Most mixed up with each other first: a poor class lowers the score of all its pairs."""
    measures = pair.measures
    balanced = measures.balanced.value if measures.has_both_sides else 0
    # Pairs that cannot be judged go last: their scores would put them first, by accident.
    return pair.too_small, -measures.mixed_share, balanced, sum(pair.gains.values())
