"""The numpy predictor is the reference, and the compiled kernel only its accelerator."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.pairsvm.core.svm import sums
from orangecontrib.pairsvm.predictor import answering
from orangecontrib.pairsvm.predictor.description import Predictor
from orangecontrib.pairsvm.predictor.plain import from_json, to_json
from tests.helpers.data import KERNELS, fitted, load
from tests.helpers.saved import SAVED

VARIANTS = [
    {},
    {"coding": "ova"},
    {"coding": "ecoc", "decoding": "vote"},
    {"decoding": "vote"},
    {"decoding": "dag"},
    {"kernel": "linear", "max_features": 2},
    {"kernel": "rbf", "C": 10, "gamma": 0.01, "decoding": "vote"},
]


def assert_answers_alike_from_json(model, data):
    X = model.data_to_model_domain(data).X.copy()
    X[1::7, 0], X[2::7, -1], X[3::7, 0], X[4] = np.nan, -999, 1e30, np.nan
    text = to_json(model.ensemble.predictor)
    json.loads(text, parse_constant=pytest.fail)  # no NaN or Infinity, which JSON lacks
    found = answering.answer(from_json(Predictor, text), model.ensemble.narrowed(X)).probabilities
    np.testing.assert_allclose(found, model(X, model.Probs)[:, model.classes], atol=1e-4)


@pytest.mark.parametrize("keywords", VARIANTS, ids=str)
@pytest.mark.parametrize("name", ["wine", "glass"])
def test_every_coding_and_decoding_answers_from_json(name, keywords):
    assert_answers_alike_from_json(fitted(name, **keywords), load(name)[::3])


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.pkcls")), ids=lambda path: path.stem)
def test_every_saved_format_becomes_a_predictor(path):
    data = load(path.stem.split("-")[1])[::9]
    assert_answers_alike_from_json(pickle.loads(path.read_bytes()), data)


@given(st.sampled_from(KERNELS), st.integers(0, 40), st.integers(0, 70), st.floats(0.01, 3))
def test_the_compiled_kernel_gives_the_sums_of_the_reference(kernel, width, vectors, gamma):
    random = np.random.default_rng(vectors)
    shapes = (5, width), (width, vectors), vectors
    arrays = [random.normal(0, 0.4, shape).astype(np.float32) for shape in shapes]
    found, expected = (each.kernel_sums(kernel, gamma, *arrays) for each in (sums, answering))
    np.testing.assert_allclose(found, expected, atol=1e-4)
