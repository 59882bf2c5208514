"""An exported model holds no training row, and its figures are its own."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from Orange.classification import Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Impute, Normalize, PreprocessorList, Scale
from scipy.spatial.distance import cdist

from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.core.hiding.groups import grouped
from orangecontrib.pairsvm.exporting import hidden
from orangecontrib.pairsvm.exporting.carrying import portable
from orangecontrib.pairsvm.learner import PerPairSFSLearner, validate
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner
from orangecontrib.pairsvm.predictor.plain import from_json, to_json
from orangecontrib.pairsvm.predictor.portable import Portable, answer_rows
from tests.exporting.test_carrying import components, rows_of
from tests.exporting.test_python_file import awkward


def clouds(sizes=(30, 30, 30), seed=0):
    y = np.arange(len(sizes)).repeat(sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), 4)) + 2 * np.eye(4)[y] + 20
    target = DiscreteVariable("kind", ("alder", "birch", "cedar")[: len(sizes)])
    return Table.from_numpy(Domain(Domain.from_numpy(X).attributes, target), X, y)


@cache
def models():
    model = PerPairSFSLearner(n_jobs=1)(clouds())
    assert model.ranges
    return model, hidden.as_exported(model)


def rows_read_back(model, data):
    """Undoes the scaling of the vectors in the file, and counts the rows that they match."""
    own = from_json(Portable, to_json(portable(model))).predictor
    scaling = own.scaling
    squashed = own.vectors.T * scaling.spread + scaling.mean
    values = scaling.centre + scaling.width * np.where(
        scaling.squashed, np.sinh(squashed), squashed
    )
    return (cdist(data.X[:, own.columns], values).min(axis=1) < 1e-3).sum()


def test_rows_can_be_read_back_only_from_the_exact_model():
    model, exported = models()
    assert rows_read_back(hidden.as_exported(model, exact=True), clouds()) > 20
    assert rows_read_back(exported, clouds()) == 0


def test_a_hidden_model_knows_its_training_rows_and_is_not_hidden_twice():
    exported = models()[1]
    assert exported.tested_on(Table.concatenate([clouds(), clouds(seed=1)])).tested_rows == 90
    assert hidden.as_exported(exported) is exported


def test_copies_do_not_hide_each_other():
    data = clouds()[np.arange(90).repeat(3)]
    model = PerPairSFSLearner(n_jobs=1, group_by=None)(data)
    assert rows_read_back(hidden.without_rows(model), data) == 0


def test_ranges_are_rounded_outwards():
    (_, exported), X = models(), clouds().X
    low, high = np.array(list(exported.ranges.values())).T
    assert (low < X.min(axis=0)).all() and (low > X.min(axis=0) - 1).all()
    assert (high > X.max(axis=0)).all() and (high < X.max(axis=0) + 1).all()
    scaling = exported.ensemble.predictor.scaling
    assert not np.isin([scaling.clip_from, scaling.clip_to], X).any()


SPAN = Normalize(norm_type=Normalize.NormalizeBySpan)
INTERVALS = {
    "0 to 1": SPAN,
    "-1 to 1": Normalize(norm_type=Normalize.NormalizeBySpan, zero_based=False),
    "imputed": PreprocessorList([SPAN, Impute()]),
    "by median": Scale(center=Scale.Median, scale=Scale.Span),
    "pca": lambda data: components(SPAN(data)),
}


@pytest.mark.parametrize("is_upstream", [False, True])
@pytest.mark.parametrize("name", INTERVALS)
def test_scaling_to_an_interval_gives_away_no_columns_ends(name, is_upstream):
    data, step = clouds(), INTERVALS[name]
    learner = PerPairSFSLearner(None if is_upstream else [step], n_jobs=1)
    exported = hidden.without_rows(learner(step(data) if is_upstream else data))
    carried = portable(exported)
    low, high = data.X.min(axis=0), data.X.max(axis=0)
    numbers = [n for s in carried.steps for n in (s.offset, *s.weights, *1 / s.weights)]
    numbers += [end for field in carried.fields for end in (field.low or 0, field.high or 0)]
    numbers += [*carried.limits.lowest, *carried.limits.highest]
    numbers += [*carried.predictor.scaling.clip_from, *carried.predictor.scaling.clip_to]
    secrets = np.r_[low, high, high - low, (low + high) / 2]
    assert not np.isclose(np.abs(numbers)[:, None], secrets, rtol=1e-7).any()

    new = awkward(data)
    given = [list(each["probabilities"].values()) for each in answer_rows(carried, rows_of(new))]
    np.testing.assert_allclose(given, exported(new, Model.Probs), atol=1e-4)


def test_it_answers_and_doubts_much_as_the_model_does():
    new = clouds((200, 200, 200), seed=1)
    exact, exported = (each(new, Model.Probs) for each in models())
    assert 0 < np.abs(exact - exported).mean() < 0.02
    for each in models():
        ensemble = each.ensemble
        most = np.full(4, np.inf)
        scaling = replace(ensemble.predictor.scaling, clip_from=-most, clip_to=most)
        X = ensemble.narrowed(new.X)
        assert (ensemble.novelty.scores(scaling.apply(X)) > 1).mean() < 0.12
        assert (ensemble.novelty.scores(scaling.apply(X + 8)) > 1).mean() > 0.9
    assert len(models()[1].ensemble.novelty.centres) <= 30


def test_the_same_codes_are_unknown():
    X = np.array([-9999, -99, 0, 20, 99, 99.9, 999.0])[:, None].repeat(4, axis=1)
    exact, exported = (each.ensemble.predictor.scaling for each in models())
    assert np.array_equal(exact.unknown(X), exported.unknown(X))
    assert len(set(exported.known_to)) < len(set(exact.known_to))


@pytest.mark.parametrize(
    ("kernel", "error"), [("linear", 1e-3), ("rbf", 0.03), ("laplacian", 0.05)]
)
def test_each_kernel_is_followed(kernel, error):
    model = PerPairSFSLearner(n_jobs=1, kernel=kernel)(data := clouds())
    exported = hidden.without_rows(model)
    assert np.abs(model(data, Model.Probs) - exported(data, Model.Probs)).mean() < error
    assert rows_read_back(exported, data) == 0


def test_the_hidden_folds_answer_as_whole_hidden_models_do():
    model, exported = models()
    whole = validate(model, change=hidden.without_rows)
    assert np.array_equal(whole.probabilities, exported.validation.probabilities)


def test_a_mean_is_of_three_subjects_and_is_no_row():
    subjects = np.arange(4).repeat(5)
    groups = grouped(Rows.of(np.arange(20.0)[:, None], np.zeros(20, int), np.ones(20), subjects), 1)
    assert sorted(np.concatenate(groups)) == list(range(20))
    assert min(len(set(subjects[group])) for group in groups) >= 3
    X = np.arange(12.0)[:, None]
    means = [X[g].mean() for g in grouped(Rows.of(X, np.zeros(12, int), np.ones(12), None), 1)]
    assert len(means) and not np.isin(means, X).any()


def test_the_figures_are_of_models_without_rows():
    model, exported = models()
    own = validate(model)
    assert model.validation is None
    assert np.array_equal(own.actual, exported.validation.actual)
    assert 0 < np.abs(own.probabilities - exported.validation.probabilities).mean() < 0.03


def test_an_adjusted_panel_keeps_its_costs():
    panel = PanelLearner(PerPairSFSLearner(n_jobs=1), 2)(clouds((20, 20)))
    exported = hidden.as_exported(panel.adjusted(costs={panel.class_names[0]: 1000}))
    assert exported.validation.tested_rows == 40
    assert (exported.validation.predicted == 0).mean() > 0.7


def test_a_suggested_panel_keeps_its_allowance_for_being_suggested(monkeypatch):
    monkeypatch.setattr(hidden, "without_rows", lambda model, _: model.adjusted())
    for seed in range(30):
        data = clouds((15, 15), seed)
        with data.unlocked():
            data.X[:, :2] = np.random.default_rng([seed, 1]).normal(size=(30, 2))
        curve = PanelCurve(PanelLearner(PerPairSFSLearner(n_jobs=1), 3), data)
        curve.panels()
        model = curve.model(curve.suggested)
        if curve.expected(curve.suggested) is not curve.suggested.validation:
            break
    lower, flattering = model.validation.accuracy.value, curve.suggested.validation.accuracy.value
    assert lower < flattering
    assert hidden.as_exported(model).validation.accuracy.value == pytest.approx(lower)


def test_a_class_of_two_rows_is_named():
    model = PerPairSFSLearner(n_jobs=1)(clouds((20, 20, 2)))
    text = hidden.holds(hidden.without_rows(model), exact=False)
    assert [name in text for name in model.class_names] == [False, False, True]
    assert "no training row" not in text
    assert "no training row" in hidden.holds(models()[0], exact=False)


def test_a_loaded_model_is_exported_only_as_it_is():
    loaded = pickle.loads(pickle.dumps(models()[0]))
    assert not loaded.can_retrain
    assert hidden.as_exported(loaded, exact=True) is loaded
    with pytest.raises(ValueError, match="Train it again"):
        hidden.as_exported(loaded)
