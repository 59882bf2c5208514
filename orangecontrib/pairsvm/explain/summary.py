"""A model as the map shows it. Here a "pair" is any binary problem, named by its index."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from Orange.data import Variable

from ..model import PerPairSFSModel
from .evaluation import Evaluation
from .measures import Measures

STEADY = 0.8  # share of resamples from which a pick counts as steady


def unwrap(model: Any) -> PerPairSFSModel:
    """Our model, also from inside Calibrated Learner's."""
    while not isinstance(model, PerPairSFSModel):
        model = getattr(model, "base_model", None)
        if model is None:
            raise ValueError(
                "This model has no pairs to show.\nConnect one from Per-Pair SFS OVO SVM."
            )
    model.check_readable()
    return model


class Summary:
    def __init__(
        self,
        model: PerPairSFSModel,
        evaluation: Evaluation | None = None,
        stability: np.ndarray | None = None,
    ) -> None:
        self.model, self.evaluation, self.stability = model, evaluation, stability
        self.problems, self.options = model.ensemble.problems, model.ensemble.options
        self.class_names = model.class_names
        self.feature_names = [variable.name for variable in model.features]
        self.measures = [
            evaluation.measures(problem.sides) if evaluation else Measures(problem.confusion)
            for problem in self.problems
        ]
        shape = len(self.problems), len(model.features)
        self.used, self.order, self.gain = (
            np.zeros(shape, bool),
            np.zeros(shape, int),
            np.zeros(shape),
        )
        for pair, problem in enumerate(self.problems):
            self.used[pair, list(problem.subset)] = True
            self.order[pair, list(problem.picks)] = range(1, len(problem.picks) + 1)
            self.gain[pair, list(problem.picks)] = list(problem.gains.values())
        self.hardest_first = sorted(range(len(self.problems)), key=self._ease)

    def _ease(self, pair: int) -> tuple[bool, float, float]:
        # Pairs that cannot be judged go last: their scores would put them first, by accident.
        balanced = np.nan_to_num(self.measures[pair].balanced_accuracy)
        return self.too_small(pair), balanced, self.problems[pair].score

    @property
    def is_pairwise(self) -> bool:
        return all(len(side) == 1 for problem in self.problems for side in problem.sides)

    def too_small(self, pair: int) -> bool:
        return self.problems[pair].too_small or not self.measures[pair].has_both_sides

    def is_guessing(self, pair: int) -> bool:
        return not self.too_small(pair) and self.measures[pair].is_guessing

    def side_names(self, pair: int) -> tuple[str, str]:
        sides = self.problems[pair].sides
        first, second = (" + ".join(self.class_names[each] for each in side) for side in sides)
        return first, ("rest" if len(sides[0]) == 1 < len(sides[1]) else second)

    def title(self, pair: int) -> str:
        return " vs ".join(self.side_names(pair))

    def names(self, features: Iterable[int]) -> list[str]:
        return [self.feature_names[feature] for feature in features]

    def leading(self, pair: int) -> list[int]:
        """The pair's features, picks first."""
        problem = self.problems[pair]
        return list(dict.fromkeys((*problem.picks, *problem.subset)))

    def shown_features(self, pair: int) -> list[int]:
        """What a plot of the pair should show: its first two picks or, with none, features."""
        return self.leading(pair)[: min(2, len(self.problems[pair].picks) or 2)]

    def best_features(self, pairs: Sequence[int], search: str = "") -> list[int]:
        """The features that these pairs use: fixed ones, then by total gain, then by use."""
        rows = list(pairs)
        gain, uses = self.gain[rows].clip(0).sum(axis=0), self.used[rows].sum(axis=0)
        picks, fixed = (self.order[rows] > 0).sum(axis=0), self.options.fixed
        wanted = search.strip().casefold()
        used = [
            f for f, name in enumerate(self.feature_names) if uses[f] and wanted in name.casefold()
        ]
        return sorted(used, key=lambda f: (f not in fixed, -gain[f], -picks[f], -uses[f]))

    def plot_variables(self, pairs: Sequence[int]) -> list[Variable]:
        """The pairs' features in order of picking: every pair's first, then every second."""
        places = sorted(
            (place, turn, feature)
            for turn, pair in enumerate(pairs)
            for place, feature in enumerate(self.leading(pair))
        )
        variables = [self.model.features[f] for f in dict.fromkeys(f for *_, f in places)]
        # Scatter Plot ignores a list of one, and plots a feature against the class.
        return variables + [self.model.original_domain.class_var] * (len(variables) == 1)

    def steady_picks(self, pair: int) -> list[int]:
        assert self.stability is not None
        return [f for f in self.problems[pair].picks if self.stability[pair, f] >= STEADY]

    def pairs_with(self, class_index: int) -> list[int]:
        """Hardest first. A class that is only one of "the rest" does not count."""
        return [
            pair
            for pair in self.hardest_first
            for first, second in [self.problems[pair].sides]
            if class_index in first or (class_index in second and not len(first) == 1 < len(second))
        ]

    def pairs_between(self, classes: Iterable[tuple[int, int]]) -> list[int]:
        code = self.model.ensemble.code
        opposed = {pair for a, b in classes for pair in np.flatnonzero(code[:, a] * code[:, b] < 0)}
        return [pair for pair in self.hardest_first if pair in opposed]

    def rows_of(self, pairs: Sequence[int], classes: np.ndarray) -> np.ndarray:
        involved = self.model.ensemble.code[list(pairs)].any(axis=0)
        return np.flatnonzero(np.isin(classes, np.flatnonzero(involved)))

    def key(self, pair: int) -> list[list[str]]:
        """Names the pair in a saved workflow, whatever the order of the classes."""
        sides = self.problems[pair].sides
        return sorted(sorted(self.class_names[each] for each in side) for side in sides)

    def pairs_named(self, keys: list | None) -> list[int]:
        """The pairs with these keys; the hardest, if the keys are None or of another model."""
        pair_of = {repr(self.key(pair)): pair for pair in self.hardest_first}
        found = [pair_of[repr(key)] for key in keys or [] if repr(key) in pair_of]
        return found if found or keys == [] else self.hardest_first[:1]
