"""How well the flag "unusual" finds a class that training never saw, and what explaining costs.

Run: python -m benchmarks.flags [FILE ...]. Files are timed, not searched for classes.
"""

import sys
import time
from pathlib import Path

import numpy as np
from Orange.data import Table
from Orange.preprocess import Continuize, Normalize
from sklearn.neighbors import LocalOutlierFactor

from orangecontrib.pairsvm.core.attribution.flags import novelty_scores
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import SETS, load, print_machine, print_table, run_all

MOST_ROWS, FEWEST_IN_CLASS, TRAINING_SHARE, FALSE_ALARMS = 600, 8, 0.7, 0.05


def sampled(data: Table) -> Table:
    return data[np.random.default_rng(0).permutation(len(data))[:MOST_ROWS]]


def left_out(name: str, absent: int) -> list[float]:
    """Shares of rows: false alarms and catches as shipped; three scores' catches at 5%."""
    data = sampled(load(name))
    strange = absent == data.Y
    trains = ~strange & (np.random.default_rng(absent).random(len(data)) < TRAINING_SHARE)
    usual = ~strange & ~trains
    model = PerPairSFSLearner(n_jobs=1)(data[trains])
    ours = novelty_scores(
        model.ensemble, model.ensemble.widened(model.data_to_model_domain(data).X)
    )
    scaled = Normalize()(Continuize()(data[trains]))
    peer = LocalOutlierFactor(novelty=True).fit(scaled.X)
    scores = ours, -peer.score_samples(data.transform(scaled.domain).X), -model(data, 1).max(axis=1)
    caught = [np.mean(s[strange] > np.quantile(s[usual], 1 - FALSE_ALARMS)) for s in scores]
    return [np.mean(ours[usual] > 1), np.mean(ours[strange] > 1), *caught]


def unseen_classes() -> None:
    sizes = {name: np.bincount(sampled(load(name)).Y.astype(int)) for name in SETS}
    jobs = [(name, int(k)) for name in SETS for k in np.flatnonzero(sizes[name] >= FEWEST_IN_CLASS)]
    results = dict(zip(jobs, run_all(left_out, jobs), strict=True))
    means = {n: np.mean([results[job] for job in jobs if job[0] == n], axis=0) for n in SETS}
    means["mean"] = np.mean(list(means.values()), axis=0)
    header = ["set", "false alarms", "caught", "caught at 5%", "LOF at 5%", "low probability at 5%"]
    rows = [[name, *(f"{share:.0%}" for share in shares)] for name, shares in means.items()]
    print_table("Each class left out of training in turn", header, rows)


def cost(files: list[str]) -> None:
    rows = []
    for file in files:
        whole = Table(file)
        model, data = PerPairSFSLearner()(whole), sampled(whole)
        few = data[:30]
        start = time.perf_counter()
        for row in range(len(few)):
            model.explain(few[row : row + 1])
        middle = time.perf_counter()
        model.explain(data)
        alone, among = (middle - start) / len(few), (time.perf_counter() - middle) / len(data)
        rows.append([Path(file).name.split(".")[0], f"{1e3 * alone:.0f}", f"{1e3 * among:.1f}"])
    print_table("Explaining", ["set", "a row alone, ms", "a row among many, ms"], rows)


if __name__ == "__main__":
    print_machine()
    if sys.argv[1:]:
        cost(sys.argv[1:])
    else:
        unseen_classes()
