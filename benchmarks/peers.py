"""What a user would pick instead."""

from functools import partial

import numpy as np
from Orange.base import Learner, Model, SklLearner, SklModel
from Orange.classification import RandomForestLearner, SVMLearner
from Orange.data import Table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

orange_svm = partial(SVMLearner, probability=True, max_iter=-1)  # the widget's, with no step limit
forest = partial(RandomForestLearner, n_estimators=100, random_state=0)


def svm_grid(columns: int) -> GridSearchCV:
    return GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": np.array([0.1, 0.3, 1, 3]) / columns})


class TunedSVM(Learner):
    def fit_storage(self, data: Table) -> Model:
        scaled = orange_svm().preprocess(data)
        best = svm_grid(scaled.X.shape[1]).fit(scaled.X, scaled.Y).best_params_
        return orange_svm(**best)(data)


class Boosting(Learner):
    """These settings score over a point higher than scikit-learn's defaults."""

    preprocessors = SklLearner.preprocessors

    def fit(self, X: np.ndarray, y: np.ndarray, _weights: None = None) -> Model:
        trees = HistGradientBoostingClassifier(min_samples_leaf=5, max_features=0.3, random_state=0)
        return SklModel(trees.fit(X, y))
