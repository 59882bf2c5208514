import joblib
import numpy as np
from distributed import Client, LocalCluster, get_task_stream

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from tests.helpers.data import planted


def test_a_dask_cluster_gives_the_same_model_as_threads():
    X, y, _ = planted(classes=3, noise=2)
    on_threads = PerPairSFSClassifier(n_jobs=2).fit(X, y)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without an address of its own, the scheduler's status page would listen on all interfaces.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, **local) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as tasks,
        joblib.parallel_config(backend="dask"),
    ):
        on_dask = PerPairSFSClassifier(n_jobs=-1).fit(X, y, progress_callback=lambda *_: None)
    assert tasks.data
    assert on_dask.subsets_ == on_threads.subsets_
    np.testing.assert_allclose(on_dask.predict_proba(X), on_threads.predict_proba(X))
