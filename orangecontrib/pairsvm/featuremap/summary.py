"""A model, as the map shows it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan

import numpy as np
from Orange.data import Variable

from ..assessment.about import axis_of, is_adjusted, needed_variables
from ..assessment.new_rows import NewRows
from ..assessment.results import Evaluation
from ..core.selection.stability import Stability
from ..core.validation.figures import Validation
from ..core.validation.stricter import is_clearly_lower
from ..model import PerPairSFSModel
from ..tables.axis import NUMBER
from .direction import Contrast, contrast_of
from .labelled import LabelledRows
from .pair import PairView
from .rival import Rival
from .steadiness import Families, Trust, trust_of

MOST_LEADING = 3


class Summary:
    """Its arrays are pairs by features.

    `validation` stands in for the model's own, and `untested` says why there is none.
    """

    rival: Rival | None = None  # the learner that each pair is compared with

    def __init__(
        self,
        model: PerPairSFSModel,
        evaluation: Evaluation | None = None,
        stability: Stability | None = None,
        rows: LabelledRows | None = None,
        validation: Validation | None = None,
        untested: str = "",
        is_calibrated: bool = False,
        new_rows: NewRows | None = None,
        suspects: int = 0,
    ) -> None:
        self.suspects = suspects
        self.model, self.evaluation, self.stability, self.rows = model, evaluation, stability, rows
        self.own_validation = validation or model.validation
        self.validation = evaluation.validation if evaluation else self.own_validation
        if evaluation and model.validation:  # unless Test & Score had the stricter folds
            test, own = evaluation.validation, model.validation.stricter
            lower = tuple(each for each in own if is_clearly_lower(each.test, test))
            self.validation = replace(test, stricter_tests=lower) if lower else test
        self.is_flattered = bool(self.validation and self.validation.stricter) or bool(
            evaluation and (evaluation.seen or evaluation.splits_units)
        )
        self.untested, self.is_calibrated = untested, is_calibrated
        self.note(new_rows)
        # Whether the scores are reweighted to the shares that were set.
        self.is_expected = is_adjusted(model) and evaluation is None
        if self.validation and not self.validation.tested_rows:
            self.untested = self.validation.fault or "There are too few rows to test this model."
            self.validation = None
        ensemble, options = model.ensemble, model.ensemble.options
        self.class_names, self.target = model.class_names, model.domain.class_var
        self.axis, self.needed = axis_of(model), needed_variables(model)
        self.feature_names = [
            self.axis.label(feature) if self.axis and feature in self.axis else variable.name
            for feature, variable in enumerate(model.features)
        ]
        self.criterion, self.fixed = options.criterion, options.fixed
        self.searched = options.selection != "none"
        self.linear_share = ensemble.linear.share if ensemble.linear else 0
        self.pairs = [
            PairView(index, model, self.class_names, self.validation, self.own_validation)
            for index in range(len(ensemble.pairs))
        ]
        self.hardest_first = sorted(self.pairs, key=_ease)
        self.is_pairwise = all(len(side) == 1 for pair in self.pairs for side in pair.sides)
        self.families = Families(self.pairs, rows, self.axis, stability)

        self.weight = model.weights
        self.used, self.stands_in = (np.zeros(self.weight.shape, bool) for _ in range(2))
        self.order, self.gain = np.zeros(self.weight.shape, np.int32), np.zeros(self.weight.shape)
        for pair in self.pairs:
            self.used[pair.index, list(pair.subset)] = True
            self.order[pair.index, list(pair.picks)] = range(1, len(pair.picks) + 1)
            self.gain[pair.index, list(pair.picks)] = list(pair.record.gains.values())
            for others in pair.stand_ins.values():
                self.stands_in[pair.index, list(others)] = True
        self._contrasts: dict[tuple[int, int], Contrast | None] = {}

    def note(self, new_rows: NewRows | None) -> None:
        self.difference = new_rows.difference if new_rows else ""
        self.new_score = new_rows.score(self.own_validation) if new_rows else ""

    def names(self, features: Iterable[int]) -> list[str]:
        return [self.feature_names[feature] for feature in features]

    def title(self, feature: int) -> str:
        """As a sentence's subject or an axis's title, where a bare number would mislead."""
        name = self.feature_names[feature]
        if self.axis and feature in self.axis:
            return f"The value at {name}"
        return f"Column {name}" if NUMBER.fullmatch(name) else name

    def trust(self, pair: PairView, pick: int) -> Trust | None:
        """None where nothing has put the pick to the test."""
        if self.stability:
            return trust_of(self.stability.family[pair.index, pick])
        return "doubtful" if pair.is_doubtful else None

    @cached_property
    def is_rival(self) -> np.ndarray:
        mask = np.zeros(self.weight.shape, bool)
        for pair in self.pairs:
            mask[pair.index, self.families.rivals(pair)] = True
        return mask

    def contrast(self, pair: PairView, feature: int) -> Contrast | None:
        """How the two sides differ in a feature; None where neither rows nor model can tell."""
        if (key := (pair.index, feature)) not in self._contrasts:
            self._contrasts[key] = contrast_of(self.model, self.rows, pair.sides, feature)
        return self._contrasts[key]

    def best_features(self, pairs: Sequence[PairView]) -> list[int]:
        """What these pairs use or could: fixed features, then by gain, picks and weight."""
        rows = [pair.index for pair in pairs]
        gain, weight = self.gain[rows].clip(0).sum(axis=0), self.weight[rows].sum(axis=0)
        picks, stand_ins = (self.order[rows] > 0).sum(axis=0), self.stands_in[rows].sum(axis=0)
        found = np.flatnonzero(self.used[rows].any(axis=0) | (stand_ins > 0)).tolist()
        if pairs:  # some models weigh all features alike
            found.sort(key=(-self.apart(pairs[0])).__getitem__)
        return sorted(
            found,
            key=lambda f: (f not in self.fixed, -gain[f], -picks[f], -stand_ins[f], -weight[f]),
        )

    def columns(self, pairs: Sequence[PairView], search: str, unpicked: bool) -> list[int]:
        """The first pair's picks first, so that the top rows of a wide map are not empty."""
        found = [*self.fixed]
        for pair in pairs:
            found += [*pair.picks, *np.flatnonzero(self.is_rival[pair.index]).tolist()]
        if (wanted := search.strip().casefold()) or unpicked or not found:
            found += self.best_features(pairs)
        return [
            feature
            for feature in dict.fromkeys(found)
            if wanted in f"{self.feature_names[feature]}\n{self.model.features[feature]}".casefold()
        ]

    def leading(self, pair: PairView) -> list[int]:
        """The first picks; with none, what the search tried first, and what differs most."""
        tried = [step.feature for step in pair.record.steps[:1]]
        by_difference = sorted(pair.by_weight, key=(-self.apart(pair)).__getitem__)
        features = pair.picks or dict.fromkeys([*tried, *by_difference])
        return list(features)[:MOST_LEADING]

    def apart(self, pair: PairView) -> np.ndarray:
        """By feature: the scaled distance between the sides' means."""
        ensemble, predictor = self.model.ensemble, self.model.ensemble.predictor
        means = predictor.scaling.apply(ensemble.narrowed(ensemble.profiles.means))
        first, second = (
            np.average(means[side], 0, ensemble.class_shares[side])
            for side in map(list, pair.sides)
        )
        apart = np.zeros(len(self.feature_names))
        np.fmax.at(apart, predictor.features, abs(first - second))
        return apart

    def plot_variables(self, pairs: Sequence[PairView]) -> list[Variable]:
        """The pairs' features in order of picking: every pair's first, then every second."""
        ranked = sorted(
            (rank, turn, feature)
            for turn, pair in enumerate(pairs)
            for rank, feature in enumerate((*(pair.picks or self.leading(pair)), *pair.by_weight))
        )
        variables = [self.model.features[f] for f in dict.fromkeys(f for *_, f in ranked)]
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
        code = self.model.ensemble.predictor.code
        opposed = {pair for a, b in classes for pair in np.flatnonzero(code[:, a] * code[:, b] < 0)}
        return [pair for pair in self.hardest_first if pair.index in opposed]

    def pairs_named(self, keys: list | None) -> list[PairView]:
        """The pairs with these keys; the hardest, if the keys are None or of another model."""
        pair_of = {repr(pair.key): pair for pair in self.pairs}
        found = [pair_of[repr(key)] for key in keys or [] if repr(key) in pair_of]
        is_cleared = keys == [] and len(self.pairs) > 1
        return found if found or is_cleared else self.hardest_first[:1]


def _ease(pair: PairView) -> tuple[bool, float, float, bool, float]:
    """Pairs that cannot be judged go last: their scores would put them first, by accident."""
    auc, gain = 0 if isnan(pair.auc.value) else pair.auc.value, sum(pair.record.gains.values())
    return pair.too_small, auc, -pair.mixed_share, not pair.picks, gain
