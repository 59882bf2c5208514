"""One record answers a table, and one function leads back to the user's units."""

from unittest.mock import patch

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Discretize, Impute, Normalize, impute

from orangecontrib.pairsvm.explanation.explained import ExplainedRows
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.columns import in_units_of


def test_a_table_is_encoded_once_to_explain_it():
    iris = Table("iris")
    model = PerPairSFSLearner.paper(max_features=1, n_jobs=1)(iris[::2])
    with patch.object(model, "data_to_model_domain", wraps=model.data_to_model_domain) as encode:
        rows = ExplainedRows(model, iris, lambda *_: None)
    assert encode.call_count == 1
    assert rows.learnt[::2].all()
    right = model(iris) == iris.Y
    assert rows.new.test.accuracy.value == pytest.approx(right[~rows.learnt].mean())


def test_rescaling_is_undone_back_to_any_source():
    iris = Table("iris")
    first = Normalize()(iris)
    last = Normalize(norm_type=Normalize.NormalizeBySpan)(Impute(impute.Random())(first))
    for table in (iris, first):
        restored = in_units_of(table.domain[0], last.domain[0], last.X[:, 0])
        assert restored == pytest.approx(table.X[:, 0])
    assert np.isnan(in_units_of(iris.domain[0], Discretize()(iris).domain[0], [0, 1])).all()
