"""Work and memory stay bounded, and a fit can be stopped. Nothing here is timed."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import cpu_count

from orangecontrib.pairsvm.core import PerPairSFSClassifier, ensemble, study, workers
from orangecontrib.pairsvm.core.sampling import Sampler

from .helpers import KERNELS, blobs


@given(st.lists(st.integers(1, 3000), min_size=2, max_size=5), st.integers(20, 2000))
def test_a_sample_is_bounded_keeps_rare_classes_and_their_weight(sizes, limit):
    classes, code = np.repeat(range(len(sizes)), sizes), np.r_[1, -np.ones(len(sizes) - 1)]
    sampler = Sampler(classes, np.ones(len(classes)), 5, limit, np.random.RandomState(0))
    sample = sampler.sample(code)
    taken = np.bincount(classes[sample.rows])
    assert min(limit - len(sizes), sum(sizes)) <= len(sample.rows) <= limit
    assert (taken >= np.minimum(sizes, limit // (2 * len(sizes)))).all()
    shares = np.bincount(classes[sample.rows], sample.weights) / sample.weights.sum()
    np.testing.assert_allclose(shares, np.divide(sizes, sum(sizes)))
    assert (sample.tests.sum(axis=0) == 1).all()
    assert not (sample.tests & sample.trains).any()


@pytest.mark.parametrize("kernel", KERNELS)
def test_no_matrix_of_all_rows_by_all_rows(kernel):
    X, y = blobs(rows=12_000, classes=2, shift=3)
    classifier = PerPairSFSClassifier(kernel=kernel, search_rows=200).fit(X[:50], y[:50])
    tracemalloc.start()
    accuracy = classifier.fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.9
    assert peak < len(X) ** 2 / 4  # a sixteenth of such a matrix in float32


def test_samples_that_are_drawn_anew_give_the_same_model(monkeypatch):
    X, y = blobs(classes=4, shift=0.7)
    kept = PerPairSFSClassifier(search_rows=30).fit(X, y).predict_proba(X)
    monkeypatch.setattr(study, "MOST_ROWS_KEPT", 50)
    np.testing.assert_array_equal(
        PerPairSFSClassifier(search_rows=30).fit(X, y).predict_proba(X), kept
    )


def test_prediction_in_chunks_equals_prediction_at_once(monkeypatch):
    X, y = blobs()
    classifier, sizes, decode = PerPairSFSClassifier().fit(X, y), [], ensemble.Ensemble._decode
    at_once = classifier.predict_proba(X)
    monkeypatch.setattr(ensemble, "CHUNK_VALUES", 100)
    monkeypatch.setattr(
        ensemble.Ensemble, "_decode", lambda e, x: sizes.append(len(x)) or decode(e, x)
    )
    np.testing.assert_allclose(classifier.predict_proba(X), at_once, atol=1e-12)
    assert max(sizes) == 11


def test_progress_rises_to_one_and_counts_pairs():
    reports = []
    PerPairSFSClassifier(n_jobs=2).fit(
        *blobs(classes=4), progress_callback=lambda *r: reports.append(r)
    )
    shares, messages = zip(*reports, strict=True)
    assert list(shares) == sorted(shares)
    assert shares[-1] == 1
    assert "first time" in messages[0]
    assert "Choosing features: 6 of 6 pairs" in messages


@pytest.mark.parametrize("stage", ["Tuning", "Choosing features:", "Choosing features for all"])
def test_after_cancelling_each_thread_finishes_one_solve_at_most(stage, monkeypatch):
    solves, at_cancel, solve = [], [], study.cross_validate
    monkeypatch.setattr(workers, "REPORT_EVERY", 0)
    monkeypatch.setattr(study, "cross_validate", lambda *given: solves.append(1) or solve(*given))
    calls = iter(range(10**6))

    def cancel(_share, message):
        if message.startswith(stage) and next(calls) >= 10:
            at_cancel.append(len(solves))
            raise InterruptedError

    with pytest.raises(InterruptedError):
        PerPairSFSClassifier(n_jobs=2).fit(*blobs(features=8, classes=5), progress_callback=cancel)
    assert len(solves) - at_cancel[0] <= 2


def test_learners_side_by_side_share_the_cores(monkeypatch):
    working, most, solve = set(), [], study.cross_validate

    def watched(*given):
        working.add(threading.get_ident())
        most.append(len(working))
        try:
            return solve(*given)
        finally:
            working.discard(threading.get_ident())

    monkeypatch.setattr(study, "cross_validate", watched)
    fits = [PerPairSFSClassifier(n_jobs=2 * cpu_count()) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: each.fit(*blobs(rows=400, classes=5, shift=0.5)), fits))
    assert max(most) <= cpu_count()
