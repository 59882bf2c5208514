from Orange.widgets.tests import base

from orangecontrib.pairsvm.widgets.common.background import Errand
from scripts.headless import wait_until
from tests.helpers.data import fitted


class WidgetCase(base.WidgetTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        fitted("iris")  # compiles, which Orange's helpers would not wait for

    def feed(self, signal, value, *index):
        self.send_signal(signal, value, *index, widget=signal.widget)
        self.finish_errands(signal.widget)

    def finish_errands(self, widget):
        wait_until(lambda: not any(each.task for each in widget.findChildren(Errand)))

    def finish(self, widget):
        wait_until(
            lambda: not (widget.isInvalidated() or widget.isBlocking() or widget.processingState)
        )
        self.finish_errands(widget)

    def result(self, output):
        self.finish(output.widget)
        return self.get_output(output, widget=output.widget)

    @staticmethod
    def messages(widget):
        return "\n".join(str(m) for group in widget.message_groups for m in group.active)

    def test_minimum_size(self):
        if getattr(self, "widget", None):
            super().test_minimum_size()
