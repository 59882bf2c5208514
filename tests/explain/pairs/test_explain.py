"""The map's figures and sentences, against independent answers."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import MajorityLearner, NaiveBayesLearner
from Orange.data import StringVariable, Table
from Orange.evaluation import Results, testing
from Orange.preprocess import Discretize, Normalize
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.svm import SVC

from orangecontrib.pairsvm.explain import sentences
from orangecontrib.pairsvm.explain.pairs import model_text, pair_text, tables
from orangecontrib.pairsvm.explain.pairs.border import scatter_of
from orangecontrib.pairsvm.explain.pairs.direction import contrast_of, roundest_between
from orangecontrib.pairsvm.explain.pairs.direction_text import which_way
from orangecontrib.pairsvm.explain.pairs.measures import Measures
from orangecontrib.pairsvm.explain.pairs.methods import methods
from orangecontrib.pairsvm.explain.pairs.summary import Summary
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.maps import of_format_1, subjects, summary_of


def measures_of(counts):
    return Measures(counts, tuple(map(sum, counts)))


def pair_of(summary, *names):
    (pair,) = (pair for pair in summary.pairs if set(pair.names) == set(names))
    return pair


def loaded(model):
    return pickle.loads(pickle.dumps(model))


def way(summary, feature, *names):
    pair = pair_of(summary, *names) if names else summary.pairs[0]
    return which_way(summary, pair, summary.feature_names.index(feature))


side_counts = st.lists(st.integers(0, 30), min_size=3, max_size=3).filter(any)


@given(st.tuples(side_counts, side_counts))
def test_measures_are_scikit_learns_with_a_third_class_as_wrong(counts):
    measures = measures_of(counts)
    actual, predicted = (
        np.repeat(v, np.ravel(counts)) for v in ([0, 0, 0, 1, 1, 1], [0, 1, 2] * 2)
    )
    precisions, recalls, *_ = metrics.precision_recall_fscore_support(
        actual, predicted, labels=[0, 1], zero_division=np.nan
    )
    assert measures.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert measures.balanced.value == pytest.approx(recalls.mean())
    assert measures.f1 == pytest.approx(
        metrics.f1_score(actual, predicted, labels=[0, 1], average="macro")
    )
    for side in (0, 1):
        np.testing.assert_allclose(measures.precision(side).value, precisions[side])
        limits = binomtest(counts[side][side], sum(counts[side])).proportion_ci(method="wilson")
        np.testing.assert_allclose(measures.recall(side), [recalls[side], *limits], atol=1e-6)


@pytest.mark.parametrize(("rows", "recalls"), [((70, 17), (0.9, 0.4)), ((20, 20), (0.8, 0.9))])
def test_the_interval_holds_the_truth_95_times_in_100(rows, recalls):
    covered = []
    for a, b in np.random.default_rng(0).binomial(rows, recalls, (3000, 2)).tolist():
        share = measures_of([[a, rows[0] - a, 0], [rows[1] - b, b, 0]]).balanced
        covered.append(share.low <= np.mean(recalls) <= share.high)
    assert 0.93 < np.mean(covered) < 0.98


@pytest.mark.parametrize(
    ("counts", "guessing"),
    [
        ([[70, 0, 0], [17, 0, 0]], True),  # 80%, and just the majority rate
        ([[26, 24, 0], [23, 27, 0]], True),
        ([[65, 5, 0], [5, 12, 0]], False),
        ([[700, 200, 0], [20, 80, 0]], False),  # below the majority rate, but finds the rare class
        ([[5, 0, 10], [0, 5, 10]], False),  # poor, but not for mixing the two up
    ],
)
def test_guessing(counts, guessing):
    assert measures_of(counts).is_guessing == guessing


def test_numbers_as_text():
    shares = [sentences.percent(share) for share in (0.998, 1, 0.001, 0, np.nan)]
    assert shares == ["99%", "100%", "1%", "0%", "?"]
    cases = (1.51784, 0.00015), (0.81, 0.81), (10950.0, 3000), (2e-9, 1e-9), (1e-17, 0.8)
    shown = [sentences.number(*case) for case in cases]
    assert shown == ["1.51784", "0.81", "10950", "2e-09", "0"]
    assert sentences.number(2.86686e30, 2e30) == "2.87e+30"
    assert list(map(sentences.ordinal, (1, 2, 3, 11, 22))) == ["1st", "2nd", "3rd", "11th", "22nd"]


@given(st.floats(-1e9, 1e9), st.floats(1e-4, 1e6))
def test_a_threshold_lies_inside_its_gap(low, gap):
    assert low < roundest_between(low, low + gap) < low + gap


class TestDirection:
    def test_in_the_users_units_with_a_threshold_only_where_one_separates(self):
        summary = summary_of(fitted("glass"), load("glass"))
        assert way(summary, "Ba", "headlamp", "building float") == (
            "Ba is higher in headlamp (median 0.81 against 0); "
            "above about 0.3 it is nearly always headlamp (26 of 27 rows)."
        )
        hard = way(summary, "Ca", "building non-float", "vehicle float")
        assert hard == "Ca is higher in vehicle float (median 8.79 against 8.28)."

    @pytest.mark.parametrize("preprocessors", [None, [Normalize()]])
    def test_a_model_from_a_file_needs_no_table(self, preprocessors):
        heart = Table("heart_disease")
        model = loaded(PerPairSFSLearner(preprocessors, selection="none", n_jobs=1)(heart))
        alone, with_rows = summary_of(model), summary_of(model, heart)
        assert way(alone, "max HR") == "max HR is higher in class 0 (median 161 against 142)."
        assert "'asymptomatic' in class 1 (76% against 24%)" in way(alone, "chest pain")
        for name in alone.feature_names:
            assert way(alone, name) == way(with_rows, name)

    def test_without_rows_a_threshold_claims_less(self):
        sentence = way(summary_of(loaded(fitted("iris"))), "petal length")
        assert sentence.endswith(
            "(median 4.35 against 1.5); a cut at about 3 separates most of them."
        )

    def test_several_classes_on_a_side_are_described_by_their_mean(self):
        glass, model = load("glass"), loaded(fitted("glass", coding="ova"))
        mg = glass.get_column("Mg")
        means = mg[glass.Y < 5].mean(), mg[glass.Y == 5].mean()
        expected = "Mg is higher in the rest (mean {:.3g} against {:.3g}).".format(*means)
        assert way(summary_of(model), "Mg", "headlamp", "rest") == expected

    def test_a_difference_in_spread_gets_no_arrow(self):
        y = np.arange(200) % 2
        data = table(np.linspace(-1, 1, 200)[:, None] * (1 + 4 * y[:, None]), y, ["x"])
        summary = summary_of(PerPairSFSLearner(n_jobs=1)(data), data)
        assert summary.contrast(summary.pairs[0], 0).higher is None
        assert way(summary, "x").startswith("x varies more in class c1 (mostly -3.9")

    def test_a_class_without_values_is_said_to_have_none(self):
        X, y = blobs(classes=2)
        X[y == 1, 0] = np.nan
        summary = summary_of(PerPairSFSLearner(n_jobs=1)(table(X, y)), table(X, y))
        assert way(summary, "x0") == "x0 is unknown in every row of class c1."

    def test_it_asks_for_data_where_the_model_cannot_tell(self):
        binned = PerPairSFSLearner([Discretize()], n_jobs=1)(load("iris"))
        for model, data in ((of_format_1(), load("glass")), (loaded(binned), load("iris"))):
            alone, with_rows = summary_of(model), summary_of(model, data)
            pair = next(pair for pair in alone.pairs if pair.picks)
            assert contrast_of(model, None, pair.sides, pair.picks[0]) is None
            assert pair_text.directions(alone, pair) == [
                "Connect the model's data to see which way they differ."
            ]
            assert " against " in pair_text.directions(with_rows, with_rows.pairs[pair.index])[0]


class TestPlot:
    def test_the_border_and_its_mistakes_are_those_of_svc(self):
        data = table(*blobs(rows=120, features=2, classes=2, shift=0.7))
        model = PerPairSFSLearner(selection="none", kernel="rbf", C=3, gamma=0.7, n_jobs=1)(data)
        summary = summary_of(model, data)
        scatter = scatter_of(summary, summary.pairs[0])
        X = data.X[:, summary.plotted(summary.pairs[0])]
        centre, spread = X.mean(axis=0), X.std(axis=0)
        svc = SVC(C=3, gamma=0.7).fit((X - centre) / spread, data.Y == 0)
        expected = svc.predict((scatter.positions - centre) / spread) != (scatter.sides == 0)
        assert 0 < expected.sum() < 60
        np.testing.assert_array_equal(scatter.wrong, expected)
        x, y = scatter.axes
        corners = np.array([[x.low, y.low], [x.low, y.high], [x.high, y.low], [x.high, y.high]])
        np.testing.assert_allclose(
            scatter.decisions[[0, 0, -1, -1], [0, -1, 0, -1]],
            svc.decision_function((corners - centre) / spread),
            atol=0.01,
        )

    def test_without_a_search_it_shows_what_differs_most(self):
        X, y = blobs(features=6, classes=2, shift=0)
        data = table((X + np.outer(y, [0, 0, 2, 0, 4, 0])) * [1000, 1, 1, 1, 0.01, 1], y)
        summary = summary_of(PerPairSFSLearner(selection="none", n_jobs=1)(data), data)
        assert summary.plotted(summary.pairs[0]) == [4, 2]
        assert [each.name for each in summary.plot_variables(summary.pairs)[:2]] == ["x4", "x2"]

    def test_a_border_that_flatters_is_said_to(self):
        data = table(*blobs(rows=120, features=2, classes=2, shift=0.7))
        for gamma, flatters in (30, True), (0.01, False):
            learner = PerPairSFSLearner(kernel="laplacian", C=10, gamma=gamma, n_jobs=1)
            summary = summary_of(learner(data), data)
            (pair,) = summary.pairs
            assert bool(pair_text.border_note(pair, scatter_of(summary, pair))) == flatters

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
        assert f"measure 1 of 6 features: x{pick}." in model_text.how_few(summary)
        reduced = tables.reduced_data(summary)
        np.testing.assert_array_equal(reduced.X, X[:, [pick]])
        np.testing.assert_array_equal(reduced.Y, y)

    @pytest.mark.parametrize("subset_size", ["safe", "compact"])
    def test_a_pair_that_nothing_tells_apart_says_so(self, subset_size):
        X = np.tile(np.random.default_rng(0).normal(size=(40, 3)), (2, 1))
        data = table(X + 1e-3 * np.random.default_rng(1).normal(size=X.shape), np.arange(80) // 40)
        summary = summary_of(PerPairSFSLearner(subset_size=subset_size, n_jobs=1)(data), data)
        headline = pair_text.headline(summary, summary.pairs[0])
        assert headline == "No picks: no feature was found to tell them apart."
        assert model_text.how_few(summary).startswith("No pair has picks")
        assert tables.reduced_data(summary) is None

    def test_scores_are_called_optimistic_only_where_they_are(self):
        paper = PerPairSFSLearner.paper(n_jobs=1)
        for model in (of_format_1(), paper(load("iris"))):
            assert "optimistic" in model_text.source(Summary(model))
        unselected = PerPairSFSLearner.paper(selection="none", n_jobs=1)(load("iris"))
        for model in (fitted("glass"), unselected):
            assert "held-out" in model_text.source(Summary(model))

    def test_pairs_too_small_to_judge_come_last_and_say_so(self):
        summary = Summary(fitted("ecoli"))
        small = [pair.too_small for pair in summary.hardest_first]
        assert small == sorted(small)
        assert "has 2 rows" in pair_text.caution(summary, summary.hardest_first[-1])
        judged = [p.measures.balanced.value for p in summary.hardest_first if not p.too_small]
        assert np.diff(judged).min() > -1e-12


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
            assert pair.measures.counts == expected.tolist()
            wrong = (actual < 2) & (results.actual != results.predicted[0])
            mistakes = tables.selection_of(summary, [pair]).mistakes
            assert set(mistakes.ids) == set(glass.ids[results.row_indices[wrong]])
        assert ("third class" in model_text.source(summary)) == (coding == "ovo")

    def test_a_pair_that_loses_rows_to_a_third_class_does_not_look_easy(self):
        iris = load("iris")
        predicted = np.where(np.arange(150) % 50 < 10, iris.Y, 2)[None]
        results = Results(iris, row_indices=np.arange(150), actual=iris.Y, predicted=predicted)
        summary = summary_of(fitted("iris"), results=results)
        pair = summary.pairs[0]
        assert pair.measures.balanced.value == pytest.approx(0.2)
        assert "got 20 of 100 rows right" in pair_text.score(summary, pair)
        assert "It mixed up none, and gave 80 to a third class" in pair_text.score(summary, pair)
        assert pair_text.caution(summary, pair) == (
            "80% of setosa went to a third class, most often to virginica."
        )

    def test_a_learner_that_never_predicts_a_class(self):
        results = testing.CrossValidation(k=3)(load("glass"), [MajorityLearner()])
        summary = summary_of(fitted("glass"), results=results)
        pair = pair_of(summary, "container", "headlamp")
        assert pair_text.caution(summary, pair) == "Learner 1 never predicts container."
        assert not any(pair.too_small for pair in summary.pairs)

    def test_repeats_are_said_to_be_summed_and_do_not_narrow_the_interval(self):
        sampler = testing.ShuffleSplit(n_resamples=10, test_size=0.34, store_data=True)
        summary = summary_of(fitted("iris"), results=sampler(load("iris"), [NaiveBayesLearner()]))
        pair = summary.pairs[0]
        assert pair.measures.total > 300
        assert f"of {pair.measures.total} answers right, summed" in pair_text.score(summary, pair)
        assert "summed over 10 repeats" in model_text.source(summary)
        assert pair.measures.recall(0).low <= measures_of([[50, 0, 0], [0, 50, 0]]).recall(0).low

    def test_what_is_held_out_does_not_depend_on_the_shown_model(self):
        iris, stored = load("iris"), {"store_data": True, "store_models": True}
        learners = [NaiveBayesLearner()]

        def on_test(train, test):
            return testing.TestOnTestData(**stored)(train, test, learners)

        cases = {
            "on its own training rows": [
                testing.TestOnTrainingData(**stored)(iris, learners),
                on_test(iris, load("iris")),
            ],
            "on held-out rows": [
                on_test(iris[::2], iris[1::2]),
                testing.LeaveOneOut(store_data=True)(iris[::5], learners),
            ],
            "150 rows, 75 of which it learnt from": [on_test(iris[::2], iris)],
        }
        model = PerPairSFSLearner(selection="none", n_jobs=1)(iris)
        for words, several in cases.items():
            for results in several:
                for each in (model, loaded(model)):
                    assert words in model_text.source(summary_of(each, results=results))

    def test_predictions_of_a_loaded_model_are_not_taken_as_held_out(self):
        iris, model = load("iris"), loaded(fitted("iris"))
        results = Results(
            iris, row_indices=np.arange(150), actual=iris.Y, predicted=model(iris)[None]
        )
        assert "optimistic if" in model_text.source(summary_of(model, results=results))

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
            assert ("Data with Folds" in model_text.split_groups(summary)) == split
            assert ("held-out" in model_text.source(summary)) != split
            assert ("Data with Folds" in model_text.advice(summary)) == split
            assert ("Keep together" in model_text.advice(summary)) == (split and not group_by)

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
        assert ("too high" in model_text.source(summary)) == split

    def test_the_models_own_folds_split_subjects_that_it_was_told_to_ignore(self):
        model = PerPairSFSLearner(selection="none", group_by=None, n_jobs=1)(subjects())
        summary = summary_of(model, subjects())
        assert "too high" in model_text.source(summary)
        assert "'subject' under Keep together" in model_text.advice(summary)

    def test_intervals_count_subjects_rather_than_rows(self):
        data = subjects()
        model = PerPairSFSLearner(selection="none", n_jobs=1)(data)
        with_rows, alone = summary_of(model, data), summary_of(loaded(model))
        assert with_rows.pairs[0].measures.units == (8, 8)
        assert "count each 'subject' once" in model_text.source(with_rows)
        assert "too narrow" in model_text.source(alone)


def test_the_methods_paragraph_gives_the_models_own_settings():
    model = fitted("glass")
    text = methods(Summary(model))
    for config in (*model.ensemble.configs, model.ensemble.search_config):
        assert f"C = {config.C:g}, gamma = {config.gamma:.4g}/s" in text
    assert re.search(r"Orange3-PairSVM \d\.\d", text)
    assert "5 folds" in text
    assert "inside each fold" in text
    paper = methods(Summary(PerPairSFSLearner.paper(cv=3, n_jobs=1)(load("iris"))))
    for words in ("as given", "RBF kernel, C = 10, gamma = 0.01.", "3 folds", "vote", "optimistic"):
        assert words in paper
    assert "Orange3-PairSVM 0.1.0" in methods(Summary(of_format_1()))


def test_the_methods_paragraph_claims_no_tuning_of_a_linear_kernel_with_its_cost_given():
    model = PerPairSFSLearner(kernel="linear", C=2, n_jobs=1)(load("iris"))
    assert "settings, as given, were: linear kernel, c = 2." in methods(Summary(model)).lower()


def test_the_methods_paragraph_names_no_machine_that_short_lists_do_not_use():
    learner = PerPairSFSLearner(subset_size="compact", class_weight={"setosa": 2}, n_jobs=1)
    model = learner(load("iris"))
    text = methods(Summary(model))
    (cost,) = {each.C for pair in model.ensemble.pairs for each in pair.machines}
    assert re.findall(r"C = ([\d.]+)", text) == [f"{cost:g}"]
    assert "weighted: setosa 2, versicolor 1, virginica 1." in text
