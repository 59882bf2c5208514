"""The two recipes: how each one scales, balances, stops and counts a gain."""

from dataclasses import dataclass
from math import inf

SVC_TOLERANCE = 1e-3  # the solver's, as in scikit-learn's SVC


@dataclass(frozen=True)
class Recipe:
    name: str
    tunes: bool  # weighs features, tunes the SVMs, and repeats the search inside each fold
    scales_robustly: bool
    guesses: bool  # at codes, blank rows, counts and copies
    balances_sides: bool
    splits_each_pair: bool  # whether a user's splitter sees one pair's rows at a time
    votes_by_decision: bool  # by the SVM's own sign, rather than by calibrated odds
    # A feature is picked if it lowers the loss by so much, and by so many standard errors.
    least_gain: float
    gain_standard_errors: float
    always_picks: bool
    give_up_standard_errors: float  # behind the best candidate, after some of the folds
    # The solver's, while tuning and searching by margin or by counts, and for the final SVMs.
    margin_tolerance: float
    counting_tolerance: float
    final_tolerance: float

    def tolerance(self, criterion: str) -> float:
        return self.margin_tolerance if criterion == "margin" else self.counting_tolerance


WEIGHTED = Recipe(
    name="weighted",
    tunes=True,
    scales_robustly=True,
    guesses=True,
    balances_sides=True,
    splits_each_pair=False,
    votes_by_decision=False,
    # The best of a dozen candidates always gains a little by luck.
    least_gain=0.005,
    gain_standard_errors=1,
    always_picks=False,
    give_up_standard_errors=2,  # a candidate so far behind seldom wins in the end
    # A mean of losses averages the solver's error away.
    margin_tolerance=30 * SVC_TOLERANCE,
    counting_tolerance=30 * SVC_TOLERANCE,
    final_tolerance=10 * SVC_TOLERANCE,
)

# Forward selection alone, as Lee and Lee published it. Its search is exact.
PLAIN = Recipe(
    name="plain",
    tunes=False,
    scales_robustly=False,
    guesses=False,
    balances_sides=False,
    splits_each_pair=True,
    votes_by_decision=True,
    least_gain=-inf,
    gain_standard_errors=0,
    always_picks=True,
    give_up_standard_errors=inf,
    margin_tolerance=10 * SVC_TOLERANCE,
    counting_tolerance=SVC_TOLERANCE,  # one row near the border changes a count
    final_tolerance=SVC_TOLERANCE,
)

RECIPES = {recipe.name: recipe for recipe in (WEIGHTED, PLAIN)}
