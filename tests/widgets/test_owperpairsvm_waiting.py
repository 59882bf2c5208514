"""What a user sees, and can do, while the learner widget works."""

import os
import subprocess
import sys
import threading
from unittest.mock import Mock, patch

import pytest

from orangecontrib.pairsvm.widgets import owperpairsvm
from orangecontrib.pairsvm.widgets.common import background
from scripts.headless import example, opened, wait_until
from tests.helpers.data import ROOT

LEARNER = "Per-Pair SFS OVO SVM"


def statuses(*reports):
    """What is shown after each (second, share)."""
    state, now, shown = Mock(is_interruption_requested=lambda: False), [0], []
    with patch.object(background, "monotonic", lambda: now[0]):
        report = background.progress_of(state)
        for now[0], share in reports:
            report(share, "Work")
            shown.append(state.set_status.call_args.args[0])
    return shown


def test_only_long_work_shows_the_time_left():
    assert statuses((1, 0.25), (3, 0.75)) == ["Work", "Work"]
    assert statuses((2, 0.25), (2, 0.0625), (10, 0.04), (40, 1)) == [
        "Work (about 6 s left)",
        "Work (about 30 s left)",
        "Work (about 4 min left)",
        "Work",
    ]


def test_compiling_does_not_count_in_the_pace():
    assert statuses((0, 0), (20, 0), (22, 0.25))[1:] == ["Work", "Work (about 6 s left)"]


@pytest.mark.parametrize("linked", ["before", "during"])
def test_the_learner_goes_out_while_the_model_is_fitted(linked):
    resume, fit = threading.Event(), owperpairsvm.fit

    def held(*arguments):
        resume.wait(120)
        return fit(*arguments)

    with opened(example("5-subjects")) as workflow, patch.object(owperpairsvm, "fit", held):
        widget, scheme = workflow[LEARNER], workflow.scheme
        node = scheme.node_for_widget(widget)
        links = [k for k in scheme.find_links(source_node=node) if k.source_channel.id != "model"]
        for link in links if linked == "during" else []:
            scheme.remove_link(link)
        try:
            widget.controls.method.setCurrentText("As published")
            if linked == "during":
                wait_until(lambda: widget.processingState, 20)
                for link in links:
                    scheme.add_link(link)

            def scored():
                slots = workflow["Score by Subject"].learners.values()
                return any(slot.learner is widget.learner and slot.results for slot in slots)

            wait_until(scored, 20)
            wait_until(lambda: widget.processingState, 20)  # its progress bar is back
            assert widget.model is None
        finally:
            resume.set()
        workflow.settle()
        assert workflow["Pairwise Feature Map"].model is widget.model is not None
        assert workflow.errors() == []


FIRST_USE = """
from scripts.headless import application, isolate, wait_until
isolate()
application()
from orangecontrib.pairsvm.learner import is_ready
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
widget = OWPerPairSVM()
wait_until(widget.Information.compiling.is_shown, 60)
assert not is_ready()
"""


def test_placing_the_widget_starts_compiling_and_orange_can_still_quit(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", FIRST_USE], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
