"""Inputs that defeat a naive search. Figures are means over a few seeds, on new rows."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Discretize
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.data.together import find_copies
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import fitted, load


def fit(X, y, **options):
    return PerPairSFSClassifier(**options).fit(X, y)


def over_seeds(score, seeds=3):
    return np.mean([score(np.random.default_rng(seed)) for seed in range(seeds)], axis=0)


def accuracy_after(spoil, X, y):
    folds = StratifiedKFold(3, shuffle=True, random_state=0).split(X, y)
    return np.mean([fit(*spoil(X[a].copy(), y[a])).score(X[b], y[b]) for a, b in folds])


def thrice(X, y):
    return np.tile(X, (3, 1)), np.tile(y, 3)


def test_a_rare_class_is_ranked_well():
    def auc(random):
        y = (np.arange(5000) % 20 == 0).astype(int)
        X = random.normal(size=(5000, 8)) + 0.7 * np.outer(y, np.arange(8) < 3)
        return roc_auc_score(y[1000:], fit(X[:1000], y[:1000]).predict_proba(X[1000:])[:, 1])

    assert over_seeds(auc) >= 0.77


def test_many_weak_features_are_all_put_to_use():
    def accuracy(random):
        y = np.arange(660) % 3
        X = random.normal(size=(660, 500)) + random.choice([-0.2, 0.2], (3, 500))[y]
        return fit(X[:60], y[:60]).score(X[60:], y[60:])

    assert over_seeds(accuracy) >= 0.92


def test_a_wild_value_does_not_flatten_its_column():
    def spoil(X, y):
        X[7, 2:] = 9999
        return X, y

    X, y = load("iris").X, load("iris").Y
    assert accuracy_after(spoil, X, y) >= accuracy_after(lambda *rows: rows, X, y) - 0.02


def test_rows_entered_three_times_score_as_rows_entered_once():
    glass = load("glass")
    X = np.c_[glass.X, np.random.default_rng(0).normal(size=(214, 10))]
    once = accuracy_after(lambda *rows: rows, X, glass.Y)
    assert accuracy_after(thrice, X, glass.Y) == pytest.approx(once, abs=0.03)


def test_copies_are_counted_as_the_table_has_them():
    (pair,) = fit(*thrice(load("iris").X[50:], load("iris").Y[50:])).ensemble_.pairs
    assert pair.rows == (150, 150) == tuple(pair.confusion.sum(axis=1))


def test_a_table_of_few_categories_repeats_rows_by_nature():
    titanic = Table("titanic")
    np.testing.assert_array_equal(
        find_copies(titanic.X, titanic.Y, None, [[0], [1], [2]]), range(len(titanic))
    )
    cells = np.unique(titanic.X, axis=0, return_inverse=True)[1].ravel()
    best = np.maximum(np.bincount(cells, titanic.Y), np.bincount(cells, 1 - titanic.Y)).sum()
    model = PerPairSFSLearner()(titanic)
    assert np.mean(model(titanic) == titanic.Y) >= best / len(cells) - 0.01


def test_related_categories_repeat_rows_by_nature_too():
    iris = Discretize()(Table("iris"))
    features = [[column] for column in range(4)]
    np.testing.assert_array_equal(find_copies(iris.X, iris.Y, None, features), range(150))
    measured = thrice(Table("iris").X[50:100], np.zeros(50))
    np.testing.assert_array_equal(find_copies(*measured, None, features), np.tile(range(50), 3))


@pytest.mark.parametrize("prepare", [lambda *rows: rows, thrice], ids=["once", "thrice"])
def test_pure_noise_gives_humble_answers_and_hardly_a_pick(prepare):
    def scores(random):
        X, y = random.normal(size=(360, 200)), np.arange(360) % 3
        classifier = fit(*prepare(X[:60], y[:60]))
        with_picks = np.mean([bool(picks) for picks in classifier.picks_.values()])
        return log_loss(y[60:], classifier.predict_proba(X[60:])), with_picks

    loss, with_picks = over_seeds(scores, seeds=5)
    assert loss <= 1.2
    assert with_picks <= 0.15


def test_held_out_scores_of_pure_noise_are_at_chance():
    def scores(random):
        pairs = fit(random.normal(size=(60, 200)), np.arange(60) % 3).ensemble_.pairs
        tested = [p.picks_alone for p in pairs if p.picks_alone]  # those that had any picks
        return [
            sum(each.confusion.trace() for each in tested),
            40 * len(tested),
            sum(p.whole.confusion.trace() for p in pairs) / 120,
        ]

    # 4,800 answers. The whole subset's settings were chosen on the same rows, which gains a little.
    right, asked, whole = over_seeds(scores, seeds=40)
    assert right / asked == pytest.approx(0.5, abs=0.03)
    assert whole == pytest.approx(0.5, abs=0.05)


def test_a_feature_that_is_nearly_constant_in_a_pair_is_no_pick():
    picks = fitted("glass").picks["vehicle float", "tableware"]
    assert picks
    assert "Ba" not in picks


def test_selection_wins_where_columns_are_noise():
    vowel = load("vowel")
    X, y = np.c_[vowel.X, np.random.default_rng(0).normal(size=(990, 20))], vowel.Y
    selected, plain = (
        fit(X[::3], y[::3], selection=each).score(X[1::3], y[1::3]) for each in ("per_pair", "none")
    )
    assert selected > plain + 0.05


def test_a_fit_to_pure_noise_does_not_claim_to_know_new_rows():
    def confidence(random):
        X, y = random.normal(size=(260, 200)), np.arange(60) % 2
        makers = PerPairSFSClassifier(), PerPairSFSClassifier.paper(max_features=4)
        return [each.fit(X[:60], y).predict_proba(X[60:]).max(axis=1).mean() for each in makers]

    default, scored_by_its_own_search = over_seeds(confidence, seeds=10)
    assert default < 0.62 < scored_by_its_own_search
