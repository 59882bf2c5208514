"""The paper's open question: how the gain from selection depends on features per row."""

from itertools import product

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split

from orangecontrib.pairsvm.core import PerPairSFSClassifier

from .common import IMAGES, load, print_machine, print_table, run_all, with_noise

NAMES = ("vehicle", "vowel", "segmentation")
ROWS = (75, 150, 300, 600)
NOISE = (0, 10, 30, 90)
SEEDS = range(3)


def gain(name: str, rows: int, noise: int, seed: int) -> tuple[float, float]:
    """Features per training row, and per pair's lead over no selection on all other rows."""
    data = with_noise(load(name), noise, seed)
    X, new_X, y, new_y = train_test_split(
        data.X, data.Y, train_size=rows, stratify=data.Y, random_state=seed
    )
    selected, plain = (
        PerPairSFSClassifier(selection=selection).fit(X, y).score(new_X, new_y)
        for selection in ("per_pair", "none")
    )
    return X.shape[1] / rows, 100 * (selected - plain)


def main() -> None:
    print_machine()
    runs = run_all(gain, list(product(NAMES, ROWS, NOISE, SEEDS)))
    means = np.reshape(runs, (len(NAMES), len(ROWS), len(NOISE), -1, 2)).mean((0, 3))
    print_table(
        "Points of accuracy gained (features per row)",
        ["training rows", *(f"{noise} noise columns" for noise in NOISE)],
        (
            [n, *(f"{g:+.1f} ({r:.2f})" for r, g in cells)]
            for n, cells in zip(ROWS, means, strict=True)
        ),
    )
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    for place, (noise, marker) in enumerate(zip(NOISE, "os^D", strict=True)):
        axes.plot(*means[:, place].T, marker=marker, label=f"{noise} noise columns")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="features per training row", ylabel="gain from selection, points")
    axes.legend(frameon=False)
    figure.savefig(IMAGES / "ratio-gain.png", dpi=100)


if __name__ == "__main__":
    main()
