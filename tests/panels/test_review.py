import re
from dataclasses import replace

import numpy as np

from orangecontrib.pairsvm.panels import advice
from orangecontrib.pairsvm.panels.advice import methods
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner
from orangecontrib.pairsvm.panels.review import PanelReview, panels_table
from orangecontrib.pairsvm.tables.phrases import percent, with_interval
from tests.helpers.data import load, table
from tests.helpers.panels import curve_of_assays, quick

PRICES = 30, 20, 1, 500


def test_each_feature_is_credited_with_the_pairs_that_it_was_planted_for():
    curve, panels = curve_of_assays(PRICES)
    review = PanelReview(curve, panels[1])
    twin, finds_a = review.members
    assert (twin.name, finds_a.name) == ("twin of b", "finds a")
    assert sorted(twin.tells_apart) == ["a vs b", "b vs c", "b vs d"]
    assert sorted(finds_a.tells_apart) == ["a vs c", "a vs d"]
    assert [pair.name for pair in review.confused] == ["c vs d"]
    assert re.search("1 of 6 .* confused", advice.pairs_summary(review))
    assert (advice.stand_ins(twin, True), finds_a.stand_ins) == ("finds b (20)", {})
    what = advice.headline(review)[0]
    assert all(fact in what for fact in ("2 of 4", "cost of 31", "twin of b and finds a"))


def test_twins_that_split_the_folds_votes_count_only_their_own():
    y = np.arange(100) % 2
    random = np.random.default_rng(0)
    X = (random.normal(size=100) + 2 * y)[:, None] + 0.05 * random.normal(size=(100, 8))
    curve = PanelCurve(PanelLearner(quick(), 1), table(X, y))
    (panel,) = curve.panels()
    (member,) = PanelReview(curve, panel).members
    own = sum(panel.features == each for each in panel.fold_features)
    assert own < 5
    assert member.folds == own


def test_on_noise_no_feature_is_credited_and_nobody_is_told_to_measure():
    data = table(np.random.default_rng(1).normal(size=(30, 500)), np.arange(30) % 2)
    curve = PanelCurve(PanelLearner(quick(), 3), data)
    panels = curve.panels()
    review = PanelReview(curve, panels[-1])
    chosen = tuple(map(data.domain.index, review.panel.features))
    assert curve.search.scorer.aucs(chosen)[0, 1] > 0.9
    assert [each.tells_apart + each.helps for each in review.members] == [[]] * 3
    assert "better than guessing" in advice.headline(review)[0]
    best = PanelReview(curve, curve.suggested)
    assert re.search("No panel .* guessing", advice.headline(best)[0])


def test_the_methods_paragraph_states_the_data_the_test_and_the_result():
    curve, panels = curve_of_assays(PRICES)
    review = PanelReview(curve, panels[1])
    paragraph = methods(review)
    figure = percent(curve.model(panels[1]).validation.balanced_accuracy.value)
    for words in (
        "among 4 features, on 120 rows in 4 classes",
        "kernel='rbf'",
        "against its price",
        "5-fold",
        "twin of b and finds a, at a cost of 31",
        f"Balanced accuracy was {figure}",
    ):
        assert words in paragraph


def test_the_headline_says_what_a_panel_gives_up_against_all_features():
    y, X = np.arange(120) % 2, np.random.default_rng(0).normal(size=(120, 12))
    curve = PanelCurve(PanelLearner(quick(), 1), table(X + 1.2 * y[:, None], y))
    (panel,) = curve.panels()
    tests = curve.all_features, panel.validation
    level, own = (round(100 * each.balanced_accuracy.value) for each in tests)
    assert level - own > 10
    expectation = advice.headline(PanelReview(curve, panel))[1]
    assert f"gives up {level - own} points against all 12 features ({level}%)" in expectation


def test_the_suggested_panel_has_one_figure_everywhere():
    lowered = 0
    for seed in range(3):
        data = table(np.random.default_rng(seed).normal(size=(30, 12)), np.arange(30) % 2)
        curve = PanelCurve(PanelLearner(quick(), 6), data)
        panels, best = curve.panels(), curve.suggested
        figure = curve.model(best).validation.balanced_accuracy
        lowered += figure.value < best.balanced_accuracy.value
        headline = advice.headline(PanelReview(curve, best))[1]
        assert with_interval(figure) in headline
        assert with_interval(figure) in advice.point_lines(curve, best)[1]
        row = panels_table(curve, best)[panels.index(best)]
        assert row["Balanced accuracy"] == figure.value
    assert lowered


def test_a_smaller_panel_that_is_as_often_right_is_named_with_the_reason():
    # The sign of x0 gives nearly every answer that can be had, and x1 says when it is a toss-up.
    random, y = np.random.default_rng(0), np.arange(400) % 2
    is_clear = random.random(400) < 0.5
    sign = np.where(is_clear, y, random.integers(2, size=400))
    X = np.c_[sign, is_clear] + 0.05 * random.normal(size=(400, 2))
    curve = PanelCurve(PanelLearner(), table(X, y))
    one, both = curve.panels()
    assert curve.suggested is both
    said = advice.context(PanelReview(curve, both))
    assert f"(1 feature) gets {percent(one.balanced_accuracy.value)}, but is clearly worse" in said


def test_all_features_have_one_figure_where_a_panel_holds_them_all():
    curve = PanelCurve(PanelLearner(quick()), load("iris"))
    first, *_, last = curve.panels()
    curve.all_features = replace(curve.all_features, predicted=0 * curve.all_features.predicted)
    review, figure = PanelReview(curve, first), curve.expected(last).balanced_accuracy
    assert f"all 4 features ({percent(figure.value)})" in advice.headline(review)[1]
    assert f"all 4 features, balanced accuracy was {with_interval(figure)}" in methods(review)


def test_a_class_that_is_never_found_is_in_a_confused_pair():
    y, X = np.r_[np.arange(100) % 2, 2, 2], np.random.default_rng(0).normal(size=(102, 1))
    X[:, 0] += 12 * (y > 0) + 2.5 * (y == 2)
    curve = PanelCurve(PanelLearner(quick(), 1), table(X, y))
    (panel,) = curve.panels()
    review = PanelReview(curve, panel)
    assert "No row of “c2” was found" in advice.missed_classes(review)
    assert [pair.name for pair in review.confused] == ["c1 vs c2"]
    assert not any(pair.is_told_apart for pair in review.pairs if "c2" in pair.name)
