"""A table's rows, read by a model's classes and features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ..model import PerPairSFSModel
from ..tables.columns import dense, transformed
from ..tables.matching import in_training_terms
from ..tables.subjects import group_labels

BLANK = "blank"


class LabelledRows:
    def __init__(self, model: PerPairSFSModel, data: Table) -> None:
        """Raises a ValueError, worded for the user, if the table does not suit the model."""
        self.model, self.given, self.classes = model, data, model.classes_in(data)
        # Under the model's names, where the table has others.
        self.data = in_training_terms(
            data, model.domain.attributes, model.original_domain, model.ranges
        )
        self.groups = group_labels(self.data, model.group_by, model.stem)

    @cached_property
    def X(self) -> np.ndarray:
        """Rows by the model's features."""
        return dense(transformed(self.data, Domain(self.model.features)).X)

    def variable(self, feature: int) -> Variable:
        """A feature that holds one value or nothing has two categories."""
        variable, column = self.model.features[feature], self.X[:, feature]
        if (gaps := np.isnan(column)).any() and len(known := np.unique(column[~gaps])) == 1:
            return DiscreteVariable(variable.name, values=(variable.str_val(known[0]), BLANK))
        return variable

    def values(self, feature: int) -> np.ndarray:
        """As `variable` has them."""
        column, is_own = self.X[:, feature], self.variable(feature) is self.model.features[feature]
        return column if is_own else np.isnan(column).astype(float)

    def of(self, classes: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.classes, classes))

    def known_values(self, feature: int, classes: Sequence[int]) -> np.ndarray:
        values = self.values(feature)[self.of(classes)]
        return values[np.isfinite(values)]
