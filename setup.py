"""Builds the offline help from doc/, so that wheels and git installs both carry it."""

import re
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

DOC = Path(__file__).parent / "doc"
HELP = Path("orangecontrib", "pairsvm", "help")
PAGE = """<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml"><head><meta charset="utf-8"/><title>{title}</title>
<style>
body {{ font: 15px/1.5 sans-serif; max-width: 60em; margin: 1em auto; padding: 0 1em; }}
img {{ max-width: 100%; }} table {{ border-collapse: collapse; }} pre {{ overflow: auto; }}
td, th {{ border: 1px solid #ccc; padding: 0.2em 0.6em; text-align: left; }}
</style></head><body>{body}</body></html>
"""


def build_help(target: Path) -> None:
    import markdown

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(DOC / "images", target / "images")
    for source in DOC.glob("*.md"):
        text = source.read_text(encoding="utf-8")
        body = markdown.markdown(text, extensions=["tables", "fenced_code", "toc"])
        body = re.sub(r'(href="[\w-]+)\.md', r"\1.html", body)
        # Orange finds each widget's page by the links in the element with this id.
        body = re.sub(r'<h2 id="widgets">(.*?)</h2>\s*<ul>', r'<h2>\1</h2><ul id="widgets">', body)
        page = PAGE.format(title=text.splitlines()[0].lstrip("# "), body=body)
        (target / source.with_suffix(".html").name).write_text(page, encoding="utf-8")


class BuildWithHelp(build_py):
    def run(self) -> None:
        super().run()
        build_help(HELP if self.editable_mode else Path(self.build_lib) / HELP)


setup(cmdclass={"build_py": BuildWithHelp})
