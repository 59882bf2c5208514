"""Compare Learners, fed by Orange's own Test & Score."""

import numpy as np
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtTest import QTest
from Orange.classification import KNNLearner, MajorityLearner, NaiveBayesLearner
from Orange.data import Table
from Orange.evaluation import CA, CrossValidation, testing
from Orange.regression import MeanLearner
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore

from orangecontrib.pairsvm.widgets.common.images import png_of
from orangecontrib.pairsvm.widgets.owcomparelearners import OWCompareLearners
from tests.helpers.maps import subjects
from tests.helpers.widget_case import WidgetCase

HEART = Table("heart_disease")


def named(learner, name):
    learner.name = name
    return learner


def three():
    return [named(MajorityLearner(), "Guess"), named(NaiveBayesLearner(), "Bayes"), KNNLearner()]


class TestCompareLearners(WidgetCase):
    def setUp(self):
        self.widget = self.create_widget(OWCompareLearners)

    def show(self, results):
        self.feed(self.widget.Inputs.evaluation_results, results)
        return self.result(self.widget.Outputs.scores)

    def score(self, data, learners, resampling=OWTestAndScore.KFold, feature=None):
        tester = self.create_widget(OWTestAndScore)
        self.feed(tester.Inputs.train_data, data)
        tester.resampling, tester.fold_feature = resampling, feature
        for index, learner in enumerate(learners):
            self.feed(tester.Inputs.learner, learner, index)
        self.results = self.result(tester.Outputs.evaluations_results)
        return self.show(self.results)

    def report(self):
        self.widget.create_report_html()
        return self.widget.report_html

    def test_the_conclusion_the_scores_and_the_report_agree(self):
        scores = self.score(HEART, three())
        accuracies = sorted(CA(self.results), reverse=True)
        np.testing.assert_allclose(scores.get_column("Accuracy"), accuracies)
        assert scores[0]["Learner"] == "Bayes"
        assert "is clearly the most accurate" in self.widget.headline.text()
        assert not self.messages(self.widget)
        for text in (f"{accuracies[0]:.1%}", "Bonferroni", "paired t-test", "<img", "303 rows"):
            assert text in self.report()
        assert self.show(None) is None
        assert self.widget.scene is None

    def test_a_click_sends_the_rows_that_only_one_gets_right(self):
        self.score(HEART, three())
        view, results = self.widget.plot_view, self.results
        self.widget.show()
        self.process_events()
        point = view.mapFromScene(view.plot.vb.mapViewToScene(QPointF(0.7, 2)))
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=point)
        right, ids = results.predicted == results.actual, HEART.ids[results.row_indices]
        rows = self.result(self.widget.Outputs.selected_data)
        assert set(rows.ids) == set(ids[right[0] != right[1]])
        assert set(rows.ids[rows.get_column("Right learner") == 0]) == set(ids[right[1] > right[0]])

        tiles = self.widget.tiles
        tiles.setCurrentIndex(tiles.model().index(1, 2))
        rows = self.result(self.widget.Outputs.selected_data)
        assert set(rows.ids) == set(ids[(right[0] != right[1]) & (results.actual == 1)])

        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWCompareLearners, stored_settings=saved)
        self.show(results)
        assert set(self.result(self.widget.Outputs.selected_data).ids) == set(rows.ids)

    def test_every_view_can_be_saved(self):
        self.score(Table("zoo"), three(), OWTestAndScore.LeaveOneOut)
        pictures, controls = set(), self.widget.controls
        for tab, box in enumerate([controls.score, controls.class_score]):
            self.widget.tabs.setCurrentIndex(tab)
            for index in range(3):
                box.setCurrentIndex(index)
                pictures.add(png_of(self.widget.scene))
        assert len(pictures) == 6

    def test_repeated_sampling_counts_and_sends_each_row_once(self):
        self.score(HEART, three(), OWTestAndScore.ShuffleSplit)
        self.widget.choose(1)
        rows = self.result(self.widget.Outputs.selected_data)
        assert len(set(rows.ids)) == len(rows)
        assert "several times counted once" in self.report()

    def test_training_rows_have_no_winner(self):
        assert self.score(HEART, three(), OWTestAndScore.TestOnTrain) is None
        assert "Choose Cross validation" in self.widget.headline.text()
        self.show(testing.TestOnTrainingData(store_data=True)(HEART, three()))
        assert "do not tell which rows were learnt from" in self.messages(self.widget)

    def test_split_subjects_have_no_winner_until_the_folds_keep_them(self):
        data = subjects()
        assert self.score(data, three()) is None
        assert "same 'subject'" in self.messages(self.widget)
        assert len(self.score(data, three(), OWTestAndScore.FeatureFold, data.domain["fold"])) == 3
        assert "No learner clearly beats" in self.messages(self.widget)
        assert "24 groups" in self.report()

    def test_a_failed_learner_is_named_where_the_results_hold_it(self):
        learners = [KNNLearner(n_neighbors=-1), *three()]
        assert len(self.score(HEART, learners)) == 3
        results = CrossValidation(k=3, store_data=True)(HEART, learners)
        results.learner_names = ["Broken", "a", "b", "c"]
        assert len(self.show(results)) == 3
        assert "'Broken' failed" in self.messages(self.widget)

    def test_a_number_as_target(self):
        assert self.score(Table("housing"), [MeanLearner()]) is None
        assert "categorical target" in self.messages(self.widget)

    def test_one_learner(self):
        assert len(self.score(HEART, [NaiveBayesLearner()])) == 1
        self.widget.choose(0)
        assert "only learner" in self.widget.headline.text()
        assert self.result(self.widget.Outputs.selected_data) is None

    def test_equal_names_are_told_apart_and_stay_text(self):
        scores = self.score(HEART, [named(NaiveBayesLearner(), "<i>x") for _ in range(2)])
        assert list(scores.get_column("Learner")) == ["<i>x", "<i>x (2)"]
        assert "cannot be told" in self.widget.headline.text()
        assert "<i>x" not in self.widget.headline.text() + self.report()
