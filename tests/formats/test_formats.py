import json
import zipfile
from pathlib import Path

import pytest

from seekers_gui import open_project
from tests.engine.helpers import hub, leaves
from tests.formats.make import HERE, rows_by_table, seekers

_ANNOTATIONS = ("labels", "link_labels", "audit_codes", "tags", "notes")


def as_in_format_3(counts):
    """Gives the numbers of rows by table under the names that they have since the log of annotations."""
    if "annotations" in counts:
        return counts
    kept = {table: count for table, count in counts.items() if table not in (*_ANNOTATIONS, "audit_items", "tag_names")}
    annotations = sum(counts.get(table, 0) for table in _ANNOTATIONS)
    return kept | {"annotations": annotations, "sample_pages": counts["audit_items"]}


@pytest.mark.parametrize("packed", [True, False], ids=["packed", "folder"])
@pytest.mark.parametrize("version", sorted(int(path.stem) for path in HERE.glob("*.seekers")))
def test_a_stored_project_opens_whole_and_goes_on(version, packed, web, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    expected = json.loads((HERE / f"{version}.json").read_text(encoding="utf-8"))
    if packed:
        seekers("unpack", HERE / f"{version}.seekers", "Bees")
    else:
        with zipfile.ZipFile(HERE / f"{version}.seekers") as archive:
            archive.extractall("Bees")

    del expected["rows"]["sqlite_sequence"]
    if version == 1:
        expected["rows"]["saved_priorities"] = expected["rows"].pop("promises")
    expected["rows"] = as_in_format_3(expected["rows"])
    assert rows_by_table(Path("Bees")).items() >= expected["rows"].items()
    pages = [page.as_dict() for page in open_project("Bees").pages(corpus=False)]
    assert len(pages) > 30
    for page, stored in zip(pages, expected["pages"], strict=True):
        assert {name: page[name] for name in stored} == stored
    seekers("export", "Bees", "paper.jsonl", "--snapshot", "paper")
    lines = Path("paper.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["url"] for line in lines] == expected["paper"]
    seekers("export", "Bees", "all.warc.gz", "--all")
    seekers("datasheet", "Bees", "datasheet.html")
    seekers("search", "Bees", "pollen")
    assert ".localhost" in capsys.readouterr().out

    # The hosts that it once crawled are gone, and their port may be someone else's now.
    site = web.site(address="127.0.0.2")
    seekers("settings", "Bees", "block_domains=localhost")
    seekers("frontier", "Bees", "--add", hub(site, leaves(site, 3)))
    seekers("crawl", "Bees", "--max-pages", 4, "--delay", 0, "--allow-private")
    assert rows_by_table(Path("Bees"))["pages"] == expected["rows"]["pages"] + 4
