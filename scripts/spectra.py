"""Simulate infrared spectra. Run as a script, it writes the example workflow's table."""

from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

EXAMPLE = Path(__file__).parents[1] / "orangecontrib/pairsvm/tutorials/simulated-spectra.tab"
WAVENUMBERS = np.arange(1800, 899, -10)
# Each peak's place and width, and its mean height in each class.
CLASSES = "plain", "fatty", "sugary", "aged"
PEAKS = {
    (1740, 16): (0.20, 0.45, 0.20, 0.20),
    (1650, 28): (1.00, 1.00, 1.00, 1.00),
    (1545, 22): (0.60, 0.60, 0.60, 0.60),
    (1400, 30): (0.30, 0.30, 0.30, 0.30),
    (1240, 20): (0.25, 0.25, 0.25, 0.36),
    (1030, 32): (0.30, 0.30, 0.55, 0.30),
}


def simulate(seed: int = 0, rows: int = 30) -> Table:
    """`rows` of each class. Each but "plain" has one peak raised; every peak's height varies."""
    random, y = np.random.default_rng(seed), np.repeat(range(len(CLASSES)), rows)
    shapes = [np.exp(-0.5 * ((WAVENUMBERS - place) / width) ** 2) for place, width in PEAKS]
    heights = np.array(list(PEAKS.values())).T[y] + random.normal(0, 0.05, (len(y), len(PEAKS)))
    baselines = random.normal(0.05, 0.01, (len(y), 1))
    X = heights @ shapes + baselines + random.normal(0, 0.008, (len(y), len(WAVENUMBERS)))
    domain = Domain(
        [ContinuousVariable(str(place), number_of_decimals=3) for place in WAVENUMBERS],
        DiscreteVariable("sample", values=CLASSES),
    )
    return Table.from_numpy(domain, X.round(3), y)


if __name__ == "__main__":
    simulate().save(str(EXAMPLE))
