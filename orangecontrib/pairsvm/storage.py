"""The saved form of a fitted ensemble: dicts, tuples, numbers, strings and arrays only.

The keys are the records' field names. Renaming, adding or removing a field therefore needs a
new FORMAT, and a step in `unpack` that brings the older form up to date.
"""

from dataclasses import asdict
from typing import Any

from .core.ensemble import Ensemble
from .core.kernels import Setting
from .core.machine import Machine
from .core.options import Options
from .core.problem import Problem, Step
from .core.scaling import Scaling

FORMAT = 1


def pack(ensemble: Ensemble) -> dict[str, Any]:
    return asdict(ensemble) | {"search_setting": ensemble.search_setting._asdict()}


def unpack(plain: dict[str, Any]) -> Ensemble:
    records: dict[str, Any] = {
        "options": Options(**plain["options"]),
        "scaling": Scaling(**plain["scaling"]),
        "search_setting": Setting(**plain["search_setting"]),
        "problems": tuple(map(_unpack_problem, plain["problems"])),
    }
    return Ensemble(**plain | records)


def _unpack_problem(plain: dict[str, Any]) -> Problem:
    records: dict[str, Any] = {
        "steps": tuple(Step(**step) for step in plain["steps"]),
        "machine": Machine(**plain["machine"]),
    }
    return Problem(**plain | records)
