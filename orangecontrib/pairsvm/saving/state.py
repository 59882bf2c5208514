"""What a model's file holds, and whether it can be trusted.

Load Model hides an exception's text. So a newer or damaged model loads, and explains itself when
used; every format keeps the name and the domains where they are for that.
"""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Domain, Variable

from ..core.data.guesses import Guesses
from ..core.fitted.ensemble import Ensemble
from ..core.validation.figures import Validation
from . import storage
from .checksum import checksum
from .validation import VALIDATION

TOO_NEW = (
    "This model was saved by a newer version of Orange3-PairSVM.\n"
    "Update the add-on in Options > Add-ons, then load the model again."
)
DAMAGED = (
    "This model's file is damaged: it has changed since it was saved.\n"
    "Get another copy of the file, or train and save the model again."
)
FORMATS_WITHOUT_CHECKSUM = (1, 2)


class Saved(NamedTuple):
    name: str
    domain: Domain
    original_domain: Domain
    features: tuple[Variable, ...] = ()
    classes: tuple[int, ...] = ()
    group_by: str | None = None
    left_out: str | None = None
    chosen_from: int | None = None
    ensemble: Ensemble | None = None
    validation: Validation | None = None
    guesses: Guesses | None = None
    row_hashes: np.ndarray | None = None


def write(saved: Saved) -> dict[str, Any]:
    assert saved.ensemble is not None
    state = {
        "format": storage.FORMAT,
        "name": saved.name,
        "domain": saved.domain,
        "original_domain": saved.original_domain,
        "features": saved.features,
        "classes": saved.classes,
        "group_by": saved.group_by,
        "left_out": saved.left_out,
        "chosen_from": saved.chosen_from,
        "ensemble": storage.pack(saved.ensemble),
        "validation": VALIDATION.pack(saved.validation),
        "guesses": saved.guesses and asdict(saved.guesses),
        "row_hashes": saved.row_hashes,
    }
    return state | {"checksum": checksum(state)}


def read(state: dict[str, Any]) -> tuple[Saved, str | None]:
    """With the reason why the model cannot be used, if there is one."""
    if _is_damaged(state):
        return _shell(state), DAMAGED
    ensemble = storage.unpack(state.get("ensemble", {}), state["format"])
    if ensemble is None:
        return _shell(state), TOO_NEW
    saved = _shell(state)._replace(
        features=state["features"],
        classes=state["classes"],
        group_by=state.get("group_by"),
        left_out=state.get("left_out"),
        chosen_from=state.get("chosen_from"),
        ensemble=ensemble,
        validation=VALIDATION.unpack(
            (tested := state.get("validation")) and {"fault": ""} | tested
        ),
        guesses=state.get("guesses") and Guesses(**state["guesses"]),
        row_hashes=state.get("row_hashes"),
    )
    return saved, None


def _is_damaged(state: dict[str, Any]) -> bool:
    saved_format = state.get("format")
    if not isinstance(saved_format, int):
        return True
    if saved_format > storage.FORMAT:  # it may sum in another way
        return False
    if saved_format in FORMATS_WITHOUT_CHECKSUM:
        return "checksum" in state
    content = {key: value for key, value in state.items() if key != "checksum"}
    try:
        return checksum(content) != state["checksum"]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):  # out of shape
        return True


def _shell(state: dict[str, Any]) -> Saved:
    """What Orange reads of a model before it uses it."""
    domains = (state.get(key) for key in ("domain", "original_domain"))
    domain, original = (each if isinstance(each, Domain) else Domain([]) for each in domains)
    return Saved(str(state.get("name")), domain, original)
