"""Data and output that the benchmarks share."""

import os
import platform
import time
import warnings
from argparse import ArgumentParser, Namespace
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
    return Table(str(DATA / f"{name}.tab"))


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="*", type=Path, default=[DATA], help="tables, or folders")
    parser.add_argument("--sets", nargs="+", help="only the tables of these names")
    parser.add_argument("--rows", type=int, default=1000, help="longer tables are cut to so many")


def chosen_tables(options: Namespace) -> dict[str, Table]:
    files = [
        file
        for path in options.data
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file.suffix not in (".md", ".metadata")
    ]
    named = {file.name.split(".")[0]: file for file in files}
    return {name: cut(Table(str(named[name])), options.rows) for name in options.sets or named}


def cut(data: Table, rows: int) -> Table:
    return data[np.sort(np.random.default_rng(1).permutation(len(data))[:rows])]


def with_noise(data: Table, columns: int, seed: int) -> Table:
    noise = np.random.default_rng(seed).normal(size=(len(data), columns))
    variables = [
        *data.domain.attributes,
        *(ContinuousVariable(f"noise {k}") for k in range(columns)),
    ]
    return Table.from_numpy(Domain(variables, data.domain.class_var), np.c_[data.X, noise], data.Y)


def run_all(function: Callable[..., Any], jobs: Sequence[tuple]) -> list[Any]:
    """Each job's result, computed on all cores."""
    return Parallel(-1, batch_size=1)(delayed(_quietly)(function, *job) for job in jobs)


def _quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # mostly about classes with fewer rows than folds
        return function(*arguments)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """The best of three runs, or of as many as start within five seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_machine() -> None:
    packages = ", ".join(f"{n} {version(n)}" for n in ("Orange3", "scikit-learn", "numpy", "numba"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(packages)
