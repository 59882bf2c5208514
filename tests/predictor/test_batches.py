"""Batches that are like the training rows, and batches that have drifted."""

import pickle
from functools import cache

import numpy as np
import pytest
from Orange.data import StringVariable

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panel import PanelLearner
from tests.helpers.data import blobs, spectra, table

X, y = blobs(rows=3300, features=8, shift=0.9)


@cache
def trained(panel):
    learner = PanelLearner(max_features=panel) if panel else PerPairSFSLearner()
    return pickle.loads(pickle.dumps(learner(table(X[:300], y[:300]))))


def share_said_to_differ(model, new, size=30):
    starts = range(0, len(new) - size + 1, size)[:80]
    return np.mean([model.check_batch(table(new[k : k + size], y[:size])).differs for k in starts])


@pytest.mark.parametrize("panel", [0, 4])
@pytest.mark.parametrize("size", [3, 30, 1000])
def test_clean_batches_pass_also_of_one_class_or_with_gaps(panel, size):
    gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.25, np.nan, X)
    shares = [share_said_to_differ(trained(panel), new[300:], size) for new in (X, gapped)]
    of_a_class = [share_said_to_differ(trained(panel), X[300 + k :: 3], size) for k in range(3)]
    assert max(shares) <= 0.02
    assert np.mean(of_a_class) <= 0.03


@pytest.mark.parametrize("panel", [0, 4])
@pytest.mark.parametrize(("factor", "offset"), [(1, 4), (2.2, 0), (1000, 0), (0.001, 5)])
def test_a_column_that_moved_is_named(panel, factor, offset):
    model, new = trained(panel), X[300:900].copy()
    name = model.features[-1].name
    new[:, int(name[1:])] = (new[:, int(name[1:])] + 3) * factor + offset - 3
    assert share_said_to_differ(model, new) >= 0.95
    assert model.check_batch(table(new, y[:600])).features[0] == name


def test_one_wild_row_makes_no_batch_differ():
    new = X[300:900].copy()
    new[::30, 2] = 1e6
    assert share_said_to_differ(trained(0), new) <= 0.1


def test_spectra_that_are_one_column_off_differ():
    model, (new, classes) = PerPairSFSLearner()(table(*spectra(0))), spectra(1, rows=300)
    assert share_said_to_differ(model, new) <= 0.1
    assert share_said_to_differ(model, new + np.gradient(new, axis=1)) >= 0.9
    assert not model.check_batch(table(new, classes)[:0]).differs


def visits(seed, subjects):
    random, subject = np.random.default_rng(seed), np.arange(10 * subjects) // 10
    rows = random.normal(size=(subjects, 6))[subject] + random.normal(0, 0.3, (len(subject), 6))
    names = np.array([f"p{seed}-{each}" for each in subject], object)
    data = table(rows + 2 * (subject % 2)[:, None], subject % 2)
    return data.add_column(StringVariable("patient"), names, to_metas=True)


def test_a_few_new_subjects_with_many_rows_each_do_not_differ_and_old_ones_are_no_test():
    model = PerPairSFSLearner(kernel="rbf")(old := visits(0, 40))
    assert np.mean([model.check_batch(visits(seed, 3)).differs for seed in range(1, 41)]) <= 0.05
    with pytest.raises(ValueError, match="new to the model"):
        model.tested_on(
            table(old.X + 0.01, old.Y).add_column(old.domain.metas[0], old.metas[:, 0], True)
        )


def test_a_second_cohort_is_scored_without_the_rows_that_were_learnt_from():
    model, labels = trained(0), np.where(np.arange(600) < 580, y[:600], np.nan)
    test = model.tested_on(table(X[:600], labels))
    assert test.tested_rows == 280
    assert test.accuracy.value == pytest.approx(np.mean(model(X[300:580]) == y[300:580]))
    with pytest.raises(ValueError, match="kept out of training"):
        model.tested_on(table(X[:300], y[:300]))
