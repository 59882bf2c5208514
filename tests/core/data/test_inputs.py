"""Columns of categories, and what scikit-learn's own tools hand to the classifier."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import KFold

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from tests.helpers.data import blobs, planted

COLOURS = np.array(["red", "green", "blue", "grey"])


def coloured(dtype, values=COLOURS):
    random, kind = np.random.default_rng(0), np.arange(120) % 4
    frame = pd.DataFrame(random.normal(size=(120, 3)), columns=["a", "b", "c"])
    frame.insert(1, "colour", pd.Series(values[kind]).astype(dtype))
    return frame, kind % 2


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("category", COLOURS), ("category", np.arange(4)), (object, COLOURS), ("string", COLOURS)],
)
def test_a_column_of_categories_is_one_feature(dtype, values):
    frame, y = coloured(dtype, values)
    given = frame.copy()
    classifier = PerPairSFSClassifier(max_features=1).fit(frame, y)
    assert classifier.named_subsets_ == {(0, 1): ("colour",)}
    assert classifier.feature_importances_.tolist() == [0, 1, 0, 0]
    assert classifier.score(frame, y) == 1
    pd.testing.assert_frame_equal(frame, given)


def test_categories_are_matched_by_value_and_a_new_one_is_unknown():
    frame, y = coloured("category")
    classifier = PerPairSFSClassifier().fit(frame, y)
    new = frame[:4].assign(colour=pd.Categorical(["grey", "blue", "pink", None]))
    new.iloc[3, [0, 2, 3]] = new.iloc[2, [0, 2, 3]]
    probabilities = classifier.predict_proba(new)
    assert probabilities[:2].argmax(axis=1).tolist() == [1, 0]
    np.testing.assert_array_equal(probabilities[2], probabilities[3])
    with pytest.raises(ValueError, match="feature names"):
        classifier.predict(frame[["a"]])


def test_options_count_the_users_columns():
    frame, y = coloured("category")
    options = {"fixed_features": np.array([2]), "feature_groups": [[2, 3]], "max_features": 2}
    assert PerPairSFSClassifier(**options).fit(frame, y).subsets_ == {(0, 1): (2, 3, 1)}


def test_numbers_with_a_stray_word_are_no_categories():
    frame, y = coloured(object, np.array(["1.5", "2.5", "3", "high"]))
    with pytest.raises(ValueError, match="'high'"):
        PerPairSFSClassifier().fit(frame, y)


@pytest.mark.parametrize(
    "selector",
    [RFE(PerPairSFSClassifier(), n_features_to_select=3), SelectFromModel(PerPairSFSClassifier())],
    ids=["RFE", "SelectFromModel"],
)
def test_scikit_learns_selectors_keep_the_planted_features(selector):
    X, y, _ = planted(classes=3, noise=4)
    assert selector.fit(X, y).get_support(indices=True).tolist() == [0, 1, 2]


def test_masks_split_as_row_numbers_do():
    X, y = blobs(shift=0.7)
    numbers = list(KFold(3).split(X))
    masks = [[np.isin(range(90), part) for part in split] for split in numbers]
    one, other = (PerPairSFSClassifier(cv=cv).fit(X, y).predict_proba(X) for cv in (numbers, masks))
    np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("test", [[90], [-1], [0.5], [True] * 89, 3], ids=lambda t: str(t)[:6])
def test_a_split_that_names_no_rows_of_the_table_is_refused(test):
    with pytest.raises(ValueError, match="cv must"):
        PerPairSFSClassifier(cv=[(range(10, 80), test)]).fit(*blobs())


def test_numpys_numbers_are_stored_as_given():
    options = PerPairSFSClassifier(cv=np.int64(3)).fit(*blobs()).ensemble_.options
    assert options.cv == 3
