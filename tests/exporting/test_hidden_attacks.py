"""Try to solve for a training row from a file's numbers: that works only on the exact model."""

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Continuize, Impute, Normalize
from Orange.preprocess.transformation import Identity, Lookup
from scipy.linalg import orth

from orangecontrib.pairsvm.core.hiding import whole
from orangecontrib.pairsvm.exporting.carrying import portable
from orangecontrib.pairsvm.exporting.checking import checked_page, checked_python
from orangecontrib.pairsvm.exporting.hidden import as_exported, without_rows
from orangecontrib.pairsvm.exporting.python_file import python_text
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.portable import answer_rows
from tests.exporting.test_carrying import components, quick, rows_of, with_columns
from tests.helpers.data import blobs

JOBS = ("astronaut", "baker", "clerk", "diver", "nurse")


def table(X, y, *last):
    numbers = [ContinuousVariable(f"x{k}") for k in range(X.shape[1] - len(last))]
    target = DiscreteVariable("kind", tuple("abc"[: y.max() + 1]))
    return Table.from_numpy(Domain([*numbers, *last], target), X, y)


def people(last):
    """Row 0 alone is an astronaut, or has a yes. Nobody is a diver."""
    random, y = np.random.default_rng(0), np.arange(150) % 2
    X = random.normal(size=(150, 5)) + y[:, None] + 20
    X[:, 4] = random.choice([1, 2, 4], 150) if last.is_discrete else 0
    X[0] = 21.7, 18.6, 20.9, 19.1, 0 if last.is_discrete else 1
    return table(X, y, last)


def wide(sizes):
    y = np.arange(len(sizes)).repeat(sizes)
    random = np.random.default_rng(0)
    return table(random.normal(size=(len(y), 60)) + random.normal(size=(3, 60))[y], y)


def files(data, **options):
    """The numbers in the exact model's file, and in the hidden one's."""
    model = PerPairSFSLearner(n_jobs=1, selection="none", **options)(data)
    for each, exact in ((model, True), (without_rows(model), False)):
        names = {"__name__": __name__}
        exec(python_text(each, exact), names)
        yield names["MODEL"]


def group_means(own):
    scaling = own.scaling
    values = own.vectors.T * scaling.spread + scaling.mean
    return scaling.centre + scaling.width * np.where(scaling.squashed, np.sinh(values), values)


def share_outside(vectors, span):
    basis = orth(span.T, 1e-5)
    return np.linalg.norm(vectors - vectors @ basis @ basis.T) / np.linalg.norm(vectors)


@pytest.mark.parametrize("last", [DiscreteVariable("job", JOBS), ContinuousVariable("yes")])
def test_a_row_alone_in_a_column(last):
    """Its covariance with that column is its own distance from its class's mean."""
    data, errors = people(last), []
    for file in files(data, kernel="rbf"):
        own, errors_by_class = file.predictor, []
        spread, z, lone = own.spread, own.z_scores, list(own.columns).index(4)
        covariance = (spread.loadings.T @ spread.loadings)[lone] * z.unit[lone]
        covariance /= min(z.high[lone], 1)
        for mean in spread.means:
            row = z.centre + z.unit * (mean + len(data) * covariance)
            errors_by_class.append(np.abs(row[own.columns.argsort()][:4] - data.X[0, :4]).max())
        errors.append(min(errors_by_class))
    assert errors[0] < 1e-3 and errors[1] > 1
    assert np.ptp(own.vectors[lone]) < 1e-6 and np.ptp(spread.means[:, lone]) < 1e-6  # its class


def test_an_outlier():
    """It makes the first axis of the covariance, whose length is then its distance."""
    data, errors = people(ContinuousVariable("yes"))[:, [0, 1, 2, 3, 5]].copy(), []
    with data.unlocked():
        data.X[0] = 38, 3, 35, 6
    for file in files(data, kernel="rbf"):
        own = file.predictor
        z, axis = own.z_scores, own.spread.loadings[0] * np.sqrt(len(data))
        guesses = z.centre + z.unit * np.array([axis, -axis])
        if errors:  # or from its group's mean, were the other two ordinary
            guesses = np.vstack([guesses, 3 * group_means(own) - 2 * z.centre])
        errors.append(np.abs(guesses - data.X[0, own.columns]).max(axis=1).min())
    assert errors[0] < 4 and errors[1] > 8


def test_a_class_of_three():
    """Three rows lie in a plane through their mean, and the covariance's axes span it."""
    data, unknown = wide((3, 12, 12)), []
    for file in files(data, kernel="rbf"):
        own = file.predictor
        Z = ((data.X[:3, own.columns] - own.z_scores.centre) / own.z_scores.unit).astype(float)
        unknown.append(share_outside(Z - Z.mean(axis=0), own.spread.loadings))
    assert unknown[0] < 1e-3 and unknown[1] > 0.8


def test_more_columns_than_rows():
    """With a few of a row's values, the space that the rows span gives all the others."""
    data, errors = wide((9, 9)), []
    for file in files(data, kernel="rbf"):
        own = file.predictor
        Z = (data.X[:, own.columns] - own.z_scores.centre) / own.z_scores.unit
        span = orth(np.vstack([own.spread.means, own.spread.loadings]).T, 1e-5)
        found = span @ np.linalg.lstsq(span[:30], Z.T[:30], rcond=None)[0]
        errors.append(np.abs(found - Z.T)[30:].mean(axis=0))
    assert errors[0].max() < 1e-3 and errors[1].min() > 0.25


@pytest.mark.parametrize("kernel", ["auto", "linear"])
def test_a_linear_direction_adds_nothing_to_the_groups_means(kernel):
    """The exact one is a sum of single rows."""
    data = wide((9, 9, 9))
    model = PerPairSFSLearner(n_jobs=1, selection="none", kernel=kernel)(data)
    hidden, outside = without_rows(model).ensemble, []
    for own in (model.ensemble.predictor, hidden.predictor):
        if kernel == "auto":
            directions, span = (
                own.coefficients,
                (hidden.predictor.spread.means, hidden.predictor.spread.loadings),
            )
        else:
            svm, novelty = own.svms[0][0], hidden.novelty
            directions = own.vectors[:, svm.support] @ svm.coefficients * svm.scales**2
            span = (novelty.axes * novelty.spread,)
        outside.append(share_outside(directions, np.vstack(span)))
    assert outside[0] > 0.05 and outside[1] < 1e-3


def test_moving_rows_within_their_groups_changes_no_vector(monkeypatch):
    data, found, groups = wide((12, 12, 12)), [], np.arange(36).reshape(12, 3)
    model = quick()(data)
    monkeypatch.setattr(whole, "grouped", lambda *_: list(groups))
    monkeypatch.setattr(whole, "_without_lone_values", lambda rows, _: rows.X)
    scaling = without_rows(model).ensemble.predictor.scaling
    scaled = scaling.apply(model.ensemble.narrowed(data.X))[groups]
    moved, means = data.copy(), scaled.mean(axis=1, keepdims=True)
    shares = np.random.default_rng(0).random((12, 1, 60))
    with moved.unlocked():
        nearer = (means + shares * (scaled - means)).reshape(36, 60)
        moved.X[:, model.ensemble.predictor.columns] = whole.unscaled(scaling, nearer)
    for model.original_data in (data, moved):
        file = portable(without_rows(model))
        spread, novelty = file.predictor.spread, file.limits.novelty
        directions = spread.loadings / np.linalg.norm(spread.loadings, axis=1, keepdims=True)
        axes = np.abs(directions), novelty.axes.T @ novelty.axes
        found.append([file.predictor.vectors, spread.means, novelty.origin, novelty.spread, *axes])
    for before, after in zip(*found, strict=True):
        np.testing.assert_allclose(before, after, atol=1e-3)


def test_pca_is_refused_where_its_axes_are_a_rows_own():
    data = wide((2, 2))
    steps = portable(quick()(components(data))).steps
    axes = np.array([step.weights for step in steps if len(step.sources) > 1])
    assert share_outside(data.X - data.X.mean(axis=0), axes) < 1e-6
    X, y = blobs(rows=120)
    lone = (np.arange(120) == 7)[:, None]
    for exposed in (wide((3, 3)), table(X + 40 * lone, y), table(np.c_[X, lone], y)):
        for model in (quick()(components(exposed, normalize=True)), quick(components)(exposed)):
            with pytest.raises(ValueError, match="without PCA"):
                as_exported(model)
    assert as_exported(quick()(components(table(X, y)))).is_hidden


def renamed(data):
    job = DiscreteVariable("work", JOBS, Identity(data.domain["job"]))
    return with_columns(data, *data.domain[:4], job)


@pytest.mark.parametrize(
    ("before", "within"),
    [
        (None, ()),
        (Impute(), ()),
        (Normalize(), ()),
        (renamed, ()),
        (None, (Continuize(multinomial_treatment=Continuize.AsOrdinal),)),
        (None, (Impute(), Continuize(), Normalize())),
    ],
)
def test_a_rare_category_is_not_named_and_counts_as_unknown(before, within):
    raw = people(DiscreteVariable("job", JOBS))
    data = before(raw) if before else raw
    model = quick(*within)(data)
    exported = as_exported(model)
    for text in (checked_python(exported, False), checked_page(exported, False)):
        assert "baker" in text and "astronaut" not in text and "diver" not in text
    assert "astronaut" in python_text(model, True)

    rows = rows_of(data if before is renamed else raw)
    answers = answer_rows(portable(exported), [*rows, rows[0] | {"job": None, "work": None}])
    given = np.array([list(each["probabilities"].values()) for each in answers])
    np.testing.assert_allclose(given[:-1], exported(data, exported.Probs), atol=1e-5)
    assert np.abs(given[:-1] - model(data, model.Probs)).mean() < 0.05
    assert np.allclose(given[0], given[-1], atol=1e-5)


def test_categories_of_two_rows_are_refused_and_those_of_three_can_be_tested():
    data = people(DiscreteVariable("job", [f"job {k}" for k in range(150)]))
    with data.unlocked():
        data.X[:, 4] = np.arange(150) // 2
    unused = checked_python(as_exported(quick(group_by=None)(data)), False)
    assert "job 7" not in unused
    by_class = np.argsort(data.Y, kind="stable")
    with data.unlocked():
        data.X[by_class, 4] = np.arange(150) // 2
    with pytest.raises(ValueError, match="No category of 'job'"):
        as_exported(quick(group_by=None)(data))
    with data.unlocked():
        data.X[by_class, 4] = np.arange(150) // 3
    assert as_exported(quick(group_by=None)(data)).validation.tested_rows == 150


def test_the_common_categories_keep_their_earlier_names():
    raw = people(DiscreteVariable("job", JOBS))
    job = DiscreteVariable("job", tuple("ABCDE"), Lookup(raw.domain["job"], np.arange(5.0)))
    exported = without_rows(quick()(with_columns(raw, *raw.domain[:4], job)))
    text = checked_python(exported, False)
    assert "baker" in text and "astronaut" not in text


def test_a_rare_spelling_is_read_as_the_file_reads_it():
    data = people(DiscreteVariable("job", ("Baker", *JOBS[1:])))
    exported = without_rows(quick()(data))
    (answer,) = answer_rows(portable(exported), rows_of(data[:1]))
    assert answer["probabilities"]["a"] == pytest.approx(exported(data, 1)[0, 0], abs=1e-5)


def test_rare_categories_that_became_numbers_before_training_are_refused():
    data = people(DiscreteVariable("job", JOBS))
    with pytest.raises(ValueError, match="'job' may have categories of under three rows"):
        as_exported(quick()(Continuize()(data)))
    assert as_exported(quick()(Continuize()(Table("titanic")[::10]))).validation
