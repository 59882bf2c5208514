"""No fit is made twice, and the folds' models are kept no longer than needed."""

import gc
import pickle
from contextlib import contextmanager
from unittest.mock import patch

from orangecontrib.pairsvm import PerPairSFSLearner, PerPairSFSModel, export_page
from orangecontrib.pairsvm.core import classifier
from orangecontrib.pairsvm.learner import held_out_of
from orangecontrib.pairsvm.tables.suspects import ranked_labels
from tests.helpers.data import blobs, table


@contextmanager
def counting_fits():
    with patch.object(classifier, "train", wraps=classifier.train) as train:
        yield train


def live_models():
    gc.collect()
    return sum(type(each) is PerPairSFSModel for each in gc.get_objects())


def test_validation_suspects_and_exports_share_six_fits(tmp_path):
    data, before = table(*blobs()), live_models()
    with counting_fits() as train:
        model = PerPairSFSLearner(n_jobs=1).validated(data)
        assert live_models() == before + 6
        assert len(ranked_labels(held_out_of(model), data)) == len(data)
        export_page(model, tmp_path / "one.html")
        export_page(model.adjusted(costs={"c0": 3}), tmp_path / "other.html")
    assert train.call_count == 6
    assert live_models() == before + 1


def test_suspects_of_a_long_table_fit_only_the_folds_that_validation_spared():
    data = table(*blobs(rows=3000, features=2, shift=5))
    with counting_fits() as train:
        model = PerPairSFSLearner(n_jobs=1, selection="none", search_rows=100).validated(data)
        assert train.call_count == 3
        ranked_labels(held_out_of(model), data)
    assert train.call_count == 6


def test_a_saved_model_holds_no_record():
    model = PerPairSFSLearner(n_jobs=1).validated(table(*blobs()))
    assert pickle.loads(pickle.dumps(model)).held_out is None
    assert pickle.dumps(model).count(b"checksum") == 1
