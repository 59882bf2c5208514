"""The Python file gives the model's answers, with nothing but numpy."""

import ast
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize

from orangecontrib.pairsvm.core.options import CHOICES
from orangecontrib.pairsvm.export import export_python
from orangecontrib.pairsvm.exporting.hidden import holds
from orangecontrib.pairsvm.exporting.python_file import python_text
from orangecontrib.pairsvm.panel import PanelLearner
from tests.exporting.test_carrying import COLOURS, components, mixed, quick, rows_of
from tests.helpers.data import fitted, load

RUN = """
import json, sys
for name in ("Orange", "orangecontrib", "scipy", "sklearn", "numba"):
    sys.modules[name] = None  # importing it now fails
sys.path.insert(0, "")
from my_model import predict
json.dump(predict(json.load(sys.stdin)), sys.stdout)
"""


def answers_of(path, rows):
    command = [sys.executable, "-I", "-W", "error", "-c", RUN]
    done = subprocess.run(
        command, input=json.dumps(rows), cwd=path.parent, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def awkward(data):
    """Ordinary rows, and rows with gaps, codes, extreme values and new categories."""
    random = np.random.default_rng(0)
    X, columns = data.X[random.choice(len(data), 80)], list(data.domain.attributes)
    for place, variable in enumerate(columns):
        odd = [np.nan, np.nan, np.nan, 0, -999, 9999, 1e12, -1e30]
        if variable.is_discrete:
            odd = [np.nan, len(variable.values)]
            columns[place] = DiscreteVariable(variable.name, (*variable.values, "brand new"))
        rows = random.choice(np.arange(20, len(X)), 16)
        X[rows, place] = random.choice(odd, len(rows))
    X[-1] = np.nan
    return Table.from_numpy(Domain(columns), X)


def assert_answers_alike(model, path, data):
    data = awkward(data)
    answers, records = answers_of(path, rows_of(data)), model.explain(data)
    assert [list(each["probabilities"]) for each in answers] == [model.class_names] * len(data)
    expected = model(data, model.Probs)[:, model.classes]
    given = [list(each["probabilities"].values()) for each in answers]
    np.testing.assert_allclose(given, expected, atol=1e-4)
    plausible = model.plausible(data) if model.validation else [(r.predicted,) for r in records]
    # Wild values can tie classes, and then rounding picks one.
    ranked = np.sort(expected * model.ensemble.predictor.costs)
    decided = np.flatnonzero(ranked[:, -1] - ranked[:, -2] > 2e-4)
    assert len(decided) > 0.8 * len(data)
    for row in decided:
        assert answers[row]["predicted"] == records[row].predicted
        assert tuple(answers[row]["flags"]) == records[row].flags
        assert tuple(answers[row]["plausible"]) == plausible[row]
    assert 0 < sum(bool(each["flags"]) for each in answers) < len(answers)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my_model.py"


@pytest.mark.parametrize("exact", [False, True])
def test_it_answers_as_the_returned_model(path, exact):
    model = export_python(quick().validated(mixed()), path, exact)
    assert model.validation
    assert_answers_alike(model, path, mixed(1))
    said = ast.get_docstring(ast.parse(path.read_bytes()))
    assert " ".join(holds(model, exact).split()) in " ".join(said.split())
    assert all(repr(name) in said for name in ("a", "colour", *COLOURS))


@pytest.mark.short
def test_with_default_settings(path):
    assert_answers_alike(export_python(fitted("glass"), path, True), path, load("glass"))


@pytest.mark.parametrize(
    "keyword, value",
    [("kernel", "laplacian"), *((k, each) for k in ("coding", "decoding") for each in CHOICES[k])],
)
def test_every_coding_and_decoding(path, keyword, value):
    model = quick(**{keyword: value})(load("glass"))
    assert_answers_alike(export_python(model, path, True), path, load("glass"))


def test_with_the_linear_kernel(path):
    model = export_python(quick(kernel="linear")(load("glass")), path, True)
    assert_answers_alike(model, path, load("glass"))


def test_a_panel_needs_only_its_own_columns(path):
    model = export_python(PanelLearner(quick(), max_features=2)(mixed()), path)
    names = [variable.name for variable in model.features]
    assert len(names) == 2
    assert_answers_alike(model, path, mixed(1)[:, names])


@pytest.mark.parametrize("step", [Normalize(), components], ids=["Normalize", "PCA"])
def test_with_a_preprocessor(path, step):
    assert_answers_alike(export_python(quick(step)(mixed()), path), path, mixed(1))


def test_with_other_shares_and_costs(path):
    model = quick().validated(mixed()).adjusted({"x": 0.7, "y": 0.2, "z": 0.1}, {"z": 5})
    assert_answers_alike(export_python(model, path), path, mixed(1))


def test_names_stay_text(path):
    names = ['""" + 1 / 0 + """', "C:\\new\\", "two\nlines\r\0'", "größe 尺寸 😀\u2028", '""""']
    data = mixed()
    columns = [*map(ContinuousVariable, names[:3]), DiscreteVariable(names[3], names[:3])]
    data = Table.from_numpy(Domain(columns, DiscreteVariable(names[4], names[1:4])), data.X, data.Y)
    model = quick()(data)
    model.name = 'coding: utf-16 """\\'
    assert_answers_alike(export_python(model, path, True), path, data)
    said = ast.get_docstring(ast.parse(path.read_bytes()))
    assert all(repr(name) in said for name in (*names, model.name))


def test_no_module_hides_a_name_of_another():
    defined, imported = Counter(), set()
    for node in ast.parse(python_text(fitted("iris"), True)).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {(n.asname or n.name, getattr(node, "module", "")) for n in node.names}
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined[node.name] += 1
        else:
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            defined.update(each.id for each in names if isinstance(each.ctx, ast.Store))
    defined.update(name for name, _ in imported)
    assert {"predict", "Predictor", "WILD", "np"} <= defined.keys()
    assert [name for name, count in defined.items() if count > 1] == []


def test_a_refusal_leaves_the_old_file(path):
    path.write_text("old", encoding="utf-8")
    with pytest.raises(ValueError, match="Discretize"):
        export_python(quick(Discretize())(mixed()), path)
    assert path.read_text(encoding="utf-8") == "old"
