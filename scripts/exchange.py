"""Save a model with its answers, or check that saved ones give theirs here.

python -m scripts.exchange save FILE
python -m scripts.exchange open FILE...
"""

import pickle
import sys
from pathlib import Path

import numpy as np
from Orange.data import Table

from orangecontrib.pairsvm.learner import PerPairSFSLearner


def save(path: Path, data: Table) -> None:
    model = PerPairSFSLearner().validated(data)
    assert model.validation.accuracy.value > 0.75
    answers = model.picks, model.plausible(data), model(data, model.Probs).tolist()
    path.write_bytes(pickle.dumps((model, *answers)))


def check(path: Path, data: Table) -> None:
    model, picks, plausible, probabilities = pickle.loads(path.read_bytes())
    np.testing.assert_allclose(model(data, model.Probs), probabilities, atol=1e-4)
    assert model.picks == picks
    # A row may lie right on a threshold.
    assert sum(map(tuple.__ne__, model.plausible(data), plausible)) <= 1


if __name__ == "__main__":
    heart_disease = Table("heart_disease")  # it has numbers, categories and gaps
    for name in sys.argv[2:]:
        {"save": save, "open": check}[sys.argv[1]](Path(name), heart_disease)
