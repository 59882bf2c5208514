"""The map's figures and sentences, against independent answers."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import MajorityLearner, NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import Results, testing
from Orange.preprocess import Discretize, Normalize
from scipy.stats import binomtest
from sklearn import metrics

from orangecontrib.pairsvm.featuremap import map_outputs, model_text, pair_text
from orangecontrib.pairsvm.featuremap.direction import contrast_of, roundest_between
from orangecontrib.pairsvm.featuremap.methods import methods
from orangecontrib.pairsvm.featuremap.pair_text import which_way
from orangecontrib.pairsvm.featuremap.plotted import scatter_of
from orangecontrib.pairsvm.featuremap.summary import Summary
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables import phrases
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.maps import (
    loaded,
    of_format_1,
    pair_of,
    subjects,
    summary_of,
    validated,
    validated_on,
)
from tests.helpers.tables import with_all


def source(summary):
    return f"{model_text.test(summary)} {model_text.doubt(summary)}"


def figures(sentence):
    return [float(each) for each in re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", sentence)]


def way(summary, feature, *names):
    pair = pair_of(summary, *names) if names else summary.pairs[0]
    return which_way(summary, pair, summary.feature_names.index(feature))


def test_numbers_as_text():
    shares = [phrases.percent(share) for share in (0.998, 1, 0.001, 0, np.nan)]
    assert shares == ["99%", "100%", "1%", "0%", "?"]
    cases = (1.51784, 0.00015), (0.81, 0.81), (10950.0, 3000), (2e-9, 1e-9), (1e-17, 0.8)
    shown = [phrases.number(*case) for case in cases]
    assert shown == ["1.51784", "0.81", "10950", "2e-09", "0"]
    assert [phrases.decimal(each) for each in (0.998, 1, 0.5)] == ["0.99", "1.00", "0.50"]
    assert phrases.number(2.86686e30, 2e30) == "2.87e+30"
    assert list(map(phrases.ordinal, (1, 2, 3, 11, 22))) == ["1st", "2nd", "3rd", "11th", "22nd"]


@given(st.floats(-1e9, 1e9), st.floats(1e-4, 1e6))
def test_a_threshold_lies_inside_its_gap(low, gap):
    assert low < roundest_between(low, low + gap) < low + gap


class TestDirection:
    def test_in_the_users_units_with_a_threshold_only_where_one_separates(self):
        glass = load("glass")
        summary = summary_of(fitted("glass"), glass)

        def values(feature, *names):
            places = map(glass.domain.class_var.to_val, names)
            return [glass.get_column(feature)[place == glass.Y] for place in places]

        sentence = way(summary, "Ba", "headlamp", "building float")
        high, low = values("Ba", "headlamp", "building float")
        *medians, cut, right, among = figures(sentence)
        assert re.search("higher in “headlamp”.*above.*nearly always “headlamp”", sentence)
        assert medians == [np.median(high), np.median(low)]
        assert (right, among - right) == ((high > cut).sum(), (low > cut).sum())
        hard = "vehicle float", "building non-float"
        assert "higher in “vehicle float”" in way(summary, "Ca", *hard)
        medians = list(map(np.median, values("Ca", *hard)))
        assert figures(way(summary, "Ca", *hard)) == pytest.approx(medians, abs=0.01)

    @pytest.mark.parametrize("preprocessors", [None, [Normalize()]])
    def test_a_model_from_a_file_needs_no_table(self, preprocessors):
        heart = Table("heart_disease")
        model = loaded(PerPairSFSLearner(preprocessors, selection="none", n_jobs=1)(heart))
        alone, with_rows = summary_of(model), summary_of(model, heart)
        assert way(alone, "max HR") == "max HR is higher in “0” (median 161 against 142)."
        assert "'asymptomatic' in “1” (76% against 24%)" in way(alone, "chest pain")
        for name in alone.feature_names:
            assert way(alone, name) == way(with_rows, name)

    def test_without_rows_a_threshold_claims_less(self):
        sentence = way(summary_of(loaded(fitted("iris"))), "petal length")
        high, low, cut = figures(sentence)
        assert (high, low) == (4.35, 1.5)
        assert 1.9 < cut < 3.5
        assert "always" not in sentence

    def test_several_classes_on_a_side_are_described_by_their_mean(self):
        glass, model = load("glass"), loaded(fitted("glass", coding="ova"))
        mg = glass.get_column("Mg")
        means = mg[glass.Y < 5].mean(), mg[glass.Y == 5].mean()
        sentence = way(summary_of(model), "Mg", "headlamp", "rest")
        assert "higher in the rest (mean" in sentence
        assert figures(sentence) == pytest.approx(means, abs=0.01)

    def test_a_difference_in_spread_gets_no_arrow(self):
        y = np.arange(200) % 2
        data = table(np.linspace(-1, 1, 200)[:, None] * (1 + 4 * y[:, None]), y, ["x"])
        summary = summary_of(PerPairSFSLearner(n_jobs=1)(data), data)
        assert summary.contrast(summary.pairs[0], 0).higher is None
        assert way(summary, "x").startswith("x varies more in “c1” (mostly -3.9")

    def test_a_class_without_values_is_said_to_have_none(self):
        X, y = blobs(classes=2)
        X[y == 1, 0] = np.nan
        summary = summary_of(PerPairSFSLearner(n_jobs=1)(table(X, y)), table(X, y))
        assert way(summary, "x0") == "x0 is unknown in every row of “c1”."

    def test_it_asks_for_data_where_the_model_cannot_tell(self):
        binned = PerPairSFSLearner([Discretize()], n_jobs=1)(load("iris"))
        for model, data in ((of_format_1(), load("glass")), (loaded(binned), load("iris"))):
            alone, with_rows = summary_of(model), summary_of(model, data)
            pair = next(pair for pair in alone.pairs if pair.picks)
            assert contrast_of(model, None, pair.sides, pair.picks[0]) is None
            assert "Connect the model's data" in " ".join(pair_text.findings(alone, pair))
            assert " against " in pair_text.findings(with_rows, with_rows.pairs[pair.index])[1]

    def test_a_column_with_a_number_for_a_name_is_called_a_column(self):
        data = table(*blobs(classes=2, features=2), names=["96", "97"])
        assert way(summary_of(with_all(data), data), "96").startswith("Column 96 is ")

    def test_one_value_or_nothing_is_two_categories(self):
        y = np.arange(60) % 2
        domain = Domain(
            [DiscreteVariable("smokes", ["yes"])], DiscreteVariable("y", ["well", "sick"])
        )
        data = Table.from_numpy(domain, np.where(y, 0, np.nan)[:, None], y)
        model = PerPairSFSLearner(n_jobs=1)(data)
        expected = "smokes is more often 'blank' in “well” (100% against 0%), and 'yes' in “sick”"
        for summary in (summary_of(model, data), summary_of(loaded(model))):
            assert way(summary, "smokes").startswith(expected)
        assert not scatter_of(summary_of(model, data), summary.pairs[0]).left_out


class TestPlot:
    def test_without_a_search_it_shows_what_differs_most(self):
        X, y = blobs(features=6, classes=2, shift=0)
        data = table((X + np.outer(y, [0, 0, 2, 0, 4, 0])) * [1000, 1, 1, 1, 0.01, 1], y)
        summary = summary_of(PerPairSFSLearner(selection="none", n_jobs=1)(data), data)
        assert scatter_of(summary, summary.pairs[0]).features == [4, 2]
        assert [each.name for each in summary.plot_variables(summary.pairs)[:2]] == ["x4", "x2"]

    def test_unknown_and_wild_values_are_left_out_and_counted(self):
        iris = load("iris").copy()
        with iris.unlocked():
            iris.X[0], iris.X[1] = 9999, np.nan
        summary = summary_of(fitted("iris"), iris)
        scatter = scatter_of(summary, summary.pairs[0])
        assert (len(scatter.sides), scatter.left_out) == (98, 2)
        assert all(axis.high < 10 for axis in scatter.axes)


class TestShortLists:
    def test_a_copy_of_a_pick_is_named_as_its_stand_in(self):
        random, y = np.random.default_rng(0), np.arange(120) % 2
        X = random.normal(size=(120, 6))
        X[:, 0] += 4 * y
        X[:, 1] = X[:, 0] + 0.05 * X[:, 1]
        summary = summary_of(PerPairSFSLearner(n_jobs=1)(table(X, y)), table(X, y))
        (pair,) = summary.pairs
        (pick,) = pair.picks
        assert pair_text.stand_ins(summary, pair) == f"Would do as well: x{1 - pick} for x{pick}."

    @pytest.mark.parametrize("keywords", [{"subset_size": "compact"}, {"max_features": 4}], ids=str)
    def test_reduced_data_is_what_the_model_needs(self, keywords):
        data = table(*blobs(features=12, shift=0.8))
        model = PerPairSFSLearner(selection="shared", n_jobs=1, **keywords)(data)
        summary, used = summary_of(model, data), set().union(*model.subsets.values())
        reduced = map_outputs.reduced_data(summary)
        assert {variable.name for variable in reduced.domain.attributes} == used
        np.testing.assert_array_equal(model(reduced, 1), model(data, 1))
        np.testing.assert_array_equal(reduced.Y, data.Y)
        assert f"needs {len(used)} of 12 features" in model_text.needs(summary)

    @pytest.mark.parametrize("subset_size", ["safe", "compact"])
    def test_a_pair_that_nothing_tells_apart_says_so(self, subset_size):
        X = np.tile(np.random.default_rng(0).normal(size=(40, 3)), (2, 1))
        data = table(X + 1e-3 * np.random.default_rng(1).normal(size=X.shape), np.arange(80) // 40)
        summary = summary_of(validated_on(data, subset_size=subset_size), data)
        (pair,) = summary.pairs
        assert re.search("Nothing counts as a pick: no feature", pair_text.picked(summary, pair))
        assert pair_text.caution(summary, pair).startswith("This may be chance")
        assert re.search("“c0”.* 50%", " ".join(model_text.cautions(summary)))

    def test_pairs_too_small_to_judge_come_last_and_say_so(self):
        summary = Summary(validated("ecoli", max_features=2))
        small = [pair.too_small for pair in summary.hardest_first]
        assert small == sorted(small)
        assert "has 2 tested rows" in pair_text.caution(summary, summary.hardest_first[-1])
        judged = [pair.auc.value for pair in summary.hardest_first if not pair.too_small]
        assert judged == sorted(judged)


class TestEvaluation:
    @pytest.mark.parametrize("coding", ["ovo", "ova"])
    def test_rows_given_to_a_third_class_count_as_wrong(self, coding):
        model, glass = fitted("glass", coding=coding), load("glass")
        results = testing.CrossValidation(k=3, store_data=True)(glass, [NaiveBayesLearner()])
        summary = summary_of(model, glass, results)
        for pair in summary.pairs:
            side = np.array([[c in s for s in pair.sides] for c in range(6)]) @ [-2, -1] + 2
            actual, predicted = (
                side[results.actual.astype(int)],
                side[results.predicted[0].astype(int)],
            )
            expected = metrics.confusion_matrix(actual, predicted, labels=[0, 1, 2])[:2]
            assert pair.figures.counts.tolist() == expected.tolist()
            wrong = (actual < 2) & (results.actual != results.predicted[0])
            mistakes = map_outputs.selection_of(summary, [pair]).mistakes
            assert set(mistakes.ids) == set(glass.ids[results.row_indices[wrong]])
            own, chances = actual < 2, results.probabilities[0]
            first, second = (chances[own][:, list(side)].sum(axis=1) for side in pair.sides)
            area = metrics.roc_auc_score(actual[own] == 0, first / second)
            assert pair.auc.value == pytest.approx(area, abs=1e-3)

    def test_rows_lost_to_a_third_class_are_named_and_leave_the_separation_alone(self):
        iris = load("iris")
        predicted = np.where(np.arange(150) % 50 < 10, iris.Y, 2)[None]
        results = Results(iris, row_indices=np.arange(150), actual=iris.Y, predicted=predicted)
        results.probabilities = (
            np.eye(3)[iris.Y.astype(int)] + 2 * np.eye(3)[predicted.astype(int)]
        ) / 3
        summary = summary_of(fitted("iris"), results=results)
        pair = summary.pairs[0]
        assert pair.auc.value == 1
        assert figures(pair_text.mix_ups(summary, pair)) == [0, 100]
        assert re.search("80% of “setosa”.*virginica", pair_text.caution(summary, pair))

    def test_a_learner_that_never_predicts_a_class(self):
        results = testing.CrossValidation(k=3)(load("glass"), [MajorityLearner()])
        summary = summary_of(fitted("glass"), results=results)
        pair = pair_of(summary, "container", "headlamp")
        assert pair.may_be_chance
        caution = model_text.cautions(summary)[-1]
        assert re.match("Never predicted: “building float”.*2 more.*equal weight", caution)
        assert "non-float" not in caution
        assert not any(pair.too_small for pair in summary.pairs)

    def test_repeats_are_said_to_be_summed_and_do_not_narrow_the_interval(self):
        sampler = testing.ShuffleSplit(n_resamples=10, test_size=0.34, store_data=True)
        summary = summary_of(fitted("iris"), results=sampler(load("iris"), [NaiveBayesLearner()]))
        pair = summary.pairs[0]
        assert f"of {pair.figures.counts.sum()} answers" in pair_text.mix_ups(summary, pair)
        assert "summed over 10 repeats" in pair_text.table_note(summary)
        assert pair.figures.counts[0, 0] > 150
        assert pair.figures.recall[0].low <= binomtest(50, 50).proportion_ci(method="wilson").low

    def test_what_is_held_out_does_not_depend_on_the_shown_model(self):
        iris, stored = load("iris"), {"store_data": True, "store_models": True}
        learners = [NaiveBayesLearner()]

        def on_test(train, test):
            return testing.TestOnTestData(**stored)(train, test, learners)

        cases = {
            "learnt from 150 of these rows": [
                testing.TestOnTrainingData(**stored)(iris, learners),
                on_test(iris, load("iris")),
            ],
            "held-out rows": [
                on_test(iris[::2], iris[1::2]),
                testing.LeaveOneOut(store_data=True)(iris[::5], learners),
            ],
            "on 50 held-out rows": [on_test(iris[40:90], iris[40:140])],
        }
        model = PerPairSFSLearner(selection="none", n_jobs=1)(iris)
        for words, several in cases.items():
            for results in several:
                for each in (model, loaded(model)):
                    assert words in source(summary_of(each, results=results))

    def test_predictions_of_a_loaded_model_are_not_taken_as_held_out(self):
        iris, model = load("iris"), loaded(fitted("iris"))
        results = Results(iris, row_indices=np.arange(150), actual=iris.Y)
        results.predicted, results.probabilities = (x[None] for x in model(iris, model.ValueProbs))
        assert "learnt from 150" in source(summary_of(model, results=results))

    @pytest.mark.parametrize("group_by", ["auto", None])
    def test_split_subjects(self, group_by):
        data, learners = subjects(), [NaiveBayesLearner()]
        model = PerPairSFSLearner(selection="none", group_by=group_by, n_jobs=1)(data)
        on_test = testing.TestOnTestData(store_data=True, store_models=True)
        by_fold = testing.CrossValidationFeature(feature=data.domain["fold"], store_data=True)
        for results, split in [
            (testing.CrossValidation(k=5, store_data=True)(data, learners), True),
            (testing.ShuffleSplit(n_resamples=2, store_data=True)(data, learners), True),
            (testing.LeaveOneOut(store_data=True)(data, learners), True),
            (on_test(data[::2], data[1::2], learners), True),
            (by_fold(data, learners), False),
            (on_test(data[:72], data[72:], learners), False),
        ]:
            summary = summary_of(model, results=results)
            assert ("Data with Folds" in model_text.split_units(summary)) == split
            assert ("held-out" in source(summary)) != split
            assert ("Keep together" in source(summary)) == (split and not group_by)

    @pytest.mark.parametrize(
        ("in_training", "in_test", "split"),
        [("Ann", " ann ", True), ("Ann", "Anna", False), ("None", "None", False)],
    )
    def test_two_tables_share_a_subject_however_it_is_typed(self, in_training, in_test, split):
        iris, subject = load("iris"), StringVariable("subject")
        train, test = (
            iris[half::2].add_column(subject, [name] * 5 + [f"{half}.{k // 5}" for k in range(70)])
            for half, name in enumerate((in_training, in_test))
        )
        model = PerPairSFSLearner(selection="none", group_by="subject", n_jobs=1)(train)
        on_test = testing.TestOnTestData(store_data=True, store_models=True)
        summary = summary_of(model, results=on_test(train, test, [NaiveBayesLearner()]))
        assert ("too high" in source(summary)) == split

    def test_the_models_own_folds_split_subjects_that_it_was_told_to_ignore(self):
        model = validated_on(subjects(), selection="none", group_by=None)
        summary = summary_of(model, subjects())
        assert "subject" in [each.column for each in summary.validation.stricter]
        assert "Will new rows have new values of" in source(summary)

    def test_intervals_count_subjects_rather_than_rows(self):
        summary = summary_of(loaded(validated_on(subjects(), selection="none")))
        assert summary.pairs[0].figures.units == (8, 8)
        assert "count each 'subject' once" in methods(summary)

    def test_copies_that_test_and_score_split_are_named(self):
        X, y = blobs(rows=40, classes=2, shift=0)
        data = table(X.repeat(5, axis=0), y.repeat(5))
        results = testing.CrossValidation(k=5, store_data=True)(data, [NaiveBayesLearner()])
        summary = summary_of(with_all(data), results=results)
        assert "too high: copies of the same row" in source(summary)
        assert summary.pairs[0].figures.units == (20, 20)


def test_the_methods_paragraph_gives_the_data_the_settings_and_the_result():
    model = validated("glass")
    text, accuracy = methods(Summary(model)), model.validation.accuracy
    for config in (*model.ensemble.configs, model.ensemble.search_config):
        assert f"C = {config.C:g}, gamma = {config.gamma:.3g}" in text
    assert re.search(r"Orange3-PairSVM \d\.\d", text)
    assert "214 rows and 9 features, in 6 classes" in text
    assert "No value was missing" in text
    assert "repeated in 5-fold cross-validation, and tested on 214 held-out rows" in text
    assert f"Accuracy was {accuracy.value:.0%} ({100 * accuracy.low:.0f}" in text
    assert "/s" not in text
    paper = methods(Summary(PerPairSFSLearner.paper(cv=3, n_jobs=1)(Table("heart_disease"))))
    for words in ("as given", "RBF kernel (C = 10, gamma = 0.01).", "3 folds", "training mean"):
        assert words in paper
    old = methods(Summary(of_format_1()))
    assert all(words in old for words in ("Orange3-PairSVM 0.1.0", "214 rows", "not validated"))


def test_the_methods_paragraph_claims_no_tuning_of_a_linear_kernel_with_its_cost_given():
    model = PerPairSFSLearner(kernel="linear", C=2, n_jobs=1)(load("iris"))
    assert "as given, had a linear kernel (C = 2)." in methods(Summary(model))


def test_the_methods_paragraph_names_no_machine_that_short_lists_do_not_use():
    learner = PerPairSFSLearner(kernel="rbf", subset_size="compact", class_weight={"setosa": 2})
    model = learner(load("iris"))
    text = methods(Summary(model))
    assert all(pair.uses_picks_alone for pair in model.ensemble.pairs)
    cost = model.ensemble.search_config.C
    assert re.findall(r"C = ([\d.]+)", text) == [f"{cost:g}"]
    assert "weighted: setosa 2, versicolor 1, virginica 1." in text
