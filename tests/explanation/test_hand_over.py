import pickle
from dataclasses import replace

import numpy as np
from Orange.classification import ThresholdClassifier
from Orange.data import Table
from Orange.preprocess import Normalize, ProjectPCA

from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.explanation.explained import Verdicts
from orangecontrib.pairsvm.explanation.hand_over import HandOver
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.maps import loaded, summary_of
from tests.helpers.rows import rows_of, validated_glass
from tests.helpers.tables import QUICK, with_all


def test_the_price_holds_on_new_rows():
    data = table(*blobs(rows=4500, shift=0.8))
    model = PerPairSFSLearner(n_jobs=1, selection="none", **QUICK).validated(data[:900])
    sheet, new = HandOver(model, 0.9), data[900:]
    lists = model.plausible(new)
    single = int(sheet.price.removeprefix("In testing, ").partition("%")[0]) / 100
    assert abs(single - np.mean([len(each) == 1 for each in lists])) < 0.05
    for place, (name, _, _, promised, needless) in enumerate(sheet.class_table()[1:]):
        listed = np.array([name in each for each in lists])
        assert abs(listed[place != new.Y].mean() - int(needless[:-1]) / 100) < 0.05
        assert promised == "90%"


def test_a_saved_model_tells_its_recall_and_which_classes_have_no_promise():
    model = pickle.loads(pickle.dumps(validated_glass()))
    sheet, validation = HandOver(model, 0.9), model.validation
    sizes = np.bincount(load("glass").Y[::2].astype(int))
    for place, (name, tested, recall, promised, _) in enumerate(sheet.class_table()[1:]):
        right = np.mean(validation.predicted[validation.actual == place] == place)
        assert (int(tested), recall.split()[0]) == (sizes[place], f"{right:.0%}")
        assert (promised == "nothing") == (sizes[place] < 9)
        assert (name in sheet.price.partition("No promise for")[2]) == (sizes[place] < 9)


def test_a_promise_that_no_class_can_keep_is_not_made():
    (text,) = HandOver(validated_glass(), 0.99).promise_text()
    assert all(fact in text for fact in ("No promise", "any class", "99 tested rows"))


def test_the_columns_are_the_users_own_with_their_training_values():
    heart = Table("heart_disease")
    heart = heart[heart.get_column("chest pain") != 0]
    for steps in ([], [Normalize()]):
        columns = dict(HandOver(with_all(heart, preprocessors=steps), 0.9).column_table())
        assert columns["chest pain"] == ", ".join(heart.domain["chest pain"].values[1:])
        assert columns["age"] == f"{heart.X[:, 0].min():g} to {heart.X[:, 0].max():g}"
    short = fitted("glass", max_features=1)
    needed = [name for name, _ in HandOver(short, 0.9).column_table()[1:]]
    assert set(needed) == {name for subset in short.subsets.values() for name in subset}
    iris = load("iris")
    columns = HandOver(with_all(iris, preprocessors=[ProjectPCA(2)]), 0.9).column_table()
    assert [name for name, _ in columns[1:]] == [v.name for v in iris.domain.attributes]


def test_a_threshold_voids_the_promise():
    model = PerPairSFSLearner(n_jobs=1, **QUICK).validated(table(*blobs(classes=2)))
    sheet = HandOver(ThresholdClassifier(model, 0.05), 0.9)
    assert sheet.promise is None
    assert "connect the Model of Per-Pair SFS OVO SVM" in sheet.price
    assert "Calibrated Learner" not in sheet.price  # it may as well be Calibration Plot's
    assert "right for" not in " ".join(sheet.about())


def test_a_small_wide_class_keeps_its_promise_in_the_verdicts():
    random = np.random.default_rng(0)

    def sample(*sizes):
        y = np.repeat(range(3), sizes)
        return table(
            random.normal(size=(len(y), 5)) * (1 + (y == 2))[:, None] + 3 * np.eye(5)[y], y
        )

    found, unusual = [], []
    for _ in range(4):
        learner = PerPairSFSLearner(n_jobs=1, selection="none", **QUICK)
        model = learner.validated(sample(60, 60, 15))
        rows = rows_of(model, sample(0, 0, 100))
        verdicts = Verdicts(rows, HandOver(model, 0.9).promise)
        found += ["c2" in verdicts.classes(row) for row in range(len(rows.data))]
        unusual += rows.unlike.tolist()
        assert [
            "unusual" in verdicts.text(row) for row in range(len(rows.data))
        ] == rows.unlike.tolist()
        assert f"({rows.unlike.sum()} unusual)" in verdicts.summary
    assert np.mean(unusual) > 0.2
    assert np.mean(found) > 0.85


def test_a_withheld_test_gives_its_cause_on_the_sheet_and_in_the_map():
    model, cause = loaded(validated_glass()), "3 of 5 folds failed."
    empty = Validation.of(model.class_names, [], np.zeros((0, len(model.classes))))
    model.validation = replace(empty, fault=cause)
    assert HandOver(model, 0.9).promise_text() == [cause]
    assert summary_of(model).untested == cause
