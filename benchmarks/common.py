"""Data and output that the benchmarks share."""

import os
import platform
import warnings
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from Orange.data import ContinuousVariable, Domain, Table

SETS = ["iris", "wine", "glass", "ecoli", "vehicle", "vowel", "yeast", "car", "segmentation"]
DATA = Path(__file__).parent / "data"
IMAGES = Path(__file__).parents[1] / "doc" / "images"
BLUE, ORANGE, GREY = "#0b5cad", "#d55e00", "#999999"


def load(name: str) -> Table:
    """One of the nine sets, or any file that Orange reads."""
    return Table(str(DATA / f"{name}.tab") if name in SETS else name)


def with_noise(data: Table, columns: int, seed: int) -> Table:
    noise = np.random.default_rng(seed).normal(size=(len(data), columns))
    variables = [
        *data.domain.attributes,
        *(ContinuousVariable(f"noise {k}") for k in range(columns)),
    ]
    return Table.from_numpy(Domain(variables, data.domain.class_var), np.c_[data.X, noise], data.Y)


def run_all(function: Callable[..., Any], jobs: Sequence[tuple]) -> dict[tuple, Any]:
    """Each job's result, computed on all cores."""
    results = Parallel(-1, batch_size=1)(delayed(_quietly)(function, *job) for job in jobs)
    return dict(zip(jobs, results, strict=True))


def _quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # mostly about classes with fewer rows than folds
        return function(*arguments)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_machine() -> None:
    packages = ", ".join(f"{n} {version(n)}" for n in ("Orange3", "scikit-learn", "numpy", "numba"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(packages)
