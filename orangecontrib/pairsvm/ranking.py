"""One score for each of the user's features, for Rank."""

import numpy as np
from Orange.data import Domain, Table

from .model import PerPairSFSModel
from .tables.columns import EncodeCategories, group_by_source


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
