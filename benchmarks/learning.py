"""Does the learning curve's forecast come true? Pilots of 120 rows, from larger tables.

The truth is the accuracy, on up to 1,000 other rows, of a model of the pilot and as many rows
again, or twice as many.
"""

from argparse import ArgumentParser
from itertools import product
from pathlib import Path

import numpy as np
from joblib import Memory
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Table

from orangecontrib.pairsvm.assessment.learning import LearningCurve, learning_curves
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import add_data_arguments, chosen_tables, print_table

PILOT, TIMES, FEWEST_TESTED = 120, (2, 3), 300
LEARNERS = {
    "ours": lambda: PerPairSFSLearner(n_jobs=1),
    "logistic": LogisticRegressionLearner,
    "neighbours": KNNLearner,
}


def pilot(data: Table, name: str, seed: int) -> tuple[LearningCurve, list[float]]:
    """The pilot's curve, and the truth at each of `TIMES` its rows."""
    order, learner = np.random.default_rng(seed).permutation(len(data)), LEARNERS[name]()
    (curve,) = learning_curves(data[order[:PILOT]], [learner])
    test = data[order[max(TIMES) * PILOT :][:1000]]
    models = (learner(data[order[: times * PILOT]]) for times in TIMES)
    return curve, [float(np.mean(model(test) == test.Y)) for model in models]


def summary(pilots: list[tuple[LearningCurve, list[float]]], times: int) -> list[str]:
    truth = np.array([truths[TIMES.index(times)] for _, truths in pilots])
    value, low, high = np.array([each.forecast(times * each.table_rows) for each, _ in pilots]).T
    unchanged = np.array([each.accuracy[-1].value for each, _ in pilots])
    points = (np.abs(value - truth), np.abs(unchanged - truth), high - low)
    coverage = np.mean((low <= truth) & (truth <= high))
    return [f"{len(pilots)}", *(f"{100 * each.mean():.1f}" for each in points), f"{coverage:.0%}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--cache", type=Path, help="a folder that keeps the fits between runs")
    options = parser.parse_args()
    enough = max(TIMES) * PILOT + FEWEST_TESTED
    tables = [each for each in chosen_tables(options).values() if len(each) >= enough]
    run, lines = Memory(options.cache, verbose=0).cache(pilot), []
    for name in options.learners:
        pilots = [run(data, name, seed) for data, seed in product(tables, options.seeds)]
        # Where a column was taken for subjects, the curve answers another question.
        pilots = [each for each in pilots if not each[0].subjects]
        lines += [[name, times, *summary(pilots, times)] for times in TIMES]
    header = "learner", "times the rows", "pilots", "miss", "miss of no change", "width", "coverage"
    print_table(f"{len(tables)} tables, in points of accuracy", header, lines)


if __name__ == "__main__":
    main()
