"""From Orange's model to a `Portable`: its preprocessors become steps of plain arithmetic."""

from collections.abc import Collection, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.preprocess.impute import IsDefined, ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Indicator, Indicator1, Lookup, Normalizer
from sklearn.decomposition import PCA

from ..assessment.about import needed_variables
from ..explanation.verdict import wording_of
from ..model import PerPairSFSModel
from ..predictor.portable import Alias, Field, Portable, Step, values_of
from ..tables.columns import (
    is_edited,
    only_rescales,
    projection_of,
    rescaling,
    sources_of,
    trail,
    transformed,
)
from ..tables.conversion import category_indices
from .rescaling import reads_any_units, unscaled

COVERAGE = 0.9  # of the promise that `plausible` keeps
RANGE_DIGITS = 3  # of a range's width
# As Orange's widgets call them. Any other goes by the name of its class.
KNOWN_AS = {
    "Discretizer": "Discretize",
    "FeatureFunc": "Formula",
    "ReplaceUnknownsModel": "Impute (model-based)",
    "ReplaceUnknownsRandom": "Impute (random values)",
    "Lookup": "Edit Domain",
    "MappingTransform": "Edit Domain",
}


def own_model(model: Any) -> PerPairSFSModel:
    """Refuses a wrapper, whose answers differ from those of the model inside it."""
    if not isinstance(model, PerPairSFSModel):
        raise ValueError(
            "Only a model of Per-Pair SFS OVO SVM itself can be exported, not one that another "
            "widget, such as Calibrated Learner, has made or changed.\n"
            "Connect the model directly. To move its threshold, use Shares and Costs."
        )
    model.check_readable()
    return model


def portable(model: PerPairSFSModel) -> Portable:
    """Raises a ValueError that names a preprocessor which cannot be carried over."""
    return _carried(model)[0]


def typed_variables(model: PerPairSFSModel) -> list[Variable]:
    """Those that the file asks for."""
    return list(dict.fromkeys(each for v in needed_variables(model) for each in _typed_for(v)))


def check_nothing_merged(model: PerPairSFSModel) -> None:
    """The rows from before a merge are gone, so nobody can tell which categories were rare."""
    for variable in (each for v in typed_variables(own_model(model)) for each in trail(v)):
        if variable.is_discrete and isinstance(how := variable.compute_value, Lookup):
            kept = how.lookup_table[~np.isnan(how.lookup_table)]
            if len(set(kept)) < len(kept):
                raise ValueError(
                    f"Categories of '{variable.name}' were merged in Edit Domain. The file would "
                    "have to name the earlier ones, and a rare one could point at a person.\n"
                    "In Edit Domain, tick 'Unlink variable from its source variable': the file "
                    "then knows only the new categories. Or export the exact model."
                )


def check_steps(model: PerPairSFSModel, data: Table, rows: list[dict[str, Any]]) -> None:
    """Refuses the first step that makes other values of `rows` than Orange makes of `data`."""
    carried, indices = _carried(model)
    values = values_of(carried, rows)
    for variable, index in indices.items():
        offset, factor = rescaling(variable)
        expected = transformed(data, Domain([variable])).X[:, 0]
        if not np.allclose((values[index] - offset) * factor, expected, atol=1e-6, equal_nan=True):
            raise _refusal(variable)


def _carried(model: PerPairSFSModel) -> tuple[Portable, dict[Variable, int]]:
    """With each variable's index among the values, earlier steps first."""
    ensemble, typed = own_model(model).ensemble, dict.fromkeys(typed_variables(model))
    columns = [model.all_columns.attributes[column] for column in ensemble.predictor.columns]
    recipe, is_free = _Recipe(typed), reads_any_units(ensemble.predictor)
    inputs, units = np.zeros(len(columns), np.int32), np.tile([0.0, 1.0], (len(columns), 1))
    for at, column in enumerate(columns):
        if is_free[at]:
            inputs[at], units[at] = recipe.index_of(column), rescaling(column)
        else:
            inputs[at] = recipe.index_of_rescaled(column)
    predictor, limits = unscaled(ensemble.predictor, ensemble.limits, *units.T)
    ranges = dict(_users_range(column, model.ranges[column.name], typed) for column in columns)
    promise = None if model.validation is None else model.promise(COVERAGE)
    carried = Portable(
        name=model.name,
        target=model.domain.class_var.name,
        classes=tuple(model.class_names),
        fields=tuple(_field(variable, ranges.get(variable)) for variable in typed),
        steps=tuple(recipe.steps),
        inputs=inputs,
        predictor=predictor,
        limits=limits,
        thresholds=None if promise is None else promise.thresholds,
        wording=wording_of(model.class_names, predictor, promise),
    )
    return carried, recipe.indices


def _typed_for(variable: Variable) -> Iterator[Variable]:
    """What people have for a training column: not its z-score, but what that was made from."""
    if all(map(_is_meaningful, trail(variable))):
        yield variable
        return
    if (sources := sources_of(variable)) is None:
        raise _refusal(variable)
    for source in sources:
        yield from _typed_for(source)


def _is_meaningful(variable: Variable) -> bool:
    """Whether it comes from a file, Edit Domain or Formula, so that its name says what it holds."""
    how = variable.compute_value
    if isinstance(how, Identity):  # Continuize puts a category's number under the same name
        return how.variable.is_discrete == variable.is_discrete
    if isinstance(how, Lookup) and variable.is_discrete and not np.isnan(how.unknown):
        return False  # Impute makes a category of the gaps
    return how is None or is_edited(variable) or hasattr(how, "expression")


class _Recipe:
    """Gives each variable an index among the values, and adds the steps that compute it."""

    def __init__(self, typed: Collection[Variable]) -> None:
        self.steps: list[Step] = []
        self.indices = {variable: index for index, variable in enumerate(typed)}
        self._first = len(typed)

    def index_of(self, variable: Variable) -> int:
        """Of its value before any `rescaling`."""
        if variable not in self.indices:
            self.indices[variable] = self._computed(variable)
        return self.indices[variable]

    def index_of_rescaled(self, variable: Variable) -> int:
        index, (offset, factor) = self.index_of(variable), rescaling(variable)
        if (offset, factor) == (0, 1):
            return index
        # In Orange's two steps, so that it is rounded alike.
        return self._add([self._add([index], [1], -offset)], [factor])

    def _computed(self, variable: Variable) -> int:
        how, sources = variable.compute_value, sources_of(variable)
        if sources is None:
            raise _refusal(variable)
        # A subclass may compute something else.
        kind, indices = type(how), [self.index_of(source) for source in sources]
        offsets, factors = np.array([rescaling(source) for source in sources]).reshape(-1, 2).T
        if kind is ReplaceUnknowns:
            return self._add(indices, [1], unknown=how.value / factors[0] + offsets[0])
        if only_rescales(variable):
            return indices[0]
        if kind is IsDefined:
            return self._add(indices, [0], 1, unknown=0)
        if kind is Normalizer:  # of an empty column, say
            own = self.index_of_rescaled(sources[0])
            return self._add([own], [how.factor], -how.offset * how.factor)
        if kind in (Indicator, Indicator1) and sources[0].is_discrete:
            return self._add(indices, table=how.transform(np.arange(len(sources[0].values) + 0.0)))
        if kind is Lookup:
            # A gap gets an entry of its own, since the table's other NaNs stay unknown.
            filled = self._add(indices, [1], unknown=len(how.lookup_table))
            return self._add([filled], table=np.append(how.lookup_table, how.unknown))
        if type(pca := _projector(variable)) is PCA:
            unit = np.sqrt(pca.explained_variance_[how.feature]) if pca.whiten else 1
            axis = pca.components_[how.feature] / unit
            return self._add(indices, axis * factors, -axis @ (pca.mean_ + offsets * factors))
        raise _refusal(variable)

    def _add(
        self,
        sources: list[int],
        weights: Any = (),
        offset: float = 0,
        table: np.ndarray | None = None,
        unknown: float = np.nan,
    ) -> int:
        step = Step(
            np.array(sources, np.int32),
            np.array(weights, float),
            float(offset),
            None if table is None else table.astype(float),
            None if np.isnan(unknown) else float(unknown),
        )
        self.steps.append(step)
        return self._first + len(self.steps) - 1


def _projector(variable: Variable) -> Any:
    return getattr(projection_of(variable), "proj", None)


def _refusal(variable: Variable) -> ValueError:
    while type(how := variable.compute_value) is Identity and how.variable.compute_value:
        variable = how.variable  # Edit Domain copies the columns that it leaves alone
    name = type(_projector(variable) or getattr(how, "compute_shared", how)).__name__
    return ValueError(
        f"'{variable.name}' is computed by {KNOWN_AS.get(name, name)}, which cannot be exported.\n"
        "Train the model without that step. Normalize, Continuize, PCA, imputing a fixed value "
        "and choosing columns can be exported."
    )


def _users_range(column: Variable, ends: Any, typed: Collection[Variable]) -> tuple[Variable, Any]:
    """The variable that a column is just a rescaling of, and the range in its units."""
    offset, factor = rescaling(column)
    while column not in typed and only_rescales(column):
        column = column.compute_value.variable
    return column, np.array(ends) / factor + offset


def _field(variable: Variable, ends: Any) -> Field:
    if variable.is_time or not variable.is_primitive():
        raise ValueError(
            f"The model needs '{variable.name}', but dates and free text cannot be exported.\n"
            "Train it without that column, or with a number in its place, such as an age."
        )
    if variable.is_discrete:
        labels, indices = tuple(variable.values), category_indices(variable)
        aliases = (Alias(old, labels[int(at)]) for old, at in indices.items() if old not in labels)
        return Field(variable.name, labels, None, None, tuple(aliases))
    if ends is None or not np.isfinite(ends).all():
        return Field(variable.name, (), None, None)
    low, high = (Decimal(f"{end:.12g}") for end in ends)  # without the noise of binary fractions
    unit = Decimal(1).scaleb(((high - low) or high).adjusted() + 1 - RANGE_DIGITS)
    low, high = (low / unit).to_integral(ROUND_FLOOR), (high / unit).to_integral(ROUND_CEILING)
    return Field(variable.name, (), float(low * unit), float(high * unit))
