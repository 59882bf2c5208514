"""The method as a scikit-learn classifier."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, validation
from sklearn.utils.multiclass import check_classification_targets

from .ensemble import fit_ensemble
from .options import MAX_CLASSES, PAPER, Options, check_dense_size
from .scaling import complete_groups
from .workers import ProgressCallback, Workers


class PerPairSFSClassifier(ClassifierMixin, BaseEstimator):
    """A multiclass SVM in which each pair of classes gets its own features.

    It standardises the columns itself, and gives unknown values (NaN) the training mean.

    Parameters
    ----------
    selection : {"per_pair", "shared", "none"}
        A subset for each binary problem, one for all, or all features.
    kernel : {"auto", "rbf", "laplacian", "linear"}
        "auto" takes RBF or Laplacian, by inner validation.
    C, gamma : "auto" or float
        A number is used as it is, with SVC's meaning.
    criterion : {"margin", "accuracy", "balanced_accuracy", "f1"}
        What the search scores, pooled over folds. "margin" is the hinge loss.
    patience : int or None
        Steps without gain before the search stops; None walks the whole path.
    max_features : int or None
        A cap on every subset. A group of columns counts as one feature.
    subset_size : {"safe", "compact"}
        "safe" drops features only on clear evidence; "compact" takes the smallest best subset.
    cv : int or splitter
        A splitter is applied to each binary problem's rows, in their given order.
    search_rows : int
        Most rows of one binary problem that the search sees. The final SVM sees all.
    class_weight : None, "balanced" or dict
    coding : {"ovo", "ova", "ecoc"}
    decoding : {"coupling", "vote", "dag"}
        "coupling" combines calibrated probabilities. "dag" needs coding="ovo".
    floating : bool
        Whether the search may drop a feature that it picked earlier.
    fixed_features : sequence of column indices
        Every subset keeps them.
    feature_groups : sequence of sequences of column indices, or None
        Columns that enter a subset together.
    n_jobs : int or None
        Never changes the result.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : ndarray
    subsets_ : dict
        {(class_a, class_b): column indices}: fixed ones, picks in their order, then any others
        that were kept. A side with several classes is a tuple of them.
    ensemble_ : Ensemble
        The fitted binary problems, with their search steps and out-of-fold counts.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> PerPairSFSClassifier.paper(max_features=1).fit(X, y).subsets_[1, 2]
    (3,)
    """

    def __init__(
        self,
        *,
        selection: str = "per_pair",
        kernel: str = "auto",
        C: float | str = "auto",
        gamma: float | str = "auto",
        criterion: str = "margin",
        patience: int | None = 3,
        max_features: int | None = None,
        subset_size: str = "safe",
        cv: Any = 5,
        search_rows: int = 2000,
        class_weight: str | dict | None = None,
        coding: str = "ovo",
        decoding: str = "coupling",
        floating: bool = False,
        fixed_features: Sequence[int] = (),
        feature_groups: Iterable[Iterable[int]] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.selection = selection
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.criterion = criterion
        self.patience = patience
        self.max_features = max_features
        self.subset_size = subset_size
        self.cv = cv
        self.search_rows = search_rows
        self.class_weight = class_weight
        self.coding = coding
        self.decoding = decoding
        self.floating = floating
        self.fixed_features = fixed_features
        self.feature_groups = feature_groups
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The method as Lee and Lee (2013) published it."""
        return cls(**PAPER | overrides)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        progress_callback: ProgressCallback | None = None,
    ) -> Self:
        """`progress_callback(share, message)` is called often, and cancels by raising."""
        X, y = self._validated(X, y, reset=True)
        check_classification_targets(y)
        if issparse(X):
            check_dense_size(*X.shape)
            X = X.toarray()
        weights = _row_weights(sample_weight, len(y))
        if not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        self.classes_, classes = np.unique(y, return_inverse=True)
        _check_class_count(len(self.classes_))
        groups = complete_groups(self.feature_groups, X.shape[1])

        self.ensemble_ = fit_ensemble(
            X,
            classes,
            weights,
            self._class_weights(np.bincount(classes, weights)),
            groups,
            self._options(groups),
            Workers(self.n_jobs, progress_callback),
        )
        self.subsets_ = {
            problem.key(self.classes_.tolist()): tuple(
                column for feature in problem.subset for column in groups[feature]
            )
            for problem in self.ensemble_.problems
        }
        if not all(problem.converged for problem in self.ensemble_.problems):
            message = "Some SVMs stopped at the solver's step limit. Try a smaller C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        validation.check_is_fitted(self, "ensemble_")
        return self.ensemble_.probabilities(self._validated(X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _options(self, groups: Sequence[tuple[int, ...]]) -> Options:
        feature_of = {column: feature for feature, group in enumerate(groups) for column in group}
        if not set(self.fixed_features) <= set(feature_of):
            raise ValueError(
                f"fixed_features must be column indices from 0 to {len(feature_of) - 1}, "
                f"not {self.fixed_features!r}."
            )
        derived = {
            "fixed": tuple(dict.fromkeys(feature_of[column] for column in self.fixed_features)),
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
        }
        known = self.get_params(deep=False) | derived
        return Options(**{field.name: known[field.name] for field in fields(Options)})

    def _class_weights(self, totals: np.ndarray) -> np.ndarray:
        if self.class_weight == "balanced":
            return totals.mean() / totals
        given = self.class_weight or {}
        if not isinstance(given, dict) or not all(0 < each < np.inf for each in given.values()):
            raise ValueError(
                'class_weight must be None, "balanced" or a dict of positive numbers, '
                f"not {self.class_weight!r}."
            )
        return np.array([given.get(label, 1) for label in self.classes_], float)

    def _validated(self, *arrays: Any, reset: bool) -> Any:
        how = {"reset": reset, "accept_sparse": "csr", "dtype": [np.float64, np.float32]}
        if hasattr(validation, "validate_data"):
            return validation.validate_data(self, *arrays, ensure_all_finite="allow-nan", **how)
        # scikit-learn 1.5, which Orange's installers ship
        return self._validate_data(*arrays, force_all_finite="allow-nan", **how)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _more_tags(self) -> dict[str, Any]:  # the same, for scikit-learn 1.5
        return {"allow_nan": True}


def _row_weights(sample_weight: Any, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,) or weights.min() < 0:
        raise ValueError(f"sample_weight must hold {rows} numbers, none of them negative.")
    if not weights.any():
        raise ValueError("All sample weights are zero, which leaves no rows to learn from.")
    return weights


def _check_class_count(count: int) -> None:
    if count < 2:
        raise ValueError("The data has only one class; at least two are needed.")
    if count > MAX_CLASSES:
        raise ValueError(f"The data has {count} classes; the limit is {MAX_CLASSES}.")
