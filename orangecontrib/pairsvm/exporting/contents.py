"""What both kinds of file hold of a model."""

from typing import NamedTuple

from ..model import PerPairSFSModel
from ..predictor.plain import to_json
from ..predictor.portable import Portable
from .carrying import portable
from .hidden import holds


class Contents(NamedTuple):
    carried: Portable
    numbers: str  # the same, as JSON
    held: str  # what the file gives away


def contents_of(model: PerPairSFSModel, exact: bool) -> Contents:
    carried = portable(model)
    # Without "<", no name can end the page's element that holds the model.
    return Contents(carried, to_json(carried).replace("<", "\\u003c"), holds(model, exact))
