"""Saved models. The files in tests/saved/ stand for users' files: never rewrite them."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table
from sklearn.model_selection import KFold

from orangecontrib.pairsvm import storage
from orangecontrib.pairsvm.explain.summary import Summary
from orangecontrib.pairsvm.explain.tables import pairs_table
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .helpers import fitted, load

SAVED = Path(__file__).parent / "saved"


def from_a_newer_release():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(storage, "FORMAT", storage.FORMAT + 1)
        patch.setattr(storage, "pack", lambda _: {"unheard of": 1})
        return pickle.dumps(fitted("iris"))


def test_a_saved_model_names_no_foreign_class_and_holds_no_table():
    zoo, named = Table("zoo"), set()
    model = PerPairSFSLearner(cv=KFold(3), random_state=np.random.RandomState(0))(zoo)
    model.instances = zoo

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    saved = pickle.dumps(model)
    loaded = Recorder(io.BytesIO(saved)).load()
    others = {name for name in named if not name.startswith(("numpy", "Orange.", "builtins"))}
    assert others == {"orangecontrib.pairsvm.model.PerPairSFSModel"}
    assert not [name for name in named if name.endswith(("Table", "StringVariable"))]
    assert b"aardvark" not in saved
    assert loaded.instances is loaded.original_data is None
    assert model.instances is zoo


def test_a_new_process_predicts_the_same_and_shows_the_same_map(tmp_path):
    model, glass = fitted("glass"), load("glass")
    (tmp_path / "in").write_bytes(pickle.dumps((model, glass)))
    code = """
import pickle
from orangecontrib.pairsvm.explain import summary, tables
model, data = pickle.load(open("in", "rb"))
pickle.dump((model(data, 1), tables.pairs_table(summary.Summary(model))), open("out", "wb"))
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    probabilities, pairs = pickle.loads((tmp_path / "out").read_bytes())
    np.testing.assert_array_equal(probabilities, model(glass, 1))
    np.testing.assert_array_equal(pairs.X, pairs_table(Summary(model)).X)
    np.testing.assert_array_equal(pairs.metas, pairs_table(Summary(model)).metas)


@pytest.mark.parametrize("name", ["glass", "car"])
def test_a_model_of_format_1_opens_whole(name):
    model = pickle.loads((SAVED / f"format1-{name}.pkcls").read_bytes())
    expected = json.loads((SAVED / f"format1-{name}.json").read_text())
    np.testing.assert_allclose(model(load(name)[::40], 1), expected["probabilities"], atol=1e-4)
    assert [list(subset) for subset in model.subsets.values()] == expected["subsets"]
    problems = model.ensemble.problems
    assert [p.confusion.tolist() for p in problems] == expected["confusions"]
    assert [[step.score for step in p.steps] for p in problems] == expected["scores"]
    assert len(pairs_table(Summary(model))) == len(problems)


def test_a_newer_format_explains_itself_and_is_saved_again_unharmed():
    model = pickle.loads(from_a_newer_release())
    with pytest.raises(ValueError, match="newer version of Orange3-PairSVM"):
        model(load("iris"))
    assert b"unheard of" in pickle.dumps(model)
