"""Saved models. The files in tests/saved/ stand for users' files: never rewrite them."""

import io
import json
import pickle
import subprocess
import sys
from itertools import compress
from typing import get_args

import numpy as np
import pytest
from Orange.classification import CalibratedLearner
from Orange.data import Table
from sklearn.model_selection import KFold

from orangecontrib.pairsvm.featuremap.map_outputs import pairs_table
from orangecontrib.pairsvm.featuremap.summary import Summary
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.model import unwrap
from orangecontrib.pairsvm.predictor.plain import _fields_of, to_plain
from orangecontrib.pairsvm.saving import state
from tests.helpers.data import fitted, load
from tests.helpers.saved import SAVED, as_plain, from_a_newer_release


def as_saved(number, name):
    """A model of that format, and what it answered when it was saved."""
    stem = f"format{number}-{name}"
    expected = json.loads((SAVED / f"{stem}.json").read_text(encoding="utf-8"))
    return pickle.loads((SAVED / f"{stem}.pkcls").read_bytes()), expected


def rows_with_a_gap(name):
    rows = load(name)[::40].copy()
    with rows.unlocked():
        rows.X[1, 2] = np.nan
    return rows


def with_an_unheard_of_kernel():
    """From a release that added one, and left the format's number as it was."""
    plain = dict(as_plain(pickle.dumps(fitted("iris"))))
    del plain["checksum"]
    plain["ensemble"]["predictor"]["svms"][-1][0]["kernel"] = "unheard of"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(state, "to_plain", lambda _: plain)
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
from orangecontrib.pairsvm.featuremap import map_outputs, summary
model, data = pickle.load(open("in", "rb"))
pickle.dump((model(data, 1), map_outputs.pairs_table(summary.Summary(model))), open("out", "wb"))
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    probabilities, pairs = pickle.loads((tmp_path / "out").read_bytes())
    np.testing.assert_array_equal(probabilities, model(glass, 1))
    np.testing.assert_array_equal(pairs.X, pairs_table(Summary(model)).X)
    np.testing.assert_array_equal(pairs.metas, pairs_table(Summary(model)).metas)


@pytest.mark.parametrize("name", ["glass", "car"])
def test_a_model_of_format_1_opens_whole(name):
    model = pickle.loads((SAVED / f"format1-{name}.pkcls").read_bytes())
    expected = json.loads((SAVED / f"format1-{name}.json").read_text(encoding="utf-8"))
    np.testing.assert_allclose(model(load(name)[::40], 1), expected["probabilities"], atol=1e-4)
    assert [list(subset) for subset in model.subsets.values()] == expected["subsets"]
    problems = model.ensemble.problems
    assert [p.confusion.tolist() for p in problems] == expected["confusions"]
    assert [[step.score for step in p.steps] for p in problems] == expected["scores"]
    assert len(pairs_table(Summary(model))) == len(problems)


@pytest.mark.parametrize("name", ["glass", "car"])
def test_format_1_keeps_what_its_map_showed_also_when_saved_again(name):
    saved, data = (SAVED / f"format1-{name}.pkcls").read_bytes(), load(name)
    old, model = as_plain(saved)["ensemble"], pickle.loads(pickle.dumps(pickle.loads(saved)))
    ensemble = to_plain(model.ensemble)
    shown = ["sides", "rows", "searched_rows", "picks", "steps", "chosen_steps", "start_score"]
    for before, now in zip(old["problems"], ensemble["pairs"], strict=True):
        np.testing.assert_equal([now[key] for key in shown], [before[key] for key in shown])
    assert ensemble["options"] == old["options"] | {"no_guess": (), "tunes": False}
    assert [*ensemble["all_features_scores"]] == [p["all_features_score"] for p in old["problems"]]
    np.testing.assert_array_equal(model(data, 1), pickle.loads(saved)(data, 1))


@pytest.mark.parametrize("name", ["glass", "car"])
def test_a_model_of_format_1_is_explained_and_safe(name):
    model, data = pickle.loads((SAVED / f"format1-{name}.pkcls").read_bytes()), load(name)
    records = model.explain(data[::40])
    for record, chances in zip(records, model(data[::40], 1), strict=True):
        first, second = map(model.class_names.index, (record.predicted, record.rival))
        opposed = (
            model.ensemble.predictor.code[:, first] * model.ensemble.predictor.code[:, second] < 0
        )
        used = {name for subset in compress(model.subsets.values(), opposed) for name in subset}
        blamed = {feature for feature, value in record.contributions.items() if value}
        assert set() < blamed <= used
        assert record.probability == pytest.approx(chances.max())
        assert record.log_odds >= 0
    empty = Table.from_numpy(data.domain, data.X[:1] * np.nan, data.Y[:1])
    shares = np.bincount(data.Y.astype(int)) / len(data)
    np.testing.assert_allclose(model(empty, 1)[0], shares, atol=0.03)


@pytest.mark.parametrize("name", ["glass", "car"])
def test_a_model_of_format_2_opens_whole(name):
    (model, expected), rows = as_saved(2, name), load(name)[::40]
    pairs = model.ensemble.pairs
    records = model.explain(rows)
    np.testing.assert_allclose(model(rows, 1), expected.pop("probabilities"), atol=1e-4)
    np.testing.assert_allclose(model.weights, expected.pop("weights"), atol=1e-6)
    np.testing.assert_allclose([each.base for each in records], expected.pop("bases"), atol=1e-3)
    found = {
        "subsets": list(model.subsets.values()),
        "picks": list(model.picks.values()),
        "stand_ins": [pair.stand_ins for pair in pairs],
        "confusions": [
            [p.picks_alone.confusion.tolist(), p.whole.confusion.tolist()] for p in pairs
        ],
        "scores": [[step.score for step in pair.steps] for pair in pairs],
        "flags": [each.flags for each in records],
    }
    assert json.loads(json.dumps(found)) == expected


@pytest.mark.short
@pytest.mark.parametrize("name", ["glass", "car", "wine", "ecoli"])
def test_a_model_of_format_3_opens_whole(name):
    """Car's and wine's have a linear part, and ecoli's is a panel's."""
    (model, expected), rows = as_saved(3, name), rows_with_a_gap(name)
    records, validation = model.explain(rows), model.validation
    numbers = {
        "probabilities": model(rows, 1),
        "weights": model.weights,
        "bases": [each.base for each in records],
        "figures": [validation.accuracy, *validation.recall.values()],
        "separations": [each.value for each in validation.separation.values()],
    }
    for key, values in numbers.items():
        own, saved = np.array(values), np.array(expected.pop(key))
        complete = np.arange(len(own)) != (1 if key in ("probabilities", "bases") else -1)
        np.testing.assert_allclose(own[complete], saved[complete], atol=1e-3, err_msg=key)
    found = {
        "subsets": list(model.subsets.values()),
        "picks": list(model.picks.values()),
        "plausible": model.plausible(rows),
        "flags": [each.flags for each in records],
    }
    for key in ("plausible", "flags"):  # of the row with a gap, which is now averaged over
        del found[key][1], expected[key][1]
    assert json.loads(json.dumps(found)) == expected


@pytest.mark.parametrize("number", [4, 5])
@pytest.mark.parametrize("name", ["glass", "car"])
def test_a_model_of_format_4_or_5_opens_whole(name, number):
    """Glass's is adjusted to costs."""
    (model, expected), rows = as_saved(number, name), rows_with_a_gap(name)
    if number == 5:
        own = [each.value for each in model.validation.picks_separation.values()]
        np.testing.assert_allclose(own, expected.pop("picks_separations"), atol=1e-3)
    np.testing.assert_allclose(model(rows, 1), expected.pop("probabilities"), atol=1e-3)
    np.testing.assert_allclose(model.validation.accuracy, expected.pop("accuracy"), atol=1e-3)
    found = {
        "costs": model.ensemble.predictor.costs.tolist(),
        "picks": list(model.picks.values()),
        "plausible": model.plausible(rows),
        "flags": [each.flags for each in model.explain(rows)],
    }
    assert json.loads(json.dumps(found)) == expected


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.pkcls")), ids=lambda path: path.stem)
def test_every_format_averages_over_gaps_and_notices_only_a_gross_change(path):
    model, data = pickle.loads(path.read_bytes()), load(path.stem.split("-")[1])
    data = data[np.random.default_rng(0).permutation(len(data))[:150]]
    X, heaviest = data.X.copy(), data.domain.index(model.features[model.weights.sum(0).argmax()])
    X[:, heaviest] = np.nan
    probabilities = model(Table.from_numpy(data.domain, X, data.Y), 1)
    right = np.mean(probabilities.argmax(axis=1) == data.Y)
    assert right > 0.55
    assert probabilities.max(axis=1).mean() < right + 0.12
    assert not model.check_batch(data).differs
    if data.domain[heaviest].is_continuous and np.median(data.X[:, heaviest]):
        X = data.X * np.where(np.arange(X.shape[1]) == heaviest, 1000, 1)
        changed = model.check_batch(Table.from_numpy(data.domain, X, data.Y))
        assert changed.features[:1] == (data.domain[heaviest].name,)


def keys_of(kind, path="", around=()):
    """Every key that a record can be saved with."""
    for name, annotation in _fields_of(kind).items():
        yield f"{path}{name}"
        while inner := get_args(annotation):
            annotation = inner[0]
        if annotation not in around:
            yield from keys_of(annotation, f"{path}{name}.", (*around, kind))


def test_the_keys_are_those_of_the_current_format():
    """A field's name is its key in users' files: changing one takes a new format."""
    expected = (SAVED / f"format{state.FORMAT}-keys.txt").read_text(encoding="utf-8").split()
    assert list(keys_of(state.Saved)) == expected


def test_inside_calibrated_learner_our_part_holds_no_table():
    heart = Table("heart_disease")
    wrapper = CalibratedLearner(PerPairSFSLearner(n_jobs=1, max_features=2))(heart)
    wrapper.base_model.instances = heart
    saved = pickle.dumps(wrapper)
    assert b"Orange.data.table" not in saved
    np.testing.assert_array_equal(pickle.loads(saved)(heart, 1), wrapper(heart, 1))


@pytest.mark.parametrize("saved", [from_a_newer_release, with_an_unheard_of_kernel])
def test_a_newer_model_explains_itself_everywhere_and_is_saved_again_unharmed(saved):
    model, iris = pickle.loads(saved()), load("iris")
    uses = [model, model.explain, model.stability, model.data_to_model_domain, model.classes_in]
    uses += [lambda data: model(data.X), lambda data: model(data[0]), lambda _: unwrap(model)]
    uses += [lambda _: model.feature_gains()]
    uses += [lambda _, name=name: getattr(model, name) for name in ("subsets", "picks", "weights")]
    for use in uses:
        with pytest.raises(
            ValueError, match=r"newer version of Orange3-PairSVM.*\nUpdate the add-on"
        ):
            use(iris)
    assert b"unheard of" in pickle.dumps(model)
