"""How well the flag "unlike" catches a class that training never saw.

Run: python -m benchmarks.novelty [TABLE_OR_FOLDER ...]
"""

from argparse import ArgumentParser

import numpy as np
from Orange.data import Table
from Orange.preprocess import Continuize, Normalize, SklImpute
from sklearn.neighbors import LocalOutlierFactor

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.doubts import novelty_scores

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

MOST_ROWS, FEWEST_IN_CLASS, TRAINING_SHARE, FALSE_ALARMS = 600, 8, 0.7, 0.05
HEADER = ["false alarms", "caught", "caught at 5%", "LOF at 5%", "low probability at 5%"]


def left_out(data: Table, absent: int) -> list[float]:
    """Shares of rows: false alarms and catches as shipped; three scores' catches at 5%."""
    strange = absent == data.Y
    trains = ~strange & (np.random.default_rng(absent).random(len(data)) < TRAINING_SHARE)
    usual = ~strange & ~trains
    model = PerPairSFSLearner(n_jobs=1)(data[trains])
    ensemble = model.ensemble
    ours = novelty_scores(
        ensemble.predictor, ensemble.limits, ensemble.narrowed(model.data_to_model_domain(data).X)
    )
    scaled = Normalize()(SklImpute()(Continuize()(data[trains])))
    peer = LocalOutlierFactor(novelty=True).fit(scaled.X)
    scores = ours, -peer.score_samples(data.transform(scaled.domain).X), -model(data, 1).max(axis=1)
    caught = [np.mean(s[strange] > np.quantile(s[usual], 1 - FALSE_ALARMS)) for s in scores]
    return [np.mean(ours[usual] > 1), np.mean(ours[strange] > 1), *caught]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.set_defaults(rows=10**9)  # they are sampled below
    print_machine()
    means = {}
    for name, whole in chosen_tables(parser.parse_args()).items():
        data = whole[np.random.default_rng(0).permutation(len(whole))[:MOST_ROWS]]
        sizes = np.bincount(data.Y[~np.isnan(data.Y)].astype(int))
        if np.count_nonzero(sizes) > 2:
            jobs = [(data, int(absent)) for absent in np.flatnonzero(sizes >= FEWEST_IN_CLASS)]
            means[name] = np.mean(run_all(left_out, jobs), axis=0)
    means["mean"] = np.mean(list(means.values()), axis=0)
    rows = [[name, *(f"{share:.0%}" for share in shares)] for name, shares in means.items()]
    print_table("Each class left out of training in turn", ["set", *HEADER], rows)


if __name__ == "__main__":
    main()
