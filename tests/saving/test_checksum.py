"""A model whose file has changed says so, and gives no answers."""

import pickle
from functools import cache

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Discretize, Normalize
from Orange.projection import PCA

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.model import PerPairSFSModel
from orangecontrib.pairsvm.saving.checksum import checksum

HEART, IRIS = Table("heart_disease")[::4], Table("iris")[::3]


@cache
def saved():
    return pickle.dumps(PerPairSFSLearner(n_jobs=1).validated(HEART))


def flipped(file, part, bit=0):
    at = file.index(part) + len(part) // 2
    return file[:at] + bytes([file[at] ^ 1 << bit]) + file[at + 1 :]


def restored(state):
    model = PerPairSFSModel.__new__(PerPairSFSModel)
    model.__setstate__(state)
    return model


def assert_damaged(model, data=HEART):
    for use in (model, model.explain, model.plausible, model.stability):
        with pytest.raises(ValueError, match=r"file is damaged.*\nGet another copy"):
            use(data)


def arrays_in(plain):
    """Each as the dict that holds it, and its key."""
    if isinstance(plain, dict):
        for key, value in plain.items():
            if isinstance(value, np.ndarray) and value.size:
                yield plain, key
            yield from arrays_in(value)
    elif isinstance(plain, tuple):
        for each in plain:
            yield from arrays_in(each)


def test_any_array_cut_short_or_with_a_bit_flipped_is_noticed():
    state = pickle.loads(saved()).__getstate__()
    places = list(arrays_in(state))
    assert len(places) > 15
    for holder, key in places:
        whole, changed = holder[key], holder[key].copy(order="C")
        changed.reshape(-1).view(np.uint8)[-1] ^= 1
        for holder[key] in (whole[:-1], changed):
            assert_damaged(restored(state))
        holder[key] = whole
    np.testing.assert_array_equal(restored(state)(HEART, 1), pickle.loads(saved())(HEART, 1))


@pytest.mark.parametrize(
    "part", [b"cholesterol", b"asymptomatic", b"coupling", b"ensemble", b"checksum", b"format"]
)
def test_a_changed_name_is_noticed_also_when_saved_again(part):
    model = pickle.loads(flipped(saved(), part))
    assert_damaged(model)
    assert_damaged(pickle.loads(pickle.dumps(model)))


@pytest.mark.parametrize("older", [1, 2])
def test_a_changed_format_does_not_switch_the_check_off(older):
    assert_damaged(restored(pickle.loads(saved()).__getstate__() | {"format": older}))


@pytest.mark.parametrize(
    ("preprocessor", "holder", "name"),
    [
        (Normalize(), lambda how: how, "factor"),
        (Discretize(), lambda how: how.variable.compute_value, "points"),
        (
            lambda data: PCA(n_components=2)(data)(data),
            lambda how: how.compute_shared.projection.proj,
            "components_",
        ),
    ],
    ids=["Normalize", "Discretize", "PCA"],
)
def test_the_numbers_of_preprocessing_are_covered(preprocessor, holder, name):
    model = PerPairSFSLearner(n_jobs=1)(preprocessor(IRIS))
    for protocol in (2, 5):
        state = pickle.loads(pickle.dumps(model.__getstate__(), protocol))
        np.testing.assert_allclose(restored(state)(IRIS, 1), model(IRIS, 1))
    part = holder(state["domain"].attributes[0].compute_value)
    setattr(part, name, np.multiply(getattr(part, name), 1.01).tolist())
    assert_damaged(restored(state), IRIS)


def test_the_checksum_goes_by_values_alone():
    array = np.arange(6.0).reshape(2, 3)
    plain = {"a": (1, 2.5, True, None, "é"), "b": array, "c": IRIS.domain}
    same = {
        "c": pickle.loads(pickle.dumps(IRIS.domain)),
        "b": np.asfortranarray(array.astype(">f8")),
        "a": [np.int32(1), np.float32(2.5), np.True_, None, np.str_("é")],
    }
    # Users' files hold such sums: if this one changes, they all read as damaged.
    assert checksum(plain)[:16] == checksum(same)[:16] == "c6c607b57f830c98"
    assert checksum(plain) != checksum(plain | {"b": array.reshape(3, 2)})
