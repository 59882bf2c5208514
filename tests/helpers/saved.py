"""Saved models, of older and of newer releases."""

import pickle
from pathlib import Path

import pytest

from orangecontrib.pairsvm.saving import state
from tests.helpers.data import fitted

SAVED = Path(__file__).parents[1] / "saved"


def from_a_newer_release():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(state, "FORMAT", state.FORMAT + 1)
        patch.setattr(state, "pack", lambda _: {"unheard of": 1})
        return pickle.dumps(fitted("iris"))
