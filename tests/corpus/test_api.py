import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import seekers_gui
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.publish.exporting import Target, export


@pytest.mark.parametrize("corpus", [True, False])
def test_pages_are_the_rows_of_an_export(owls, out, corpus):
    export(owls, Target(out / "a.jsonl"), PageFilter(corpus=corpus))
    rows = [json.loads(line) for line in (out / "a.jsonl").read_bytes().splitlines()]
    pages = list(seekers_gui.open_project(str(owls.path)).pages(corpus=corpus))
    assert [page.as_dict() for page in pages] == rows
    assert isinstance(pages[0], seekers_gui.Record)


def test_a_folder_without_a_project_is_refused_at_once(tmp_path):
    with pytest.raises(seekers_gui.UserError, match="not a Seekers project"):
        seekers_gui.open_project(tmp_path)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, seekers_gui; print([name for name in sys.modules if name.startswith('seekers')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['seekers_gui']"


def test_the_manuals_example_runs(owls, page_at, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/reference/api.md").read_text(encoding="utf-8")
    label_pages(owls, {page_at("/barn").id: True})
    monkeypatch.chdir(owls.path.parent)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert "The barn owl" in capsys.readouterr().out
    assert [name for name in seekers_gui.__all__ if f"`{name}" not in manual] == []
