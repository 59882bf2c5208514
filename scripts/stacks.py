"""Run the wheel in dist/ outside the checkout, on the stacks that users have.

    python -m scripts.stacks [--whole] STACK...

Each stack runs the tests marked `short` or, with --whole, all that it can. It saves a model, and
opens those of the others. Each stack is kept in .stacks/, and is built when first named.
"""

import argparse
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .platforms import Arm, Newest, Stack, Wine

ROOT = Path(__file__).parents[1]
# With a dot, or setuptools would look for packages in Wine's link to the whole disk.
HOME = ROOT / ".stacks"
INSTALLERS = [
    "Orange3==3.40.*",
    "numpy==2.1.*",
    "scipy==1.13.*",
    "scikit-learn==1.5.*",
    "pyqtgraph==0.13.*",
]
# 5.15.13 crashes in QApplication.arguments(), and so in any report.
QT5 = ["PyQt5==5.15.11", "PyQtWebEngine==5.15.*"]
QT6 = ["PyQt6", "PyQt6-Qt6", "PyQt6-WebEngine", "PyQt6-WebEngine-Qt6"]
# These need the checkout, or tools that the installers' stack lacks.
CHECKOUT_TESTS = [
    "test_install.py",
    "test_workers_on_dask.py",
    "test_docs.py",
    "test_benchmarks.py",
]

STACKS = {
    "newest": Newest([]),
    "installers": Stack([*INSTALLERS, *QT5]),
    "windows": Wine([*INSTALLERS, *QT5]),
    "qt6.5": Stack([*INSTALLERS, *(f"{each}==6.5.*" for each in QT6)], "tests/widgets"),
    "qt6.8": Stack([*INSTALLERS, *(f"{each}==6.8.*" for each in QT6)], "tests/widgets"),
    "oldest-numba": Stack([*INSTALLERS, *QT5, "numba==0.61.0"], "tests/core/svm"),
    "intel-mac-numba": Stack([*INSTALLERS, *QT5, "numba==0.62.1"], "tests/core/svm"),
    "arm": Arm(INSTALLERS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("names", nargs="+", choices=STACKS)
    arguments, (wheel,) = parser.parse_args(), (ROOT / "dist").glob("*.whl")

    # A space and an accent, as in many a user's folder.
    with tempfile.TemporaryDirectory(prefix="pairsvm é ") as folder:
        work, skipped = Path(folder), shutil.ignore_patterns("__pycache__", *CHECKOUT_TESTS)
        for part in ("tests", "scripts", "benchmarks/data", "doc"):
            shutil.copytree(ROOT / part, work / part, ignore=skipped)
        shutil.copy(ROOT / "pyproject.toml", work)

        def test(name: str) -> None:
            stack, start = STACKS[name], time.monotonic()
            stack.prepare(HOME / name, wheel, work)
            stack.python("-m", "scripts.exchange", "save", f"{name}.pkcls")
            if stack.tests:
                chosen = [stack.tests, "-m", "not release"]
                chosen = chosen if arguments.whole else ["tests", "-m", "short"]
                stack.python("-m", "pytest", "-q", "--disable-warnings", *chosen)
            print(f"{name}: passed in {time.monotonic() - start:.0f} s", flush=True)

        def exchange(name: str) -> None:
            saved = [f"{each}.pkcls" for each in arguments.names]
            STACKS[name].python("-m", "scripts.exchange", "open", *saved)

        with ThreadPoolExecutor(2) as pool:
            failures = [
                each.exception() for each in [pool.submit(test, n) for n in arguments.names]
            ]
            if any(failures):
                sys.exit("\n".join(map(str, filter(None, failures))))
            list(pool.map(exchange, arguments.names))


if __name__ == "__main__":
    main()
