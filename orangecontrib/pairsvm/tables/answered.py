"""The one record of a model's answers for a table, made from one encoding of it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.classification import Model, ThresholdClassifier
from Orange.data import Instance, Table

from ..core.attribution.answers import Answers
from ..core.data.together import row_hashes
from ..core.validation.figures import Validation
from ..core.workers import ProgressCallback
from ..predictor.answering import Answered
from ..predictor.batches import moved_columns
from .checks import check_finite
from .labels import class_indices
from .learnt import equal_rows, has_training_id
from .prepare import as_rows
from .subjects import group_labels, known_subjects


class BatchCheck(NamedTuple):
    """Whether some rows, taken together, differ from the training rows.

    Attributes
    ----------
    differs : bool
    features : tuple of str
        Those that moved most, first. Empty unless the batch differs.
    """

    differs: bool
    features: tuple[str, ...]


class AnsweredRows(Answers):
    """What `model.answers` gives. Each part is computed when it is first asked for."""

    def __init__(
        self,
        model: Model,
        data: Table | Instance,
        wrapper: Model | None = None,
        callback: ProgressCallback | None = None,
    ) -> None:
        self.data = Table.from_list(data.domain, [data]) if isinstance(data, Instance) else data
        self.model, self.given = model, model if wrapper is None else wrapper
        super().__init__(model.ensemble, model.data_to_model_domain(self.data).X, callback)
        self.threshold = wrapper.threshold if isinstance(wrapper, ThresholdClassifier) else None
        source = self.given if self.threshold is None else self.given.base_model
        self.calibrated = source is not model

    @cached_property
    def answered(self) -> Answered:
        """A wrapper replaces probabilities and classes."""
        model = self.model
        check_finite(self.X, model.domain.attributes)
        if self.given is model or not len(self.data):
            return self.own
        values, probabilities = self.given(self.X, Model.ValueProbs)
        named = class_indices(model.class_names, model.domain.class_var.values, values)
        return self.own._replace(
            probabilities=probabilities[:, model.classes],
            predicted=np.where(named < 0, self.own.predicted, named),
        )

    @cached_property
    def learnt(self) -> np.ndarray | None:
        """A mask of the model's training rows; None if it cannot tell."""
        model, by_id = self.model, has_training_id(self.model, self.data)
        if model.known_rows is not None:
            with suppress(ValueError):  # the table may have only the columns that the model reads
                return by_id | model.known_rows.among(self.data)
        if (known := self.ensemble.row_hashes) is None:
            return None if model.original_data is None else by_id
        copies = model.guesses.copies if model.guesses else 0
        return by_id | equal_rows(row_hashes(self.values()), known, copies)

    def batch_check(self, rows: np.ndarray | slice = slice(None)) -> BatchCheck:
        model, predictor, X = self.model, self.ensemble.predictor, self.values(rows)
        groups = group_labels(self.data, model.group_by, model.stem)
        units = len(np.unique(row_hashes(X) if groups is None else groups[rows]))
        columns = moved_columns(predictor, self.ensemble.held_out, X, units)
        names = dict.fromkeys(model.features[each].name for each in predictor.features[columns])
        return BatchCheck(bool(names), tuple(names))

    @cached_property
    def unseen(self) -> np.ndarray:
        """A mask of the rows that training had neither themselves nor by their subject."""
        if self.learnt is None:
            raise ValueError(
                "This model's file has no record of its training rows, so it cannot tell which "
                "are new.\nTrain it again to test it on new rows."
            )
        model = self.model
        trained = [] if model.original_data is None else [model.original_data]
        return ~self.learnt & ~known_subjects(self.data, trained, model.group_by, model.stem)

    @cached_property
    def test(self) -> Validation:
        """Of the model's own answers for the unseen rows. Raises a ValueError if none can tell."""
        model, data, unseen = self.model, self.data, self.unseen
        actual, target = model.classes_in(data), model.domain.class_var.name
        if not len(tested := np.flatnonzero(unseen & (actual >= 0))):
            raise ValueError(
                f"No row has a known '{target}' and is new to the model, so none can test it.\n"
                "Connect labelled rows that were kept out of training."
            )
        rows = as_rows(data, model.group_by, model.stem, self.values(), actual).take(tested)
        check_finite(self.X[tested], model.domain.attributes)
        own = self.own.probabilities[tested], self.own.predicted[tested]
        units = rows.units("copies" not in self.ensemble.options.no_guess)
        sides = [pair.sides for pair in self.ensemble.pairs]
        test = Validation.of(model.class_names, rows.classes, *own, units, rows.weights, sides)
        return replace(test, table_rows=int(np.sum(unseen & ~np.isnan(data.get_column(target)))))
