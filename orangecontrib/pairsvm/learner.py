"""Orange's learner around the classifier."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from inspect import Parameter, Signature, signature
from typing import Any, NoReturn, Self

import numpy as np
from Orange.classification import Learner
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.score import LearnerScorer

from .core import PerPairSFSClassifier
from .core.at_once import Task, at_once, computed
from .core.data.folds import restricted
from .core.options import PAPER
from .core.svm.jit import is_ready, prepare_in_background
from .core.validation.figures import Validation
from .core.workers import ProgressCallback, progress_between
from .model import PerPairSFSModel
from .tables import testing
from .tables.checks import check_reading, check_table, domain_fault
from .tables.concerns import Concern
from .tables.giveaways import row_numbers
from .tables.held_out import HeldOut
from .tables.order import NEIGHBOURS
from .tables.phrases import quoted
from .tables.prepare import prepare, with_classes, without_features
from .tables.settled import Settled
from .tables.spellings import merged_columns, respelled
from .tables.subjects import AUTO, grouping_name
from .tables.synthetic import SYNTHETIC, synthetic_rows

__all__ = [
    "NEIGHBOURS",
    "PAPER",
    "SYNTHETIC",
    "PerPairSFSLearner",
    "PerPairSFSModel",
    "ProgressCallback",
    "is_ready",
    "prepare_in_background",
]

CLASSIFIER_DEFAULTS = PerPairSFSClassifier(n_jobs=-1).get_params()
del CLASSIFIER_DEFAULTS["feature_groups"]  # they follow from the categorical variables
DEFAULTS = CLASSIFIER_DEFAULTS | {
    "group_by": AUTO,
    "leave_out": (),
    "trusted": (),
    "accept_misread": False,
}
TABLE_GUESSES = ("row_numbers", "spellings")  # made here, and not by the classifier


class ValidatingLearner(Learner):
    """What our learners share: they need a table, and can test their whole recipe on it."""

    __returns__ = PerPairSFSModel
    supports_weights = True

    __call__: Callable[..., PerPairSFSModel]

    @property
    def makes_picks(self) -> bool:
        raise NotImplementedError

    def held_out(self, data: Table) -> HeldOut:
        """The record of this recipe on `data`, with no fold fitted yet."""
        raise NotImplementedError

    def validated(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        """Fit a model, and cross-validate the whole recipe from outside.

        Parameters
        ----------
        data : Table
        progress_callback : callable or None
            It gets the share done and a message, often, and cancels by raising.

        Returns
        -------
        PerPairSFSModel
            The model that `learner(data)` gives, with its `validation`.
        """
        record = self.held_out(data)
        return fitted_and_tested(partial(self, data), record, self.makes_picks, progress_callback)

    def fit_storage(self, data: Table) -> PerPairSFSModel:
        return self(data)

    def fit(self, X: Any, Y: Any, sample_weight: Any = None) -> NoReturn:
        self._refuse_arrays()

    def _refuse_arrays(self, *_: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} cannot be boosted: AdaBoost takes only Orange's scikit-learn learners.\n"
            "Connect it to Test & Score or Stacking instead."
        )

    # AdaBoost hands its learner to scikit-learn, which asks for one of these first.
    predict = predict_proba = __sklearn_clone__ = __sklearn_tags__ = _refuse_arrays


class PerPairSFSLearner(ValidatingLearner, LearnerScorer):
    """A multiclass SVM in which each pair of classes gets its own features.

    Call it on a table to get a `PerPairSFSModel`, or use `validated` to get a tested one.

    Parameters
    ----------
    preprocessors : list or None
        Orange's. They run before the learner's own encoding, imputing and scaling.
    group_by : str or None
        The column whose rows stay together in every split, or `NEIGHBOURS`. "auto" finds it, and
        None has none, and no copies either.
    leave_out : sequence of str
        Features not to use. `SYNTHETIC` stands for rows that were made up between two others.
    trusted : sequence of str
        Columns, `NEIGHBOURS` or `SYNTHETIC`, that need no stricter test.
    accept_misread : bool
        Whether to learn from a table that looks misread.
    fixed_features : sequence of str
        The names of the features that every pair keeps.
    no_guess : sequence of str
        The classifier's, and also "row_numbers" and "spellings".
    selection, kernel, C, gamma, criterion, patience, max_features, subset_size, cv, search_rows,
    class_weight, coding, decoding, floating, n_jobs, random_state
        As in `PerPairSFSClassifier`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> model = PerPairSFSLearner(max_features=2).validated(Table("iris"))
    >>> model.validation.accuracy.value > 0.9
    True
    """

    feature_type, class_type, supports_sparse_data = Variable, DiscreteVariable, True

    def __init__(self, preprocessors: Any = None, **keywords: Any) -> None:
        super().__init__(preprocessors)
        for unknown in sorted(keywords.keys() - DEFAULTS.keys()):
            raise TypeError(f"{type(self).__name__} has no keyword {unknown!r}.")
        self.name = "Per-Pair SFS OVO SVM"
        self.params = DEFAULTS | keywords
        if preprocessors:  # Parameter Fitter rebuilds the learner from `params` alone
            self.params["preprocessors"] = self.preprocessors

    # For help() and completion, without a second list of the classifier's defaults.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [*signature(__init__).parameters.values()][:2]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=each) for name, each in DEFAULTS.items()]
    )

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The method as Lee and Lee (2013) published it."""
        return cls(**PAPER | overrides)

    @property
    def makes_picks(self) -> bool:
        return bool(self.params["selection"] != "none")

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        if not self.makes_picks:
            return []
        fewest = max(1, len(self.params["fixed_features"]))
        # Parameter Fitter needs the upper ends, as these keywords may be None.
        return [
            self.FittedParameter("max_features", "Most features", int, fewest, fewest + 19),
            self.FittedParameter("patience", "Steps without gain before stopping", int, 1, 10),
        ]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return domain_fault(domain)

    def settled(self, data: Table) -> Settled:
        """Raises a ValueError if the table is unusable."""
        params = self.params
        if not params["accept_misread"]:
            check_reading(data)
        check_table(data)
        group_by, leave_out = grouping_name(data, params["group_by"]), params["leave_out"]
        no_guess = (*params["no_guess"], *["copies"] * (params["group_by"] is None))
        table = without_features(data, {group_by, *leave_out})
        if spellings := () if "spellings" in no_guess else merged_columns(table):
            table = with_classes(table, respelled(table, table.domain.class_var))
        if SYNTHETIC in leave_out:
            table = with_classes(table, np.where(synthetic_rows(table), np.nan, table.Y))
        numbers = () if "row_numbers" in no_guess else row_numbers(table)
        numbers = tuple(name for name in numbers if name not in params["fixed_features"])
        numbers *= len(numbers) < len(table.domain.attributes)  # or nothing else could be meant
        if (table := without_features(table, numbers)) is not data:
            check_table(table)
        learner = self.with_params(
            group_by=group_by or "",
            leave_out=(),
            no_guess=(*no_guess, "row_numbers"),
            accept_misread=True,
        )
        subjects = group_by if params["group_by"] == AUTO else None
        guesses = {"subjects": subjects, "row_numbers": numbers, "spellings": spellings}
        return Settled(learner, data, table, group_by, guesses)

    # Whole, because Learner.__call__ does not hand the callback to the fit.
    def __call__(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        settled = self.settled(data)
        table, group_by, params = settled.table, settled.group_by, settled.learner.params
        preprocess = self.preprocess if self.preprocessors else None
        rows, indices, domain, features, ticked = prepare(
            table, group_by, params["no_guess"], preprocess
        )
        cv = testing.splits_for(table, group_by, params["cv"])
        is_whole = np.array_equal(indices, np.arange(len(data)))
        keywords: dict[str, Any] = {name: params[name] for name in CLASSIFIER_DEFAULTS} | {
            "cv": cv if is_whole else restricted(cv, indices, len(data)),
            "fixed_features": self._fixed_columns(features),
            "class_weight": self._class_weight(domain.class_var.values, rows.classes),
            "no_guess": tuple(each for each in params["no_guess"] if each not in TABLE_GUESSES),
        }
        classifier = PerPairSFSClassifier(feature_groups=list(features.values()), **keywords)
        fit = partial(classifier.fit, rows.X, rows.classes, rows.weights, groups=rows.groups)
        classifier = computed(fit, progress_callback)
        if not classifier.ensemble_.varies:
            raise ValueError(
                "Every feature is empty or has a single value, so none tells classes apart.\n"
                "Choose other features in Select Columns."
            )

        # Metas are never saved, and a model needs no column that was left out.
        given = Domain(table.domain.attributes, table.domain.class_vars)
        model = PerPairSFSModel(
            classifier.ensemble_,
            tuple(features),
            classifier.classes_.tolist(),
            domain,
            given,
            group_by,
        )
        settled.note(model, self, tick_boxes=ticked)
        return model

    def held_out(
        self,
        data: Table,
        recipe: Callable[["PerPairSFSLearner"], Learner] = lambda learner: learner,
    ) -> HeldOut:
        """`recipe` makes the learner of each fold from this one's."""
        settled = self.settled(data)
        record = settled.held_out(recipe)
        for concern, stricter in settled.stricter().items():
            record.stricter[concern] = stricter.held_out(recipe)
        return record

    def answering(self, concern: Concern) -> Self:
        """The learner for which that stricter test is the usual one."""
        if concern.drops:
            return self.with_params(leave_out=(*self.params["leave_out"], *concern.names))
        return self.with_params(group_by=concern.names[0])

    def with_params(self, **keywords: Any) -> Self:
        changed = copy(self)
        changed.params = self.params | keywords
        return changed

    def _class_weight(self, names: Sequence[str], classes: np.ndarray) -> Any:
        weights = self.params["class_weight"]
        if not isinstance(weights, dict):
            return weights
        index = {name: position for position, name in enumerate(names)} | {
            k: k for k in range(len(names))
        }
        if unknown := [str(name) for name in weights if name not in index]:
            raise ValueError(
                f"class_weight names {quoted(unknown)}, but the classes are {quoted(names, 100)}."
            )
        # A class may have no rows in this fold.
        return {index[name]: each for name, each in weights.items() if index[name] in classes}

    def _fixed_columns(self, features: dict[Variable, list[int]]) -> list[int]:
        first_column = {variable.name: columns[0] for variable, columns in features.items()}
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


def fitted_and_tested(
    fit: Callable[[ProgressCallback | None], PerPairSFSModel],
    record: HeldOut,
    picks: bool,
    callback: ProgressCallback | None,
) -> PerPairSFSModel:
    """The model and the folds of its `record` are fitted at once."""
    model, *_ = at_once([Task(fit), *record.needs(picks)], record.n_jobs, callback)
    model.held_out = record
    model.validation = validate(model, progress_between(callback, 1, 1))
    return model


def held_out_of(model: PerPairSFSModel) -> HeldOut:
    """The one record of a model that `can_retrain`, which all who test it share."""
    if model.held_out is None:
        model.held_out = model.learner.held_out(model.original_data)
    return model.held_out


def validate(
    model: PerPairSFSModel,
    callback: ProgressCallback | None = None,
    change: Callable[[PerPairSFSModel, ProgressCallback | None], PerPairSFSModel] | None = None,
) -> Validation:
    """Cross-validate the recipe that made `model`, followed by any `change` of its result."""
    record, predictor = held_out_of(model), model.ensemble.predictor
    has_picks = model.ensemble.options.selection != "none" and not change
    record = record.changed(change) if change else record
    validation = record.validation(
        callback, [each.sides for each in model.ensemble.pairs], has_picks
    )
    if predictor.share_factors is None:
        return validation
    return model.adjusted_test(validation, predictor.class_weights)


def feature_scores(model: PerPairSFSModel, data: Table) -> np.ndarray:
    """They sum to 1: half by the pairs' weights, and half by what the picks gained."""
    parts = [part for part in (model.weights.sum(axis=0), model.feature_gains()) if part.any()]
    shares = sum((part / part.sum() / len(parts) for part in parts), np.zeros(len(model.features)))
    own = set(data.domain.attributes)
    share_of = dict(zip(model.features, shares, strict=True))
    scores = np.array([share_of.get(variable, 0.0) for variable in data.domain.attributes])
    if made := [feature for feature in model.features if feature not in own]:
        made_from = _likeness(data.transform(Domain(made, data.domain.class_vars)), data)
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
    prepared = prepare(data)
    X = np.ma.masked_invalid(prepared.rows.X)
    X = (X - X.mean(axis=0)).filled(0)
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    return X, list(prepared.features.values())
