"""What a page's author tells its readers, which no model knows."""

from collections.abc import Mapping
from typing import NamedTuple

from Orange.data import Variable

from ..model import PerPairSFSModel
from .carrying import typed_variables


class Notes(NamedTuple):
    """All plain text. The mappings go by the name of a class or a column."""

    title: str = ""
    purpose: str = ""
    contact: str = ""
    meanings: Mapping[str, str] = {}
    units: Mapping[str, str] = {}
    descriptions: Mapping[str, str] = {}

    def filled(self, model: PerPairSFSModel) -> "Notes":
        """With an entry for each class and column of `model`, and for no other."""
        variables = typed_variables(model)
        return self._replace(
            meanings={name: self.meanings.get(name, "") for name in model.class_names},
            units={v.name: self.units.get(v.name, _own(v, "unit", "units")) for v in variables},
            descriptions={
                v.name: self.descriptions.get(v.name, _own(v, "description")) for v in variables
            },
        )


def _own(variable: Variable, *keys: str) -> str:
    found = (text for key, text in variable.attributes.items() if str(key).lower() in keys)
    return str(next(filter(None, found), ""))
