"""Whether PCA's axes, which a file must hold exactly, each rest on enough rows to hide them."""

import numpy as np
from Orange.data import Domain

from ..core.hiding.groups import FEWEST
from ..model import PerPairSFSModel
from ..tables.columns import dense, projection_of, rescaling, trail, transformed


def axes_expose_a_row(model: PerPairSFSModel) -> bool:
    """As an outlier's axis does, or as many axes as rows, or a yes/no column with a lone row."""
    made = (each for column in model.domain.attributes for each in trail(column))
    if not (components := [each for each in dict.fromkeys(made) if projection_of(each)]):
        return False
    assert model.original_data is not None
    scores = np.nan_to_num(dense(transformed(model.original_data, Domain(components)).X))
    leverages = np.square(np.linalg.qr(scores - scores.mean(axis=0))[0]).sum(axis=1)
    # Upstream of the learner, the columns' means are all that is left of the rows.
    projection = projection_of(components[0])
    offsets, factors = np.array([rescaling(v) for v in projection.pre_domain.attributes]).T
    ones = (projection.mean_ / factors + offsets) * projection.n_samples_
    fewer = np.minimum(ones, projection.n_samples_ - ones)
    return bool(leverages.max() > 1 / FEWEST or np.isin(fewer.round(6), range(1, FEWEST)).any())
