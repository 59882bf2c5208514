"""Orange's model around a fitted ensemble. Saved models name this module: it must not move."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from Orange.classification import Model
from Orange.data import Domain, Instance, Table, Variable

from .core.attribution.answers import Explanation, explanations
from .core.data.cleaning import Guesses
from .core.ensemble import Ensemble
from .core.selection.stability import Stability, pick_frequencies
from .core.validation.conformal import ConformalSets
from .core.validation.figures import Validation
from .core.workers import ProgressCallback
from .saving.state import Saved, read, write
from .tables.answered import AnsweredRows, BatchCheck
from .tables.checks import check_finite
from .tables.labels import classes_in
from .tables.learnt import TrainingRows
from .tables.matching import encoded
from .tables.prepare import training_rows
from .tables.recall import cost_for_recall
from .tables.shares import with_shares
from .tables.subjects import Stem, stem_of

NOT_VALIDATED = (
    "This model was never tested on held-out rows, so it can promise no error rate.\n"
    "Train it again in the Per-Pair SFS OVO SVM widget, or with learner.validated(data)."
)


class PerPairSFSModel(Model):
    """A multiclass SVM in which each pair of classes has its own features.

    Call it on a table to predict. A table that does not fit raises a ValueError with the cause.

    Attributes
    ----------
    features : tuple of Variable
        The user's variables.
    classes : tuple of int
        The target's values that had rows.
    domain, all_columns : Domain
        The encoded columns that the model reads, and all that training saw.
    validation : Validation or None
        The test on held-out rows, from `learner.validated(data)`.
    group_by, left_out : str or None
        The column whose rows training kept together; and the same, if it was a feature and a guess.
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
        self.group_by = group_by
        self.stem: Stem | None = None  # the part of its ids that names a subject
        self.left_out: str | None = None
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

    def note_origin(self, learner: Any, data: Table, **guesses: Any) -> None:
        """Its learner, the user's whole table, and the guesses made before the classifier's."""
        self.name, self.learner, self.original_data = learner.name, learner, data
        self.stem = stem_of(data, self.group_by)
        assert self.guesses is not None
        self._ensemble = replace(self.ensemble, guesses=replace(self.guesses, **guesses))

    @cached_property
    def known_rows(self) -> TrainingRows | None:
        if self.original_data is None:
            return None
        has_copies = "copies" not in self.ensemble.options.no_guess
        return TrainingRows.of(self.original_data, self.group_by, has_copies)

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
        self.check_readable()
        return encoded(data, self.domain, self.original_domain, self.ranges)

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
        self,
        data: Table | Instance,
        wrapper: Model | None = None,
        callback: ProgressCallback | None = None,
    ) -> AnsweredRows:
        """All that the model says of some rows. A `wrapper`'s answers count, if it is given."""
        return AnsweredRows(self, data, wrapper, callback)

    def explain(self, data: Table | Instance, rival: str | None = None) -> list[Explanation]:
        """Tell why each row gets its class rather than another.

        Parameters
        ----------
        data : Table or Instance
        rival : str, optional
            The other class. By default, and for rows that get this class, the runner-up.

        Returns
        -------
        list of Explanation
        """
        names = [variable.name for variable in self.features]
        return list(explanations(self.answers(data), rival, self.class_names, names))

    def promise(self, coverage: float = 0.9) -> ConformalSets:
        """The thresholds of `plausible`, their price, and the classes that are `unpromised`."""
        self.check_readable()
        if self.validation is None:
            raise ValueError(NOT_VALIDATED)
        return ConformalSets(self.validation, coverage)

    def plausible(self, data: Table | Instance, coverage: float = 0.9) -> list[tuple[str, ...]]:
        """List the classes that each row may have. It needs a `validation`.

        Parameters
        ----------
        data : Table or Instance
        coverage : float, default=0.9
            Each class is listed for at least this share of its own rows, unless it had too few.

        Returns
        -------
        list of tuple of str
            For each row, most probable first.
        """
        thresholds = self.promise(coverage).thresholds
        return self.answers(data).plausible(thresholds, self.class_names)

    def learnt_from(self, data: Table) -> np.ndarray | None:
        """A mask of the training rows in `data`; None for a model saved before 0.4."""
        return self.answers(data).learnt

    def check_batch(self, data: Table) -> BatchCheck:
        """Whether the rows, taken together, differ from the training rows."""
        return self.answers(data).batch_check()

    def tested_on(self, data: Table) -> Validation:
        """Test the model on labelled rows that it did not learn from.

        Parameters
        ----------
        data : Table
            A row of a class that the model does not know is counted only in `table_rows`.

        Returns
        -------
        Validation
        """
        return self.answers(data).test

    def adjusted(
        self,
        shares: Mapping[str, float] | None = None,
        costs: Mapping[str, float] | None = None,
        recall: Mapping[str, float] | None = None,
    ) -> Self:
        """Make a model for other shares of the classes, and for costs of missing each.

        Parameters
        ----------
        shares, costs : dict of class name to float, optional
            Classes without a share divide the rest of 1.
        recall : dict of one class name to float, optional
            That class's cost is set so that this share of its new rows is found, on average.
            It needs a `validation`, and replaces any cost given for the class.

        Returns
        -------
        PerPairSFSModel
            It gives the true chances at those shares, and its `validation` says what to expect.
        """
        own = self.ensemble
        changed = self.with_ensemble(with_shares(own, self.class_names, self.shares, shares, costs))
        lean = own.predictor.lean
        changed.validation = self.validation and changed.adjusted_test(self.validation, lean)
        if recall is None or recall == {}:
            return changed
        cost = cost_for_recall(changed.validation, changed.ensemble.predictor.costs, recall)
        return changed.adjusted(costs=cost)

    def stability(self, data: Table, callback: ProgressCallback | None = None) -> np.ndarray:
        """Pairs by `features`: how often resamples of `data` pick each, or one of its family."""
        return self.stability_check(data, callback).family

    def stability_check(self, data: Table, callback: ProgressCallback | None = None) -> Stability:
        """As `stability`, in `family`; `own` counts each feature alone."""
        rows = training_rows(self, data)
        arrays = rows.X, rows.classes, rows.weights, rows.groups
        return pick_frequencies(self.ensemble, *arrays, n_jobs=-1, callback=callback)

    @property
    def can_retrain(self) -> bool:
        """A loaded model cannot: neither its learner nor its table is saved."""
        return self.learner is not None and self.original_data is not None

    @property
    def shares(self) -> np.ndarray:
        """Of the classes, in the population that the model answers for."""
        factors = self.ensemble.predictor.share_factors
        return self.ensemble.class_shares * (1 if factors is None else factors)

    def adjusted_test(self, test: Validation, lean: np.ndarray) -> Validation:
        """What to expect of this model, from a test of one whose answers had that `lean`."""
        own = self.ensemble.predictor
        return test.adjusted(own.lean / lean, self.shares, own.costs)

    def with_ensemble(self, ensemble: Ensemble) -> Self:
        changed = object.__new__(type(self))  # `copy` would save and load it
        changed.__dict__.update(vars(self), _ensemble=ensemble)
        changed.__dict__.pop("ranges", None)  # cached from the old records
        return changed

    def classes_in(self, data: Table) -> np.ndarray:
        """Each row's index in `classes`, matched by name; -1 where it has none."""
        names = self.class_names
        return classes_in(data, self.domain.class_var.name, names)

    def __getstate__(self) -> dict[str, Any]:
        if self._fault:
            return self._unread_state
        columns = self.all_columns, self.original_domain, self.features, self.classes
        subjects = self.group_by, self.stem, self.left_out
        if self.is_hidden:  # a guess of a row could be checked against its hash
            known, ensemble = None, replace(self.ensemble, row_hashes=None)
        else:
            known, ensemble = self.known_rows, self.ensemble
        learnt = self.chosen_from, known, ensemble, self.validation
        return write(Saved(*(self.name, *columns, *subjects, *learnt)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        saved, fault = read(state)
        columns = saved.features, saved.classes, saved.domain, saved.original_domain
        PerPairSFSModel.__init__(self, saved.ensemble, *columns, saved.group_by)
        self.name, self.validation = saved.name, saved.validation
        self.left_out, self.chosen_from = saved.left_out, saved.chosen_from
        self.stem, self.known_rows = saved.stem, saved.known_rows
        self._fault, self._unread_state = fault, state if fault else {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"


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
