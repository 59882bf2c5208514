"""Compiled code checks no index, so nothing of a wrong shape may reach it."""

from contextlib import contextmanager

import numpy as np
import pytest

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.svm import cross_validation, memory, race, sums
from orangecontrib.pairsvm.core.svm.problems import FitRows, Solving
from orangecontrib.pairsvm.predictor.plain import from_plain, to_plain
from tests.helpers.data import KERNELS, blobs, fitted, load

CANARY, FENCE = 0x5EED5EED5EED5EED, 4096


@pytest.fixture
def fenced(monkeypatch):
    """Gives compiled code a share of its usual buffer, between canaries."""

    def fence(share):
        @contextmanager
        def workspace(rows, dims):
            size = int(share * memory.workspace_size(rows, dims))
            whole = np.full(size + 2 * FENCE, CANARY)
            whole[FENCE + memory.CACHE_VALUES] = memory.CACHE_BYTES // 4
            try:
                yield whole[FENCE:-FENCE]
            finally:
                intact.append((np.r_[whole[:FENCE], whole[-FENCE:]] == CANARY).all())

        intact = []
        monkeypatch.setattr(memory, "CACHE_BYTES", 2**14)  # so that the cache is always full
        for module in (cross_validation, race, sums):
            monkeypatch.setattr(module, "workspace", workspace)
        return intact

    return fence


@pytest.mark.parametrize(("rows", "features"), [(5, 1), (33, 70), (450, 3)])
@pytest.mark.parametrize("kernel", KERNELS)
def test_nothing_is_written_outside_the_buffer(fenced, kernel, rows, features):
    intact, (X, y) = fenced(1), blobs(rows=rows, features=features, classes=2, shift=0.4)
    PerPairSFSClassifier(kernel=kernel).fit(X, y).predict(X)
    assert len(intact) > 10
    assert all(intact)


def test_a_buffer_that_is_too_small_is_noticed_before_it_overflows(fenced):
    intact = fenced(0.1)
    with pytest.raises(MemoryError, match="workspace is too small"):
        PerPairSFSClassifier().fit(*blobs())
    assert intact == [True]


@pytest.mark.parametrize("field", ["rows", "signs", "weights", "trains", "tests", "table"])
def test_an_array_that_is_cut_short_is_refused(field):
    marks, ones = np.ones((1, 6), bool), np.ones((2, 6), np.float32)
    rows = FitRows(ones, np.array([0, 6]), np.arange(6), ones[0], np.ones(6), marks, marks)
    rows = rows._replace(**{field: getattr(rows, field)[..., :-1].copy()})
    solving = Solving.of("rbf", 1, 1e-3, np.zeros(1, bool))
    with pytest.raises(ValueError, match="Expected"):
        cross_validation.fit_sets(rows, np.ones((1, 1, 2)), solving, [1])


@pytest.mark.short
def test_an_array_of_another_type_is_refused_by_name():
    marks, ones = np.ones((1, 6), bool), np.ones((2, 6), np.float32)
    narrow = np.arange(6, dtype=np.int32)
    rows = FitRows(ones, np.array([0, 6]), narrow, ones[0], np.ones(6), marks, marks)
    solving = Solving.of("rbf", 1, 1e-3, np.zeros(1, bool))
    with pytest.raises(TypeError, match=r"rows\.rows must be array\(int64.*not array\(int32"):
        cross_validation.fit_sets(rows, np.ones((1, 1, 2)), solving, [1])


def test_a_loaded_model_that_is_cut_short_is_refused():
    ensemble = fitted("iris", kernel="rbf").ensemble
    plain = to_plain(ensemble)
    svm = plain["predictor"]["svms"][0][0]
    svm["coefficients"] = svm["coefficients"][:-1]
    with pytest.raises(ValueError, match="Expected an array of the shape"):
        from_plain(type(ensemble), plain).probabilities(load("iris").X)
