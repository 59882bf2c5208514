"""New rows with gaps, and batches that have drifted, in 3-fold cross-validation."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from Orange.classification import Model
from Orange.data import Table
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.learner import PerPairSFSLearner, PerPairSFSModel
from orangecontrib.pairsvm.panel import PanelLearner

from . import peers
from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all, seconds

SETS = "iris wine glass ecoli vehicle vowel car segmentation crabs olive hpc vertebral waveform"
SETS += " optdigits splice"
BATCH, BATCHES, HARM = 30, 12, 0.1
ours = partial(PerPairSFSLearner, n_jobs=1)


def folds_of(data: Table) -> list[tuple[Table, Table]]:
    splits = StratifiedKFold(3, shuffle=True, random_state=0).split(data.X, data.Y)
    return [(data[train], data[test]) for train, test in splits]


def with_values(data: Table, X: np.ndarray) -> Table:
    return Table.from_numpy(data.domain, X, data.Y)


def gapped(model: PerPairSFSModel, test: Table) -> list[Table]:
    """With the heaviest feature empty, and with a quarter of the cells empty."""
    heaviest = np.arange(test.X.shape[1]) == model.weights.sum(axis=0).argmax()
    scattered = np.random.default_rng(0).random(test.X.shape) < 0.25
    return [with_values(test, np.where(gaps, np.nan, test.X)) for gaps in (heaviest, scattered)]


def imputing(model: Model, train: Table) -> Callable[[Table], np.ndarray]:
    imputer = IterativeImputer(max_iter=3, keep_empty_features=True).fit(train.X)
    discrete = [variable.is_discrete for variable in train.domain.attributes]

    def answer(data: Table) -> np.ndarray:
        X = imputer.transform(data.X)
        X[:, discrete] = X.round().clip(np.nanmin(train.X, 0), np.nanmax(train.X, 0))[:, discrete]
        return model(with_values(data, X), Model.Probs)

    return answer


def scores(probabilities: np.ndarray, actual: np.ndarray) -> tuple[float, float, float]:
    own = probabilities[np.arange(len(actual)), actual.astype(int)]
    right = probabilities.argmax(axis=1) == actual
    return (
        100 * right.mean(),
        100 * probabilities.max(axis=1).mean(),
        -np.log(own.clip(1e-6)).mean(),
    )


def gap_scores(data: Table, with_peers: bool) -> np.ndarray:
    """Methods by scores."""
    found = []
    for train, test in folds_of(data):
        model = ours()(train)
        methods = [partial(model, ret=Model.Probs)]
        if with_peers:
            methods += [imputing(model, train), partial(peers.Boosting()(train), ret=Model.Probs)]
        found += [[scores(each(new), new.Y) for each in methods] for new in gapped(model, test)]
    return np.mean(found, axis=0)


def promise_and_time(data: Table) -> tuple[list[float], np.ndarray]:
    """How much of each class of 30 rows is listed without the heaviest feature, and the times."""
    listed, actual = [], []
    for train, test in folds_of(data):
        model = ours().validated(train)
        heaviest, scattered = gapped(model, test)
        actual += [test.domain.class_var.values[int(each)] for each in test.Y]
        listed += model.plausible(heaviest)
    found = np.array([name in names for name, names in zip(actual, listed, strict=True)])
    names, sizes = np.unique(actual, return_counts=True)
    many = np.arange(2000) % len(test)
    complete, *times = (seconds(model, each[many]) for each in (test, heaviest, scattered))
    shares = [100 * found[np.equal(actual, name)].mean() for name in names[sizes >= 30]]
    return shares, np.divide(times, complete)


def drifted(X: np.ndarray, numeric: np.ndarray, heaviest: int) -> list[np.ndarray]:
    """Offset, rescaled, shifted along the columns, and blurred, each in two strengths."""
    spread, own, found = np.nanstd(X, axis=0), np.arange(X.shape[1]) == heaviest, []
    for strength in (0.5, 1):
        beside = np.roll(X, 1, axis=1), np.roll(X, -1, axis=1)
        found += [X + 2 * strength * spread * own, X + strength * spread, X * (1 + 0.3 * strength)]
        found += [X * (1 + 2 * strength * own), X + strength * (beside[0] - X) / 2]
        found += [X + strength * (sum(beside) - 2 * X) / 4]
    return [np.where(numeric, each, X) for each in found]


def batch_alarms(data: Table, panel: int) -> list[list[bool]]:
    """For clean batches, clean ones of one class, and harmful ones."""
    random, alarms = np.random.default_rng(0), [[], [], []]
    numeric = np.array([variable.is_continuous for variable in data.domain.attributes])
    for train, test in folds_of(data):
        model = (PanelLearner(ours(), panel) if panel else ours())(train)
        heaviest = test.domain.index(model.features[model.weights.sum(axis=0).argmax()])
        right = np.mean(model(test) == test.Y)
        spoilt = [with_values(test, X) for X in drifted(test.X, numeric, heaviest)]
        harmful = [each for each in spoilt if np.mean(model(each) == test.Y) <= right - HARM]
        of_a_class = [
            test[each == test.Y] for each in np.unique(test.Y) if sum(each == test.Y) >= 10
        ]
        for found, tables in zip(alarms, ([test] * 4, of_a_class, harmful), strict=True):
            for table, _ in product(tables, range(BATCHES // 4)):
                found.append(
                    model.check_batch(table[random.permutation(len(table))[:BATCH]]).differs
                )
    return alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--parts", nargs="+", default=["gaps", "peers", "promise", "batches"])
    parser.set_defaults(rows=600, sets=SETS.split())
    options = parser.parse_args()
    tables = chosen_tables(options)
    print_machine()
    if "gaps" in options.parts:
        by_set = run_all(gap_scores, [(data, "peers" in options.parts) for data in tables.values()])
        names = "completions", "IterativeImputer, then ours", "boosting"
        rows = [
            [n, f"{a:.1f}", f"{c:.1f}", f"{loss:.3f}"]
            for n, (a, c, loss) in zip(names, np.mean(by_set, 0), strict=False)
        ]
        print_table("Gaps", ["method", "accuracy", "mean confidence", "log loss"], rows)
    if "promise" in options.parts:
        found = zip(tables, map(promise_and_time, tables.values()), strict=True)
        rows = [
            [name, f"{min(listed, default=np.nan):.0f}", *times.round(1)]
            for name, (listed, times) in found
        ]
        header = ["set", "least of a class listed, %", "heaviest empty", "a quarter empty"]
        print_table("Promise, and the time of a row with gaps over a complete one's", header, rows)
    if "batches" in options.parts:
        rows = []
        for name, panel in (("all features", 0), ("a panel of 3", 3), ("a panel of 5", 5)):
            by_set = run_all(batch_alarms, [(data, panel) for data in tables.values()])
            kinds = (np.concatenate(each) for each in zip(*by_set, strict=True))
            rows.append([name, *(f"{100 * each.mean():.1f} of {len(each)}" for each in kinds)])
        print_table("Batches said to differ, %", ["model", "clean", "one class", "harmful"], rows)


if __name__ == "__main__":
    main()
