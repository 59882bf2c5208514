"""Orange's learner around the classifier."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any, NoReturn, Self

import numpy as np
from Orange.classification import Learner
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.score import LearnerScorer

from .core import PerPairSFSClassifier
from .core.data.folds import restricted
from .core.data.inputs import tick_boxes
from .core.options import PAPER
from .core.svm.jit import is_ready, prepare_in_background
from .core.validation.figures import Validation
from .core.validation.outer import OuterFolds, first_fit_share, inner_cv
from .core.workers import ProgressCallback
from .model import PerPairSFSModel
from .tables.checks import check_reading, check_table, domain_fault, usable_rows
from .tables.columns import EncodeCategories, group_by_source
from .tables.phrases import quoted
from .tables.subjects import AUTO, group_labels, grouping_name
from .tables.testing import FoldFitter, counted_out, cross_validate, outer_folds, progress_between

__all__ = [
    "PAPER",
    "PerPairSFSLearner",
    "PerPairSFSModel",
    "ProgressCallback",
    "is_ready",
    "prepare_in_background",
]

CLASSIFIER_DEFAULTS = PerPairSFSClassifier(n_jobs=-1).get_params()
del CLASSIFIER_DEFAULTS["feature_groups"]  # they follow from the categorical variables
DEFAULTS = CLASSIFIER_DEFAULTS | {"group_by": AUTO, "accept_misread": False}


class RefusesArrays:
    """For our learners, which need a table."""

    name: str

    def fit(self, X: Any, Y: Any, sample_weight: Any = None) -> NoReturn:
        self._refuse_arrays()

    def _refuse_arrays(self, *_: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} cannot be boosted: AdaBoost takes only Orange's scikit-learn learners.\n"
            "Connect it to Test & Score or Stacking instead."
        )

    # AdaBoost hands its learner to scikit-learn, which asks for one of these first.
    predict = predict_proba = __sklearn_clone__ = __sklearn_tags__ = _refuse_arrays


class PerPairSFSLearner(RefusesArrays, Learner, LearnerScorer):
    """A multiclass SVM in which each pair of classes gets its own features.

    It takes the keywords of `PerPairSFSClassifier`, with `fixed_features` as variable names and
    `n_jobs=-1`. `preprocessors` run before its own encoding, imputing and scaling.

    `group_by` names the column whose rows stay together in every split: "auto" finds it, and
    None has none, and no copies either. `accept_misread` learns from a table that looks misread.
    """

    __returns__ = PerPairSFSModel
    supports_weights = True
    feature_type, class_type, supports_sparse_data = Variable, DiscreteVariable, True

    def __init__(self, preprocessors: Any = None, **keywords: Any) -> None:
        super().__init__(preprocessors)
        for unknown in sorted(keywords.keys() - DEFAULTS.keys()):
            raise TypeError(f"{type(self).__name__} has no keyword {unknown!r}.")
        self.name = "Per-Pair SFS OVO SVM"
        self.params = DEFAULTS | keywords
        if preprocessors:  # Parameter Fitter rebuilds the learner from `params` alone
            self.params["preprocessors"] = self.preprocessors

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The method as Lee and Lee (2013) published it."""
        return cls(**PAPER | overrides)

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        if self.params["selection"] == "none":
            return []
        fewest = max(1, len(self.params["fixed_features"]))
        # Parameter Fitter needs the upper ends, as these keywords may be None.
        return [
            self.FittedParameter("max_features", "Most features", int, fewest, fewest + 19),
            self.FittedParameter("patience", "Steps without gain before stopping", int, 1, 10),
        ]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return domain_fault(domain)

    def check(self, data: Table) -> str | None:
        """Raise a ValueError if the table is unusable. Returns the column to keep together."""
        if not self.params["accept_misread"]:
            check_reading(data)
        check_table(data)
        return grouping_name(data, self.params["group_by"])

    # Whole, because Learner.__call__ does not hand the callback to the fit.
    def __call__(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        group_by = self.check(data)
        given = _without_names(data.domain, group_by)
        rows = usable_rows(data)
        known = data if len(rows) == len(data) else data[rows]
        encoded = known.to_dense() if known.is_sparse() else known
        encode = EncodeCategories("tick_boxes" not in self.no_guess)
        if self._needs_encoding(encoded, given):
            encoded, rows = self._encoded(encoded, rows, given, encode)
            domain, sources = encoded.domain, group_by_source(encoded.domain, given)
            features, columns = tuple(sources), list(sources.values())
        else:  # on thousands of columns, Orange's bookkeeping would take as long as the fit
            domain, features = given, given.attributes
            columns = [[index] for index in range(len(features))]

        keywords = {name: self.params[name] for name in CLASSIFIER_DEFAULTS}
        keywords["fixed_features"] = self._fixed_columns(features, columns)
        keywords["class_weight"], keywords["no_guess"] = self._class_weight(encoded), self.no_guess
        if not np.array_equal(rows, np.arange(len(data))):
            keywords["cv"] = restricted(keywords["cv"], rows, len(data))
        classifier = PerPairSFSClassifier(feature_groups=columns, **keywords)
        labels = group_labels(data, group_by)
        classifier.fit(
            encoded.X,
            encoded.Y.astype(int),
            sample_weight=encoded.W.ravel() if encoded.has_weights() else None,
            progress_callback=progress_callback,
            groups=None if labels is None else labels[rows],
        )
        if not classifier.ensemble_.varies:
            raise ValueError(
                "Every feature is empty or has a single value, so none tells classes apart.\n"
                "Choose other features in Select Columns."
            )

        classes = classifier.classes_.tolist()
        model = PerPairSFSModel(classifier.ensemble_, features, classes, domain, given, group_by)
        model.note_origin(self, data)
        guessed = group_by if self.params["group_by"] == AUTO else None
        if len(given.attributes) < len(data.domain.attributes):
            model.left_out = guessed
        ticked = group_by_source(Domain(encode.tick_boxes), given)
        model.note_guesses(tick_boxes=tuple(map(features.index, ticked)), subjects=guessed)
        return model

    def validated(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """The model that `learner(data)` gives, with a `validation` of the whole recipe."""
        share = first_fit_share(len(data))
        model = self(data, progress_between(progress_callback, 0, share))
        model.validation = self.validate(model, data, progress_between(progress_callback, share, 1))
        return model

    def validate(
        self,
        model: PerPairSFSModel,
        data: Table,
        callback: ProgressCallback | None = None,
        fit: FoldFitter | None = None,
    ) -> Validation:
        """Cross-validate the recipe that made `model` of `data`, or `fit` on the same folds."""
        data = self.counted_out(data, model.group_by)
        folds = self.outer_folds(data, model.group_by, model.ensemble.options.seed)
        return cross_validate(model, data, folds, fit or self.fold_fitter(model.group_by), callback)

    def fold_fitter(self, group_by: str | None) -> FoldFitter:
        return partial(self.fit_fold, group_by)

    @property
    def no_guess(self) -> tuple[str, ...]:
        return (*self.params["no_guess"], *["copies"] * (self.params["group_by"] is None))

    def counted_out(self, data: Table, group_by: str | None) -> Table:
        return data if "counts" in self.no_guess else counted_out(data, group_by, self.params["cv"])

    def outer_folds(self, data: Table, group_by: str | None, seed: int) -> OuterFolds:
        return outer_folds(data, group_by, self.params["cv"], seed, "copies" not in self.no_guess)

    def fit_fold(
        self,
        group_by: str | None,
        data: Table,
        rows: np.ndarray,
        callback: ProgressCallback | None = None,
    ) -> PerPairSFSModel:
        return self.for_fold(group_by, rows)(data[rows], callback)

    def for_fold(self, group_by: str | None, rows: np.ndarray) -> Self:
        """The learner for some `rows`. It does not guess anew what the whole table decided."""
        cv = inner_cv(self.params["cv"], rows)
        return self.with_params(
            group_by=group_by or "", no_guess=self.no_guess, accept_misread=True, cv=cv
        )

    def with_params(self, **keywords: Any) -> Self:
        changed = copy(self)
        changed.params = self.params | keywords
        return changed

    def fit_storage(self, data: Table) -> PerPairSFSModel:
        return self(data)

    def _needs_encoding(self, data: Table, given: Domain) -> bool:
        return (
            bool(self.preprocessors)
            or len(given.attributes) < len(data.domain.attributes)
            or data.domain.has_discrete_attributes()
            or any(tick_boxes(data.X))
        )

    def _encoded(
        self, known: Table, rows: np.ndarray, given: Domain, encode: EncodeCategories
    ) -> tuple[Table, np.ndarray]:
        """The table as numeric columns, and which of its `rows` are left."""
        if len(given.attributes) < len(known.domain.attributes):
            known = known.transform(Domain(given.attributes, given.class_vars, known.domain.metas))
        encoded = encode(self.preprocess(known))
        if not encoded.domain.attributes:
            raise ValueError(
                "No features are left to learn from.\n"
                "Loosen the preprocessing in Preprocess, or add features in Select Columns."
            )
        check_table(encoded)
        if not np.array_equal(encoded.ids, known.ids):  # a preprocessor dropped or moved rows
            row_of = dict(zip(known.ids.tolist(), rows, strict=True))
            rows = np.array([row_of.get(each, -1) for each in encoded.ids.tolist()])
        return encoded, rows

    def _class_weight(self, data: Table) -> Any:
        weights, names = self.params["class_weight"], data.domain.class_var.values
        if not isinstance(weights, dict):
            return weights
        index = {name: place for place, name in enumerate(names)} | {
            k: k for k in range(len(names))
        }
        if unknown := [str(name) for name in weights if name not in index]:
            raise ValueError(
                f"class_weight names {quoted(unknown)}, but the classes are {quoted(names, 100)}."
            )
        # A class may have no rows in this fold.
        return {index[name]: each for name, each in weights.items() if index[name] in data.Y}

    def _fixed_columns(self, features: Sequence[Variable], columns: list[list[int]]) -> list[int]:
        first_column = {
            variable.name: each[0] for variable, each in zip(features, columns, strict=True)
        }
        for name in self.params["fixed_features"]:
            if name not in first_column:
                raise ValueError(
                    f"'{name}' is to be always kept, but the (preprocessed) data has no such "
                    "feature.\nUntick it under Custom, or add it to the data."
                )
        return [first_column[name] for name in self.params["fixed_features"]]

    def score_data(self, data: Table, feature: Any = None) -> np.ndarray:
        """For Rank: each feature's share of what the pairs rely on."""
        scores = feature_scores(self(data), data)[None]
        return scores if feature is None else scores[:, data.domain.index(feature)]

    def __repr__(self) -> str:
        # Compared as text, since a value may be an array.
        usual = {f"{name}={value!r}" for name, value in DEFAULTS.items()}
        keywords = (f"{name}={value!r}" for name, value in self.params.items())
        return f"{type(self).__name__}({', '.join(each for each in keywords if each not in usual)})"


def _without_names(domain: Domain, group_by: str | None) -> Domain:
    """What a model may depend on. Metas are never saved, and subjects' names are no feature."""
    return Domain([v for v in domain.attributes if v.name != group_by], domain.class_vars)


def feature_scores(model: PerPairSFSModel, data: Table) -> np.ndarray:
    """They sum to 1: half by the pairs' weights, and half by what the picks gained."""
    parts = [part for part in (model.weights.sum(axis=0), model.feature_gains()) if part.any()]
    shares = sum((part / part.sum() / len(parts) for part in parts), np.zeros(len(model.features)))
    own = set(data.domain.attributes)
    share_of = dict(zip(model.features, shares, strict=True))
    scores = np.array([share_of.get(variable, 0.0) for variable in data.domain.attributes])
    if made := [feature for feature in model.features if feature not in own]:
        made_from = _likeness(data.transform(Domain(made)), data)
        scores += np.array([share_of[feature] for feature in made]) @ made_from
    return scores


def _likeness(made: Table, data: Table) -> np.ndarray:
    """Shares out each feature that a preprocessor made, as PCA does, by squared correlation."""
    (first, first_features), (second, second_features) = _standardised(made), _standardised(data)
    by_column = (first.T @ second) ** 2
    by_row = np.array([by_column[columns].max(axis=0) for columns in first_features])
    likeness = np.column_stack([by_row[:, columns].max(axis=1) for columns in second_features])
    return likeness / np.maximum(likeness.sum(axis=1, keepdims=True), 1e-12)


def _standardised(data: Table) -> tuple[np.ndarray, list[list[int]]]:
    """Centred columns of unit length, and those of each feature."""
    encoded = EncodeCategories()(data.to_dense())
    X = np.ma.masked_invalid(encoded.X)
    X = (X - X.mean(axis=0)).filled(0)
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    return X, list(group_by_source(encoded.domain, data.domain).values())
