"""Accuracy against the features that a pair may use: each pair's own, or one list for all."""

import argparse
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from .accuracy import Scores, measure, ours
from .common import (
    BLUE,
    GREY,
    IMAGES,
    ORANGE,
    add_data_arguments,
    chosen_tables,
    print_machine,
    print_table,
    run_all,
)

LIMITS = (1, 2, 3, 5, 8)
WAYS = {"per_pair": ("each pair's own", BLUE), "shared": ("shared by all pairs", ORANGE)}


def draw(by_way: list[Scores], unlimited: Scores) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    accuracy, needed = figure.subplots(1, 2)
    for (label, colour), scores in zip(WAYS.values(), by_way, strict=True):
        accuracy.plot(LIMITS, scores.accuracy, "o-", color=colour, label=label)
        needed.plot(LIMITS, scores.features_in_all, "o-", color=colour)
    accuracy.axhline(unlimited.accuracy, color=GREY, linestyle="--", label="no limit")
    accuracy.set(xlabel="features allowed a pair", ylabel="mean accuracy, %")
    needed.set(xlabel="features allowed a pair", ylabel="columns needed in all", ylim=(0, None))
    accuracy.legend(frameon=False)
    figure.savefig(IMAGES / "short-lists.png", dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    tables = chosen_tables(parser.parse_args())
    print_machine()
    learners = [ours(selection=way, max_features=limit) for way, limit in product(WAYS, LIMITS)]
    jobs = list(product([*learners, ours()], tables.values(), [0]))
    means = np.reshape(run_all(measure, jobs), (len(learners) + 1, len(tables), -1)).mean(axis=1)
    own, shared = by_way = [Scores(*each.T) for each in np.split(means[:-1], len(WAYS))]
    columns = own.accuracy, shared.accuracy, own.features_in_all, shared.features_in_all
    print_table(
        f"Means over {len(tables)} sets",
        ["limit", "accuracy, own", "accuracy, shared", "columns, own", "columns, shared"],
        (
            [limit, *(f"{each[place]:.1f}" for each in columns)]
            for place, limit in enumerate(LIMITS)
        ),
    )
    unlimited = Scores(*means[-1])
    print(f"\nNo limit: {unlimited.accuracy:.1f}, with {unlimited.features_in_all:.0f} columns.")
    draw(by_way, unlimited)


if __name__ == "__main__":
    main()
