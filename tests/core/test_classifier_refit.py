"""A fit changes the whole classifier, or nothing."""

import numpy as np
import pytest
from pandas import DataFrame

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from tests.helpers.data import blobs


def cancel(share, _message):
    if share > 0.5:
        raise KeyboardInterrupt


@pytest.mark.parametrize("was_fitted", [False, True])
@pytest.mark.parametrize(
    ("classes", "callback", "error"), [(2, cancel, KeyboardInterrupt), (1, None, ValueError)]
)
def test_an_unfinished_fit_changes_nothing(was_fitted, classes, callback, error):
    classifier, (X, y) = PerPairSFSClassifier(), blobs()
    if was_fitted:
        classifier.fit(X, y)
    before, other = vars(classifier).copy(), DataFrame({"a": X[:, 0], "b": y.astype(str)})
    with pytest.raises(error):
        classifier.fit(other, 7 + y % classes, progress_callback=callback)
    assert vars(classifier).keys() == before.keys()
    assert all(vars(classifier)[name] is value for name, value in before.items())


def test_a_refit_keeps_nothing_of_the_last_fit():
    X, y = blobs()
    classifier = PerPairSFSClassifier().fit(DataFrame({"a": X[:, 0]}), y % 2).fit(X, y)
    assert not hasattr(classifier, "feature_names_in_")
    fresh = PerPairSFSClassifier().fit(X, y)
    np.testing.assert_array_equal(classifier.predict_proba(X), fresh.predict_proba(X))
