"""The rows on which a file is tried: the user's own, and some with every category and gap."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.preprocess.transformation import MappingTransform
from sklearn.decomposition import PCA

from ..model import PerPairSFSModel
from ..predictor.portable import Field
from ..tables.columns import (
    by_category,
    category_texts,
    in_units_of,
    only_rescales,
    projection_of,
    sources_of,
    transformed,
)
from .carrying import typed_variables

MOST_OWN_ROWS, FEWEST_MADE_ROWS = 200, 40
GAPPED_ROWS = 8  # each is answered for many completions
MOST_OWN_VALUES = 3000  # a wide table's rows take long, and each tries more of the file


def trial_table(model: PerPairSFSModel) -> Table:
    """Its columns are the file's, as they were before any step that kept their names."""
    random, typed = np.random.default_rng(0), typed_variables(model)
    variables = list({each.name: each for each in map(_earliest, typed)}.values())
    count = max([FEWEST_MADE_ROWS, *(len(v.values) for v in variables if v.is_discrete)])
    known = _own_columns(model, variables, random) or _drawn_columns(model, count, random)
    size = max(map(len, known.values()), default=count)
    _add_sources(known, random)
    X = np.empty((size, len(variables)))
    for at, variable in enumerate(variables):
        X[:, at] = known[variable] if variable in known else _any_values(variable, size, random)

    varied, gapped = random.choice(X, count), random.choice(X, GAPPED_ROWS)
    for at, variable in enumerate(variables):
        if variable.is_discrete:
            varied[:, at] = _any_values(variable, count, random)
        gapped[at % GAPPED_ROWS, at] = np.nan
    return Table.from_numpy(Domain(variables), np.vstack([X, varied, gapped]))


def rows_for(fields: Sequence[Field], data: Table) -> list[dict[str, Any]]:
    """As a user would hand them to the file."""
    columns = {field.name: _cells(data, field) for field in fields}
    return [{name: cells[row] for name, cells in columns.items()} for row in range(len(data))]


def _cells(data: Table, field: Field) -> list[Any]:
    if not (variable := data.domain[field.name]).is_discrete:
        return list(data.get_column(variable))
    texts = category_texts(data, variable)
    # The file refuses a word among numbers, and asks for it to be left out.
    return [text if field.categories or _is_number(text) else None for text in texts]


def _is_number(text: str) -> bool:
    try:
        return bool(np.isfinite(float(text)))
    except ValueError:
        return False


def _earliest(variable: Variable) -> Variable:
    namesakes = (each for each in _ancestors(variable) if each.name == variable.name)
    return [each for each in namesakes if each.is_primitive() and not each.is_time][-1]


def _ancestors(variable: Variable) -> Iterator[Variable]:
    """Itself first, and then as long as each has a single source."""
    yield variable
    if len(sources := sources_of(variable) or ()) == 1:
        yield from _ancestors(sources[0])


def _own_columns(
    model: PerPairSFSModel, wanted: Sequence[Variable], random: np.random.Generator
) -> dict[Variable, np.ndarray]:
    """Of the training table, with those `wanted` that it gives. A loaded model has none."""
    if (data := model.original_data) is None:
        return {}
    count = np.clip(MOST_OWN_VALUES // max(len(wanted), 1), FEWEST_MADE_ROWS, MOST_OWN_ROWS)
    data = data[random.permutation(len(data))[:count]].to_dense()
    known = dict(zip(data.domain.attributes, data.X.T, strict=True))
    for variable in (each for each in wanted if each not in known):
        if not np.isnan(column := transformed(data, Domain([variable])).X[:, 0]).all():
            known[variable] = column
    return {v: np.where(np.isinf(column), np.nan, column) for v, column in known.items()}


def _drawn_columns(
    model: PerPairSFSModel, count: int, random: np.random.Generator
) -> dict[Variable, np.ndarray]:
    """Within the ranges that training saw."""
    ranges = {column: model.ranges[column.name] for column in model.domain.attributes}
    return {v: low + (high - low) * random.random(count) for v, (low, high) in ranges.items()}


def _add_sources(known: dict[Variable, np.ndarray], random: np.random.Generator) -> None:
    """Undoes the steps before the table, as far back as they can be followed."""
    waiting = list(known)
    while waiting:
        variable = waiting.pop()
        if variable.is_primitive() and any(
            source not in known for source in sources_of(variable) or ()
        ):
            found = _undone(variable, known[variable], random)
            waiting += [source for source in found if source not in known]
            known |= {source: found[source] for source in found if source not in known}


def _undone(
    variable: Variable, column: np.ndarray, random: np.random.Generator
) -> dict[Variable, np.ndarray]:
    """Values of its sources that give `column`. For PCA, they only have the right size."""
    how = variable.compute_value
    if isinstance(pca := getattr(projection_of(variable), "proj", None), PCA):
        spreads = np.sqrt(pca.explained_variance_ @ pca.components_**2)
        drawn = random.normal(pca.mean_, spreads, (len(column), len(spreads)))
        return dict(zip(sources_of(variable) or (), drawn.T, strict=True))
    if not isinstance(source := getattr(how, "variable", None), Variable):
        return {}
    if source.is_discrete and source.values:
        gives = column[:, None] == by_category(source, [variable])[:-1].T
        indices = (gives + random.random(gives.shape)).argmax(axis=1)
        return {source: np.where(np.isnan(column), np.nan, indices)}
    if only_rescales(variable):
        return {source: in_units_of(source, variable, column)}
    if isinstance(how, MappingTransform) and source.is_continuous:  # numbers as categories
        numbers = {index: number for number, index in how.mapping.items()}
        return {source: np.array([numbers.get(each, np.nan) for each in column])}
    return {}


def _any_values(variable: Variable, count: int, random: np.random.Generator) -> np.ndarray:
    """Where nothing tells the user's own. Each category comes in turn."""
    if not variable.is_discrete:
        return random.normal(size=count)
    indices = np.arange(len(variable.values)) if variable.values else [np.nan]
    return random.permutation(np.resize(indices, count))
