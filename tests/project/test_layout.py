"""The folders read as the product, and imports point one way."""

import ast
import sys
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
SCRIPTED = (".learner", ".model", ".panel", ".comparison", ".export")
SHOWN = (".featuremap", ".explanation")  # what only widgets and scripts need
ABOVE_ORANGE = (*QT, *SHOWN, ".widgets")
TRAINING = (".core.selection", ".core.training", ".core.classifier")

RULES = {
    (".core",): ("Orange", *ABOVE_ORANGE, *SCRIPTED, ".tables", ".saving", ".assessment"),
    (".core.data", ".core.svm"): (*TRAINING, ".core.ensemble", ".core.attribution"),
    (".core.ensemble", ".core.attribution", ".core.validation"): TRAINING,
    (".tables", ".saving"): (*ABOVE_ORANGE, *SCRIPTED, ".assessment", ".exporting"),
    (".model",): (".assessment", ".exporting", ".learner", ".panel"),
    (".learner", ".model", ".panel", ".assessment"): ABOVE_ORANGE,
    (*SHOWN, *SCRIPTED, ".exporting"): (*QT, ".widgets"),
    (".widgets",): (".predictor", ".core.svm", ".core.data", *TRAINING),
}


def test_the_predictor_imports_only_numpy():
    imported = {each for m in IMPORTS if m.startswith(".predictor") for each in IMPORTS[m]}
    foreign = {each.split(".")[0] for each in imported if not each.startswith(".predictor")}
    assert foreign - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize("importers", RULES, ids=" ".join)
def test_no_layer_imports_one_above_it(importers):
    imports = [(m, each) for m in IMPORTS if m.startswith(importers) for each in IMPORTS[m]]
    assert imports
    assert [(module, each) for module, each in imports if each.startswith(RULES[importers])] == []


def test_there_is_no_cycle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert order.index(".core.svm.solver") < order.index(".learner")


def compiles(module):
    """By numba itself, or by our decorators under any name."""
    nodes = ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))
    names = {getattr(node, field, None) for node in nodes for field in ("id", "attr", "name")}
    has_numba = any(each.startswith(("numba", "llvmlite")) for each in IMPORTS[module])
    has_jit = ".core.svm.jit" in IMPORTS[module]
    return has_numba or (has_jit and bool(names & {"compiled", "instructions"}))


def test_all_compiled_code_is_in_svm():
    """The cache's key is made from that folder: code elsewhere would go stale."""
    compiling = set(filter(compiles, MODULES))
    assert ".core.svm.solver" in compiling
    assert {module.rsplit(".", 1)[0] for module in compiling} == {".core.svm"}


def test_each_test_file_is_named_after_its_module():
    """As test_<module>.py or test_<module>_<aspect>.py, but for those of the whole product."""
    root = Path(__file__).parents[1]
    tests = [path.relative_to(root) for path in root.rglob("test_*.py")]
    strays = [
        test
        for test in tests
        if test.parts[0] not in ("system", "project")
        and not any(
            f"{test.stem}_".startswith(f"test_{module.stem}_")
            for module in (PACKAGE / test.parent).glob("*.py")
        )
    ]
    assert strays == []
