from threading import Event

from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Table

from orangecontrib.pairsvm.assessment.learning import learning_curves
from orangecontrib.pairsvm.widgets.owlearningcurve import OWLearningCurve
from scripts.headless import wait_until
from tests.helpers.flattering import with_giveaway
from tests.helpers.widget_case import WidgetCase


class Broken(KNNLearner):
    name = "<b>broken"

    def __call__(self, data):
        raise RuntimeError("no licence")


class Stalling(KNNLearner):
    """Waits before its second point."""

    def __init__(self):
        super().__init__()
        self.fits, self.released = 0, Event()

    def __call__(self, data):
        self.fits += 1
        if self.fits > 5:
            self.released.wait(60)
        return super().__call__(data)


class TestLearningCurve(WidgetCase):
    def setUp(self):
        self.widget = self.create_widget(OWLearningCurve)
        self.inputs, self.output = self.widget.Inputs, self.widget.Outputs.curves

    def test_ours_is_used_if_none_is_connected(self):
        self.feed(self.inputs.data, Table("iris")[::3])
        assert set(self.result(self.output).get_column("Learner")) == {"Per-Pair SFS OVO SVM"}
        self.feed(self.inputs.data, None)
        assert self.result(self.output) is None
        assert self.widget.scene is None

    def test_a_learner_that_fails_is_named_and_the_others_go_on(self):
        self.feed(self.inputs.learner, Broken(), 1)
        self.feed(self.inputs.learner, KNNLearner(), 2)
        self.feed(self.inputs.data, Table("iris"))
        (curve,), sent = learning_curves(Table("iris"), [KNNLearner()]), self.result(self.output)
        assert sent.get_column("Rows").tolist() == [*curve.rows, 300, 450]
        assert tuple(sent.X[4, 1:4]) == curve.forecast(300)
        assert "'<b>broken' failed. no licence" in self.messages(self.widget)
        self.widget.create_report_html()
        assert "&lt;b&gt;broken" in self.widget.report_html

    def test_it_draws_as_it_goes_and_can_be_stopped(self):
        learner = Stalling()
        self.feed(self.inputs.learner, learner, 1)
        self.feed(self.inputs.data, Table("iris"))
        wait_until(lambda: self.widget.plot_view.plot is not None)
        assert self.widget.found.curves[0].rows == [120]
        self.widget.button.click()
        learner.released.set()
        assert self.result(self.output) is None
        self.widget.button.click()
        assert len(self.result(self.output)) == 6

    def test_a_flattering_score_is_not_stated_in_silence(self):
        self.feed(self.inputs.learner, LogisticRegressionLearner(), 1)
        self.feed(self.inputs.data, with_giveaway("category"))
        assert self.result(self.output).get_column("Accuracy").max() < 0.8
        self.widget.create_report_html()
        for text in (self.messages(self.widget), self.widget.report_html):
            assert "All figures here are without" in text

    def test_an_unusable_table_gets_the_cause(self):
        self.feed(self.inputs.data, Table("housing"))
        assert self.result(self.output) is None
        assert "is numeric" in self.messages(self.widget)
