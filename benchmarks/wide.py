"""A simulated embedding of 2,000 columns, against SVC on one thread. Let nothing run beside it."""

import argparse
import pickle

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import print_machine, print_table, seconds
from .growth import in_new_process, peak_memory

COLUMNS, FACTORS, CLASSES, NEW_ROWS = 2000, 50, 10, 1000


def embedding(rows: int) -> Table:
    random, y = np.random.default_rng(0), np.arange(rows) % CLASSES
    loadings = random.normal(0, 1 / 7, (FACTORS, COLUMNS))
    centres = random.normal(0, 0.08, (CLASSES, COLUMNS))
    X = random.normal(size=(rows, FACTORS)) @ loadings + random.normal(0, 0.5, (rows, COLUMNS))
    columns = [ContinuousVariable(f"n{k}") for k in range(COLUMNS)]
    target = DiscreteVariable("class", [f"c{k}" for k in range(CLASSES)])
    return Table.from_numpy(Domain(columns, target), X + centres[y], y)


def measure(rows: int) -> list[str]:
    both, learner, models = embedding(rows + NEW_ROWS), PerPairSFSLearner(n_jobs=1), []
    data, new = both[:rows], both[rows:]
    learner(Table("iris"))  # loads the compiled code
    with threadpool_limits(1):
        own = seconds(lambda: models.append(learner(data)))
        peak, svc = peak_memory(), SVC()
        peer = seconds(svc.fit, data.X, data.Y)
    scores = np.mean(models[0](new) == new.Y), svc.score(new.X, new.Y)
    size = len(pickle.dumps(models[0])) / data.X.nbytes
    return [f"{rows:,}", *(f"{each:.2f}" for each in (*scores, own, peer, own / peer, peak, size))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 5000])
    sizes = parser.parse_args().rows
    print_machine()
    header = ["rows", "our accuracy", "SVC's", "our fit, s", "SVC's, s", "ratio"]
    header += ["peak memory, GiB", "saved model over table"]
    print_table("An embedding", header, (in_new_process(measure, rows) for rows in sizes))


if __name__ == "__main__":
    main()
