"""What the tests of the map start from."""

import pickle
from functools import cache

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.pairsvm.featuremap.evaluation import evaluate
from orangecontrib.pairsvm.featuremap.labelled import LabelledRows
from orangecontrib.pairsvm.featuremap.summary import Summary
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import ROOT, load


def summary_of(model, data=None, results=None, stability=None):
    rows = data and LabelledRows(model, data)
    return Summary(model, results and evaluate(model, results, 0), stability, rows)


def validated_on(data, **keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords).validated(data)


@cache
def validated(name, **keywords):
    """Shared between tests: do not change it."""
    return validated_on(load(name), **keywords)


def loaded(model):
    return pickle.loads(pickle.dumps(model))


def pair_of(summary, *names):
    (pair,) = (pair for pair in summary.pairs if set(pair.names) == set(names))
    return pair


@cache
def of_format_1():
    return pickle.loads((ROOT / "tests" / "saved" / "format1-glass.pkcls").read_bytes())


def subjects(count=24, rows=6):
    """Near copies of each subject, and no signal."""
    random, subject = np.random.default_rng(0), np.repeat(range(count), rows)
    X = random.normal(size=(count, 4))[subject] + 0.01 * random.normal(size=(len(subject), 4))
    domain = Domain(
        [ContinuousVariable(f"x{k}") for k in range(4)],
        DiscreteVariable("class", values=("a", "b", "c")),
        [StringVariable("subject"), DiscreteVariable("fold", values=("1", "2", "3", "4"))],
    )
    metas = np.array([[f"s{each}", each % 4] for each in subject], object)
    return Table.from_numpy(domain, X, subject % 3, metas)
