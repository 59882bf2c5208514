"""A file is tried before it is written, and is written whole or not at all."""

import os
import pickle
import runpy
from unittest.mock import patch

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess.transformation import Lookup

from orangecontrib.pairsvm.export import export_page, export_python
from orangecontrib.pairsvm.exporting import python_file, web_page
from orangecontrib.pairsvm.exporting.trial_rows import MOST_OWN_ROWS, trial_table
from tests.exporting.test_carrying import mixed, quick, rows_of
from tests.helpers.steps import STEPS, each_column
from tests.system.test_agreement import assert_agree

pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
either_export = pytest.mark.parametrize("export", [export_page, export_python])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.py"


def predict(path, rows):
    return runpy.run_path(str(path))["predict"](rows)


def loaded(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("is_upstream", [False, True])
@pytest.mark.parametrize("step", ["ordinal", "distinct value", "merged", "relabelled"])
def test_a_step_that_keeps_a_columns_name_is_carried_over(path, step, is_upstream):
    model = quick()(STEPS[step](mixed())) if is_upstream else quick(STEPS[step])(mixed())
    export_python(model, path, exact=True)
    assert_agree(predict(path, rows_of(mixed(1))), model, mixed(1))


def test_categories_may_come_as_they_are_after_the_edit(path):
    model = export_python(quick()(STEPS["merged"](mixed())), path, exact=True)
    assert_agree(predict(path, rows_of(STEPS["merged"](mixed(1)))), model, mixed(1))


def test_a_hidden_file_never_names_what_was_merged_away(path):
    with pytest.raises(ValueError, match=r"(?s)'colour' were merged in Edit Domain.*Unlink"):
        export_python(quick()(STEPS["merged"](mixed())), path)
    merged = STEPS["merged"](mixed())
    unlinked = Domain([v.copy(None) for v in merged.domain.attributes], merged.domain.class_var)
    export_python(quick()(Table.from_numpy(unlinked, merged.X, merged.Y)), path)
    text = path.read_text(encoding="utf-8")
    assert "'other'" in text and "green" not in text


class Scored(Lookup):
    """Another add-on's. It passes for an edit, so only its answers give it away."""

    InheritEq = True


@each_column
def scored(_data, variable):
    how = Scored(variable, np.array([5.0, 1, 3]))
    return (
        ContinuousVariable(variable.name, compute_value=how) if variable.is_discrete else variable
    )


@either_export
@pytest.mark.parametrize("kept", [lambda model: model, loaded], ids=["trained", "loaded"])
@pytest.mark.parametrize(
    ("step", "words"),
    [(scored, "'colour' is computed by Scored"), (STEPS["swapped"], "'colour' .* Edit Domain")],
)
def test_other_answers_stop_the_export_and_name_the_step(path, export, kept, step, words):
    with pytest.raises(ValueError, match=words):
        export(kept(quick()(step(mixed()))), path, exact=True)
    assert not path.exists()


@pytest.mark.parametrize(
    ("export", "module", "name"),
    [(export_page, web_page, "page_text"), (export_python, python_file, "python_text")],
)
def test_it_is_the_text_that_is_tried(path, export, module, name):
    other = getattr(module, name)(quick(gamma=0.1)(mixed()), True)
    with patch.object(module, name, return_value=other), pytest.raises(ValueError, match="otherw"):
        export(quick()(mixed()), path, exact=True)


@pytest.mark.parametrize("steps", [(), ("ordinal", "normalize")])
def test_the_trial_has_the_users_own_rows(steps):
    data = mixed()
    for name in steps:
        data = STEPS[name](data)
    own = mixed().X[~np.isnan(mixed().X).any(axis=1)]
    assert np.isclose(own[:, None], trial_table(quick()(data)).X).all(axis=2).any(axis=1).all()


def test_a_large_tables_trial_is_small_and_has_every_category_and_gap():
    model, random = quick()(mixed()), np.random.default_rng(0)
    common = np.flatnonzero((mixed().X[:, 3] < 2) & ~np.isnan(mixed().X).any(axis=1))
    model.original_data = mixed()[random.choice(common, 20_000)]
    X = trial_table(model).X
    assert len(X) < 2 * MOST_OWN_ROWS
    assert np.isnan(X).any(axis=0).all() and {0, 1, 2} <= set(X[:, 3])


def test_a_word_in_a_column_that_was_made_numeric_stops_nothing(path):
    y, kind = np.arange(60) % 2, DiscreteVariable("kind", ("a", "b"))
    columns = [DiscreteVariable("dose", ("1", "2", "n.d.")), ContinuousVariable("x")]
    X = np.c_[np.where(np.arange(60) % 9, y, 2), np.arange(60) % 11]
    export_python(quick()(STEPS["retyped"](Table.from_numpy(Domain(columns, kind), X, y))), path)
    assert predict(path, [{"dose": 2, "x": 3}])[0]["predicted"] == "b"


@either_export
def test_a_write_that_fails_halfway_leaves_the_old_file_whole(path, export):
    resource = pytest.importorskip("resource")
    model, limits = quick()(mixed()), resource.getrlimit(resource.RLIMIT_FSIZE)
    export(model, path, exact=True)
    good = path.read_bytes()
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, limits[1]))  # as a full disk would
    try:
        with pytest.raises(OSError, match="too large"):
            export(model.adjusted(costs={"x": 2}), path, exact=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == good
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_private_file_stays_private(path):
    path.touch(0o600)
    export_python(quick()(mixed()), path, exact=True)
    assert path.stat().st_mode & 0o777 == 0o600 and path.stat().st_size
