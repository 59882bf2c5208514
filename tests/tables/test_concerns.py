"""Scores that may flatter: the screens, the stricter tests, and where their figures are stated."""

import pickle
from functools import cache
from html import unescape
from unittest.mock import patch

import numpy as np
import pytest
from Orange.data import Table, TimeVariable

from orangecontrib.pairsvm.core import classifier
from orangecontrib.pairsvm.export import export_page
from orangecontrib.pairsvm.featuremap import model_text, pair_text
from orangecontrib.pairsvm.featuremap.methods import methods
from orangecontrib.pairsvm.featuremap.summary import Summary
from orangecontrib.pairsvm.learner import NEIGHBOURS, SYNTHETIC, PerPairSFSLearner
from orangecontrib.pairsvm.panels import advice
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner
from orangecontrib.pairsvm.panels.review import PanelReview
from orangecontrib.pairsvm.tables import flattery
from orangecontrib.pairsvm.tables.phrases import percent
from tests.helpers.data import blobs, load, table
from tests.helpers.flattering import batches, oversampled, series, weak, with_giveaway
from tests.helpers.tables import QUICK, with_column


def learner(**keywords):
    return PerPairSFSLearner(n_jobs=1, selection="none", **QUICK, **keywords)


def screened(data, **keywords):
    return [(each.kind, *each.names) for each in learner(**keywords).held_out(data).stricter]


@pytest.mark.parametrize("how", ["copy", "filled", "partly filled", "category"])
def test_a_giveaway_is_tested_without(how):
    data = with_giveaway(how)
    validation = PerPairSFSLearner(n_jobs=1, selection="none").validated(data).validation
    (stricter,) = validation.stricter
    assert (stricter.kind, stricter.column) == ("giveaway", "x5")
    assert validation.accuracy.value > 0.85
    assert stricter.accuracy.low < 0.65 < stricter.accuracy.high  # the best that the others allow


def test_two_giveaways_do_not_stand_in_for_each_other():
    X, y = weak()
    found = learner().validated(table(np.c_[X, y, 1 - y], y)).validation.stricter
    assert [each.column for each in found] == ["x5", "x6"]


@pytest.mark.parametrize(
    ("make", "kind", "column", "answer"),
    [
        (lambda: with_giveaway("copy"), "giveaway", "x5", {"leave_out": ("x5",)}),
        (series, "order", None, {"group_by": NEIGHBOURS}),
        (batches, "batch", "origin", {"group_by": "origin"}),
        (lambda: batches(kind="text"), "batch", "origin", {"group_by": "origin"}),
        (lambda: batches(meta=False), "batch", "origin", {"group_by": "origin"}),
        (oversampled, "synthetic", None, {"leave_out": (SYNTHETIC,)}),
    ],
)
def test_either_answer_ends_the_question(make, kind, column, answer):
    data = make()
    usual = learner().validated(data).validation
    (stricter,) = usual.stricter
    assert (stricter.kind, stricter.column) == (kind, column)
    assert stricter.test.balanced_accuracy.value < usual.balanced_accuracy.value - 0.2
    strict = learner(**answer).validated(data).validation
    assert (strict.stricter, strict.accuracy) == ([], stricter.accuracy)
    trusted = flattery.question_of(stricter).concern.names
    lenient = learner(trusted=trusted).validated(data).validation
    assert (lenient.stricter, lenient.accuracy) == ([], usual.accuracy)


@pytest.mark.parametrize("signal", [0, 1.2])
def test_the_interval_for_rows_in_order_holds_the_truth(signal):
    held = 0
    for seed in range(20):
        model = learner(group_by=NEIGHBOURS).validated(series(seed, signal=signal))
        new = series(100 + seed, signal=signal, rows=6000)[::3]
        held += (
            model.validation.accuracy.low
            <= np.mean(model(new) == new.Y)
            <= (model.validation.accuracy.high)
        )
    assert held >= 17


def test_rows_that_were_made_up_are_found_after_rounding_too():
    assert screened(oversampled(decimals=2)) == [("synthetic", SYNTHETIC)]


def sorted_by_a_feature():
    random = np.random.default_rng(0)
    size = np.sort(random.normal(size=300))
    X = np.c_[size, size[:, None] + 0.3 * random.normal(size=(300, 5))]
    return table(X, random.integers(2, size=300))


def subjects_in_turn():
    X, y = blobs(rows=40)
    X = X.repeat(8, axis=0) + np.random.default_rng(1).normal(0, 0.2, (320, 4))
    return with_column(table(X, y.repeat(8)), "patient", np.arange(320) // 8)


@pytest.mark.parametrize(
    "make",
    [
        *(lambda name=name: load(name) for name in ("iris", "wine", "car", "ecoli", "vehicle")),
        lambda: Table("heart_disease"),
        lambda: Table("titanic"),
        lambda: Table("zoo"),
        lambda: batches(effect=0),
        lambda: series(memory=0),
        lambda: table(*weak(share=0.02)),
        lambda: table(np.random.default_rng(0).integers(5, size=(600, 4)) + 0.0, weak(rows=600)[1]),
        sorted_by_a_feature,
        subjects_in_turn,
    ],
)
def test_an_ordinary_table_raises_no_concern(make):
    assert screened(make()) == []


def test_a_table_with_no_concern_costs_no_extra_fit():
    with patch.object(classifier, "train", wraps=classifier.train) as train:
        assert learner().validated(load("iris")).validation.stricter == []
    assert train.call_count == 6


def test_a_concern_that_costs_nothing_is_not_told():
    data = series(signal=12)
    assert screened(data) == [("order", NEIGHBOURS)]
    assert learner().validated(data).validation.stricter == []


def test_a_column_of_times_leaves_no_question():
    data = series().add_column(TimeVariable("when"), 3600.0 * np.arange(600), to_metas=True)
    validation = learner().validated(data).validation
    assert "?" not in flattery.caution(validation)
    assert "'when'" in flattery.caution(validation)


@cache
def flattered():
    return learner().validated(with_giveaway("copy"))


def leads(text, validation, figure="accuracy"):
    lower, higher = (
        percent(getattr(each, figure).value) for each in (validation.stricter[0].test, validation)
    )
    return text.index(lower) < text.index("without 'x5'") < text.index(higher)


def test_the_stricter_figure_leads_in_the_map_and_is_saved():
    summary = Summary(pickle.loads(pickle.dumps(flattered())))
    assert leads(model_text.accuracy(summary), flattered().validation)
    assert leads(methods(summary), flattered().validation)
    assert "without 'x5'; otherwise" in pair_text.score(summary.pairs[0])
    assert "Is 'x5' known before the class is?" in model_text.doubt(summary)


def test_it_leads_on_the_page_of_an_adjusted_model(tmp_path):
    exported = export_page(flattered().adjusted({"c1": 0.2}), tmp_path / "page.html")
    text = unescape((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert leads(text[text.index("It was tested on") :], exported.validation)
    assert "Is 'x5' known before the class is?" in text


def test_it_leads_in_feature_panel():
    curve = PanelCurve(PanelLearner(learner(), max_features=2), with_giveaway("copy"))
    first, _ = curve.panels()
    review = PanelReview(curve, first)
    assert first.features == ("x5",)
    assert leads(advice.headline(review)[1], review.validation, "balanced_accuracy")
    assert "Is 'x5' known before the class is?" in advice.context(review)
    assert curve.model(first).validation.stricter[0].column == "x5"
