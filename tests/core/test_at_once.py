import os
import subprocess
import sys
import threading
import time
import warnings
from functools import partial

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.pairsvm import PerPairSFSLearner, find_panels
from orangecontrib.pairsvm.core import at_once as module
from orangecontrib.pairsvm.core import spares as spares_module
from orangecontrib.pairsvm.core.at_once import Task, at_once, computed
from orangecontrib.pairsvm.core.spares import Spare, _Spares
from orangecontrib.pairsvm.core.workers import Workers


@pytest.fixture(scope="module")
def pool():
    pool = _Spares()
    yield pool
    for spare in pool.take(9):
        spare.end()


@pytest.fixture(autouse=True)
def spares(pool, monkeypatch):
    monkeypatch.setattr(spares_module, "MOST_SPARES", 1)
    monkeypatch.setattr(spares_module, "cpu_count", lambda: 2)
    monkeypatch.setattr(module, "spares", pool)
    for thread in pool.start():
        thread.join()
    yield pool
    for thread in threading.enumerate():
        if thread.name == spares_module.STARTER:
            thread.join()


def on_both(task, callback=None):
    """Its results here and on the spare, the lower first."""
    meeting = threading.Barrier(2, timeout=60)

    def run(report):
        meeting.wait()
        return computed(task, report)

    return sorted(at_once([Task(run)] * 2, 2, callback))


def process(_):
    return os.getpid()


def threads(_):
    return Workers(8).threads


def warning(_):
    warnings.warn("rough", UserWarning, stacklevel=1)
    return 0


def only_in(own, how, _):
    if os.getpid() != own:
        return os._exit(1) if how == "dies" else 1 / 0
    return own


def endless(report):
    while True:
        report(0.5, str(os.getpid()))
        time.sleep(0.01)


def test_two_tasks_run_in_two_processes_and_share_the_threads():
    assert len({os.getpid(), *on_both(process)}) == 2 == len(set(on_both(process)))
    assert on_both(threads) == [1, 1]
    assert threads(None) == 8


def test_one_job_stays_in_this_process():
    assert at_once([Task(partial(computed, process))] * 9, 1, None) == [os.getpid()] * 9


def test_a_warning_of_the_spare_is_given_here():
    with pytest.warns(UserWarning, match="rough") as given:
        on_both(warning)
    assert len(given) == 2


@pytest.mark.parametrize("how", ["raises", "dies"])
def test_what_fails_on_the_spare_is_done_here_and_a_spare_comes_back(how):
    assert on_both(partial(only_in, os.getpid(), how)) == [os.getpid()] * 2
    for thread in threading.enumerate():
        if thread.name == spares_module.STARTER:
            thread.join()
    assert len(set(on_both(process))) == 2


def test_a_spare_reports_and_is_cancelled_without_being_lost():
    before = on_both(process)

    def cancel_once_both_report(share, _):
        if share == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        on_both(endless, cancel_once_both_report)
    assert on_both(process) == before


@pytest.mark.parametrize("fault", ["no program", "another release"])
def test_a_spare_that_cannot_start_is_not_used_or_tried_again(fault, monkeypatch, tmp_path):
    if fault == "no program":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "none"))
    else:
        monkeypatch.setattr(spares_module, "RELEASE", "0.0")
    pool = _Spares()
    (thread,) = pool.start()
    thread.join()
    assert pool.take(1) == [] == pool.start()


def test_a_spare_ends_with_a_program_that_is_killed():
    script = (
        "import os\n"
        "from orangecontrib.pairsvm.core import spares\n"
        "spares.DEVNULL = None\n"
        "spare = spares.Spare()\n"
        "print(spare.ask(spares.RELEASE), flush=True)\n"
        "os._exit(0)"
    )
    # The spare holds the same pipe for its errors, so reading it to the end waits for both.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=280)
    assert done.stdout.split() == [b"True"]


def test_a_validated_fit_and_its_panels_are_the_same_with_a_spare(monkeypatch):
    data, sent, run = Table("heart_disease"), [], Spare.run
    monkeypatch.setattr(Spare, "run", lambda *given: sent.append(run(*given)) or sent[-1])
    learners, shares = [PerPairSFSLearner(n_jobs=n_jobs) for n_jobs in (1, 2)], []
    alone = learners[0].validated(data).validation
    shared = learners[1].validated(data, lambda share, _: shares.append(share)).validation
    assert sent and all(sent)
    np.testing.assert_array_equal(alone.probabilities, shared.probabilities)
    assert alone.picks_separation == shared.picks_separation
    assert shares == sorted(shares) and shares[-1] == 1
    alone, shared = (find_panels(data, each, max_features=3) for each in learners)
    for one, other in zip(alone, shared, strict=True):
        assert one.fold_features == other.fold_features
        np.testing.assert_array_equal(one.validation.probabilities, other.validation.probabilities)


def test_what_cannot_be_sent_to_the_spare_is_done_here():
    """So a function given as the kernel is refused in the learner's words, and not in pickle's."""
    assert on_both(lambda _: os.getpid()) == [os.getpid()] * 2


def test_a_number_of_jobs_may_be_a_float_as_in_joblib():
    assert at_once([Task(threads)] * 3, 2.0, None) == at_once([Task(threads)] * 3, 2, None)
