"""Makes the stored project of the present format, from the practice web. Never make a released format's again.

Run: python -m tests.formats.make
"""

import contextlib
import json
import tempfile
from pathlib import Path

from seekers_gui import open_project
from seekers_gui.cli.main import main
from seekers_gui.project.project import OpenProject
from seekers_gui.store.folder import FORMAT
from seekers_resources.practice.server import PracticeWeb

HERE = Path(__file__).resolve().parent


def seekers(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def rows_by_table(path):
    with OpenProject(path) as project:
        tables = project.db.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 's%_index%'")
        return {table: project.db.value(f"SELECT count(*) FROM {table}") for table in sorted(tables)}


def make():
    with PracticeWeb() as web:
        web.write_examples(Path("examples"))
        seekers("new", "Bees", "--examples", "examples", "--seeds", *web.seeds, "--contact", "a test")
        seekers("settings", "Bees", "use_embeddings=no", "allow_private=yes", "delay=0")
        seekers("crawl", "Bees", "--max-pages", 40)
        best, *_, worst = sorted(open_project("Bees").pages(corpus=False), key=lambda page: -page.score)
        seekers("label", "Bees", "--relevant", best.url, "--irrelevant", worst.url, "--coder", "a script")
        seekers("snapshot", "Bees", "paper")
        seekers("audit", "Bees", "draw", "--snapshot", "paper", "--size", 20)
        seekers("audit", "Bees", "code", "--coder", "a script", "--relevant", "A1-001")
        seekers("crawl", "Bees", "--max-pages", 10)
        seekers("refresh", "Bees", "--all")
    seekers("search", "Bees", "pollen")
    seekers("export", "Bees", "paper.jsonl", "--snapshot", "paper")
    pages = [page.as_dict() for page in open_project("Bees").pages(corpus=False)]
    paper = [json.loads(line)["url"] for line in Path("paper.jsonl").read_text(encoding="utf-8").splitlines()]
    seekers("pack", "Bees", HERE / f"{FORMAT}.seekers")
    expected = {"rows": rows_by_table(Path("Bees")), "paper": paper, "pages": pages}
    (HERE / f"{FORMAT}.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make()
