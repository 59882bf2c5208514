from Orange.widgets.tests import base

from scripts.headless import wait_until
from tests.helpers.data import fitted


class WidgetCase(base.WidgetTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        fitted("iris")  # compiles, which Orange's helpers would not wait for

    def feed(self, signal, value, *index):
        self.send_signal(signal, value, *index, widget=signal.widget)
        if scorer := getattr(signal.widget, "scorer", None):  # the map scores before it shows
            wait_until(lambda: scorer.task is None)

    def finish(self, widget):
        wait_until(
            lambda: not (widget.isInvalidated() or widget.isBlocking() or widget.processingState)
        )

    def result(self, output):
        self.finish(output.widget)
        return self.get_output(output, widget=output.widget)

    @staticmethod
    def messages(widget):
        return "\n".join(str(m) for group in widget.message_groups for m in group.active)

    def test_minimum_size(self):
        if getattr(self, "widget", None):
            super().test_minimum_size()
