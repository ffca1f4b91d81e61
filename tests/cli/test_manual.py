import re
from pathlib import Path

from seekers_gui.cli.main import build_parser

ROOT = Path(__file__).parents[2]


def test_the_manual_lists_every_verb():
    table = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8").partition("## JSON")[0]
    listed = {verb for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for verb in cell.split("`")[1::2]}
    assert listed == set(build_parser()._subparsers._group_actions[0].choices)


def test_links_between_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([\w/.-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
