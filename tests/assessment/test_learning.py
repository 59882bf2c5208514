import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, MajorityLearner
from Orange.data import ContinuousVariable, Table
from sklearn.neighbors import NearestCentroid

from orangecontrib.pairsvm.assessment import outlook
from orangecontrib.pairsvm.assessment.learning import Study, learning_curves
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import table
from tests.helpers.flattering import with_giveaway
from tests.helpers.tables import with_column


class Watched(KNNLearner):
    def __init__(self, fewest=0):
        super().__init__()
        self.seen, self.fewest = [], fewest

    def __call__(self, data):
        self.seen.append(data)
        if len(data) < self.fewest:
            raise RuntimeError("too few")
        return super().__call__(data)


class Centroids(KNNLearner):
    def __call__(self, data):
        fitted = NearestCentroid().fit(data.X, data.Y.astype(int))
        return lambda test, _: np.eye(2)[fitted.predict(test.X)]


def two_clouds(seed, rows, columns=100, shift=0.3):
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, columns)) + shift * y[:, None], y


def test_all_learners_get_the_same_nested_stratified_rows_in_twenty_fits():
    first, second = Watched(), Watched()
    curve, _ = learning_curves(table(*two_clouds(0, 200, 4)), [first, second])
    ids = [set(each.ids) for each in first.seen]
    assert len(ids) == 20
    assert ids == [set(each.ids) for each in second.seen]
    assert all(ids[5 + k] < ids[10 + k] < ids[15 + k] < ids[k] for k in range(5))
    assert all(abs(each.Y.sum() - len(each) / 2) <= 1 for each in first.seen)
    assert curve.rows == pytest.approx([40, 64, 101, 160], abs=1)


def test_the_last_point_is_our_learners_own_validation():
    data, learner = Table("iris")[::2], PerPairSFSLearner(max_features=1, n_jobs=1)
    (curve,) = learning_curves(data, [learner])
    assert curve.accuracy[-1] == learner.validated(data).validation.accuracy


def test_subjects_are_kept_whole_and_counted():
    random, subjects = np.random.default_rng(0), np.arange(40).repeat(6)
    X = random.normal(size=(40, 5))[subjects] + random.normal(size=(240, 5)) / 20
    learner = Watched()
    (curve,) = learning_curves(with_column(table(X, subjects % 2), "subject", subjects), [learner])
    assert (curve.subjects, curve.table_rows, curve.rows[-1]) == ("subject", 40, 32)
    assert curve.accuracy[-1].value < 0.8  # split subjects would give 100%
    for seen in learner.seen:
        assert set(np.unique(seen.get_column("subject"), return_counts=True)[1]) == {6}


def test_a_failure_costs_only_that_learner_or_that_size():
    failed, partial, whole = learning_curves(Table("iris"), [Watched(999), Watched(40), Watched()])
    assert (failed.fault, failed.rows) == ("too few", [])
    assert np.isnan(failed.forecast(300)).all()
    assert (partial.fault, partial.rows) == ("", whole.rows[1:])


def test_the_forecast_stops_at_three_times_the_rows():
    (curve,) = learning_curves(Table("iris"), [KNNLearner()])
    value, low, high = curve.forecast(450)
    assert low < value < high
    with pytest.raises(ValueError, match="450"):
        curve.forecast(451)


def test_a_giveaway_that_flatters_one_learner_is_kept_from_all():
    blind = MajorityLearner()
    study = Study(with_giveaway("category"), [blind, LogisticRegressionLearner()])
    list(study.steps())
    assert max(each.value for each in study.curves()[1].accuracy) < 0.75
    assert "without 'x5', otherwise" in outlook.caution(study)


def test_the_forecast_comes_true():
    fresh, misses, unchanged, held, verdicts = two_clouds(99, 4000), [], [], [], []
    for seed in range(20):
        X, y = two_clouds(seed, 240)
        (curve,) = learning_curves(table(X[:120], y[:120]), [Centroids()])
        truth, forecast = NearestCentroid().fit(X, y).score(*fresh), curve.forecast(240)
        misses.append(abs(forecast.value - truth))
        unchanged.append(abs(curve.accuracy[-1].value - truth))
        held.append(forecast.low <= truth <= forecast.high)
        verdicts.append(outlook.verdict(curve))
    assert np.mean(misses) < np.mean(unchanged)
    assert np.mean(held) >= 0.9
    assert verdicts.count(outlook.LIKELY) > 5 * verdicts.count(outlook.UNLIKELY)


def test_more_noise_is_seldom_said_to_help():
    tables = (table(*two_clouds(seed, 120, 10, shift=0)) for seed in range(30))
    verdicts = [outlook.verdict(*learning_curves(each, [Centroids()])) for each in tables]
    assert verdicts.count(outlook.LIKELY) <= 3


def test_a_curve_that_has_levelled_off_needs_no_more_rows():
    (curve,) = learning_curves(table(*two_clouds(0, 1000, 2, shift=2)), [Centroids()])
    assert outlook.verdict(curve) == outlook.UNLIKELY


def test_the_method_names_a_left_out_column_without_comparing_all_pairs_of_columns(monkeypatch):
    data = table(*two_clouds(0, 60, 300))
    data = data.add_column(ContinuousVariable("row"), np.argsort(np.argsort(data.Y)))
    study = Study(data, [Centroids()])
    list(study.steps())
    (curve,), compared = study.curves(), []
    monkeypatch.setattr(ContinuousVariable, "__eq__", lambda *pair: compared.append(pair))
    assert "No learner sees 'row'." in outlook.method(study, curve)
    assert len(compared) <= 301
