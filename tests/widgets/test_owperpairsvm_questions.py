"""The learner's questions, and the folds that it sends while they are open."""

import numpy as np
from AnyQt.QtWidgets import QPushButton
from Orange.classification import KNNLearner
from Orange.evaluation import CA, CrossValidation, CrossValidationFeature

from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
from tests.helpers import widget_case
from tests.helpers.flattering import batches, oversampled, series, with_giveaway


class TestQuestions(widget_case.WidgetCase):
    def setUp(self):
        self.widget = self.create_widget(OWPerPairSVM, {"selection": "none"})

    def validation(self):
        return self.result(self.widget.Outputs.model).validation

    def press(self, start):
        buttons = self.widget.form.question_box.findChildren(QPushButton)
        next(each for each in buttons if each.text().startswith(start)).click()

    def test_an_answer_is_saved_and_can_be_undone(self):
        self.feed(self.widget.Inputs.data, with_giveaway("filled"))
        (stricter,) = self.validation().stricter
        assert "Is 'x5' known before the class is?" in self.messages(self.widget)
        self.press("No")
        assert self.validation().accuracy == stricter.accuracy
        assert self.messages(self.widget) == ""
        assert self.widget.settingsHandler.pack_data(self.widget)["leave_out"] == ["x5"]
        self.press("Undo")
        assert self.validation().stricter
        self.press("Yes")
        assert self.validation().accuracy.value > 0.95
        assert self.result(self.widget.Outputs.folded_data) is None

    def test_order_is_answered_under_keep_together(self):
        self.feed(self.widget.Inputs.data, series())
        self.validation()
        self.press("Recorded")
        assert self.widget.controls.group_by.currentText() == "Neighbouring rows"
        assert self.validation().accuracy.value < 0.5

    def test_data_with_folds_tests_another_learner_as_strictly(self):
        for data in (series(), batches(), with_giveaway("copy")):
            self.feed(self.widget.Inputs.data, data)
            folded, rival = self.result(self.widget.Outputs.folded_data), [KNNLearner()]
            strict = CrossValidationFeature(feature=folded.domain.metas[0])(folded, rival)
            assert CA(strict)[0] < CA(CrossValidation(k=5)(data, rival))[0] - 0.2

    def test_data_with_folds_has_no_made_up_rows(self):
        self.feed(self.widget.Inputs.data, oversampled())
        assert 30 <= np.sum(self.result(self.widget.Outputs.folded_data).Y) <= 45
