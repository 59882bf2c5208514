"""Threads, forks and cancelling. A time limit here only ends a test that would hang."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from joblib import cpu_count
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from orangecontrib.pairsvm.core import PerPairSFSClassifier, workers
from orangecontrib.pairsvm.core.selection import fitter
from orangecontrib.pairsvm.core.svm import final
from orangecontrib.pairsvm.core.svm.cross_validation import fit_sets
from orangecontrib.pairsvm.core.svm.problems import FitRows, Solving
from orangecontrib.pairsvm.core.workers import Workers, one_blas_thread
from tests.helpers.data import blobs

LIMIT = 60


@pytest.mark.parametrize("n_jobs", [1, 2, 8])
def test_a_task_may_map_in_turn(n_jobs):
    workers = Workers(n_jobs)

    def leaves(depth):
        return sum(workers.map(leaves, [depth - 1] * 4)) if depth else 1

    assert ThreadPoolExecutor(1).submit(leaves, 4).result(LIMIT) == 4**4


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_two_classes_use_two_threads(monkeypatch):
    threads, solve = set(), fitter.fit_sets
    monkeypatch.setattr(
        fitter, "fit_sets", lambda *a, **k: threads.add(threading.get_ident()) or solve(*a, **k)
    )
    PerPairSFSClassifier(n_jobs=2, kernel="rbf").fit(*blobs(rows=600, classes=2, shift=0.5))
    assert len(threads) > 1


def test_a_failure_in_any_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Workers(2).map(lambda number: 1 / number, [3, 2, 1, 0, 1, 2])


def fit_blobs():
    PerPairSFSClassifier(n_jobs=2).fit(*blobs(rows=400))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_forked_while_all_cores_are_taken_can_fit():
    fit_blobs()
    busy, release = threading.Barrier(cpu_count() + 1), threading.Event()
    with ThreadPoolExecutor(cpu_count()) as pool:
        for _ in range(cpu_count()):
            pool.submit(Workers(1).map, lambda _: (busy.wait(), release.wait()), [0])
        busy.wait(LIMIT)
        child = multiprocessing.get_context("fork").Process(target=fit_blobs, daemon=True)
        child.start()
        release.set()
    child.join(LIMIT)
    assert child.exitcode == 0


@pytest.mark.parametrize("stage", ["Weighing", "Tuning", "Choosing", "Training"])
def test_a_cancelled_fit_goes_no_further_and_leaves_no_thread(stage):
    messages, before = [], set(threading.enumerate())

    def cancel(_share, message):
        messages.append(message)
        if message.startswith(stage):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        PerPairSFSClassifier(n_jobs=2).fit(*blobs(rows=400), progress_callback=cancel)
    assert [each.startswith(stage) for each in messages].index(True) == len(messages) - 1
    assert set(threading.enumerate()) <= before


def test_compiled_code_takes_no_step_once_stopped():
    X, y = blobs(classes=2)
    every = np.ones((1, 90), bool)
    rows = np.array([0, 90]), np.arange(90), np.float32(2 * y - 1), np.ones(90), every, ~every
    problem = FitRows(np.float32(X.T.copy()), *rows), np.ones((1, 1, 4))
    went_on, stopped = (
        fit_sets(*problem, Solving.of("rbf", 1.0, 1e-3, np.array([stop])), [1])
        for stop in (False, True)
    )
    assert went_on.coefficients.any()
    assert not stopped.coefficients.any()


def test_a_large_final_svm_stops_after_the_part_in_hand(monkeypatch):
    X, y = blobs(rows=900, classes=2, shift=0.3)
    parts, solve, workers = [], final.fit_sets, Workers(1, lambda *_: 1 / (len(parts) < 2))

    def counted(*arguments, **more):
        parts.append(1)
        workers.stage("", 1)
        return solve(*arguments, **more)

    monkeypatch.setattr(final, "PART", 100)
    monkeypatch.setattr(final, "fit_sets", counted)
    with pytest.raises(ZeroDivisionError):
        final.fit_svm(
            np.float32(X.T.copy()), np.float32(2 * y - 1), np.ones(900), "rbf", 1.0, 1e-3, workers
        )
    assert len(parts) == 2


def test_overlapping_fits_give_blas_its_threads_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        with one_blas_thread:
            PerPairSFSClassifier().fit(*blobs())
            assert threads() <= {1}
        assert threads() == before


@pytest.mark.parametrize("method", ["__init__", "limit"])
def test_a_failure_of_threadpoolctl_changes_no_result(method, monkeypatch):
    def fail(*_, **__):
        calls.append(method)
        raise OSError("GetModuleFileNameEx failed")

    (X, y), calls = blobs(), []
    expected = PerPairSFSClassifier().fit(X, y).predict_proba(X)
    monkeypatch.delitem(vars(one_blas_thread), "_pools")
    monkeypatch.setattr(workers.ThreadpoolController, method, fail)
    found = PerPairSFSClassifier().fit(X, y).predict_proba(X)
    assert calls
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_blas_is_held_for_a_thread_that_comes_after_another():
    def held():
        with one_blas_thread:
            return {e["num_threads"] for e in threadpool_info() if e["user_api"] == "blas"}

    def in_two_threads():
        with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
            return [pool.submit(held).result() for pool in (first, second, first)]

    blas = ThreadpoolController().select(user_api="blas")
    with ExitStack() as stack:
        limit = blas.limit(limits=2)
        stack.push(limit)
        with blas.limit():  # or only this thread's limits would count
            pass
        before = blas.info()
        assert all(each <= {1} for each in in_two_threads())
        assert blas.info() == before
