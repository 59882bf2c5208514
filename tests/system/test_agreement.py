"""Features in combination: every form of a model gives the same answers, or is refused by name."""

import json
import os
import pickle
import runpy

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.pairsvm.export import export_page, export_python
from orangecontrib.pairsvm.panel import PanelLearner
from tests.exporting.test_carrying import quick, rows_of
from tests.exporting.test_web_page_answers import ask, browser  # noqa: F401
from tests.helpers.steps import STEPS

SEEDS = range(*json.loads(os.environ.get("AGREEMENT_SEEDS", "[24]")))
LABELS = [("no", "yes"), ("1", "2", "3", "n.d."), ("typical ang", "atypical ang", "Größe", "none")]
OPTIONS = [
    {},
    {"kernel": "linear"},
    {"kernel": "laplacian", "decoding": "vote"},
    {"decoding": "dag"},
    {"coding": "ova"},
    {"coding": "ecoc"},
    {"class_weight": "balanced"},
    {"selection": "per_pair", "max_features": 2},
]
# The only steps that may be refused, and the name that a refusal must give.
REFUSED = {"discretize": "Discretize", "swapped": "Edit Domain", "retyped": "Edit Domain"}
# And those after which rows may not be hidden. The exact model must then still be exported.
UNHIDDEN = {"pca": "PCA", "merged": "merged in Edit Domain"} | dict.fromkeys(
    ("indicators", "first as base", "ordinal", "normalized ordinal"), "Continuize"
)
# Orange's own code fails on a weighted table.
NO_WEIGHTS = {"normalize", "span", "impute", "distinct value", "pca", "choose", "discretize"}


def pick(random, choices):
    return list(choices)[random.integers(len(choices))]


def drawn_table(random, may_weigh):
    """Its first half is for training."""
    rows, classes = 2 * pick(random, (48, 72)), random.integers(2, 5)
    subjects = np.arange(rows) // pick(random, (1, 3))
    y = subjects % classes
    signal = random.normal(size=(classes, 7))[y] * 1.5 + random.normal(size=(rows, 7))
    columns = [ContinuousVariable(name) for name in ("mass", "dose", "count", "level")]
    X = [signal[:, 0], 4e4 + 900 * np.exp(signal[:, 1] / 2), np.digitize(signal[:, 2], [-1, 0, 1])]
    X.append(np.where(random.random(rows) < pick(random, (0, 0.08)), -999, signal[:, 3] / 100))
    for at, labels in enumerate(LABELS[: random.integers(4)]):
        cuts = np.quantile(signal[:, 4 + at], np.sort(random.uniform(0.02, 0.9, len(labels) - 1)))
        columns.append(DiscreteVariable(f"kind {at}", labels))
        X.append(np.digitize(signal[:, 4 + at], cuts))
    X = np.column_stack(X).astype(float)
    X[random.random(X.shape) < pick(random, (0, 0.03, 0.15))] = np.nan
    target = DiscreteVariable("class", tuple("abcde"[: classes + random.integers(2)]))
    names = np.array([[f"s{subject}"] for subject in subjects], object)
    weights = random.uniform(0.5, 3, rows) if may_weigh and random.random() < 0.5 else None
    data = Table.from_numpy(
        Domain(columns, target, [StringVariable("subject")]), X, y, names, weights
    )
    return data[: rows // 2], data[rows // 2 :]


def drawn_model(random, data, steps):
    """The first steps come as widgets before the learner, and the others as its preprocessors."""
    upstream = random.integers(len(steps) + 1)
    for name in steps[:upstream]:
        data = STEPS[name](data)
    learner = quick(*(STEPS[name] for name in steps[upstream:]), **pick(random, OPTIONS))
    if upstream == len(steps) and random.random() < 0.3:
        learner = PanelLearner(learner, max_features=2)
    model = learner.validated(data) if random.random() < 0.3 else learner(data)
    names = model.class_names
    shares = dict(zip(names, random.uniform(0.1, 1, len(names)), strict=True))
    costs = {pick(random, names): pick(random, (3, 50))}
    adjustment = pick(random, [(), (shares,), (None, costs), (shares, costs)])
    return model.adjusted(*adjustment) if adjustment else model


def exported_or_refused(model, path, exact, steps):
    names = REFUSED if exact else REFUSED | UNHIDDEN
    try:
        return export_python(model, path, exact)
    except ValueError as refusal:
        assert any(names[step] in str(refusal) for step in steps if step in names), steps
        assert not path.exists()
        return None


def assert_agree(answers, model, data):
    values, expected = model(data, model.ValueProbs)
    expected = expected[:, model.classes]
    given = [[each["probabilities"][name] for name in model.class_names] for each in answers]
    np.testing.assert_allclose(given, expected, atol=2e-4, rtol=0)
    ranked = np.sort(expected * model.ensemble.predictor.costs)
    decided = np.flatnonzero(ranked[:, -1] > 1.001 * ranked[:, -2])  # or rounding picks
    named = np.array([model.domain.class_var.to_val(each["predicted"]) for each in answers])
    np.testing.assert_array_equal(named[decided], values[decided])


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("seed", SEEDS)
def test_every_form_of_a_model_answers_alike(seed, browser, tmp_path):  # noqa: F811
    random = np.random.default_rng(seed)
    steps = [list(STEPS)[seed % len(STEPS)], pick(random, STEPS)][
        : pick(random, (0, 1, 1, 1, 2, 2))
    ]
    steps = list(dict.fromkeys(steps))
    training, new = drawn_table(random, not NO_WEIGHTS & set(steps))
    model, exact = drawn_model(random, training, steps), random.random() < 0.5
    loaded = pickle.loads(pickle.dumps(model))
    for theirs, ours in zip(*(m(new, m.ValueProbs) for m in (loaded, model)), strict=True):
        np.testing.assert_allclose(theirs, ours, atol=1e-9)

    given = pick(random, (model, loaded)) if exact else model
    exported = exported_or_refused(given, tmp_path / "model.py", exact, steps)
    if exported is None and not exact:
        exported = exported_or_refused(given, tmp_path / "model.py", exact := True, steps)
    if exported is None:
        return
    export_page(exported, tmp_path / "model.html", exact)
    browser.get((tmp_path / "model.html").as_uri())
    file = runpy.run_path(str(tmp_path / "model.py"))
    # As the help says, a word in a column of numbers is refused, and is to be left out.
    numeric = {field.name for field in file["MODEL"].fields if not field.categories}
    rows = [
        {name: None if cell == "n.d." and name in numeric else cell for name, cell in row.items()}
        for row in rows_of(new)
    ]
    assert_agree(file["predict"](rows), exported, new)
    assert_agree(file["predict"](rows), pickle.loads(pickle.dumps(exported)), new)
    assert_agree(ask(browser, "pairsvm.predict(rows)", rows), exported, new)
