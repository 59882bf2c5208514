"""What a model reads, and what it was adjusted to."""

import numpy as np
from Orange.data import Variable

from ..model import PerPairSFSModel
from ..tables.axis import Axis, find_axis
from ..tables.columns import sources_of


def axis_of(model: PerPairSFSModel) -> Axis | None:
    """From the model alone, so that every widget agrees, also without the training rows."""
    first_columns = [columns[0] for columns in model.ensemble.features]
    return find_axis(model.features, model.ensemble.profiles.centres[first_columns])


def needed_variables(model: PerPairSFSModel) -> list[Variable]:
    """The training table's columns that the model reads, also through preprocessors such as PCA."""
    own = set(model.original_domain.attributes)
    reached, waiting = set(), list(model.domain.attributes)
    while waiting:
        if (variable := waiting.pop()) not in reached:
            reached.add(variable)
            if variable not in own:
                # What another add-on computes cannot be traced, and may come from any column.
                waiting += sources_of(variable) or own - reached
    return [variable for variable in model.original_domain.attributes if variable in reached]


def is_adjusted(model: PerPairSFSModel) -> bool:
    return model.ensemble.predictor.share_factors is not None


def adjustment(model: PerPairSFSModel) -> str:
    """The shares and costs that were set, if any."""
    if not is_adjusted(model):
        return ""
    names, costs = model.class_names, model.ensemble.predictor.costs
    shares = (f"{100 * s:.3g}% for '{name}'" for name, s in zip(names, model.shares, strict=True))
    text = f"Its probabilities were adjusted to these shares of the classes: {', '.join(shares)}."
    if np.ptp(costs):
        each = ", ".join(
            f"{cost:.3g} for '{name}'" for name, cost in zip(names, costs, strict=True)
        )
        text += f" It names the class with the largest probability times cost of a miss: {each}."
    return text
