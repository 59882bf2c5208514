"""Test the wheel in dist/ on the stack that Orange's installers ship, and on the newest one.

This environment is the newest. Each stack runs the wheel outside the checkout, and opens the
model that the other saved.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
INSTALLER_STACK = [
    "Orange3==3.40.*",
    "numpy==2.1.*",
    "scipy==1.13.*",
    "scikit-learn==1.5.*",
    "pyqtgraph==0.13.*",
    "PyQt5==5.15.11",  # 5.15.13 crashes in QApplication.arguments(), and so in any report
    "PyQtWebEngine==5.15.*",
]
# These need the checkout, or tools that the installers' stack lacks.
CHECKOUT_TESTS = ["test_install.py", "test_dask.py", "test_docs.py", "test_benchmarks.py"]

SAVE = """
import pickle, sys, Orange
from orangecontrib.pairsvm import learner
assert sys.argv[2] in learner.__file__, learner.__file__
data = Orange.data.Table("heart_disease")
model = learner.PerPairSFSLearner()(data)
pickle.dump((model, model.subsets, model(data, model.Probs)), open(sys.argv[1], "wb"))
"""
OPEN = """
import pickle, sys, numpy, Orange
model, subsets, probabilities = pickle.load(open(sys.argv[1], "rb"))
assert model.subsets == subsets
data = Orange.data.Table("heart_disease")
numpy.testing.assert_allclose(model(data, model.Probs), probabilities, atol=1e-4)
"""


def run(*command: Any, **options: Any) -> None:
    subprocess.run([str(part) for part in command], check=True, **options)


def python_3_12() -> str:
    """The installers' Python if this machine has it, or else this one."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in [shutil.which("python3.12"), *sorted(pyenv.glob("versions/3.12*/bin/python"))]:
        if python and not subprocess.run([python, "-V"], capture_output=True).returncode:
            return str(python)
    return sys.executable


def versions(python: Path) -> dict[str, str]:
    listing = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
    return {package["name"]: package["version"] for package in json.loads(listing)}


def main() -> None:
    (wheel,) = (ROOT / "dist").glob("*.whl")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        old = work / "old" / ("Scripts" if os.name == "nt" else "bin") / "python"
        run(python_3_12(), "-m", "venv", work / "old")
        install = (old, "-m", "pip", "install", "--quiet", "--no-compile")
        run(*install, *INSTALLER_STACK)
        before = versions(old)
        run(*install, wheel)
        if changed := before.items() - versions(old).items():
            sys.exit(f"Installing the add-on changed {sorted(changed)}")
        run(*install, "pytest", "pytest-xdist", "hypothesis")

        run(
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--target",
            work / "new",
            wheel,
        )
        newest = os.environ | {"PYTHONPATH": str(work / "new")}
        run(old, "-c", SAVE, "old.pkcls", work / "old", cwd=work)
        run(sys.executable, "-c", SAVE, "new.pkcls", work / "new", cwd=work, env=newest)
        run(old, "-c", OPEN, "new.pkcls", cwd=work)
        run(sys.executable, "-c", OPEN, "old.pkcls", cwd=work, env=newest)

        skipped = shutil.ignore_patterns("__pycache__", *CHECKOUT_TESTS)
        for part in ("tests", "scripts", "benchmarks/data"):
            shutil.copytree(ROOT / part, work / part, ignore=skipped)
        pytest = ("-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", "--disable-warnings")
        run(old, *pytest, "tests", cwd=work)
        run(sys.executable, *pytest, "tests/test_workflows.py", cwd=work, env=newest)


if __name__ == "__main__":
    main()
