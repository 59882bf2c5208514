"""Suspect labels, on tables whose wrong labels are known."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.suspects import suspect_labels, suspects_among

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
    assert len({each.name for each in twice.domain.metas}) == 6
