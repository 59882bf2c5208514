"""Suspect labels, on tables whose wrong labels are known."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.pairsvm.comparison import suspect_labels
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panel import PanelLearner
from orangecontrib.pairsvm.tables.suspects import suspects_among

KIND = DiscreteVariable("kind", values=("unused", "a", "b", "c"))
FEATURES = [ContinuousVariable("x"), ContinuousVariable("y")]


def clouds(*sizes):
    classes = np.repeat(np.arange(1.0, len(sizes) + 1), sizes)
    X = np.random.default_rng(0).normal(size=(len(classes), 2)) + 8 * classes[:, None]
    return X, classes


def table(X, classes):
    return Table.from_numpy(Domain(FEATURES, KIND), X, classes)


@pytest.mark.parametrize("learner", [PerPairSFSLearner(n_jobs=1), LogisticRegressionLearner()])
def test_flipped_labels_come_first_with_their_true_class(learner):
    X, classes = clouds(50, 50)
    classes[[3, 70, 9]] = 2, 1, np.nan
    data, shares = table(X, classes), []
    ranked = suspect_labels(data, learner, lambda share, _: shares.append(share))
    assert sorted(ranked.ids) == sorted(np.delete(data.ids, 9))
    assert (np.diff(ranked.get_column("Probability of own class")) >= 0).all()
    found = suspects_among(ranked)
    likelier = dict(zip(found.ids, found.get_column("Likelier class"), strict=True))
    assert likelier == {data.ids[3]: 1, data.ids[70]: 2}
    assert sorted(found.get_column("Row")) == [4, 71]
    assert shares[-1] == 1


def test_every_row_of_a_large_table_is_tested():
    ranked = suspect_labels(table(*clouds(1500, 1500)), LogisticRegressionLearner())
    assert (ranked.get_column("Probability of own class") > 0.5).sum() == 3000
    assert len(suspects_among(ranked)) == 0


@pytest.mark.parametrize("sizes", [(40, 1), (40, 40, 1), (40, 40, 3)])
def test_a_tiny_class_is_not_suspect(sizes):
    ranked = suspect_labels(table(*clouds(*sizes)), KNNLearner(15))
    assert len(ranked) == sum(sizes)
    assert ranked.Y[-1] == len(sizes)
    assert len(suspects_among(ranked)) == 0


@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rare_class_is_accused_no_more_often_than_a_common_one(shift, class_weight):
    accused, classes = np.zeros(3), np.repeat([1.0, 2.0], [570, 30])
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(600, 2)) + shift * classes[:, None]
        learner = PerPairSFSLearner(n_jobs=1, selection="none", class_weight=class_weight)
        found = suspects_among(suspect_labels(table(X, classes), learner))
        accused += np.bincount(found.Y.astype(int), minlength=3)
    assert accused[2] / 150 <= accused[1] / 2850 + 0.03 < 0.06


def test_a_common_class_is_not_accused_for_lying_near_a_rare_one():
    classes = np.repeat([1.0, 2.0], [1900, 100])
    X = np.random.default_rng(0).normal(size=(2000, 2)) + [1.5, 0] * classes[:, None]
    # By Bayes' rule, a right label of the common class is hardly ever that doubtful.
    assert (
        sum(suspects_among(suspect_labels(table(X, classes), LogisticRegressionLearner())).Y == 1)
        <= 2
    )


def test_a_panel_keeps_together_what_its_learner_does_and_can_be_cancelled():
    cages = (np.arange(60) % 6).astype(str)
    data = table(*clouds(30, 30)).add_column(StringVariable("cage"), cages)
    chooser = PanelLearner(PerPairSFSLearner(group_by="cage"), max_features=1)
    assert all(not {*train % 6} & {*test % 6} for train, test in chooser.held_out(data).folds)
    shares = []
    with pytest.raises(ZeroDivisionError):
        suspect_labels(data, chooser, lambda share, _: shares.append(share) or 1 / 0)
    assert shares[0] < 0.2  # within the first fold


def test_a_subject_does_not_vouch_for_itself():
    X, classes = clouds(15, 15)
    classes[0] = 2
    X = X.repeat(4, axis=0) + np.random.default_rng(1).normal(0, 0.001, (120, 2))
    subjects = np.array([[f"s{k // 4}"] for k in range(120)], dtype=object)
    domain = Domain(FEATURES, KIND, [StringVariable("subject")])
    data = Table.from_numpy(domain, X, classes.repeat(4), subjects)
    assert set(data.ids[:4]) <= set(suspects_among(suspect_labels(data, KNNLearner(1))).ids)


def test_its_own_output_gets_new_columns():
    learner = LogisticRegressionLearner()
    twice = suspect_labels(suspect_labels(table(*clouds(20, 20)), learner), learner)
    assert len({each.name for each in twice.domain.metas}) == 8
