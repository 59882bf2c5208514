"""Rows that belong together: finding them, keeping them together, and scoring by them."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, StringVariable, Table
from Orange.evaluation import CA, CrossValidationFeature
from Orange.preprocess.preprocess import Preprocess
from sklearn.model_selection import GroupKFold

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.subjects import find_grouping, group_labels, grouping_name
from orangecontrib.pairsvm.tables.testing import with_folds
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
from scripts.headless import example, opened
from scripts.subjects import simulate
from tests.helpers import widget_case
from tests.helpers.data import blobs, load, table
from tests.helpers.tables import bare, with_column


def same_groups(first, second):
    first, second = np.asarray(first), np.asarray(second)
    return np.array_equal(first[:, None] == first, second[:, None] == second)


@pytest.mark.parametrize("kind", ["text", "category", "number"])
@pytest.mark.parametrize("name", ["subject", "Patient_ID", "sample", "개체"])
@pytest.mark.parametrize(
    ("repeats", "classes", "signal"), [(10, 3, 1.2), (6, 3, 0), (6, 6, 0), (2, 2, 1)]
)
def test_subjects_are_found(kind, name, repeats, classes, signal):
    data = simulate(repeats=repeats, classes=classes, signal=signal)
    data = with_column(bare(data), name, data.metas[:, 0], kind)
    assert find_grouping(data) == name
    assert find_grouping(data[np.arange(len(data)) % 7 > 0]) == name  # as in a fold


def test_few_subjects_or_subjects_in_every_class_need_a_telling_name():
    few, glass = simulate(subjects=6, repeats=40), load("glass")
    for data, labels in ((bare(few), few.metas[:, 0]), (glass, np.arange(214) % 20)):
        assert find_grouping(with_column(data, "Patient no.", labels)) == "Patient no."
        assert find_grouping(with_column(data, "day", labels)) is None


def test_of_patients_their_samples_and_their_ages_the_patients_are_taken():
    data, row = bare(simulate(repeats=12)), np.arange(288)
    for name, labels in {"age": row // 12 % 12, "sample": row // 3, "patient": row // 12}.items():
        data = with_column(data, name, labels)
    assert find_grouping(data) == "patient"


def harmless_columns():
    y, row = load("iris").Y, np.arange(150)
    return {
        "the class again": ("subject", y),
        "a finer class": ("origin", 2 * y + row % 2),
        "a much finer class": ("origin", 4 * y + row % 4),
        "many subtypes": ("subtype", row // 5),
        "a few batches": ("run", row % 4),
        "many batches": ("run", row % 25),
        "the number of a repeat": ("sample", row % 10),
        "a unique name": ("patient", row),
        "a name that is unique but for slips": ("name", np.where(row % 30, row, row + 1)),
        "one value": ("patient", row * 0),
    }


@pytest.mark.parametrize("kind", ["text", "category", "number"])
@pytest.mark.parametrize("case", harmless_columns())
def test_other_columns_do_no_harm(case, kind):
    iris, learner = load("iris"), PerPairSFSLearner(n_jobs=1)
    data = with_column(iris, *harmless_columns()[case], kind)
    assert find_grouping(data) is None
    if kind == "text":
        np.testing.assert_array_equal(learner(data)(iris, 1), learner(iris)(iris, 1))


@pytest.mark.parametrize("name", ["zoo", "brown-selected"])
def test_the_names_in_oranges_own_tables_are_no_groups(name):
    assert find_grouping(Table(name)) is None


def test_names_are_read_as_typed_and_unknown_ones_stand_alone():
    names = np.array(["P1", "p1 ", "", "P2", "", "P2"], object)
    data = load("iris")[:6].add_column(StringVariable("text"), names, to_metas=True)
    data = data.add_column(ContinuousVariable("number"), [7, 7, np.nan, 8, np.nan, 8])
    for name in ("text", "number"):
        assert same_groups(group_labels(data, name), [0, 0, 1, 2, 3, 2])


@pytest.mark.parametrize(
    ("name", "kind"), [("subject", "category"), ("Sample name", "category"), ("ID", "number")]
)
def test_names_that_were_read_as_a_feature_are_kept_together_and_not_learnt_from(name, kind):
    data = simulate()
    model = PerPairSFSLearner()(with_column(bare(data), name, data.metas[:, 0], kind, meta=False))
    assert model.group_by == name
    np.testing.assert_array_equal(model(bare(data), 1), PerPairSFSLearner()(data)(data, 1))


def test_a_feature_that_only_looks_like_names_gets_a_stricter_test():
    """Its rows are no more alike than others of their class."""
    data = with_column(table(*blobs(rows=150)), "tree", np.arange(150) % 30, "category", meta=False)
    assert find_grouping(data) is None
    assert ("tree",) in [each.names for each in PerPairSFSLearner().held_out(data).stricter]
    assert not PerPairSFSLearner(group_by="tree").held_out(data).stricter


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nobody", "no such column"), ("condition", "the target"), ("site", "same value")],
)
def test_a_column_that_cannot_keep_rows_together(name, cause):
    with pytest.raises(ValueError, match=f"(?s){cause}.*Keep together"):
        PerPairSFSLearner(group_by=name)(with_column(simulate(), "site", np.zeros(240)))


def test_an_empty_name_is_no_column():
    assert [grouping_name(simulate(), name) for name in ("", "auto")] == [None, "subject"]


def test_keeping_subjects_together_predicts_new_subjects_better():
    def accuracy(seed, **keywords):
        new = simulate(100 + seed, subjects=150, repeats=2)
        return np.mean(PerPairSFSLearner(**keywords)(simulate(seed))(new) == new.Y)

    together, apart = (np.mean([accuracy(s, group_by=g) for s in range(5)]) for g in ("auto", None))
    assert together > max(0.57, apart + 0.1)


def test_subjects_without_a_signal_show_no_skill():
    model = PerPairSFSLearner()(simulate(repeats=6, signal=0))
    counts = sum(pair.whole.confusion for pair in model.ensemble.pairs)
    assert np.trace(counts) / counts.sum() < 0.7


def test_a_splitter_gets_the_groups():
    data, learner = simulate(), PerPairSFSLearner(cv=GroupKFold(3))
    expected = PerPairSFSClassifier(cv=GroupKFold(3)).fit(data.X, data.Y, groups=data.metas[:, 0])
    np.testing.assert_allclose(learner(data)(data, 1), expected.predict_proba(data.X))


class DropRows(Preprocess):
    def __call__(self, data):
        return data[data.X[:, 0] > -1][::-1]


def test_groups_follow_their_rows_when_others_are_dropped():
    data = simulate()
    with data.unlocked():
        data.Y[::7], data.X[:, 1] = np.nan, np.arange(240) // 10
    fit = PerPairSFSClassifier.fit
    with patch.object(PerPairSFSClassifier, "fit", autospec=True, side_effect=fit) as spy:
        PerPairSFSLearner(DropRows(), selection="none")(data)
    assert len(spy.call_args.args[1]) < 200
    assert same_groups(spy.call_args.kwargs["groups"], spy.call_args.args[1][:, 1])


@given(st.lists(st.integers(1, 9), min_size=2, max_size=40), st.integers(2, 4))
def test_folds_split_no_group_and_share_out_each_class(sizes, classes):
    subject = np.repeat(np.arange(len(sizes)), sizes)
    data = with_column(table(subject[:, None], subject % classes), "subject", subject)
    folded = with_folds(data, "subject")
    folds = folded.get_column(folded.domain.metas[0])
    assert len(set(zip(subject, folds, strict=True))) == len(sizes)
    assert len(set(folds)) == min(5, len(sizes))
    for kind in np.unique(data.Y):
        assert len(set(folds[kind == data.Y])) == min(5, len(set(subject[kind == data.Y])))


def test_rows_without_a_class_stay_with_their_subject_and_do_not_upset_the_folds():
    subject = np.arange(200) // 10
    data = with_column(table(subject[:, None], subject < 5), "subject", subject).copy()
    with data.unlocked():
        data.Y[::10] = np.nan
    folds = with_folds(data, "subject").get_column("Fold by subject")
    assert len(set(zip(subject, folds, strict=True))) == 20
    assert len(set(folds[subject < 5])) == 5


@pytest.mark.parametrize(("name", "chosen"), [("Patient", "auto"), ("ward", "ward")])
def test_every_fold_of_data_with_folds_groups_as_the_widget_did(name, chosen):
    """Nothing but the whole table, or the user, shows that these twelve are subjects."""
    data = with_column(table(*blobs(rows=120)), name, np.arange(120) % 12, "category", meta=False)
    folded = PerPairSFSLearner(group_by=chosen).settled(data).with_folds()
    validation = CrossValidationFeature(feature=folded.domain.metas[0], store_models=True)
    models = validation(folded, [PerPairSFSLearner(selection="none")]).models[:, 0]
    assert [(model.group_by, len(model.features)) for model in models] == [(name, 4)] * 5


def test_a_fold_with_one_group_has_nothing_to_keep_together():
    folded = with_folds(with_column(load("iris"), "site", np.arange(150) % 2), "site")
    assert (find_grouping(folded), find_grouping(folded[::2])) == ("site", None)


class TestKeepTogether(widget_case.WidgetCase):
    def test_the_widget_says_which_column_it_took_and_can_be_overruled(self):
        widget = self.create_widget(OWPerPairSVM, {"selection": "none"})
        box = widget.controls.group_by
        self.feed(widget.Inputs.data, with_column(simulate(), "day", np.arange(240) % 8))
        assert box.currentText() == "Automatic: subject"
        assert "'subject' are kept together: 24 groups" in self.messages(widget)
        for choice, name in (("Automatic: subject", "subject"), ("Nothing", None), ("day", "day")):
            box.setCurrentText(choice)
            assert self.result(widget.Outputs.model).group_by == name
            folded = self.result(widget.Outputs.folded_data)
            # Left open, the subjects are a question, and the folds are the stricter ones.
            assert folded.domain.metas[0].name == f"Fold by {name or 'subject'}"
        widget.create_report_html()
        assert "Rows of one &#x27;day&#x27;" in widget.report_html

        self.feed(widget.Inputs.data, simulate())
        assert box.currentText() == "day"
        assert "no such column" in self.messages(widget)
        assert self.result(widget.Outputs.folded_data) is None

    def test_the_widget_says_when_it_leaves_out_a_feature_or_goes_by_the_start_of_ids(self):
        widget, data = self.create_widget(OWPerPairSVM, {"selection": "none"}), simulate(repeats=3)
        self.feed(widget.Inputs.data, with_column(bare(data), "cow", data.metas, "number", False))
        assert self.result(widget.Outputs.model).left_out == "cow"
        assert "'cow' was taken to name subjects" in str(widget.Warning.guessed)
        for choice, features in (("cow", 12), ("Nothing", 13)):
            widget.controls.group_by.setCurrentText(choice)
            model = self.result(widget.Outputs.model)
            assert (model.left_out, len(model.features)) == (None, features)
            assert "was taken" not in self.messages(widget)

        ids = np.array([f"m{row // 3}_{row % 3}" for row in range(72)], object)
        self.feed(widget.Inputs.data, bare(data).add_column(StringVariable("id"), ids, True))
        widget.controls.group_by.setCurrentText("id")
        assert "the same part of 'id' are kept together: 24 groups" in self.messages(widget)


def test_the_example_scores_by_subject():
    with opened(example("5-subjects")) as workflow:
        assert workflow.errors() == []
        np.testing.assert_allclose(workflow["Simulated Subjects"].data.X, simulate().X)
        scores = {}
        for title in ("Score by Row", "Score by Subject"):
            slots = workflow[title].learners.values()
            results = {slot.learner.name: slot.results.value for slot in slots}
            own = results["Per-Pair SFS OVO SVM"]
            subjects = own.data.get_column("subject")[own.row_indices]
            is_split = sum(len(set(subjects[fold])) for fold in own.folds) > 24
            scores[is_split] = CA(own)[0], CA(results["kNN"])[0]
        assert scores[True][1] > scores[True][0] + 0.1
        assert scores[False][0] > scores[False][1] + 0.1
