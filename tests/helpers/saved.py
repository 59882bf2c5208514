"""Saved models, of older and of newer releases."""

import io
import pickle
from pathlib import Path

import pytest

from orangecontrib.pairsvm.predictor.plain import to_plain
from orangecontrib.pairsvm.saving import state
from tests.helpers.data import fitted

SAVED = Path(__file__).parents[1] / "saved"


def from_a_newer_release():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(state, "FORMAT", state.FORMAT + 1)
        patch.setattr(state, "to_plain", lambda saved: to_plain(saved) | {"ensemble": "unheard of"})
        return pickle.dumps(fitted("iris"))


def as_plain(saved):
    """The saved state itself, untouched by any upgrade."""

    class State(dict):
        __setstate__ = dict.update

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return State if name == "PerPairSFSModel" else super().find_class(module, name)

    return Reader(io.BytesIO(saved)).load()
