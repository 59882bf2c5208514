"""What a user would pick instead."""

from functools import partial

import numpy as np
from Orange.base import Learner, Model, SklLearner, SklModel
from Orange.classification import RandomForestLearner, SVMLearner
from Orange.data import Table
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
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


class TunedLogistic(Learner):
    """On z-scores, with C from 0.01 to 100 in tens, by 3-fold grid search."""

    preprocessors = SklLearner.preprocessors

    def fit(self, X: np.ndarray, y: np.ndarray, _weights: None = None) -> Model:
        grid = GridSearchCV(LogisticRegression(max_iter=500), {"C": np.logspace(-2, 2, 5)}, cv=3)
        return SklModel(make_pipeline(StandardScaler(), grid).fit(X, y))


class PlsDa(Learner):
    """Partial least squares on class indicators, with up to 25 components, chosen in 5 folds."""

    preprocessors = SklLearner.preprocessors

    def fit(self, X: np.ndarray, y: np.ndarray, _weights: None = None) -> Model:
        return SklModel(make_pipeline(StandardScaler(), _PlsClassifier()).fit(X, y))


class _PlsClassifier(BaseEstimator):
    def fit(self, X: np.ndarray, y: np.ndarray) -> "_PlsClassifier":
        self.classes_, labels = np.unique(y, return_inverse=True)
        indicators = np.eye(len(self.classes_))[labels]
        splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, labels))
        most = min(25, *(np.linalg.matrix_rank(X[train] - X[train[0]]) for train, _ in splits))
        right = np.zeros(most)
        for train, test in splits:
            pls = PLSRegression(most, scale=False).fit(X[train], indicators[train])
            # Components are nested, so one fit serves every smaller number.
            parts = pls.transform(X[test])[:, None] * pls.y_loadings_
            scores = parts.cumsum(axis=2) + pls.intercept_[:, None]
            right += (scores.argmax(axis=1) == labels[test, None]).sum(axis=0)
        self.pls_ = PLSRegression(right.argmax() + 1, scale=False).fit(X, indicators)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.pls_.predict(X), axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
