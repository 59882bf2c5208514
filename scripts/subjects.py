"""Simulate repeated measurements. Run as a script, it writes the example workflow's table."""

from pathlib import Path

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

EXAMPLE = Path(__file__).parents[1] / "orangecontrib/pairsvm/tutorials/simulated-subjects.tab"


def simulate(
    seed: int = 0, subjects: int = 24, repeats: int = 10, classes: int = 3, signal: float = 1.2
) -> Table:
    """Two markers follow the class, noisily. Ten traits differ between subjects, and no more."""
    random = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects), repeats)
    y = subject % classes
    angles = 2 * np.pi * y / classes
    markers = signal * np.c_[np.cos(angles), np.sin(angles)] + random.normal(size=(len(y), 2))
    traits = random.normal(size=(subjects, 10))[subject] + 0.2 * random.normal(size=(len(y), 10))
    names = ["marker 1", "marker 2", *(f"trait {k}" for k in range(1, 11))]
    domain = Domain(
        [ContinuousVariable(name, number_of_decimals=2) for name in names],
        DiscreteVariable("condition", values=[chr(ord("A") + k) for k in range(classes)]),
        [StringVariable("subject")],
    )
    labels = np.array([[f"S{each + 1:02}"] for each in subject], object)
    return Table.from_numpy(domain, np.c_[markers, traits].round(2), y, labels)


if __name__ == "__main__":
    simulate().save(str(EXAMPLE))
