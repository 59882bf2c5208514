"""A table's rows, read by a model's classes and features."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table

from ...model import PerPairSFSModel
from ...tables.columns import transformed
from ...tables.subjects import group_labels


class LabelledRows:
    def __init__(self, model: PerPairSFSModel, data: Table) -> None:
        """Raises a ValueError, worded for the user, if the table does not suit the model."""
        self.classes = model.classes_in(data)
        model.check_has_features(data)
        self.model, self.data = model, data
        self.groups = group_labels(data, model.group_by)
        self._values: dict[int, np.ndarray] = {}

    def values(self, feature: int) -> np.ndarray:
        if feature not in self._values:
            self._values[feature] = self.data.get_column(self.model.features[feature]).astype(float)
        return self._values[feature]

    def of(self, classes: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.classes, classes))

    def known_values(self, feature: int, classes: Sequence[int]) -> np.ndarray:
        values = self.values(feature)[self.of(classes)]
        return values[np.isfinite(values)]


def units_of(classes: np.ndarray, labels: np.ndarray, class_count: int) -> np.ndarray:
    """For each class, how many different labels its rows have."""
    distinct = np.unique(np.column_stack([classes, labels])[classes >= 0], axis=0)
    return np.bincount(distinct[:, 0], minlength=class_count)


def encode(
    model: PerPairSFSModel, features: Sequence[int], values: np.ndarray
) -> tuple[list[int], np.ndarray]:
    """The model's columns for these features, and what it makes of rows of their values."""
    columns = [column for feature in features for column in model.ensemble.features[feature]]
    rows = Table.from_numpy(Domain([model.features[feature] for feature in features]), values)
    encoded = transformed(rows, Domain([model.all_columns.attributes[each] for each in columns]))
    return columns, encoded.to_dense().X
