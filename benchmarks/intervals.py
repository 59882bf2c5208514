"""How often the validation's 95% intervals hold, on simulated tables with a known truth."""

import argparse
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import print_machine, print_table, run_all

NEW_ROWS = 20_000
CLASSES = ("common", "other")


class Kind(NamedTuple):
    rows: int
    columns: int
    shift: float  # of the other class, in the first column
    share: float = 0.5  # of the other class
    copies: int = 1
    alike: float = 1  # the share of the noise's variance that a row's copies have in common
    screening: float | None = None  # the other class's share, which the model is adjusted to


KINDS = {
    "noise, 40 rows by 10": Kind(40, 10, 0),
    "noise, 40 rows by 200": Kind(40, 200, 0),
    "noise, every row five times": Kind(40, 10, 0, copies=5),
    "a weak signal, 40 rows": Kind(40, 10, 1),
    "a weak signal, 200 rows": Kind(200, 10, 1),
    "a class of 2% in 3,000 rows": Kind(3000, 6, 2.7, share=0.02),
    "noise, 40 subjects of 8 rows": Kind(40, 10, 0, copies=8, alike=0.7),
    "a signal, 40 subjects of 8 rows": Kind(40, 10, 1.5, copies=8, alike=0.7),
    "200 rows, adjusted for screening": Kind(200, 10, 2, screening=0.05),
}


def draw(kind: Kind, seed: int) -> Table:
    random, subject = np.random.default_rng(seed), np.arange(kind.rows).repeat(kind.copies)
    y = (subject < kind.share * kind.rows).astype(int)
    X = kind.alike**0.5 * random.normal(size=(kind.rows, kind.columns))[subject]
    X += (1 - kind.alike) ** 0.5 * random.normal(size=X.shape)
    X[:, 0] += kind.shift * y
    columns = [ContinuousVariable(f"x{k}") for k in range(kind.columns)]
    data = Table.from_numpy(Domain(columns, DiscreteVariable("class", CLASSES)), X, y)
    if kind.alike == 1:  # copies come without a name
        return data
    return data.add_column(ContinuousVariable("subject"), subject, to_metas=True)


def misses(kind: Kind, seed: int) -> list[bool]:
    """For separation, accuracy and precision: whether the interval is too high, and too low."""
    learner = PerPairSFSLearner(n_jobs=1, group_by="subject" if kind.alike < 1 else "auto")
    model = learner.validated(draw(kind, seed))
    if share := kind.screening:
        shares = dict(zip(CLASSES, (1 - share, share), strict=True))
        model, kind = model.adjusted(shares, {CLASSES[1]: 1 / share}), kind._replace(share=share)
    new = draw(kind._replace(rows=NEW_ROWS if kind.shift else 2000, copies=1), 10**6 + seed)
    predicted, probabilities = model(new, model.ValueProbs)
    truth = Validation.of(CLASSES, new.Y.astype(int), probabilities, predicted)
    stated, true = (
        (each.separation[CLASSES], each.accuracy, each.precision[CLASSES[1]])
        for each in (model.validation, truth)
    )
    both = zip(stated, true, strict=True)
    return [miss for ours, real in both for miss in (ours.low > real.value, ours.high < real.value)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="of each kind")
    count = parser.parse_args().tables
    print_machine()
    rows = []
    for name, kind in KINDS.items():
        shares = 100 * np.mean(run_all(misses, [(kind, seed) for seed in range(count)]), axis=0)
        rows.append([name, *(f"{high:.0f} / {low:.0f}" for high, low in shares.reshape(-1, 2))])
    title = f"Intervals wholly above / below the truth, in % of {count} tables"
    print_table(title, ["tables", "separation", "accuracy", "precision"], rows)


if __name__ == "__main__":
    main()
