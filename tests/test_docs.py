import re
import runpy

import pytest
from support import ROOT, cli

from assim.core.experiment.registry import installed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_generated_files_are_current():
    for path, make in runpy.run_path(ROOT / "docs" / "generate.py")["GENERATED"].items():
        assert path.read_text("utf-8") == make(), "run: uv run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_every_experiment_has_a_page():
    pages = " ".join(page.read_text("utf-8") for page in (ROOT / "docs" / "experiments").iterdir())
    assert [name for name in installed().experiments if f"assim run {name}" not in pages] == []


def test_the_python_page_runs():
    names = {}
    for block in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S
    ):
        exec(block, names)
    assert [run["experiment"] for run in cli("history", "--json").json] == ["drift", "xor", "xor"]
