"""The method's options, checked, and the two recipes that they choose between."""

from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from .coding import CODINGS
from .svm.criteria import CRITERIA
from .svm.kernels import KERNELS

SVC_TOLERANCE = 1e-3  # the solver's, as in scikit-learn's SVC
GUESSES = ("copies", "counts", "codes", "tick_boxes", "blank_rows")  # as `no_guess` names them
MAX_CLASSES = 100
LONGEST = 12  # picks; more are no short list
MAX_DENSE_BYTES = 2 * 2**30
LEAST_SETTING, MOST_SETTING = 1e-15, 1e15  # of C and gamma, which the solver holds in float32
CHOICES = {
    "selection": ("per_pair", "shared", "none"),
    "kernel": ("auto", *KERNELS),
    "criterion": tuple(CRITERIA),
    "subset_size": ("safe", "compact", "all"),
    "coding": tuple(CODINGS),
    "decoding": ("coupling", "vote", "dag"),
    "floating": (False, True),
}
PAPER: dict[str, Any] = {
    "kernel": "rbf",
    "C": 10,
    "gamma": 0.01,
    "criterion": "accuracy",
    "patience": None,
    "subset_size": "compact",
    "decoding": "vote",
}


@dataclass(frozen=True)
class Recipe:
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
    final_duality_gap: float  # at which the SVM of a large pair stops sooner

    def tolerance(self, criterion: str) -> float:
        return self.margin_tolerance if criterion == "margin" else self.counting_tolerance


WEIGHTED = Recipe(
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
    final_duality_gap=0.05,
)

# Forward selection alone, as Lee and Lee published it. Its search is exact.
PLAIN = Recipe(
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
    final_duality_gap=0,
)


@dataclass(frozen=True)
class Options:
    """The classifier's keywords of these names; `fixed` holds features, not columns."""

    selection: str
    kernel: str
    C: float | str
    gamma: float | str
    criterion: str
    patience: int | None
    max_features: int | None
    subset_size: str
    cv: Any
    search_rows: int
    coding: str
    decoding: str
    floating: bool
    fixed: tuple[int, ...]
    seed: int
    no_guess: tuple[str, ...]
    tunes: bool  # whether anything is left to tune; if not, it is forward selection alone

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            self._require(name, getattr(self, name) in allowed, f"one of {allowed}")
        for name in ("C", "gamma"):
            value = getattr(self, name)
            fits = isinstance(value, Real) and LEAST_SETTING <= float(value) <= MOST_SETTING
            expected = f'"auto" or a positive number, from {LEAST_SETTING:g} to {MOST_SETTING:g}'
            self._require(name, fits or value == "auto", expected)
        for name in ("patience", "max_features"):
            value = getattr(self, name)
            self._require(name, value is None or _whole(value, 1), "None or a whole number from 1")
        check_cv(self.cv)
        self._require("search_rows", _whole(self.search_rows, 4), "a whole number from 4")
        self._require(
            "no_guess", set(self.no_guess) <= set(GUESSES), f"a list of some of {GUESSES}"
        )
        if self.decoding == "dag" and self.coding != "ovo":
            raise ValueError('decoding="dag" pits single classes, so it needs coding="ovo".')
        if self.max_features is not None and len(self.fixed) > self.max_features:
            raise ValueError(
                f"{len(self.fixed)} features are always kept, but a subset may hold only "
                f"{self.max_features}. Keep fewer, or raise the limit on features."
            )

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise ValueError(f"{name} must be {expected}, not {getattr(self, name)!r}.")

    @property
    def recipe(self) -> Recipe:
        return WEIGHTED if self.tunes else PLAIN

    def guesses(self, kind: str) -> bool:
        return self.recipe.guesses and kind not in self.no_guess

    @property
    def merges_copies(self) -> bool:
        """Not for a splitter, which counts on every row."""
        return isinstance(self.cv, Integral) and self.guesses("copies")

    @property
    def counts_out(self) -> bool:
        return isinstance(self.cv, Integral) and self.guesses("counts")

    def allows(self, features: int) -> bool:
        return self.max_features is None or features <= self.max_features


def _whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least


def check_cv(cv: Any) -> None:
    if not (hasattr(cv, "get_n_splits") or isinstance(cv, list) or _whole(cv, 2)):
        raise ValueError(f"cv must be a splitter or a whole number from 2, not {cv!r}.")


def check_dense_size(rows: int, columns: int) -> None:
    if (size := 8 * rows * columns) > MAX_DENSE_BYTES:
        raise ValueError(
            f"With its zeros written out, this table of {rows:,} rows by {columns:,} columns takes "
            f"{size / 2**30:.1f} GiB; the limit is {MAX_DENSE_BYTES // 2**30} GiB. "
            "Use fewer rows or features."
        )
