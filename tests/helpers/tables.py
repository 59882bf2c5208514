"""Tables as users change and spoil them, and quick fits on them."""

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
)
from scipy.sparse import csr_matrix

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, table

CODINGS = [{}, {"decoding": "vote"}, {"decoding": "dag"}, {"coding": "ova"}, {"coding": "ecoc"}]


QUICK = {"kernel": "rbf", "C": 3.0, "gamma": 0.1}


def fit(data, **keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords)(data)


def with_all(data, **keywords):
    return fit(data, selection="none", **QUICK, **keywords)


def remade(data, change):
    """A file of its own: each variable anew as `change` makes it, and no target."""
    return Table.from_numpy(Domain([change(v) for v in data.domain.attributes]), data.X)


def renamed(data, names):
    return remade(data, lambda variable: variable.copy(name=names.get(variable.name)))


def without(data, *names):
    return data.transform(Domain([v for v in data.domain.attributes if v.name not in names]))


def with_values(data, columns, value):
    changed = data.copy()
    with changed.unlocked():
        changed.X[:, columns] = value
    return changed


def bare(data):
    return data.transform(Domain(data.domain.attributes, data.domain.class_vars))


def with_column(data, name, labels, kind="text", meta=True):
    names, codes = np.unique(np.ravel(labels), return_inverse=True)
    variable, column = {
        "text": (StringVariable(name), np.array([f"n{code}" for code in codes], object)),
        "category": (DiscreteVariable(name, values=list(map(str, names))), codes),
        "number": (ContinuousVariable(name), 100.0 + codes),
    }[kind]
    return data.add_column(variable, column, to_metas=meta)


def bad_tables():
    X, y = blobs()
    data, infinite = table(X, y), X.copy()
    features, target = data.domain.attributes, data.domain.class_var
    infinite_data = table(infinite, y).copy()
    with infinite_data.unlocked():
        infinite_data.X[3, 2] = -np.inf
    wide = Domain([ContinuousVariable(f"w{k}") for k in range(3000)], target)
    return {
        "no rows": data[:0],
        "no features": data.transform(Domain([], target)),
        "no target": data.transform(Domain(features)),
        "several targets": data.transform(Domain(features[1:], [features[0], target])),
        "'x0' is numeric": data.transform(Domain(features[1:], features[0])),
        "only one class": data[y == 1],
        "no row has a known class": table(X, y * np.nan, classes=["a", "b"]),
        "infinite values in 'x2'": infinite_data,
        "weights are negative": table(X, y, W=-np.ones(90)),
        "a weight of 0": table(X, y, W=np.zeros(90)),
        "300 classes; the limit is 100": table(*blobs(rows=300, classes=300)),
        "2.2 GiB": Table.from_numpy(wide, csr_matrix((100_000, 3000)), np.arange(100_000) % 2),
        "has a single value": table(X * 0, y),
    }
