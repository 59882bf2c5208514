import doctest
import os
import re
import subprocess
import sys

import pytest

from orangecontrib.pairsvm.core import classifier
from orangecontrib.pairsvm.learner import DEFAULTS
from orangecontrib.pairsvm.widgets.learner.settings import CHOICES
from tests.helpers.data import ROOT

PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("doc/*.md")]
}
WITH_EXAMPLES = [page for page, text in PAGES.items() if ">>>" in text]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL))
    test = doctest.DocTestParser().get_doctest(code, {"__name__": "__main__"}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted
    assert not failed


def test_the_docstring_example():
    failed, attempted = doctest.testmod(classifier)
    assert attempted
    assert not failed


def test_the_demo_prints_its_scores_and_saves_its_map(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "scripts.demo"]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert re.search(r"For each pair +0\.9", output)
    assert (tmp_path / "build" / "zoo-map.png").stat().st_size > 10_000


def test_links_and_pictures_exist():
    links = [
        (page, link)
        for page, text in PAGES.items()
        for link in re.findall(r"\]\(([\w./-]+)[#)]", text)
    ]
    assert len(links) > 20
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_keyword_and_choice_is_documented():
    scripting, widget = PAGES[ROOT / "doc/scripting.md"], PAGES[ROOT / "doc/learner.md"]
    assert [name for name in DEFAULTS if f"`{name}`" not in scripting] == []
    words = [word for label, _, names in CHOICES.values() for word in (label, *names.values())]
    assert [word for word in words if word not in widget] == []
