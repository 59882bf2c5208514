import numpy as np

from orangecontrib.pairsvm.panels import advice
from orangecontrib.pairsvm.panels.advice import methods
from orangecontrib.pairsvm.panels.curve import Curve, PanelLearner
from orangecontrib.pairsvm.panels.review import Account, panels_table
from orangecontrib.pairsvm.tables.phrases import percent
from tests.helpers.data import table
from tests.helpers.panels import curve_of_assays, quick

PRICES = 30, 20, 1, 500


def test_each_feature_is_credited_with_the_pairs_that_it_was_planted_for():
    curve, panels = curve_of_assays(PRICES)
    account = Account(curve, panels, panels[1])
    twin, finds_a = account.members
    assert (twin.name, finds_a.name) == ("twin of b", "finds a")
    assert sorted(twin.tells_apart) == ["a vs b", "b vs c", "b vs d"]
    assert sorted(finds_a.tells_apart) == ["a vs c", "a vs d"]
    assert [pair.name for pair in account.confused] == ["c vs d"]
    assert advice.pairs_summary(account) == "1 of 6 pairs is still confused."
    assert (advice.stand_ins(twin, True), finds_a.stand_ins) == ("finds b (20)", {})
    assert advice.headline(curve, account)[0] == (
        "Measure 2 of 4 features, at a cost of 31: twin of b and finds a."
    )


def test_twins_that_split_the_folds_votes_count_only_their_own():
    y = np.arange(100) % 2
    random = np.random.default_rng(0)
    X = (random.normal(size=100) + 2 * y)[:, None] + 0.05 * random.normal(size=(100, 8))
    curve = Curve(PanelLearner(quick(), 1), table(X, y))
    (panel,) = curve.panels()
    (member,) = Account(curve, [panel], panel).members
    own = sum(panel.features == each for each in panel.fold_features)
    assert own < 5
    assert advice.chosen_in(member, 5) == f"{own} of 5"


def test_on_noise_no_feature_is_credited_and_nobody_is_told_to_measure():
    data = table(np.random.default_rng(1).normal(size=(30, 500)), np.arange(30) % 2)
    curve = Curve(PanelLearner(quick(), 3), data)
    panels = list(curve.panels())
    account = Account(curve, panels, panels[-1])
    chosen = curve.fitter.offer.places(account.panel.features)
    assert curve.search.scorer.separations(chosen)[0, 1] > 0.9
    assert [each.tells_apart + each.helps for each in account.members] == [[]] * 3
    assert "better than guessing" in advice.headline(curve, account)[0]
    best = Account(curve, panels, curve.suggested)
    assert advice.headline(curve, best)[0] == "No panel does clearly better than guessing."


def test_the_methods_paragraph_states_the_data_the_test_and_the_result():
    curve, panels = curve_of_assays(PRICES)
    account = Account(curve, panels, panels[1])
    paragraph = methods(curve, panels, account)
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
    curve = Curve(PanelLearner(quick(), 1), table(X + 1.2 * y[:, None], y))
    (panel,) = curve.panels()
    tests = curve.all_features, panel.validation
    level, own = (round(100 * each.balanced_accuracy.value) for each in tests)
    assert level - own > 10
    expectation = advice.headline(curve, Account(curve, [panel], panel))[1]
    assert f"gives up {level - own} points against all 12 features ({level}%)" in expectation


def test_the_suggested_panel_has_one_figure_everywhere():
    lowered = 0
    for seed in range(3):
        data = table(np.random.default_rng(seed).normal(size=(30, 12)), np.arange(30) % 2)
        curve = Curve(PanelLearner(quick(), 6), data)
        panels, best = list(curve.panels()), curve.suggested
        figure = curve.model(best).validation.balanced_accuracy
        lowered += figure.value < best.balanced_accuracy.value
        headline = advice.headline(curve, Account(curve, panels, best))[1]
        assert advice.with_interval(figure) in headline
        assert advice.with_interval(figure) in advice.point_lines(curve, best)[1]
        row = panels_table(curve, panels, best)[panels.index(best)]
        assert row["Balanced accuracy"] == figure.value
    assert lowered


def test_a_class_that_is_never_found_is_in_a_confused_pair():
    y, X = np.r_[np.arange(100) % 2, 2, 2], np.random.default_rng(0).normal(size=(102, 1))
    X[:, 0] += 12 * (y > 0) + 2.5 * (y == 2)
    curve = Curve(PanelLearner(quick(), 1), table(X, y))
    (panel,) = curve.panels()
    account = Account(curve, [panel], panel)
    assert "No row of 'c2' was found" in advice.missed_classes(account)
    assert [pair.name for pair in account.confused] == ["c1 vs c2"]
    assert not any(pair.is_told_apart for pair in account.pairs if "c2" in pair.name)
