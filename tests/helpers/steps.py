"""What Orange's widgets do to a table before training, as functions."""

import numpy as np
from Orange import preprocess
from Orange.data import Domain
from Orange.preprocess import impute
from Orange.preprocess.score import InfoGain
from Orange.projection import PCA
from Orange.widgets.data import oweditdomain as edit


def each_column(change):
    """`change` takes the table and a variable, and gives the variables that replace it."""

    def step(data):
        made = [change(data, variable) for variable in data.domain.attributes]
        columns = [v for each in made for v in (each if isinstance(each, tuple) else [each])]
        with np.errstate(invalid="ignore"):
            return data.transform(Domain(columns, data.domain.class_vars, data.domain.metas))

    return step


def relabelled(new_labels):
    """Edit Domain, on each categorical column."""

    def change(data, variable):
        if not variable.is_discrete:
            return variable
        mapping = list(zip(variable.values, new_labels(variable.values), strict=True))
        return edit.apply_transform(variable, data, [edit.CategoriesMapping(mapping)])

    return each_column(change)


def merging(labels):
    return [labels[0]] + ["other"] * (len(labels) - 1)


def retyped(data, variable):
    """Few whole numbers become categories, and categories that are numbers become those."""
    if variable.is_discrete:
        are_numbers = any(label.isdigit() for label in variable.values)
        changes = [edit.AsContinuous()] * are_numbers
    else:
        changes = [edit.AsCategorical()] * (len(np.unique(data.get_column(variable))) < 7)
    return edit.apply_transform(variable, data, changes) if changes else variable


def continuized(treatment):
    return preprocess.Continuize(multinomial_treatment=treatment)


STEPS = {
    "normalize": preprocess.Normalize(),
    "span": preprocess.Normalize(norm_type=preprocess.Normalize.NormalizeBySpan),
    "impute": preprocess.Impute(),
    "distinct value": each_column(impute.AsValue()),
    "indicators": continuized(preprocess.Continuize.Indicators),
    "first as base": continuized(preprocess.Continuize.FirstAsBase),
    "ordinal": continuized(preprocess.Continuize.AsOrdinal),
    "normalized ordinal": continuized(preprocess.Continuize.AsNormalizedOrdinal),
    "merged": relabelled(merging),
    "relabelled": relabelled(lambda labels: [f"new {label}" for label in labels]),
    "swapped": relabelled(lambda labels: labels[::-1]),
    "removed": relabelled(lambda labels: [*labels[:-1], None]),
    "retyped": each_column(retyped),
    "choose": preprocess.SelectBestFeatures(InfoGain(), k=3),
    "pca": lambda data: PCA(n_components=2)(data)(data),
    "discretize": preprocess.Discretize(),
}
