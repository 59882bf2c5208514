"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from orangecontrib import pairsvm

PACKAGE = Path(pairsvm.__file__).parent
QT = ("AnyQt", "PyQt", "pyqtgraph", "orangewidget", "Orange.widgets")


def module_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


def imports_of(path):
    """Our own modules start with a dot."""
    package = ".".join(["ours", *path.relative_to(PACKAGE).parts[:-1]])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            source = source.removeprefix("ours").removeprefix(pairsvm.__name__)
            for each in node.names:
                yield f"{source}.{each.name}" if f"{source}.{each.name}" in MODULES else source


MODULES = {f".{module_of(path)}": path for path in PACKAGE.rglob("*.py")}
IMPORTS = {module: set(imports_of(path)) for module, path in MODULES.items()}
OUTER = tuple(each for each in MODULES if not each.startswith((".core", ".explain.", ".widgets")))
TRAINING = (".core.selection", ".core.training", ".core.pair_training", ".core.classifier")


@pytest.mark.parametrize(
    ("importers", "forbidden"),
    [
        ((".core",), ("Orange", *QT, *OUTER, ".explain", ".widgets")),
        ((".core.fitted",), TRAINING),
        ((".core.data", ".core.svm"), (*TRAINING, ".core.fitted")),
        (tuple(set(OUTER) - {".explain"}), (*QT, ".explain.", ".widgets")),
        ((".explain.",), (*QT, ".widgets")),
        ((".widgets",), (".core.fitted", ".core.svm", ".core.data", *TRAINING)),
    ],
    ids=["core", "fitted", "data and svm", "learner and model", "explain", "widgets"],
)
def test_no_layer_imports_one_above_it(importers, forbidden):
    modules = [module for module in IMPORTS if module.startswith(importers)]
    assert len(modules) > 3
    assert [(m, each) for m in modules for each in IMPORTS[m] if each.startswith(forbidden)] == []


def test_there_is_no_cycle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert order.index(".core.svm.solver") < order.index(".learner")


def test_all_compiled_code_is_in_svm():
    compiling = [m for m, each in IMPORTS.items() if any(i.startswith("numba") for i in each)]
    assert {module.rsplit(".", 1)[0] for module in compiling} == {".core.svm"}
