"""What has to be measured for a model to predict."""

from Orange.data import Variable

from ..model import PerPairSFSModel
from ..tables.origins import sources_of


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
