"""Orange's model around a fitted ensemble. Saved models name this module: it must not move."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from Orange.classification import Model
from Orange.data import Domain, Instance, Table, Variable
from scipy.sparse import issparse

from .core.attribution.answers import Answers, Explanation, explanations
from .core.data.cleaning import Guesses
from .core.data.rows import Rows
from .core.data.together import row_hashes
from .core.ensemble import Ensemble
from .core.selection.stability import (
    Families,
    Stability,
    as_trained,
    find_families,
    pick_frequencies,
)
from .core.validation.figures import Validation
from .core.validation.promise import Promise
from .core.workers import ProgressCallback, Workers
from .predictor.answering import Answered
from .predictor.batches import moved_columns
from .predictor.description import Predictor
from .saving.state import Saved, read, write
from .tables.axis import Axis, find_axis
from .tables.checks import check_finite, usable_rows
from .tables.columns import sources_of
from .tables.labels import class_indices
from .tables.learnt import TrainingRows, equal_rows, has_training_id
from .tables.matching import encoded
from .tables.shares import costs_by_class, shares_by_class
from .tables.subjects import Stem, group_labels, known_subjects, stem_of

ROWS_BETWEEN_REPORTS = 1000
NOT_VALIDATED = (
    "This model was never tested on held-out rows, so it can promise no error rate.\n"
    "Train it again in the Per-Pair SFS OVO SVM widget, or with learner.validated(data)."
)


CANNOT_TELL = (
    "This model's file has no record of its training rows, so it cannot tell which are new.\n"
    "Train it again to test it on new rows."
)


class BatchCheck(NamedTuple):
    differs: bool
    features: tuple[str, ...]  # those that moved most first; none unless the batch differs


class PerPairSFSModel(Model):
    """`features` are the user's variables, and `classes` the target's values that had rows.

    Of `all_columns`, which training saw, `domain` has only those that some SVM reads. So new data
    needs no others, and tools that probe a model cannot blame them.
    """

    def __init__(
        self,
        ensemble: Ensemble | None,
        features: Sequence[Variable],
        classes: Sequence[int],
        domain: Domain,
        original_domain: Domain,
        group_by: str | None = None,
    ) -> None:
        self.all_columns = domain
        if ensemble is not None and len(ensemble.read_columns) < len(domain.attributes):
            needed = [domain.attributes[column] for column in ensemble.read_columns]
            domain = Domain(needed, domain.class_vars)
        super().__init__(domain, original_domain)
        self._ensemble: Ensemble | None = ensemble
        self._fault: str | None = None  # why a loaded model has no ensemble
        self._unread_state: dict[str, Any] = {}
        self.features, self.classes = tuple(features), tuple(classes)
        self.group_by = group_by  # the column whose rows training kept together
        self.stem: Stem | None = None  # the part of that column's ids that names a subject
        self.left_out: str | None = None  # a feature, on the guess that it names subjects
        self.chosen_from: int | None = None  # of how many features, if it is a panel's
        self.validation: Validation | None = None
        self.is_hidden = False  # whether an export has taken its training rows out
        self.learner: Any = None  # the one that fitted it; never saved
        self.held_out: Any = None  # the record of its validation, with the folds' models; likewise
        self.used_vals = [np.array(self.classes)]
        self.name = "Per-Pair SFS OVO SVM"
        self.original_data: Table | None = None
        self.instances: Table | None = None

    @property
    def ensemble(self) -> Ensemble:
        self.check_readable()
        assert self._ensemble is not None
        return self._ensemble

    @property
    def guesses(self) -> Guesses | None:
        """What training made of the table."""
        return self.ensemble.guesses

    def note_origin(self, learner: Any, data: Table) -> None:
        """The learner that made it, and the user's whole table."""
        self.name, self.learner, self.original_data = learner.name, learner, data
        self.stem = stem_of(data, self.group_by)

    @cached_property
    def _known_rows(self) -> TrainingRows | None:
        if self.original_data is None:
            return None
        return TrainingRows.of(self.original_data, self.group_by, self.counts_copies_once)

    def note_guesses(self, **more: Any) -> None:
        """Those that were made before the classifier saw the rows."""
        assert self.guesses is not None
        self._ensemble = replace(self.ensemble, guesses=replace(self.guesses, **more))

    def check_readable(self) -> None:
        if self._fault:
            raise ValueError(self._fault)

    @property
    def class_names(self) -> list[str]:
        self.check_readable()
        return [self.domain.class_var.values[value] for value in self.classes]

    @property
    def subsets(self) -> dict[tuple[Any, Any], tuple[str, ...]]:
        """{(class_a, class_b): variable names}, picks first and in their order."""
        return self._names_by_pair([pair.subset for pair in self.ensemble.pairs])

    @property
    def picks(self) -> dict[tuple[Any, Any], tuple[str, ...]]:
        """Keyed like `subsets`: what forward selection chose, in order."""
        return self._names_by_pair([pair.picks for pair in self.ensemble.pairs])

    def _names_by_pair(self, lists: list[tuple[int, ...]]) -> dict[Any, tuple[str, ...]]:
        classes = self.class_names
        return {
            pair.key(classes): tuple(self.features[feature].name for feature in own)
            for pair, own in zip(self.ensemble.pairs, lists, strict=True)
        }

    @property
    def weights(self) -> np.ndarray:
        """Pairs by `features`. A row sums to 1, and is 0 outside the pair's subset."""
        return self.ensemble.feature_weights

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each column's lowest and highest training value, by name; NaN if no pair reads it."""
        profiles = self.ensemble.profiles
        names = [column.name for column in self.all_columns.attributes]
        return dict(zip(names, zip(profiles.lowest, profiles.highest, strict=True), strict=True))

    def feature_gains(self) -> np.ndarray:
        """For each of `features`, how much it raised a pair's score, averaged over all pairs."""
        gains = np.zeros(len(self.ensemble.features))
        for pair in self.ensemble.pairs:
            for feature, gain in pair.gains.items():
                gains[feature] += max(gain, 0)
        return gains / len(self.ensemble.pairs)

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Raises a ValueError that names the cause if the table does not fit the model."""
        return self._encoded(data, self.domain)

    def _encoded(self, data: Table, columns: Domain) -> Table:
        self.check_readable()
        return encoded(data, columns, self.original_domain, self.ranges)

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`X` has the columns of `domain`, or `all_columns`."""
        ensemble, columns = self.ensemble, self.domain.attributes
        if X.shape[1] == len(self.all_columns.attributes) > len(columns):
            X = X[:, ensemble.read_columns]
        if X.shape[1] != len(columns):
            raise ValueError(f"Expected the {len(columns)} columns of model.domain: {X.shape[1]}.")
        check_finite(X, columns)
        probabilities = np.zeros((X.shape[0], len(self.domain.class_var.values)))
        probabilities[:, self.classes] = ensemble.probabilities(X)
        predicted = (probabilities[:, self.classes] * ensemble.predictor.costs).argmax(axis=1)
        return np.array(self.classes, float)[predicted], probabilities

    def answers(
        self, data: Table, wrapper: Model | None = None, callback: ProgressCallback | None = None
    ) -> Answers:
        """With a `wrapper` around this model, such as Calibrated Learner's, its answers count."""
        X = self.data_to_model_domain(data).X
        X = X.tocsr() if issparse(X) else X
        check_finite(X, self.domain.attributes)
        parts = []
        for start in range(0, len(data) or 1, ROWS_BETWEEN_REPORTS):
            if callback:
                callback(start / (len(data) or 1), "Predicting")
            parts.append(self.answered(X[start : start + ROWS_BETWEEN_REPORTS], wrapper))
        probabilities, _, predicted, hopeful, unsettled = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return Answers(self.ensemble, X, probabilities, predicted, hopeful, unsettled)

    def answered(self, X: Any, wrapper: Model | None) -> Answered:
        """`X` has the columns of `domain`. A `wrapper` replaces probabilities and classes."""
        own = self.ensemble.answer(self.ensemble.narrowed(X))
        if wrapper is None or wrapper is self:
            return own
        values, of_all_values = wrapper(X, Model.ValueProbs)
        named = self.places_of(self.domain.class_var.values, values)
        return own._replace(
            probabilities=of_all_values[:, self.classes],
            predicted=np.where(named < 0, own.predicted, named),
        )

    def explain(self, data: Table | Instance, rival: str | None = None) -> list[Explanation]:
        """For each row, why it gets its class rather than `rival`.

        The rival is the runner-up if none is named, and for rows that get the named class.
        """
        classes = self.class_names
        if rival is not None and rival not in classes:
            raise ValueError(f"The rival {rival!r} is none of the model's classes: {classes}.")
        wanted = None if rival is None else classes.index(rival)
        answers = self.answers(_table(data))
        names = [variable.name for variable in self.features]
        return [
            record
            for rows in answers.batches()
            for record in explanations(answers, rows, answers.rivals(rows, wanted), classes, names)
        ]

    def promise(self, coverage: float = 0.9) -> Promise:
        """The thresholds of `plausible`, their price, and the classes that have no promise."""
        self.check_readable()
        if self.validation is None:
            raise ValueError(NOT_VALIDATED)
        return Promise(self.validation, coverage)

    def plausible(self, data: Table | Instance, coverage: float = 0.9) -> list[tuple[str, ...]]:
        """For each row, the classes that it may have, most probable first.

        Each class is listed for at least `coverage` of its own rows, unless it had too few.
        """
        promise, answers = self.promise(coverage), self.answers(_table(data))
        listed = answers.answered().plausible(promise.thresholds)
        names, orders = self.class_names, np.argsort(-answers.probabilities, kind="stable")
        return [
            tuple(names[place] for place in order if marks[place])
            for order, marks in zip(orders, listed, strict=True)
        ]

    @property
    def counts_copies_once(self) -> bool:
        return "copies" not in self.ensemble.options.no_guess

    def learnt_from(self, data: Table) -> np.ndarray | None:
        """For each row, whether it is a training row; None if the model cannot tell."""
        self.check_readable()
        by_id = has_training_id(self, data)
        if self._known_rows is not None:
            with suppress(ValueError):  # the table may have only the columns that the model reads
                return by_id | self._known_rows.among(data)
        if (known := self.ensemble.row_hashes) is None:
            return None if self.original_data is None else by_id
        own = row_hashes(self.ensemble.narrowed(self.data_to_model_domain(data).X))
        return by_id | equal_rows(own, known, self.guesses.copies if self.guesses else 0)

    @property
    def can_retrain(self) -> bool:
        """A loaded model cannot: neither its learner nor its table is saved."""
        return self.learner is not None and self.original_data is not None

    def knows_subjects(self, data: Table) -> np.ndarray:
        """For each row, whether training had its subject. A loaded model knows none."""
        trained = [] if self.original_data is None else [self.original_data]
        return known_subjects(data, trained, self.group_by, self.stem)

    def groups_in(self, data: Table) -> np.ndarray | None:
        """For each row a number, which its subject's rows share, by the rule of training."""
        return group_labels(data, self.group_by, self.stem)

    def check_batch(self, data: Table) -> BatchCheck:
        """Whether the rows, taken together, differ from the training rows."""
        ensemble, groups = self.ensemble, self.groups_in(data)
        X = ensemble.narrowed(self.data_to_model_domain(data).X)
        units = len(np.unique(row_hashes(X) if groups is None else groups))
        columns = moved_columns(ensemble.predictor, ensemble.held_out, X, units)
        features = dict.fromkeys(ensemble.predictor.features[columns].tolist())
        return BatchCheck(bool(features), tuple(self.features[each].name for each in features))

    def tested_on(self, data: Table) -> Validation:
        """Like `validation`, from labelled rows that the model did not learn from.

        A row of a class that the model does not know is counted only in `table_rows`.
        """
        if (learnt := self.learnt_from(data)) is None:
            raise ValueError(CANNOT_TELL)
        actual, target = self.classes_in(data), self.domain.class_var.name
        labelled = ~np.isnan(data.get_column(target)) & ~learnt & ~self.knows_subjects(data)
        if not len(rows := np.flatnonzero(labelled & (actual >= 0))):
            raise ValueError(
                f"No row has a known '{target}' and is new to the model, so none can test it.\n"
                "Connect labelled rows that were kept out of training."
            )
        answers, groups = self.answers(data[rows]), self.groups_in(data)
        weights = data.W.ravel()[rows] if data.has_weights() else np.ones(len(rows))
        X, groups = answers.values(np.arange(len(rows))), None if groups is None else groups[rows]
        units = Rows.of(X, actual[rows], weights, groups).units(self.counts_copies_once)
        answered = answers.probabilities, answers.predicted, units, weights
        sides = [pair.sides for pair in self.ensemble.pairs]
        test = Validation.of(self.class_names, actual[rows], *answered, sides)
        return replace(test, table_rows=int(labelled.sum()))

    def adjusted(
        self, shares: Mapping[str, float] | None = None, costs: Mapping[str, float] | None = None
    ) -> Self:
        """A model for other shares of the classes, and for costs of missing each.

        Its probabilities are the true chances at those shares, whatever its class weights were.
        """
        ensemble, names = self.ensemble, self.class_names
        factors = shares_by_class(shares, names, self.shares) / ensemble.class_shares
        own = costs_by_class(costs, names, ensemble.predictor.costs)
        changed = self.with_predictor(replace(ensemble.predictor, share_factors=factors, costs=own))
        lean = ensemble.predictor.lean
        changed.validation = self.validation and changed.adjusted_test(self.validation, lean)
        return changed

    @property
    def shares(self) -> np.ndarray:
        """Of the classes, in the population that the model answers for."""
        factors = self.ensemble.predictor.share_factors
        return self.ensemble.class_shares * (1 if factors is None else factors)

    def adjusted_test(self, test: Validation, lean: np.ndarray) -> Validation:
        """What to expect of this model, from a test of one whose answers had that `lean`."""
        own = self.ensemble.predictor
        return test.adjusted(own.lean / lean, self.shares, own.costs)

    def with_predictor(self, predictor: Predictor, **records: Any) -> Self:
        changed = object.__new__(type(self))  # `copy` would save and load it
        changed.__dict__.update(
            vars(self), _ensemble=replace(self.ensemble, predictor=predictor, **records)
        )
        changed.__dict__.pop("ranges", None)  # cached from the old records
        return changed

    def classes_in(self, data: Table) -> np.ndarray:
        """Each row's place in `classes`, matched by name; -1 where it has none."""
        target = self.domain.class_var
        if target.name not in data.domain or not data.domain[target.name].is_discrete:
            raise ValueError(
                f"The data has no categorical column '{target.name}', which the model predicts.\n"
                "Connect the data that the model learnt from."
            )
        return self.places_of(data.domain[target.name].values, data.get_column(target.name))

    def places_of(self, names: Sequence[str], values: np.ndarray) -> np.ndarray:
        """Like `classes_in`, for `values` that index `names`."""
        return class_indices(self.class_names, names, values)

    def stability(self, data: Table, callback: ProgressCallback | None = None) -> np.ndarray:
        """Pairs by `features`: how often resamples of `data` pick each, or one of its family."""
        return self.stability_check(data, callback).family

    def stability_check(self, data: Table, callback: ProgressCallback | None = None) -> Stability:
        """As `stability`, beside how often each feature itself is picked."""
        rows = self._training_rows(data)
        arrays = rows.X, rows.classes, rows.weights, rows.groups
        return pick_frequencies(self.ensemble, *arrays, n_jobs=-1, callback=callback)

    def families(self, data: Table, wanted: Mapping[int, Sequence[int]]) -> Families:
        """By pair and feature, as places: those that correlate with it, itself included."""
        rows = as_trained(self.ensemble, self._training_rows(data))
        return find_families(self.ensemble, rows, wanted, Workers(1))

    def _training_rows(self, data: Table) -> Rows:
        groups = self.groups_in(data)
        data = self._encoded(data, self.all_columns)
        classes = self.classes_in(data)
        rows = np.intersect1d(usable_rows(data), np.flatnonzero(classes >= 0))
        for missing in sorted(set(range(len(self.classes))) - set(classes[rows])):
            raise ValueError(
                f"The data has no rows of '{self.class_names[missing]}'.\n"
                "Connect the data that the model learnt from."
            )
        data = data[rows].to_dense()
        check_finite(data.X, self.all_columns.attributes)
        weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
        groups = None if groups is None else groups[rows]
        return Rows.of(data.X, classes[rows], weights, groups)

    def __getstate__(self) -> dict[str, Any]:
        if self._fault:
            return self._unread_state
        columns = self.all_columns, self.original_domain, self.features, self.classes
        subjects = self.group_by, self.stem, self.left_out
        if self.is_hidden:  # a guess of a row could be checked against its hash
            known, ensemble = None, replace(self.ensemble, row_hashes=None)
        else:
            known, ensemble = self._known_rows, self.ensemble
        learnt = self.chosen_from, known, ensemble, self.validation
        return write(Saved(*(self.name, *columns, *subjects, *learnt)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        saved, fault = read(state)
        columns = saved.features, saved.classes, saved.domain, saved.original_domain
        PerPairSFSModel.__init__(self, saved.ensemble, *columns, saved.group_by)
        self.name, self.validation = saved.name, saved.validation
        self.left_out, self.chosen_from = saved.left_out, saved.chosen_from
        self.stem, self._known_rows = saved.stem, saved.known_rows
        self._fault, self._unread_state = fault, state if fault else {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"


def _table(data: Table | Instance) -> Table:
    return Table.from_list(data.domain, [data]) if isinstance(data, Instance) else data


def axis_of(model: PerPairSFSModel) -> Axis | None:
    """From the model alone, so that every widget agrees, also without the training rows."""
    first_columns = [columns[0] for columns in model.ensemble.features]
    return find_axis(model.features, model.ensemble.profiles.centres[first_columns])


def needed_variables(model: PerPairSFSModel) -> list[Variable]:
    """The training table's columns that the model reads, also through preprocessors such as PCA."""
    own = set(model.original_domain.attributes)
    reached, waiting = set(), list(model.domain.attributes)
    while waiting:
        if (variable := waiting.pop()) not in reached:
            reached.add(variable)
            if variable not in own:
                # What another add-on computes cannot be traced, and may come from any column.
                waiting += sources_of(variable) or own - reached
    return [variable for variable in model.original_domain.attributes if variable in reached]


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
