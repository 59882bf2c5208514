"""What holds for any table and any options."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.options import CHOICES, PAPER
from orangecontrib.pairsvm.core.selection.stability import pick_frequencies
from tests.helpers.data import assert_sound


@st.composite
def tables(draw):
    """Small and awkward: tiny classes, ties, constant and empty columns, uneven groups."""
    sizes = draw(st.lists(st.integers(1, 25), min_size=2, max_size=4))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    y, width = random.permutation(np.repeat(range(len(sizes)), sizes)), draw(st.integers(1, 6))
    X = random.normal(size=(len(y), width)) + 2 * random.normal(size=(len(sizes), width))[y]
    X = np.round(X * random.choice([0, 0.4, 100, 100], width))
    X[random.random(X.shape) < random.choice([0, 0, 0, 0.3, 1], width)] = np.nan
    groups = np.r_[0, 1, random.integers(draw(st.integers(2, 30)), size=len(y) - 2)]
    weights = random.uniform(0.1, 5, len(y))
    return X, y, draw(st.sampled_from([None, weights])), draw(st.sampled_from([None, groups]))


@st.composite
def keywords(draw):
    chosen = {name: draw(st.sampled_from(values)) for name, values in CHOICES.items()}
    chosen |= {
        "cv": draw(st.sampled_from([5, 2, 3])),
        "search_rows": draw(st.sampled_from([99, 8])),
    }
    chosen["fixed_features"] = draw(st.sampled_from([(), (0,)]))
    chosen["coding"] = "ovo" if chosen["decoding"] == "dag" else chosen["coding"]
    if chosen["selection"] != "none" and chosen["subset_size"] != "all":
        chosen["max_features"] = draw(st.none() | st.integers(1, 3))
    return chosen | draw(st.sampled_from([{}, {}, {"C": 3}, {"gamma": 0.5}, PAPER]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=200)
@given(tables(), keywords())
def test_every_fit_is_sound(table, options):
    X, y, weights, groups = table
    classifier = PerPairSFSClassifier(**options).fit(X, y, weights, groups=groups)
    assert_sound(classifier.predict_proba(X), classifier.predict(X))
    fixed, cap = options["fixed_features"], options.get("max_features") or X.shape[1]
    for pair, row in zip(classifier.ensemble_.pairs, classifier.feature_weights_, strict=True):
        assert pair.subset[: len(fixed) + len(pair.picks)] == (*fixed, *pair.picks)
        assert len(pair.subset) <= cap
        assert set(np.flatnonzero(row)) <= set(pair.subset)
        assert row.sum() == pytest.approx(1) or not len(set(pair.subset) - set(fixed))
        model = classifier.ensemble_.predictor
        own = model.svms[list(classifier.subsets_).index(pair.key(classifier.classes_.tolist()))]
        assert {f for svm in own for f in model.features[svm.dims]} <= set(pair.subset)
        for rows, side in zip(pair.rows, pair.sides, strict=True):
            assert rows >= np.isin(y[~np.isnan(X).any(axis=1)], side).sum()
            assert rows <= np.isin(y, side).sum() or weights is not None  # they may be counts
        assert pair.confusion.sum() == pair.searched_rows
        for pick in pair.picks if options["selection"] == "per_pair" else ():
            own = X[np.isin(y, pair.sides[0] + pair.sides[1]), pick]
            assert len(np.unique(own)) > 1


@settings(max_examples=60)
@given(tables(), keywords())
def test_keeping_all_features_answers_as_fixing_them_does(table, options):
    X, y, weights, groups = table
    options |= {"subset_size": "all", "max_features": None}
    described, fixed = (
        PerPairSFSClassifier(**options | more).fit(X, y, weights, groups=groups).predict_proba(X)
        for more in ({}, {"fixed_features": range(X.shape[1])})
    )
    np.testing.assert_allclose(described, fixed, atol=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(tables(), keywords().filter(lambda options: options["selection"] != "none"))
def test_stability_gives_shares(table, options):
    X, y, _, groups = table
    ensemble = PerPairSFSClassifier(**options).fit(X, y, groups=groups).ensemble_
    often = pick_frequencies(ensemble, X, y, np.ones(len(y)), groups).own
    assert often.shape == (len(ensemble.pairs), X.shape[1])
    assert 0 <= often.min() <= often.max() <= 1
    assert (often[:, list(options["fixed_features"])] == 1).all()


@pytest.mark.parametrize("make", [PerPairSFSClassifier, PerPairSFSClassifier.paper])
def test_a_splitter_may_give_each_pair_another_number_of_folds(make):
    y = np.repeat(range(3), [5, 8, 11])
    X = np.random.default_rng(0).normal(size=(24, 3)) + 9 * y[:, None] * [0, 1, 0]
    pairs = make(cv=LeaveOneOut(), gamma=0.5).fit(X, y).ensemble_.pairs
    assert [(pair.picks, pair.confusion.trace()) for pair in pairs] == [
        ((1,), n) for n in (13, 16, 19)
    ]


def test_classes_are_profiled_on_just_the_columns_that_are_read():
    y, mixed = np.repeat(range(3), 30), 0
    for seed in range(12):
        X = np.random.default_rng(seed).normal(size=(90, 40))
        X[y == 0, 0] += 6
        X[y == 1, 1:9] += 0.8
        ensemble = PerPairSFSClassifier(max_features=3).fit(X, y).ensemble_
        profiled = np.flatnonzero(np.isfinite(ensemble.profiles.lowest))
        np.testing.assert_array_equal(profiled, ensemble.read_columns)
        mixed += len({pair.uses_picks_alone for pair in ensemble.pairs}) == 2
    assert mixed  # only then could a pair's unused subset slip in
