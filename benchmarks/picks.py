"""How much of a pair's separation its picks give alone, and how many of them are noise.

Run: python -m benchmarks.picks [TABLE_OR_FOLDER ...]
Of the tables, those with 9 to 200 features count, each by its two largest classes.
"""

from argparse import ArgumentParser

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, lars_path
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib.pairsvm import PerPairSFSLearner
from orangecontrib.pairsvm.core.data.features import feature_of_columns
from orangecontrib.pairsvm.tables.prepare import prepare

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

FEATURES = range(9, 201)
# Rows, features, how many of them tell the two classes apart, and by how many deviations.
PLANTED = [(100, 20, 2, 1.5), (200, 30, 3, 1), (400, 30, 3, 1), (300, 100, 4, 0.8), (120, 50, 1, 2)]
NOISE = [(rows, features, 0, 0) for rows in (40, 100, 300) for features in (10, 50)]
SEEDS = 50


def trial(data: Table) -> tuple[float, float, float, float]:
    """Held-out AUC of the model, of its picks, and of the lasso's as many; and their number."""
    data = data[~np.isnan(data.Y)]
    pair = np.sort(np.argsort(-np.bincount(data.Y.astype(int)), kind="stable")[:2])
    key = tuple(data.domain.class_var.values[each] for each in pair)
    model = PerPairSFSLearner(n_jobs=1).validated(data)
    prepared, folds, is_own = prepare(data), model.held_out.folds, np.isin(data.Y, pair)
    owner = feature_of_columns([tuple(each) for each in prepared.features.values()])
    X, y, counts, scores = prepared.rows.X, pair[0] == data.Y, [], np.full(len(data), np.nan)
    for fold, rows in enumerate(folds):
        train, test = (each[is_own[each]] for each in rows)
        counts.append(len(model.held_out.model(fold).picks[key]))
        scores[test] = by_lasso(X[train], y[train], X[test], owner, counts[-1])
    tested, test = ~np.isnan(scores), model.validation
    own = test.separation[key].value, test.picks_separation[key].value
    return *own, roc_auc_score(y[tested], scores[tested]), np.mean(counts)


def by_lasso(X: np.ndarray, y: np.ndarray, new: np.ndarray, owner: np.ndarray, count: int) -> float:
    """Logistic regression's log odds, on the first features that enter the lasso's path."""
    scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit(X)
    X, new = scaler.transform(X), scaler.transform(new)
    path = lars_path(X, y - y.mean(), method="lasso", max_iter=100)[2] != 0
    entered = np.where(path.any(axis=1), path.argmax(axis=1), np.inf)
    used = np.isin(owner, list(dict.fromkeys(owner[np.argsort(entered, kind="stable")]))[:count])
    if not used.any():
        return 0
    return LogisticRegression().fit(X[:, used], y).decision_function(new[:, used])


def planted(seed: int, rows: int, features: int, true: int, shift: float) -> tuple[int, int]:
    """How many picks there are, and how many of those are noise."""
    X, y = np.random.default_rng(seed).normal(size=(rows, features)), np.arange(rows) % 2
    X[:, :true] += shift * y[:, None]
    columns = [ContinuousVariable(f"x{k}") for k in range(features)]
    data = Table.from_numpy(Domain(columns, DiscreteVariable("y", ["a", "b"])), X, y)
    (pair,) = PerPairSFSLearner(n_jobs=1)(data).ensemble.pairs
    return len(pair.picks), sum(pick >= true for pick in pair.picks)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    tables = chosen_tables(parser.parse_args())
    tables = {name: data for name, data in tables.items() if data.X.shape[1] in FEATURES}
    print_machine()
    found = run_all(trial, [(data,) for data in tables.values()])
    named = [*zip(tables, found, strict=True), ("mean", np.mean(found, axis=0))]
    rows = [(name, *(f"{each:.3f}" for each in figures)) for name, figures in named]
    print_table("AUC", ["set", "model", "picks alone", "the lasso's as many", "picks"], rows)
    rows = []
    for name, shapes in ("planted features", PLANTED), ("pure noise", NOISE):
        counts = run_all(planted, [(seed, *each) for each in shapes for seed in range(SEEDS)])
        rows.append((name, len(counts), *np.sum(counts, axis=0)))
    print_table("Simulated", ["tables", "their number", "picks", "of which noise"], rows)


if __name__ == "__main__":
    main()
