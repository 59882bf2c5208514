import pickle

import numpy as np
import pytest
from Orange.classification import Model, TreeLearner
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from Orange.ensembles import SklAdaBoostClassificationLearner
from Orange.evaluation import CrossValidation
from Orange.preprocess import ProjectPCA
from sklearn.metrics import balanced_accuracy_score

from orangecontrib.pairsvm.learner import PerPairSFSLearner, validate
from orangecontrib.pairsvm.panels import advice
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner, find_panels, suggested
from orangecontrib.pairsvm.panels.review import PanelReview
from tests.helpers.data import load, table
from tests.helpers.panels import ASSAYS, assays, curve_of_assays, quick
from tests.helpers.tables import bad_tables, without


def noise(seed, rows=50, columns=800):
    return table(np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2)


def needs(model):
    return {variable.name for variable in model.features}


def test_the_planted_features_come_first_and_are_suggested():
    _, panels = curve_of_assays()
    assert [(len(each.features), each.cost) for each in panels] == [(k, k) for k in range(1, 5)]
    assert suggested(panels) is panels[1]
    assert set(panels[1].features) in ({"finds a", "finds b"}, {"finds a", "twin of b"})
    recall = panels[1].validation.recall
    assert min(recall["a"].value, recall["b"].value) > 0.95
    assert 0.3 < (recall["c"].value + recall["d"].value) / 2 < 0.7


@pytest.mark.parametrize("prices", [None, (30, 20, 1, 5)])
def test_a_point_is_the_cross_validation_of_the_learner_that_goes_out(prices):
    curve, panels = curve_of_assays(prices)
    data = curve.fitter.data
    for panel in panels[:2]:
        learner, predicted = curve.chooser.limited_to(panel), np.zeros(len(data))
        assert needs(learner(data)) == set(panel.features)
        for (train, test), features in zip(curve.folds, panel.fold_features, strict=True):
            model = learner(data[train])
            assert needs(model) == set(features)
            predicted[test] = model(data[test])
        expected = balanced_accuracy_score(data.Y, predicted)
        assert panel.balanced_accuracy.value == pytest.approx(expected)


def test_sizes_thin_out_and_each_suggested_feature_is_marked_as_a_gain():
    y, X = np.arange(200) % 2, np.random.default_rng(0).normal(size=(200, 12))
    curve, panels = whole_curve(table(X + 0.6 * y[:, None], y))
    assert [len(each.features) for each in panels] == [1, 2, 3, 4, 5, 7, 10, 12]
    members = PanelReview(curve, curve.suggested).members
    assert len(members) > 5
    assert not any("No clear gain" in advice.role(each, 1, 2) for each in members)


@pytest.mark.parametrize("priced", [False, True])
def test_on_noise_the_curve_stays_at_chance_though_its_panels_fit_the_rows(priced):
    held_out, refitted = [], []
    for seed in range(3):
        data, prices = noise(seed), np.random.default_rng(seed).uniform(1, 9, 800)
        costs = {f"x{k}": price for k, price in enumerate(prices)} if priced else None
        panels = find_panels(data, quick(), costs, max_features=3)
        held_out += [each.balanced_accuracy.value for each in panels]
        chosen = data.transform(Domain(panels[-1].features, "class", source=data.domain))
        refitted.append(quick().validated(chosen).validation.accuracy.value)
    assert np.mean(held_out) < 0.6 < 0.7 < np.mean(refitted)


def test_subjects_stay_together_and_are_no_feature():
    random, subjects = np.random.default_rng(0), np.arange(120) // 4
    X = random.normal(size=(30, 12))[subjects] + 0.02 * random.normal(size=(120, 12))
    patient = DiscreteVariable("Patient", values=[f"p{k}" for k in range(30)])
    data = table(X, subjects % 2).add_column(patient, subjects)
    curve = PanelCurve(PanelLearner(quick(gamma=3.0), 3), data)
    panel = curve.panels()[-1]
    model = curve.model(panel)
    assert (model.group_by, model.left_out, model.chosen_from) == ("Patient", "Patient", 12)
    assert panel.validation.class_units == {"c0": 15, "c1": 15}
    assert panel.balanced_accuracy.low < 0.5
    ungrouped = find_panels(without_subjects(data), quick(gamma=3.0, group_by=None), max_features=3)
    assert ungrouped[-1].balanced_accuracy.value > 0.9


def without_subjects(data):
    return data.transform(Domain(data.domain.attributes[:-1], data.domain.class_var))


@pytest.mark.parametrize(
    "keywords", [{}, {"subset_size": "compact"}, {"max_features": 1}, {"coding": "ova"}], ids=str
)
def test_the_model_needs_exactly_the_panel_even_where_one_feature_is_enough(keywords):
    data = noise(0, 60, 6).copy()
    with data.unlocked():
        data.X[:, 0] += 20 * data.Y
    model = PanelLearner(PerPairSFSLearner(n_jobs=1, kernel="rbf", **keywords), 4)(data)
    assert len(needs(model)) == 4
    others = {variable.name for variable in data.domain.attributes} - needs(model)
    np.testing.assert_array_equal(model(without(data, *others)), data.Y)
    for name in needs(model):
        with pytest.raises(ValueError, match=f"lacks '{name}'"):
            model(without(data, name))


def test_a_saved_model_keeps_its_validation_and_one_without_is_not_tested_on_its_own_panel():
    curve, panels = curve_of_assays()
    data, model = curve.fitter.data, curve.model(panels[2])
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.validation.balanced_accuracy == panels[2].balanced_accuracy
    np.testing.assert_allclose(loaded(data, Model.Probs), model(data, Model.Probs))

    untested = PanelLearner(quick(), 3)(data)
    validation = validate(untested)
    assert validation.balanced_accuracy == panels[2].balanced_accuracy


def test_the_suggested_model_is_not_credited_with_a_lucky_point():
    lowered = []
    for seed in range(4):
        curve = PanelCurve(PanelLearner(quick(), 6), noise(seed, 30, 12))
        best = suggested(curve.panels())
        carried = curve.model(best).validation.balanced_accuracy
        lowered.append(best.balanced_accuracy.value - carried.value)
    assert min(lowered) >= 0
    assert max(lowered) > 0.03


def test_without_a_size_the_learner_takes_the_suggested_one():
    assert needs(PanelLearner(quick())(assays())) == set(suggested(curve_of_assays()[1]).features)


def test_in_test_and_score_each_fold_chooses_for_itself():
    results = CrossValidation(k=3, store_models=True)(
        noise(0, columns=200), [PanelLearner(quick(), 2)], suppresses_exceptions=False
    )
    assert len({frozenset(needs(model)) for model in results.models.ravel()}) == 3


def test_prices_a_budget_and_forced_and_excluded_features():
    costs = {"Finds A": 30, "finds_b": 20, "twin of b": 1, "noise": 0}
    panels = find_panels(assays(), quick(), costs, budget=25, forced=["noise"])
    assert [(each.features, each.cost) for each in panels[:2]] == [
        (("noise",), 0),
        (("noise", "twin of b"), 1),
    ]
    prices = dict(zip(ASSAYS, costs.values(), strict=True))
    for panel in panels:
        assert max(sum(map(prices.get, each)) for each in panel.fold_features) <= panel.cost <= 25
    del costs["twin of b"]  # one that is ruled out needs no price
    model = PanelLearner(quick(), 1, 25, costs, excluded=["twin of b"])(assays())
    assert needs(model) == {"finds b"}


def test_a_price_for_no_feature_is_reported():
    with pytest.warns(UserWarning, match="No feature of the data is named 'gold'"):
        PanelLearner(quick(), 1, costs=dict.fromkeys([*ASSAYS, "gold"], 1))(assays())


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"learner": TreeLearner()}, "cannot use the learner 'tree'"),
        ({"costs": {"noise": 1}}, "'finds a', 'finds b' and 'twin of b' is missing"),
        ({"costs": dict.fromkeys(ASSAYS, 5), "budget": 4}, "the cheapest feature costs 5"),
        ({"forced": ASSAYS, "budget": 3}, "forced in cost 4"),
        ({"forced": ASSAYS, "max_features": 3}, "4 features are forced in"),
        ({"forced": ["gold"]}, "must hold 'gold'"),
        ({"forced": ["noise"], "excluded": ["noise"]}, "cannot be forced in and ruled out"),
        ({"excluded": ASSAYS}, "Every feature is ruled out"),
        ({"max_features": 0}, "whole number from 1"),
        ({"budget": -1}, "number from 0"),
    ],
)
def test_impossible_wishes_get_a_plain_message(keywords, words):
    with pytest.raises(ValueError, match=words):
        find_panels(assays(), **keywords)


def test_an_unusable_table_gets_the_learners_message():
    for words, data in bad_tables().items():
        with pytest.raises(ValueError, match=words):
            find_panels(data, quick())


def test_a_category_counts_as_one():
    data = load("car")[np.sort(np.random.default_rng(1).permutation(1728)[:300])]
    model = PanelLearner(quick(), 2)(data)
    assert needs(model) == {"Persons", "Safety"}
    assert len(model.domain.attributes) == 6


def test_gaps_constants_unknown_classes_weights_and_a_class_of_one_row():
    data, y = assays(), assays().Y.copy()
    X = np.c_[data.X, np.ones(120), np.full(120, np.nan)]
    X[::11, 0], y[5], y[6] = np.nan, np.nan, 5
    messy = table(X, y, W=np.r_[0, np.linspace(0.5, 1.5, 119)])
    messy = messy.add_column(StringVariable("note"), ["<b>"] * 120, to_metas=True)
    panels = find_panels(messy, quick())
    assert [len(each.features) for each in panels] == [1, 2, 3, 4]
    assert panels[1].validation.tested_rows == 117
    assert panels[1].validation.recall["c1"].value > 0.9
    sparse = find_panels(assays().to_sparse(), quick(), max_features=1)
    assert sparse[0].balanced_accuracy == curve_of_assays()[1][0].balanced_accuracy


def test_the_learner_lends_its_settings():
    learner = quick(kernel="linear", fixed_features=["noise"])
    model = PanelLearner(learner, 2)(assays())
    assert model.ensemble.options.kernel == "linear"
    assert "noise" in needs(model)
    projected = PanelLearner(quick(preprocessors=[ProjectPCA(2)]), 2)(assays())
    assert len(projected.original_domain.attributes) == 2
    assert (projected(assays(1)) == assays(1).Y).mean() > 0.65


def test_equal_weight_for_small_classes_changes_what_is_worth_measuring():
    y, X = np.r_[np.arange(200) % 2, [2] * 12], np.random.default_rng(0).normal(size=(212, 2))
    X[:, 0] += 2 * (y > 0)
    X[:, 1] += 6 * (y == 2)
    assert needs(PanelLearner(quick(), 1)(table(X, y))) == {"x0"}
    assert needs(PanelLearner(quick(class_weight="balanced"), 1)(table(X, y))) == {"x1"}


def test_progress_rises_to_the_end_threads_change_nothing_and_the_callback_cancels():
    shares, learner = [], quick()
    learner.params["n_jobs"] = 2
    panels = find_panels(assays(), learner, progress_callback=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    for panel, alone in zip(panels, curve_of_assays()[1], strict=True):
        np.testing.assert_array_equal(
            panel.validation.probabilities, alone.validation.probabilities
        )

    def cancel(share, _message):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        find_panels(assays(), learner, progress_callback=cancel)


def test_weights_that_count_people_give_the_curve_of_the_full_table():
    full = Table("titanic")
    distinct, counts = np.unique(np.c_[full.X, full.Y], axis=0, return_counts=True)
    counted = Table.from_numpy(full.domain, distinct[:, :-1], distinct[:, -1], W=counts)
    (one,), (other,) = (find_panels(each, quick(), max_features=1) for each in (full, counted))
    assert one.features == other.features == ("sex",)
    assert other.balanced_accuracy.value == pytest.approx(one.balanced_accuracy.value, abs=0.03)


def whole_curve(data, chooser=None):
    curve = PanelCurve(chooser or PanelLearner(quick()), data)
    return curve, curve.panels()


def test_a_mistyped_label_moves_neither_the_panel_nor_its_figure_and_is_named():
    y, X = np.arange(200) % 2, np.random.default_rng(0).normal(size=(200, 8))
    X[:, :5] += 1.4 * y[:, None]
    clean, typo = (whole_curve(table(X, labels))[0] for labels in (y, np.r_[2, y[1:]]))
    assert set(typo.suggested.features) == set(clean.suggested.features)
    assert len(typo.suggested.features) >= 4
    assert typo.expected(typo.suggested).balanced_accuracy.value > 0.85
    assert "“c2” cannot be tested" in advice.untested_classes(typo)
    assert not advice.untested_classes(clean)


def test_among_columns_that_are_almost_always_zero_the_panel_ends_with_a_clear_gain():
    random, y = np.random.default_rng(8), np.arange(36) % 2
    X = np.c_[random.poisson(3 + 4 * y), random.random((36, 79)) < 0.05]
    curve, _ = whole_curve(table(X, y), PanelLearner(quick(), 10))
    members = PanelReview(curve, curve.suggested).members
    assert members[0].name == "x0"
    assert len(members) <= 3
    assert "No clear gain" not in advice.role(members[-1], 1, 2)


def test_a_fold_that_fails_is_reported_with_its_cause():
    def needs_first_row(data):
        if first not in data.ids:
            raise ValueError("The reference sample is missing.")
        return data

    data = assays()
    first = data.ids[0]
    with pytest.raises(ValueError, match="The reference sample is missing"):
        find_panels(data, quick(preprocessors=[needs_first_row]))


def test_adaboost_is_refused_in_plain_words():
    with pytest.raises(TypeError, match="Feature Panel cannot be boosted"):
        SklAdaBoostClassificationLearner(estimator=PanelLearner(quick(), 1))(assays())
