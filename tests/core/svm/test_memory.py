"""Work and memory stay bounded, and a fit can be stopped. Nothing here is timed."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from joblib import cpu_count

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.data import scaling
from orangecontrib.pairsvm.core.selection import fitter
from orangecontrib.pairsvm.predictor import answering
from tests.helpers.data import KERNELS, blobs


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


def test_many_large_pairs_get_smaller_samples(monkeypatch):
    X, y = blobs(rows=400, classes=4)
    monkeypatch.setattr(fitter, "SHARED_SAMPLES", [(1, 100), (2, 20)])
    pairs = PerPairSFSClassifier(search_rows=150).fit(X, y).ensemble_.pairs
    assert {(pair.searched_rows, pair.rows) for pair in pairs} == {(50, (100, 100))}


@pytest.mark.parametrize("options", [{}, {"max_features": 2}, {"selection": "shared"}], ids=str)
def test_how_the_work_is_cut_up_changes_nothing(options, monkeypatch):
    X, y = blobs(rows=120, classes=3, shift=0.7)
    whole = PerPairSFSClassifier(**options).fit(X, y).predict_proba(X)
    monkeypatch.setattr(fitter, "LEAST_WORK", 1)
    cut = PerPairSFSClassifier(n_jobs=2, **options).fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(cut, whole)


def test_scaling_in_runs_of_columns_equals_scaling_at_once(monkeypatch):
    X, y = blobs(features=7)
    options = {"feature_groups": [[1, 5]], "n_jobs": 2}
    X[:, [1, 5, 6]] = X[:, [1, 5, 6]] > 0
    at_once = PerPairSFSClassifier(**options).fit(X, y).ensemble_.predictor.scaling
    monkeypatch.setattr(scaling, "RUN_VALUES", 1)
    in_runs = PerPairSFSClassifier(**options).fit(X, y).ensemble_.predictor.scaling
    np.testing.assert_equal(vars(in_runs), vars(at_once))


def test_prediction_in_chunks_equals_prediction_at_once(monkeypatch):
    X, y = blobs()
    classifier, sizes, decode = PerPairSFSClassifier().fit(X, y), [], answering._decoded
    at_once = classifier.predict_proba(X)
    monkeypatch.setattr(answering, "CHUNK_VALUES", 100)
    monkeypatch.setattr(
        answering, "_decoded", lambda m, x, f: sizes.append(len(x.scaled)) or decode(m, x, f)
    )
    np.testing.assert_allclose(classifier.predict_proba(X), at_once, atol=1e-12)
    assert max(sizes) == 12


def test_progress_rises_to_one_and_counts_pairs():
    reports = []
    PerPairSFSClassifier(n_jobs=2).fit(
        *blobs(classes=4), progress_callback=lambda *r: reports.append(r)
    )
    shares, messages = zip(*reports, strict=True)
    assert list(shares) == sorted(shares)
    assert shares[-1] == 1
    assert "Training: 6 of 6 pairs" in messages


def test_a_large_final_svm_gets_its_share_of_the_progress_bar():
    def training_starts_at(search_rows):
        reports = []
        PerPairSFSClassifier(search_rows=search_rows).fit(
            *blobs(rows=1000, classes=2), progress_callback=lambda *each: reports.append(each)
        )
        return next(share for share, message in reports if message.startswith("Training"))

    assert training_starts_at(50) < 0.3 < 0.9 < training_starts_at(1000)


def test_learners_side_by_side_share_the_cores(monkeypatch):
    working, most, solve = set(), [], fitter.fit_sets

    def watched(*given, **more):
        working.add(threading.get_ident())
        most.append(len(working))
        try:
            return solve(*given, **more)
        finally:
            working.discard(threading.get_ident())

    monkeypatch.setattr(fitter, "fit_sets", watched)
    fits = [PerPairSFSClassifier(n_jobs=2 * cpu_count()) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: each.fit(*blobs(rows=400, classes=5, shift=0.5)), fits))
    assert max(most) <= cpu_count()


def test_a_rare_class_that_was_tuned_on_a_sample_is_still_found_by_the_final_svm():
    def draw(seed):
        random = np.random.default_rng(seed)
        y = random.random(12_000) < 0.02
        return random.normal(size=(12_000, 6)) + np.outer(y, [2.5, 1, 0, 0, 0, 0]), y

    (X, y), classifier = draw(99), PerPairSFSClassifier(kernel="rbf").fit(*draw(8))
    assert classifier.predict(X[y]).mean() == pytest.approx(0.46, abs=0.12)  # Bayes' recall
