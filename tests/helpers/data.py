from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor import answering

ROOT = Path(__file__).parents[2]
KERNELS = ["rbf", "laplacian", "linear"]


def load(name):
    return Table(str(ROOT / "benchmarks" / "data" / f"{name}.tab"))


@cache
def fitted(name, **keywords):
    """Shared between tests: do not change it."""
    return PerPairSFSLearner(n_jobs=1, **keywords)(load(name))


def table(X, y, names=None, classes=None, W=None):
    names = names or [f"x{k}" for k in range(X.shape[1])]
    classes = classes or [f"c{k}" for k in range(int(np.nanmax(y)) + 1)]
    target = DiscreteVariable("class", values=classes)
    return Table.from_numpy(Domain([ContinuousVariable(n) for n in names], target), X, y, W=W)


def blobs(seed=0, rows=90, features=4, classes=3, shift=1.5):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return random.normal(size=(rows, features)) + shift * random.normal(size=(classes, features))[
        y
    ], y


def planted(seed=0, classes=4, rows=60, noise=6):
    """Each pair differs most on its own feature; other classes spread over both of its ends."""
    random = np.random.default_rng(seed)
    pairs, y = list(combinations(range(classes), 2)), np.repeat(range(classes), rows)
    X = random.normal(size=(len(y), len(pairs) + noise))
    for feature, (first, second) in enumerate(pairs):
        side = np.select([y == first, y == second], [1, -1], random.choice([1, -1], len(y)))
        X[:, feature] += 3 * side
    return X, y, {pair: feature for feature, pair in enumerate(pairs)}


def spectra(seed=0, rows=90, columns=60):
    """Three classes with a faint band each, under large changes of level, tilt and bend."""
    random, y, place = np.random.default_rng(seed), np.arange(rows) % 3, np.linspace(-1, 1, columns)
    baselines = random.normal(size=(rows, 4)) @ [place**power for power in range(4)]
    bands = np.exp(-(((place - np.array([[-0.4], [-0.1], [0.5]])) / 0.06) ** 2))
    return baselines + 0.03 * bands[y] + 0.005 * random.normal(size=(rows, columns)), y


def embedding(rows, columns, classes):
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    shared = random.normal(size=(rows, 50)) @ random.normal(0, 1 / 7, (50, columns))
    centres = random.normal(0, 0.08, (classes, columns))
    return shared + random.normal(0, 0.5, (rows, columns)) + centres[y], y


def svc_decisions(kernel, C, gamma, X, y, weights, new_X):
    if kernel == "laplacian":
        kernel = lambda a, b: np.exp(-gamma * cdist(a, b, "cityblock"))  # noqa: E731
    svc = SVC(kernel=kernel, C=C, gamma=gamma, tol=1e-6)
    return svc.fit(X, y, sample_weight=weights).decision_function(new_X)


def svc_out_of_fold(kernel, C, gamma, X, y, weights, folds):
    decisions = np.empty(len(y))
    for train, test in folds:
        decisions[test] = svc_decisions(
            kernel, C, gamma, X[train], y[train], weights[train], X[test]
        )
    return decisions


def assert_sound(probabilities, predicted):
    assert np.isfinite(probabilities).all()
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), predicted)


def scaled_rows(ensemble, X):
    """As the SVMs get them, in the table's own columns; zero in those that none reads."""
    scaled = np.zeros(X.shape, np.float32)
    scaled[:, ensemble.predictor.columns] = ensemble.predictor.scaling.apply(ensemble.narrowed(X))
    return scaled


def pair_odds(ensemble, pair, X):
    model = ensemble.predictor
    inputs = answering.inputs_of(model, ensemble.narrowed(X))
    decisions = answering.decide(model, pair, inputs.scaled, answering.kernel_sums)
    return answering.log_odds(model, pair, decisions, inputs)
