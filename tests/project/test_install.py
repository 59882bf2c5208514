"""The built files, installed outside the checkout."""

import email
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from orangecanvas.application.utils.addons import get_meta_from_archive
from orangecanvas.utils.markup import render_as_rich_text

from tests.helpers.data import ROOT

PROBE = """
import json, sys
from pathlib import Path
from headless import application, isolate, registry, wait_until
isolate()
application()
from Orange.canvas.config import Config
from orangecanvas.application.examples import workflows
from orangecanvas.application.utils.addons import installable_items
from orangecanvas.help.manager import get_help_provider_for_distribution
from orangecanvas.utils.pkgmeta import get_distribution
import orangecontrib.neighbour, orangecontrib.pairsvm.core.svm.jit as jit

widgets = registry().widgets("PairSVM")
provider = get_help_provider_for_distribution(get_distribution(widgets[0].project_name))
wait_until(lambda: provider.items, 30)
items = installable_items([], [point.dist for point in Config.addon_entry_points()])
print(json.dumps({
    "source": jit.__file__,
    "compiled at start": any(entry.dispatcher for entry in jit.Entry.all),
    "help": {widget.name: provider.search(widget).toLocalFile() for widget in widgets},
    "categories": [category.name for category in registry().categories()],
    "examples": [each.abspath() for each in workflows(Config())],
    "add-ons": {item.local.name: type(item).__name__ for item in items},
}))
"""
NEIGHBOUR = """
from Orange.widgets.widget import OWWidget
class OWNeighbour(OWWidget):
    name = "Neighbour"
"""


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [str(part) for part in command], text=True, capture_output=True, env=environment, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the work tree as it is now."""
    folder = tmp_path_factory.mktemp("source")
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    )
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return {path.suffix: path for path in (source / "dist").iterdir()}


def environment_with(requirement, folder):
    """A new environment that borrows this one's packages, though not its link to the checkout."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    site = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *options, requirement, cwd=folder)
    return python, site


def add_neighbour(site):
    """Another add-on in the orangecontrib namespace."""
    files = {
        "orangecontrib/neighbour/__init__.py": "",
        "orangecontrib/neighbour/owneighbour.py": NEIGHBOUR,
        "neighbour-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: neighbour\nVersion: 1\n",
        "neighbour-1.dist-info/entry_points.txt": "[orange.widgets]\nNear=orangecontrib.neighbour",
    }
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")


def test_the_add_on_manager_reads_both_files(built):
    assert built[".whl"].name.endswith("py3-none-any.whl")
    run(sys.executable, "-m", "twine", "check", "--strict", *built.values())
    assert [get_meta_from_archive(str(path))["Name"] for path in built.values()] == [
        "Orange3-PairSVM"
    ] * 2


@pytest.mark.parametrize(
    "way", ["wheel", *(pytest.param(each, marks=pytest.mark.release) for each in ("sdist", "git"))]
)
def test_an_install_works_outside_the_checkout(way, source, built, tmp_path):
    requirement = {"wheel": built[".whl"], "sdist": built[".gz"], "git": f"git+{source.as_uri()}"}[
        way
    ]
    python, site = environment_with(requirement, tmp_path)
    add_neighbour(site)
    shutil.copy(ROOT / "scripts" / "headless.py", tmp_path)
    found = json.loads(run(python, "-c", PROBE, cwd=tmp_path).splitlines()[-1])

    assert Path(found["source"]).is_relative_to(site)
    assert not found["compiled at start"]
    assert "Near" in found["categories"]
    assert found["add-ons"]["Orange3-PairSVM"] == "Installed"
    assert list(found["help"]) == [
        "Per-Pair SFS OVO SVM",
        "Pairwise Feature Map",
        "Pairwise Explanation",
        "Feature Panel",
        "Shares and Costs",
        "Export Model",
        "Compare Learners",
        "Learning Curve",
    ]
    for name, page in found["help"].items():
        html = Path(page).read_text(encoding="utf-8")
        assert Path(page).is_relative_to(site)
        assert f"<title>{name}</title>" in html
        pictures = [part.split('"')[0] for part in html.split('src="')[1:]]
        assert pictures
        assert all((Path(page).parent / picture).exists() for picture in pictures)
    examples = [Path(path) for path in found["examples"] if "pairsvm" in Path(path).parts]
    assert len(examples) == 10
    assert all(path.is_relative_to(site) for path in examples)
    tables = {path.name for path in source.glob("orangecontrib/pairsvm/tutorials/*.tab")}
    assert {"glass.tab"} < tables == {path.name for path in examples[0].parent.glob("*.tab")}


def test_the_add_on_dialog_has_a_description_that_it_can_show(built):
    with zipfile.ZipFile(built[".whl"]) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith("/METADATA"))
        metadata = email.message_from_bytes(wheel.read(name))
    html = render_as_rich_text(metadata.get_payload(), metadata["Description-Content-Type"])
    assert metadata["Author"]
    assert html.count("<li>") == 8
    assert not any(mark in html for mark in ("<img", "href", "|"))
