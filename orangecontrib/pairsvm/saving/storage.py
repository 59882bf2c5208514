"""The saved form of a fitted ensemble: dicts, tuples, numbers, strings and arrays only.

Every key is spelled out here, so renaming a field in core changes no file. To change what is
stored, or to add a kernel, criterion or coding, raise FORMAT and add a step to `upgrades.py`.
"""

from typing import Any

from ..core.data.scaling import Scaling
from ..core.fitted.ensemble import Ensemble
from ..core.fitted.linear import Linear
from ..core.fitted.machine import Machine, SvmConfig
from ..core.fitted.novelty import Novelty
from ..core.fitted.pair import HeldOut, Pair, Step
from ..core.fitted.profiles import Profiles, Typical
from ..core.linear.z_scores import ZScores
from ..core.options import CHOICES, Options
from ..core.recipes import RECIPES
from ..core.svm.kernels import KERNELS
from .upgrades import UPGRADES

FORMAT = 4


class Form:
    """How one kind of record is saved: each key, with the field that it holds.

    A field that holds records, alone or in a tuple, comes with their form.
    """

    def __init__(self, record: type, **keys: "str | tuple[str, Form | Named]") -> None:
        self.record = record
        self.keys = {key: (f, None) if isinstance(f, str) else f for key, f in keys.items()}

    def pack(self, value: Any) -> Any:
        if not isinstance(value, self.record):
            return value and tuple(map(self.pack, value))
        return {
            key: form.pack(getattr(value, field)) if form else getattr(value, field)
            for key, (field, form) in self.keys.items()
        }

    def unpack(self, plain: Any) -> Any:
        if not isinstance(plain, dict):
            return plain and tuple(map(self.unpack, plain))
        fields = {
            field: form.unpack(plain[key]) if form else plain[key]
            for key, (field, form) in self.keys.items()
        }
        return self.record(**fields)


class Named:
    """One of a few constant records, saved by its name."""

    def __init__(self, records: dict[str, Any]) -> None:
        self.unpack = records.__getitem__

    def pack(self, record: Any) -> str:
        return record.name


OPTIONS = Form(
    Options,
    selection="selection",
    kernel="kernel",
    C="C",
    gamma="gamma",
    criterion="criterion",
    patience="patience",
    max_features="max_features",
    subset_size="subset_size",
    cv="cv",
    search_rows="search_rows",
    coding="coding",
    decoding="decoding",
    floating="floating",
    fixed="fixed",
    seed="seed",
    no_guess="no_guess",
)
SCALING = Form(
    Scaling,
    centre="centre",
    width="width",
    squashed="squashed",
    mean="mean",
    spread="spread",
    clip_from="clip_from",
    clip_to="clip_to",
    known_from="known_from",
    known_to="known_to",
)
CONFIG = Form(
    SvmConfig, kernel="kernel", C="C", gamma="gamma", relative="relative", rounds="rounds"
)
MACHINE = Form(
    Machine,
    kernel="kernel",
    C="C",
    gamma="gamma",
    columns="columns",
    stretch="scales",
    table="table",
    dims="dims",
    support="support",
    coefficients="coefficients",
    bias="bias",
)
STEP = Form(Step, feature="feature", added="added", score="score")
HELD_OUT = Form(HeldOut, features="features", confusion="confusion")
PAIR = Form(
    Pair,
    sides="sides",
    rows="rows",
    searched_rows="searched_rows",
    subset="subset",
    weights="weights",
    picks="picks",
    stand_ins="stand_ins",
    steps=("steps", STEP),
    chosen_steps="chosen_steps",
    start_score="start_score",
    picks_alone=("picks_alone", HELD_OUT),
    whole=("whole", HELD_OUT),
    uses_picks_alone="uses_picks_alone",
    converged="converged",
    machines=("machines", MACHINE),
    coefficients="coefficients",
    slope="slope",
    intercept="intercept",
)
Z_SCORES = Form(
    ZScores,
    columns="columns",
    centre="centre",
    unit="unit",
    low="low",
    high="high",
    loadings="loadings",
    noise="noise",
)
LINEAR = Form(
    Linear,
    share="share",
    ridge="ridge",
    z_scores=("z_scores", Z_SCORES),
    class_means="class_means",
)
TYPICAL = Form(Typical, rows="rows", classes="classes", shares="shares")
NOVELTY = Form(
    Novelty,
    origin="origin",
    spread="spread",
    axes="axes",
    variances="variances",
    whitener="whitener",
    centres="centres",
    noise="noise",
    ridge="ridge",
    class_means="class_means",
    centre_limits="centre_limits",
    mean_limit="mean_limit",
)
PROFILES = Form(
    Profiles,
    quantiles="quantiles",
    means="means",
    lowest="lowest",
    highest="highest",
    often_unknown="often_unknown",
    often_blank="often_blank",
)
ENSEMBLE = Form(
    Ensemble,
    options=("options", OPTIONS),
    recipe=("recipe", Named(RECIPES)),
    release="release",
    scaling=("scaling", SCALING),
    features="features",
    class_shares="class_shares",
    class_weights="class_weights",
    class_order="class_order",
    configs=("configs", CONFIG),
    search_config=("search_config", CONFIG),
    folds="folds",
    pairs=("pairs", PAIR),
    linear=("linear", LINEAR),
    typical=("typical", TYPICAL),
    profiles=("profiles", PROFILES),
    novelty=("novelty", NOVELTY),
    all_features_scores="all_features_scores",
)


def pack(ensemble: Ensemble) -> dict[str, Any]:
    plain = ENSEMBLE.pack(ensemble)
    # Machines share a table of support rows. It is saved once, and each holds its number.
    tables = {id(machine["table"]): machine["table"] for machine in _machines(plain)}
    numbers = {key: number for number, key in enumerate(tables)}
    for machine in _machines(plain):
        machine["table"] = numbers[id(machine["table"])]
    return plain | {"tables": tuple(tables.values())}


def _machines(plain: dict[str, Any]) -> list[dict[str, Any]]:
    return [machine for pair in plain["pairs"] for machine in pair["machines"]]


def unpack(plain: dict[str, Any], saved_format: int) -> Ensemble | None:
    """None if a newer release saved it."""
    if saved_format > FORMAT:
        return None
    for older in range(saved_format, FORMAT):
        plain = UPGRADES[older](plain)
    # A release that forgot to raise the format for a new kernel must still get the plain message.
    kernels = {machine["kernel"] for machine in _machines(plain)}
    named = [name for name in CHOICES if plain["options"][name] not in CHOICES[name]]
    if named or kernels - KERNELS.keys():
        return None
    for machine in _machines(plain):
        machine["table"] = plain["tables"][machine["table"]]
    return ENSEMBLE.unpack(plain)
