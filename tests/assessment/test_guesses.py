"""What the learner makes of a table: data on which a guess would be wrong, and its cure."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import SelectBestFeatures
from Orange.preprocess.score import ANOVA

from orangecontrib.pairsvm.assessment.guesses import methods_sentences, points
from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, fitted, load, table


def learner(**keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords)


def kinds(model):
    return [point.kind for point in points(model)]


def orders(products, rows, seed):
    traits, random = (
        np.random.default_rng(0).normal(size=(products, 2)),
        np.random.default_rng(seed),
    )
    product = random.integers(products, size=rows)
    returned = random.random(rows) < np.where(product % 2, 0.85, 0.15)
    names = [DiscreteVariable("product", [f"item {k}" for k in range(products)])]
    names += map(ContinuousVariable, ("price", "weight"))
    domain = Domain(names, DiscreteVariable("returned", ("no", "yes")))
    return Table.from_numpy(domain, np.c_[product, traits[product]], returned * 1.0)


@pytest.mark.parametrize("products", [12, 13, 20, 50])
def test_trials_of_one_product_are_no_copies(products):
    model, new = learner().validated(orders(products, 500, 1)), orders(products, 2000, 2)
    assert np.mean(model(new) == new.Y) > 0.81
    assert model.validation.accuracy.value > 0.77
    assert kinds(model) == []


@pytest.mark.parametrize("shape", [(12, 3), (60, 6), (16, 7), (30, 4)])
def test_noise_with_survey_weights_is_validated_at_chance(shape):
    scores = []
    for random in map(np.random.default_rng, range(4)):
        X, y = random.normal(size=shape), np.arange(shape[0]) % 2
        data = table(
            X if shape[0] == 12 else 1.0 * (X > 0), y, W=random.integers(5, 40, len(y)) * 1.0
        )
        model = learner(kernel="rbf").validated(data)
        assert "counts" not in kinds(model)
        scores.append(model.validation.accuracy.value)
    assert np.mean(scores) < 0.68


@pytest.mark.parametrize(("nines", "near"), [(99, 95), (999, 949), (99.9, 120)])
def test_a_price_of_nines_is_a_price(nines, near):
    random, y = np.random.default_rng(0), np.arange(120) % 2
    X = np.c_[np.where(y, nines, random.choice([9, 19, 29], 120)), random.normal(size=(120, 2))]
    model = learner()(table(X, y))
    assert model(np.array([[near, 0, 0], [31, 0, 0]])).tolist() == [1, 0]
    assert kinds(model) == []


def test_a_true_99_in_part_of_a_class_is_learnt_as_100_would_be():
    random, y = np.random.default_rng(0), np.arange(600) % 2
    X, high = random.normal(size=(600, 3)) + np.c_[[20] * 600, y, 0 * y], np.arange(600) % 12 == 1
    X[high, 0] = 99
    assert learner()(table(X[:300], y[:300]))(X[300:][high[300:]]).mean() > 0.95


def test_a_row_past_the_range_in_two_columns_keeps_their_difference():
    def patients(seed, level):
        random, y = np.random.default_rng(seed), np.arange(100) % 2
        before = random.normal(level, 10, 100)
        return np.c_[before, before - 2 * y + random.normal(0, 0.6, 100)], y

    X, y = patients(1, 140)
    assert np.mean(learner()(table(*patients(0, 80)))(X) == y) > 0.85


@pytest.mark.parametrize("tick", ["yes", 1.0, 0.0])
def test_a_dataframe_has_tick_boxes_too(tick):
    y = np.arange(120) % 2
    frame = pd.DataFrame({"noise": np.random.default_rng(0).normal(size=120)})
    frame["smoker"] = pd.Series([tick if each else None for each in y])
    classifier = PerPairSFSClassifier().fit(frame[:60], y[:60])
    assert classifier.score(frame[60:], y[60:]) == 1
    assert classifier.guesses_.tick_boxes == (1,)


def test_a_fold_that_fails_withholds_the_figures_and_says_why():
    X, y = np.random.default_rng(3).normal(size=(40, 30)), np.arange(40) % 2
    data, best = table(X, y), SelectBestFeatures(ANOVA(), k=8)
    barely = min(best(data).domain.attributes, key=lambda each: ANOVA()(data, each)).name
    model = learner(preprocessors=[best], fixed_features=[barely]).validated(data)
    for validation in (model.validation, pickle.loads(pickle.dumps(model)).validation):
        assert np.isnan(validation.accuracy.value)
        assert f"of 5 folds.\n'{barely}' is to be always kept" in validation.fault


def spoilt(kind):
    X, y = blobs()
    if kind == "counts":
        return table(np.arange(8.0)[:, None] // 2, np.arange(8) % 2, W=np.arange(8.0) + 5)
    if kind == "copies":
        return table(np.r_[X, X[:30]], np.r_[y, y[:30]])
    if kind == "tick_boxes":
        return table(np.c_[X, np.where(y, 1, np.nan)], y)
    X[:30, slice(None) if kind == "blank_rows" else 1] = np.nan if kind == "blank_rows" else -999
    return table(X, y)


@pytest.mark.parametrize("kind", ["copies", "counts", "codes", "tick_boxes", "blank_rows"])
def test_each_guess_is_told_is_saved_and_can_be_undone(kind):
    data = spoilt(kind)
    guessing, literal = (learner(no_guess=off).validated(data) for off in ([], [kind]))
    (point,) = points(pickle.loads(pickle.dumps(guessing)))
    assert point.kind == kind
    assert point.text in methods_sentences(guessing)
    assert kinds(literal) == []
    assert not np.array_equal(guessing(data, 1), literal(data, 1))


def test_the_methods_count_codes_among_the_missing_values():
    coded = methods_sentences(learner()(spoilt("codes")))
    assert all(fact in coded for fact in ("'x1'", "30 cells of -999", "Missing values (30)"))
    assert methods_sentences(fitted("wine")) == "No value was missing."


def test_keeping_nothing_together_means_no_copies_in_any_fold():
    units = [
        learner(group_by=each).validated(spoilt("copies")).validation.units.max() + 1
        for each in ("auto", None)
    ]
    assert units == [90, 120]
    assert kinds(learner(group_by=None)(spoilt("copies"))) == []


def test_a_model_knows_its_training_rows_also_when_loaded():
    wine = load("wine")
    model = pickle.loads(pickle.dumps(learner()(wine[::2])))
    assert model.learnt_from(load("wine")).tolist() == [True, False] * 89


def test_new_rows_that_equal_training_rows_by_nature_are_new():
    model = learner()(orders(20, 500, 1))
    assert not model.learnt_from(orders(20, 300, 2)).any()
    assert model.learnt_from(orders(20, 500, 1)).all()
    assert model.learnt_from(model.original_data[:40]).all()
