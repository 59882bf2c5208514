"""How well wrong labels are found, after a twentieth of them were changed at random.

Run: python -m benchmarks.suspects [TABLE_OR_FOLDER ...] [--peers]
"""

from argparse import ArgumentParser

import numpy as np
from Orange.data import Table
from sklearn.metrics import average_precision_score

from orangecontrib.pairsvm.comparison import suspect_labels
from orangecontrib.pairsvm.tables.suspects import suspects_among

from .accuracy import RIVALS
from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

FLIPPED_SHARE = 0.05


def with_flips(data: Table, seed: int) -> tuple[Table, np.ndarray]:
    """The table, and the ids of the rows that got another class."""
    spoilt, random = data[~np.isnan(data.Y)].copy(), np.random.default_rng(seed)
    classes = np.unique(spoilt.Y)
    rows = random.permutation(len(spoilt))[: max(1, round(FLIPPED_SHARE * len(spoilt)))]
    with spoilt.unlocked():
        spoilt.Y[rows] = [random.choice(classes[classes != own]) for own in spoilt.Y[rows]]
    return spoilt, spoilt.ids[rows]


def trial(data: Table, learner: str, seed: int = 0) -> tuple[float, int, int, int]:
    """Average precision, and how many rows were flipped, suspect, and both."""
    spoilt, flipped = with_flips(data, seed)
    ranked = suspect_labels(spoilt, RIVALS[learner]())
    precision = average_precision_score(np.isin(ranked.ids, flipped), -np.arange(len(ranked)))
    suspects = suspects_among(ranked).ids
    return precision, len(flipped), len(suspects), int(np.isin(suspects, flipped).sum())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--peers", action="store_true", help="also try two other learners")
    options = parser.parse_args()
    tables = chosen_tables(options)
    print_machine()
    for learner in ["default", *["Random Forest", "logistic regression"] * options.peers]:
        found = run_all(trial, [(data, learner) for data in tables.values()])
        precisions, *counts = zip(*found, strict=True)
        named = [
            *zip(tables, found, strict=True),
            ("all", (np.mean(precisions), *map(sum, counts))),
        ]
        rows = [(name, f"{precision:.3f}", *rest) for name, (precision, *rest) in named]
        print_table(learner, ["set", "average precision", "flipped", "suspect", "both"], rows)


if __name__ == "__main__":
    main()
