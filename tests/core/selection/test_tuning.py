"""Tables of a few categories, whose rows repeat as trials."""

import numpy as np
from Orange.classification import TreeLearner
from Orange.data import Table
from Orange.evaluation import CA, CrossValidation

from orangecontrib.pairsvm.learner import PerPairSFSLearner


def test_titanic_scores_about_as_a_tree_does():
    titanic, learners = Table("titanic"), [PerPairSFSLearner(n_jobs=1), TreeLearner()]
    scores = [CA(CrossValidation(k=5, random_state=seed)(titanic, learners)) for seed in range(4)]
    ours, tree = np.transpose(scores)
    assert ours.min() >= 0.78
    assert ours.mean() >= tree.mean() - 0.005
