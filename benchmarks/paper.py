"""The experiment of Lee and Lee (2013): 2-fold cross-validation, 20 times, on nine sets.

Subsets are chosen in two ways: inside the training fold, and on the folds that are then scored.
The second way is biased, and exists only here.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.predictor.decoding import vote

from .common import BLUE, GREY, IMAGES, ORANGE, SETS, load, print_machine, print_table, run_all

REPEATS = 20
SELECTIONS = ("none", "shared", "per_pair")
WAYS = {"inside": "inside the training fold", "scored": "on the scored folds"}
PUBLISHED = {  # the paper's Table 2: mean and standard deviation for none, shared, per pair
    "iris": ((96.03, 1.38), (96.37, 1.21), (96.27, 1.19)),
    "wine": ((97.25, 1.09), (98.62, 0.90), (99.27, 0.63)),
    "glass": ((62.90, 3.70), (61.59, 3.27), (64.51, 2.87)),
    "ecoli": ((86.35, 1.07), (86.18, 0.94), (87.44, 0.89)),
    "vehicle": ((77.52, 1.34), (77.10, 1.41), (78.77, 1.26)),
    "vowel": ((82.20, 1.29), (81.68, 1.13), (81.53, 1.38)),
    "yeast": ((59.26, 0.55), (58.49, 0.61), (60.42, 0.52)),
    "car": ((90.30, 0.38), (90.37, 0.33), (90.66, 0.37)),
    "segmentation": ((93.63, 0.23), (93.85, 0.20), (94.26, 0.47)),
}


class GivenFolds:
    """Hands the outer folds to the search, which gives a splitter its rows' numbers as X."""

    def __init__(self, in_first: np.ndarray) -> None:
        self.in_first = in_first

    def get_n_splits(self, *_: Any) -> int:
        return 2

    def split(self, rows: np.ndarray, *_: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        first, second = (
            np.flatnonzero(self.in_first[rows[:, 0]] == half) for half in (True, False)
        )
        yield from ((first, second), (second, first))


def repeat(name: str, seed: int) -> dict[tuple[str, str], list[float]]:
    """Both folds' accuracy, for each way and selection. Categories stay integer codes."""
    data = load(name)
    X, y = data.X, data.Y.astype(int)
    folds = list(StratifiedKFold(2, shuffle=True, random_state=seed).split(X, y))
    outer = GivenFolds(np.isin(np.arange(len(y)), folds[0][0]))
    scores = {}
    for selection in SELECTIONS:
        method = PerPairSFSClassifier.paper(selection=selection)
        scores["inside", selection] = [method.fit(X[a], y[a]).score(X[b], y[b]) for a, b in folds]
        subsets = method.set_params(cv=outer, search_rows=len(y)).fit(X, y).subsets_
        scores["scored", selection] = [voted_accuracy(subsets, X, y, *fold) for fold in folds]
    return scores


def voted_accuracy(
    subsets: dict, X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray
) -> float:
    X = StandardScaler().fit(X[train]).transform(X)
    code, decisions = np.zeros((len(subsets), y.max() + 1)), []
    for signs, ((first, second), columns) in zip(code, subsets.items(), strict=True):
        signs[[first, second]] = 1, -1
        rows = train[signs[y[train]] != 0]
        svm = SVC(C=10, gamma=0.01).fit(X[np.ix_(rows, columns)], signs[y[rows]])
        decisions.append(svm.decision_function(X[np.ix_(test, columns)]))
    return float(np.mean(vote(code, np.transpose(decisions)) == y[test]))


def p_values(differences: np.ndarray) -> tuple[float, float]:
    """Two-sided: the plain paired t-test, and Nadeau and Bengio's corrected resampled one."""
    count, variance = differences.size, differences.var(ddof=1)
    if variance == 0:
        return (float(differences.mean() == 0),) * 2
    test_to_train_rows = 1
    plain, corrected = (
        2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance * factor), count - 1)
        for factor in (1 / count, 1 / count + test_to_train_rows)
    )
    return plain, corrected


def draw(scores: dict) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(SETS))
    gains = {"published": [PUBLISHED[name][2][0] - PUBLISHED[name][0][0] for name in SETS]}
    for way in ("scored", "inside"):
        gains[f"ours, chosen {WAYS[way]}"] = [
            (scores[name, way, "per_pair"] - scores[name, way, "none"]).mean() for name in SETS
        ]
    for shift, colour, (label, gain) in zip(
        (-1, 0, 1), (GREY, ORANGE, BLUE), gains.items(), strict=True
    ):
        axes.bar(places + 0.27 * shift, gain, 0.27, label=label, color=colour)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(places, SETS)
    axes.set_ylabel("per pair minus no selection, points")
    axes.legend(frameon=False)
    figure.savefig(IMAGES / "paper-gain.png", dpi=100)


def main() -> None:
    print_machine()
    jobs = [(name, seed) for name in SETS for seed in range(REPEATS)]
    runs = dict(zip(jobs, run_all(repeat, jobs), strict=True))
    scores = {
        (name, way, selection): 100
        * np.array([runs[name, s][way, selection] for s in range(REPEATS)])
        for name in SETS
        for way in WAYS
        for selection in SELECTIONS
    }
    published = ([name, *(f"{m:.2f}±{s:.2f}" for m, s in PUBLISHED[name])] for name in SETS)
    print_table("Published", ["set", "none", "shared", "per pair"], published)
    for way, words in WAYS.items():
        rows = []
        for name in SETS:
            none, shared, per_pair = (scores[name, way, selection] for selection in SELECTIONS)
            row = [
                f"{s.mean():.2f}±{s.mean(axis=1).std(ddof=1):.2f}" for s in (none, shared, per_pair)
            ]
            for other in (none, shared):
                tests = " / ".join(f"{p:.3f}" for p in p_values(per_pair - other))
                row.append(f"{(per_pair - other).mean():+.2f} ({tests})")
            rows.append([name, *row])
        header = ["set", "none", "shared", "per pair", "gain over none (p)", "gain over shared (p)"]
        print_table(f"Subsets chosen {words}; p is plain / corrected", header, rows)
    draw(scores)


if __name__ == "__main__":
    main()
