"""What a model's file holds, and whether it can be trusted.

Records are saved as plain data, under their fields' names. To change one, or to add a kernel,
criterion or coding, raise FORMAT and add a step to `upgrades.py`.

Load Model hides an exception's text. So a newer or damaged model loads, and explains itself when
used; every format keeps the name and the domains where they are for that.
"""

from typing import Any, NamedTuple

from Orange.data import Domain, Variable

from ..core.ensemble import Ensemble
from ..core.options import CHOICES
from ..core.validation.figures import Validation
from ..predictor.plain import from_plain, to_plain
from ..tables.learnt import TrainingRows
from ..tables.subjects import Stem
from .checksum import checksum
from .upgrades import UPGRADES

FORMAT = 5
FORMATS_WITHOUT_CHECKSUM = (1, 2)
TOO_NEW = (
    "This model was saved by a newer version of Orange3-PairSVM.\n"
    "Update the add-on in Options > Add-ons, then load the model again."
)
DAMAGED = (
    "This model's file is damaged: it has changed since it was saved.\n"
    "Get another copy of the file, or train and save the model again."
)


class Saved(NamedTuple):
    name: str
    domain: Domain
    original_domain: Domain
    features: tuple[Variable, ...] = ()
    classes: tuple[int, ...] = ()
    group_by: str | None = None
    stem: Stem | None = None
    left_out: str | None = None
    chosen_from: int | None = None
    known_rows: TrainingRows | None = None
    ensemble: Ensemble | None = None
    validation: Validation | None = None


def write(saved: Saved) -> dict[str, Any]:
    state = {"format": FORMAT} | to_plain(saved)
    return state | {"checksum": checksum(state)}


def read(state: dict[str, Any]) -> tuple[Saved, str | None]:
    """With the reason why the model cannot be used, if there is one."""
    if _is_damaged(state):
        return _shell(state), DAMAGED
    if state["format"] > FORMAT:
        return _shell(state), TOO_NEW
    for older in range(state["format"], FORMAT):
        state = UPGRADES[older](state)
    # A release that forgot to raise the format for a new kernel must still get the plain message.
    options, svms = state["ensemble"]["options"], state["ensemble"]["predictor"]["svms"]
    used = [(name, options[name]) for name in CHOICES]
    used += [("kernel", svm["kernel"]) for own in svms for svm in own]
    if any(value not in CHOICES[name] for name, value in used):
        return _shell(state), TOO_NEW
    return from_plain(Saved, state), None


def _is_damaged(state: dict[str, Any]) -> bool:
    saved_format = state.get("format")
    if not isinstance(saved_format, int):
        return True
    if saved_format > FORMAT:  # it may sum in another way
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
