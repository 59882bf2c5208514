"""`model.explain`: Shapley values."""

import pickle
from itertools import compress, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table
from scipy.special import logit

from orangecontrib.pairsvm.core.attribution import reasons
from orangecontrib.pairsvm.predictor.answering import decide, kernel_sums
from tests.helpers.data import blobs, fitted, load, planted, table
from tests.helpers.tables import CODINGS, QUICK, fit, with_all, without


def by_all_orders(function, row, typical, shares, players):
    """The definition. `players` lists each one's columns."""
    orders, values = list(permutations(range(len(players)))), np.zeros(len(players))
    for order in orders:
        mixed = typical.copy()
        for player in order:
            before = function(mixed)
            mixed[:, players[player]] = row[players[player]]
            values[player] += shares @ (function(mixed) - before) / len(orders)
    return values


def solved(function, rows, typical, shares):
    player_of = np.tile(np.arange(rows.shape[1]), (len(rows), 1))
    return reasons.shapley_values(lambda x, _: function(x), rows, player_of, typical, shares)


def contributions(records, model):
    return np.array([[r.contributions[v.name] for v in model.features] for r in records])


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 4))
def test_short_lists_are_exact(seed, players, count):
    random = np.random.default_rng(seed)
    mixing, typical = random.normal(size=(players, 3)), random.normal(size=(count, players))
    row, shares = random.normal(size=players), random.dirichlet(np.ones(count))

    def function(x):
        return np.sin(x @ mixing).prod(axis=-1)

    base, values = solved(function, row[None], typical, shares)
    expected = by_all_orders(function, row, typical, shares, list(range(players)))
    np.testing.assert_allclose(values[0], expected, atol=1e-12)
    np.testing.assert_allclose(base, shares @ function(typical))


@pytest.mark.parametrize("players", [9, 40])
def test_sampling_is_exact_for_interactions_of_two(players):
    random = np.random.default_rng(0)
    form, (row, other) = random.normal(size=(players, players)), random.normal(size=(2, players))
    _, values = solved(lambda x: (x @ form * x).sum(-1), row[None], other[None], np.ones(1))
    np.testing.assert_allclose(values[0], (row - other) * ((form + form.T) @ (row + other)) / 2)


def test_a_model_agrees_with_brute_force_on_its_own_probabilities():
    heart = Table("heart_disease")
    heart = heart[:, [0, 2, 7, 9, len(heart.domain.attributes)]]  # one has four categories
    model = fit(heart, selection="none", **QUICK)
    ensemble, X = model.ensemble, model.data_to_model_domain(heart).X
    typical, own, X = ensemble.typical, ensemble.predictor, ensemble.narrowed(X)
    players = [np.flatnonzero(own.features == feature).tolist() for feature in range(4)]
    for record, row, chances in zip(model.explain(heart[:5]), X, model(heart, 1), strict=False):
        sign = 1 if record.predicted == model.class_names[0] else -1
        expected = by_all_orders(
            lambda mixed: own.slopes[0] * decide(own, 0, mixed, kernel_sums),
            own.scaling.apply(row[None])[0], typical.rows, typical.shares / 2, players,
        )  # fmt: skip
        np.testing.assert_allclose(contributions([record], model)[0], sign * expected, atol=1e-5)
        assert record.log_odds == pytest.approx(logit(chances.max()), abs=1e-4)


def test_sampled_values_are_close_to_exact_ones(monkeypatch):
    wine, model = load("wine")[::20], fitted("wine", selection="none")
    sampled = contributions(model.explain(wine), model)
    monkeypatch.setattr(reasons, "MOST_EXACT", 13)
    monkeypatch.setattr(reasons, "_plan", reasons._plan.__wrapped__)
    exact = contributions(model.explain(wine), model)
    assert 0 < np.abs(sampled - exact).sum() < 0.05 * np.abs(exact).sum()


def test_features_of_little_weight_are_taken_together(monkeypatch):
    X, y = blobs(features=100, shift=0.2)
    X[:, 70] += 6 * y
    data = table(X, y)
    model = fit(data)
    lumped = model.explain(data[:6])
    monkeypatch.setattr(reasons, "MOST_PLAYERS", 100)
    for some, whole in zip(lumped, model.explain(data[:6]), strict=True):
        assert some.log_odds == pytest.approx(whole.log_odds)
        assert "x70" not in some.together
        assert not whole.together
        assert next(iter(some.contributions)) == next(iter(whole.contributions))
    model = with_all(data)
    wholes = model.explain(data[:6])
    monkeypatch.undo()
    for some, whole in zip(model.explain(data[:6]), wholes, strict=True):
        assert len(some.together) == 100 - reasons.MOST_PLAYERS
        sums = [sum(each.contributions[name] for name in some.together) for each in (some, whole)]
        assert sums[0] == pytest.approx(sums[1], abs=0.25)


def test_the_planted_feature_is_the_reason_and_unused_ones_get_nothing():
    X, y, feature_of = planted()
    data = table(X, y)
    model = fit(data, max_features=3)
    for (first, second), feature in feature_of.items():
        key = f"c{first}", f"c{second}"
        records = [r for r in model.explain(data[y == first], key[1]) if r.predicted == key[0]]
        assert {record.rival for record in records} == {key[1]}
        assert np.mean([next(iter(r.contributions)) == f"x{feature}" for r in records]) > 0.85
        blamed = {name for r in records for name, value in r.contributions.items() if value}
        assert blamed <= set(model.subsets[key])


@pytest.mark.parametrize("keywords", [*CODINGS, {"coding": "ova", "decoding": "vote"}], ids=str)
def test_log_odds_agree_with_the_prediction(keywords):
    glass = load("glass")
    model, new = fit(glass[::2], max_features=3, **QUICK, **keywords), glass[1::2].copy()
    with new.unlocked():
        new.X[np.random.default_rng(0).random(new.X.shape) < 0.05] = new.X[0] = np.nan
    records, (values, chances) = model.explain(new), model(new, 2)
    names, ranked = glass.domain.class_var.values, np.sort(chances, axis=1)
    assert [record.predicted for record in records] == [names[int(value)] for value in values]
    assert [c[names.index(r.rival)] for r, c in zip(records, chances, strict=True)] == [
        *ranked[:, -2]
    ]
    assert min(record.log_odds for record in records) >= -1e-9
    complete = list(compress(records, ~np.isnan(new.X).any(axis=1)))
    assert all("close" in record.flags for record in complete if record.overruling)
    assert np.mean([bool(record.overruling) for record in complete]) < 0.25
    assert not any(records[0].contributions.values())
    if keywords in ({"decoding": "dag"}, {"coding": "ova"}, {"coding": "ecoc"}):
        expected = np.log(ranked[:, -1] / ranked[:, -2])
        np.testing.assert_allclose([record.log_odds for record in records], expected, atol=1e-4)


@pytest.mark.parametrize("features", [5, 20, 80], ids=["exact", "sampled", "together"])
def test_contributions_account_for_the_change_in_the_models_probability(features):
    """All rows start from the same typical rows, so only the contributions can set them apart."""
    data = table(*blobs(classes=2, features=features, shift=1.5 / features**0.5))
    model = with_all(data)
    sums = [
        sum(record.contributions.values()) * (1 if record.predicted == "c0" else -1)
        for record in model.explain(data[:12])
    ]
    log_odds = logit(model(data[:12], model.Probs)[:, 0])
    assert np.ptp(log_odds) > 1
    np.testing.assert_allclose(np.diff(sums), np.diff(log_odds), atol=1e-3)


def test_a_named_rival():
    iris, model = load("iris"), fitted("iris")
    first, last = model.explain(iris[[0, -1]], rival="virginica")
    assert (first.predicted, first.rival) == ("setosa", "virginica")
    assert (last.predicted, last.rival) == ("virginica", "versicolor")
    with pytest.raises(ValueError, match=r"'Setosa' is none of .*setosa"):
        model.explain(iris, rival="Setosa")


def test_a_row_is_explained_alike_however_it_comes():
    wine, model = load("wine")[::9], fitted("wine", selection="none")
    expected, loaded = contributions(model.explain(wine), model), pickle.loads(pickle.dumps(model))
    for records in (
        loaded.explain(without(wine)),
        model.explain(wine.to_sparse()),
        [model.explain(row)[0] for row in wine],
    ):
        np.testing.assert_allclose(contributions(records, model), expected, atol=1e-4)
    assert model.explain(wine[:0]) == []


def test_a_pair_with_no_features_has_only_a_base():
    data = table(np.eye(60)[:, :1], np.arange(60) % 3 > 0)  # the feature marks a single row
    model = fit(data, subset_size="compact")
    assert model.subsets == {("c0", "c1"): ()}
    (record,) = model.explain(data[0])
    assert record.contributions == {"x0": 0}
    assert record.log_odds == record.base == pytest.approx(logit(record.probability), abs=1e-4)
