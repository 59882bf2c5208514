"""The package's root gives what scripts need, and help() explains it."""

import inspect
import pydoc

import pytest

from orangecontrib import pairsvm
from orangecontrib.pairsvm.learner import DEFAULTS


@pytest.mark.parametrize("name", pairsvm.__all__)
def test_help_explains_every_parameter(name):
    public = getattr(pairsvm, name)
    assert name in pydoc.render_doc(public)
    assert "\n-----" in inspect.getdoc(public)
    if name != "PerPairSFSModel":  # a learner makes it
        parameters = inspect.signature(public.__init__ if inspect.isclass(public) else public)
        assert [each for each in parameters.parameters if each not in public.__doc__ + "self"] == []


def test_the_learners_signature_names_its_keywords():
    parameters = inspect.signature(pairsvm.PerPairSFSLearner).parameters
    assert {name: parameters[name].default for name in DEFAULTS} == DEFAULTS


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(pairsvm, "nothing")
