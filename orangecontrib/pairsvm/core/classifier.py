"""The method as a scikit-learn classifier."""

import warnings
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, validation
from sklearn.utils.multiclass import check_classification_targets

from .data import inputs
from .data.cleaning import cleaned
from .data.features import complete_features, feature_of_columns
from .data.folds import restricted
from .data.inputs import Encoding
from .data.rows import Rows
from .data.together import row_hashes
from .options import PAPER, Options, check_dense_size
from .training import train
from .workers import ProgressCallback, Workers


class PerPairSFSClassifier(ClassifierMixin, BaseEstimator):
    """A multiclass SVM in which each pair of classes gets its own features.

    It scales the columns itself, and gives unknown values (NaN) the training mean. With kernel, C
    and gamma all given, it is plain forward selection on z-scores, with no weighting or tuning.
    A DataFrame's column of categories or text is one feature.

    Parameters
    ----------
    selection : {"per_pair", "shared", "none"}
        Features for each pair, the same for all pairs, or all features alike.
    kernel : {"auto", "rbf", "laplacian", "linear"}
        "auto" tries RBF and Laplacian, by inner validation.
    C, gamma : "auto" or float
        A number is used as it is, with SVC's meaning.
    criterion : {"margin", "accuracy", "balanced_accuracy", "f1"}
        What the search scores, pooled over folds. "margin" is the hinge loss.
    patience : int or None
        Steps without gain before the search stops; None tries every candidate.
    max_features : int or None
        The most that each pair may use. A group of columns counts as one feature.
    subset_size : {"safe", "compact", "all"}
        "safe" adds other features of weight to the picks; "compact" uses the picks alone. "all"
        predicts as if every feature were fixed, so the picks only describe the pair.
    cv : int or splitter
        The folds of weighting, tuning and search.
    search_rows : int
        Most rows of one pair that those see. The final SVMs see all.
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
    no_guess : sequence of {"copies", "counts", "codes", "tick_boxes", "blank_rows"}
        What not to guess about the table.
    n_jobs : int or None
        Never changes the result.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_ : ndarray
    subsets_ : dict
        {(class_a, class_b): column indices}: fixed ones, picks in their order, then any others
        that were kept. A side with several classes is a tuple of them.
    picks_ : dict
        Keyed likewise: what forward selection chose, in order.
    feature_weights_ : ndarray
        Pairs by features. A row sums to 1, and is 0 outside the pair's subset.
    feature_importances_ : ndarray
        By columns: the mean weight over the pairs.
    guesses_ : Guesses
        What it made of the table.
    ensemble_ : Ensemble
        The fitted pairs, with their search steps and held-out counts.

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
        patience: int | None = 2,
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
        no_guess: Sequence[str] = (),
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
        self.no_guess = no_guess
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
        groups: Any = None,
    ) -> Self:
        """Weigh and pick each pair's features, and train its SVMs.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
        y, sample_weight : array of shape (n_samples,)
        progress_callback : callable or None
            It gets the share done and a message, often, and cancels by raising.
        groups : array of shape (n_samples,) or None
            Rows with one label stay on one side of every split.
        A fit that is cancelled, or fails, leaves the classifier as it was.
        """
        fitted = copy(self)
        fitted._fit(X, y, sample_weight, progress_callback, groups)
        self.__dict__ = fitted.__dict__
        return self

    def _fit(
        self, X: Any, y: Any, sample_weight: Any, callback: ProgressCallback | None, groups: Any
    ) -> None:
        self._categories = inputs.find_categories(X)
        X, y = self._validated(inputs.numbered(X, self._categories), y, reset=True)
        check_classification_targets(y)
        if issparse(X):
            check_dense_size(*X.shape)
            X = X.toarray()
        weights = inputs.row_weights(sample_weight, len(y))
        groups, kept = inputs.group_labels(groups, len(y)), np.flatnonzero(weights)
        self.classes_ = np.unique(y[kept])
        inputs.check_class_count(len(self.classes_))
        features = complete_features(self.feature_groups, X.shape[1])
        options = self._options(features, restricted(self.cv, kept, len(y)))
        known = X if len(kept) == len(y) else X[kept]
        classes, finds_tick_boxes = (
            np.searchsorted(self.classes_, y),
            "tick_boxes" not in self.no_guess,
        )
        self._encoding = Encoding.of(known, classes[kept], self._categories, finds_tick_boxes)
        X, encoded = self._encoding.apply(X), self._encoding.features(features)
        rows = Rows.of(X, classes, weights, groups)
        rows = rows if len(kept) == len(y) else rows.take(kept)
        rows, options, guesses = cleaned(rows, encoded, options)
        merged = rows.without_copies(encoded) if options.merges_copies else rows
        owner = feature_of_columns(features)
        ticked = tuple(owner[list(self._encoding.unticked)].tolist())
        self.guesses_ = replace(guesses, copies=len(rows.X) - len(merged.X), tick_boxes=ticked)
        class_weights = self._class_weights(np.bincount(rows.classes, rows.weights), np.unique(y))
        workers = Workers(self.n_jobs, callback)
        with workers.reporting():
            ensemble = train(rows, merged, encoded, class_weights, options, workers)
        hashes = np.sort(row_hashes(ensemble.narrowed(X if len(kept) == len(y) else X[kept])))
        self.ensemble_ = replace(ensemble, guesses=self.guesses_, row_hashes=hashes)

        labels = self.classes_.tolist()
        pairs = {pair.key(labels): pair for pair in self.ensemble_.pairs}
        self.subsets_ = {key: _columns(pair.subset, features) for key, pair in pairs.items()}
        self.picks_ = {key: _columns(pair.picks, features) for key, pair in pairs.items()}
        self.feature_weights_ = self.ensemble_.feature_weights
        self.feature_importances_ = (self.feature_weights_.mean(axis=0) / np.bincount(owner))[owner]
        if not all(pair.converged for pair in pairs.values()):
            message = "Some SVMs stopped at the solver's step limit. Try a smaller C."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    @property
    def named_subsets_(self) -> dict[tuple[Any, Any], tuple[str, ...]]:
        """`subsets_` by column name, if the columns came with names."""
        names = self.feature_names_in_
        return {key: tuple(names[list(columns)]) for key, columns in self.subsets_.items()}

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, of shape (n_samples, n_classes), in the order of `classes_`."""
        validation.check_is_fitted(self, "ensemble_")
        X = self._validated(inputs.numbered(X, self._categories), reset=False)
        return self.ensemble_.probabilities(self._encoding.apply(X))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _options(self, features: Sequence[tuple[int, ...]], cv: Any) -> Options:
        feature_of = {column: feature for feature, own in enumerate(features) for column in own}
        if not set(self.fixed_features) <= set(feature_of):
            raise ValueError(
                f"fixed_features must be column indices from 0 to {len(feature_of) - 1}, "
                f"not {self.fixed_features!r}."
            )
        derived = {
            "cv": cv,
            "tunes": "auto" in (self.kernel, self.C)
            or (self.gamma == "auto" and self.kernel != "linear"),
            "no_guess": tuple(self.no_guess),
            "fixed": tuple(dict.fromkeys(feature_of[column] for column in self.fixed_features)),
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
        }
        known = self.get_params(deep=False) | derived
        return Options(**{field.name: _plain(known[field.name]) for field in fields(Options)})

    def _class_weights(self, totals: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if self.class_weight == "balanced":
            return totals.mean() / totals
        given = self.class_weight or {}
        if not isinstance(given, dict) or not all(0 < each < np.inf for each in given.values()):
            raise ValueError(
                'class_weight must be None, "balanced" or a dict of positive numbers, '
                f"not {self.class_weight!r}."
            )
        # A fold may lack a class that has a weight; it is a slip only if another then has none.
        strangers = [label for label in given if label not in labels.tolist()]
        if strangers and not all(label in given for label in self.classes_.tolist()):
            raise ValueError(
                f"class_weight names {strangers[0]!r}, but the classes are {labels.tolist()}."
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


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _columns(subset: Sequence[int], features: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(column for feature in subset for column in features[feature])
