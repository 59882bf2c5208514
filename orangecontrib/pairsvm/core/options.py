"""The method's options, checked."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from .coding import CODINGS
from .data.guesses import GUESSES
from .recipes import PLAIN, WEIGHTED, Recipe
from .svm.criteria import CRITERIA
from .svm.kernels import KERNELS

MAX_CLASSES = 100
MAX_DENSE_BYTES = 2 * 2**30
LEAST_SETTING, MOST_SETTING = 1e-15, 1e15  # of C and gamma, which the solver holds in float32

CHOICES = {
    "selection": ("per_pair", "shared", "none"),
    "kernel": ("auto", *KERNELS),
    "criterion": tuple(CRITERIA),
    "subset_size": ("safe", "compact"),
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
        splits = hasattr(self.cv, "get_n_splits") or isinstance(self.cv, list)
        self._require("cv", splits or _whole(self.cv, 2), "a splitter or a whole number from 2")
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
        """With nothing left to tune, it is forward selection alone."""
        if self.kernel == "auto" or self.C == "auto":
            return WEIGHTED
        return WEIGHTED if self.gamma == "auto" and KERNELS[self.kernel].gammas else PLAIN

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


def check_dense_size(rows: int, columns: int) -> None:
    if (size := 8 * rows * columns) > MAX_DENSE_BYTES:
        raise ValueError(
            f"With its zeros written out, this table of {rows:,} rows by {columns:,} columns takes "
            f"{size / 2**30:.1f} GiB; the limit is {MAX_DENSE_BYTES // 2**30} GiB. "
            "Use fewer rows or features."
        )
