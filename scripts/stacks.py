"""Test the wheel in dist/ on the stacks that Orange's installers ship, and on the newest one.

This environment is the newest. Each stack runs the wheel outside the checkout, and opens the
model that the other saved. The installers' stacks differ only in Qt, so they share one
environment and its compiled code, and only the widgets are tested again under each Qt.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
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
QT6_VERSIONS = ["6.5", "6.8"]
QT6_PACKAGES = ["PyQt6", "PyQt6-Qt6", "PyQt6-WebEngine", "PyQt6-WebEngine-Qt6"]
PYTEST = ("-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", "--disable-warnings")
# These need the checkout, or tools that the installers' stack lacks.
CHECKOUT_TESTS = ["test_install.py", "test_dask.py", "test_docs.py", "test_benchmarks.py"]
# These are slow, and test the method rather than its fit with a stack.
METHOD_TESTS = ["test_search.py", "test_hard_cases.py", "test_map_agreement.py"]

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
USES_QT = """
import sys
from AnyQt.QtCore import qVersion
assert qVersion().startswith(sys.argv[1] + "."), qVersion()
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


def install(python: Any, *arguments: Any) -> None:
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *arguments)


def build_installer_stack(python: Path, wheel: Path) -> None:
    install(python, *INSTALLER_STACK)
    before = versions(python)
    install(python, wheel)
    if changed := before.items() - versions(python).items():
        sys.exit(f"Installing the add-on changed {sorted(changed)}")
    install(python, "pytest", "pytest-xdist", "hypothesis")


def main() -> None:
    (wheel,) = (ROOT / "dist").glob("*.whl")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as meanwhile:
        work = Path(folder)
        os.environ["NUMBA_CACHE_DIR"] = str(work / "compiled")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process would compile Orange anew
        old = work / "old" / ("Scripts" if os.name == "nt" else "bin") / "python"
        newest = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(work / "new")}}
        run(python_3_12(), "-m", "venv", work / "old")

        def prepare_the_newest() -> None:
            install(sys.executable, "--no-deps", "--target", work / "new", wheel)
            run(sys.executable, "-c", SAVE, "new.pkcls", work / "new", **newest)

        other = meanwhile.submit(prepare_the_newest)
        build_installer_stack(old, wheel)
        run(old, "-c", SAVE, "old.pkcls", work / "old", cwd=work)
        other.result()
        run(old, "-c", OPEN, "new.pkcls", cwd=work)
        run(sys.executable, "-c", OPEN, "old.pkcls", **newest)

        skipped = shutil.ignore_patterns("__pycache__", *CHECKOUT_TESTS, *METHOD_TESTS)
        for part in ("tests", "scripts", "benchmarks/data", "doc"):
            shutil.copytree(ROOT / part, work / part, ignore=skipped)
        run(old, *PYTEST, "tests", cwd=work)
        run(sys.executable, *PYTEST, "tests/widgets/test_workflows.py::test_glass", **newest)
        qt6 = os.environ | {"QT_API": "pyqt6", "PYQTGRAPH_QT_LIB": "PyQt6"}
        for version in QT6_VERSIONS:
            install(old, *(f"{package}=={version}.*" for package in QT6_PACKAGES))
            run(old, "-c", USES_QT, version, env=qt6)
            run(
                old,
                *PYTEST,
                *sorted(work.glob("tests/widgets/test_*_widget.py")),
                cwd=work,
                env=qt6,
            )


if __name__ == "__main__":
    main()
