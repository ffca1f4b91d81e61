"""Makes a project with every kind of the user's work, by the command of the release that wrote format 2.

It stores the project's folder with its backup, and what that release says of it. Never make it again.

Run: python -m tests.formats.make_annotated COMMAND
"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.formats.make import HERE
from tests.support.projects import OWLS
from tests.support.web import Web

ARCHIVE, SAID = HERE / "2-annotated.zip", HERE / "2-annotated.json"


def what_it_says(seekers):
    """Returns all that a Seekers tells of the user's work, through a function that runs one verb on the project."""

    def exported(*flags):
        seekers("export", "out.jsonl", "--all", *flags)
        return [json.loads(line) for line in Path("out.jsonl").read_text(encoding="utf-8").splitlines()]

    def labels(rows):
        return [[row["url"], row["label"], row["unsure"], row["reason"]] for row in rows]

    seekers("datasheet", "sheet.json")
    sheet = json.loads(Path("sheet.json").read_text(encoding="utf-8"))
    said = {
        "pages": exported(),
        "snapshot": exported("--snapshot", "paper"),
        "tagged in the snapshot": [row["url"] for row in exported("--snapshot", "paper", "--tag", "quote")],
        "tags": json.loads(seekers("tag", "--json")),
        "rules": [[rule["name"], rule["pages"]] for rule in json.loads(seekers("rules", "--json"))],
        "codes": [json.loads(seekers("audit", "--number", number, "--json", "verdicts")) for number in (1, 2)],
        "audits": sheet["audits"],
        "reasons": sheet["excluded"]["reasons"],
        "counts": [sheet["model"][name] for name in ("labels", "link_verdicts", "unsure")],
        "after each undo": [],
    }
    for _ in range(5):
        seekers("label", "--undo")
        said["after each undo"].append(labels(exported()))
    return said


def work_on(seekers, pages, copies, links):
    seekers("label", "--relevant", *pages[:3], "--irrelevant", pages[3], "--reason", "An advert")
    seekers("label", "--irrelevant", pages[4], copies[0], "--reason", "Too short", "--coder", "Ana")
    seekers("label", "--unsure", pages[5])
    seekers("label", "--links", "--relevant", *links[:2], "--irrelevant", links[2], "--coder", "Ana")
    seekers("label", "--links", "--irrelevant", links[0], "--remove", links[1], "--coder", "Ben")
    seekers("label", "--links", "--relevant", links[3])
    seekers("label", "--links", "--undo")
    seekers("tag", "Quote", pages[0], copies[1])
    seekers("tag", "field work", pages[0], pages[6])
    seekers("tag", "unused", pages[7])
    seekers("tag", "unused", pages[7], "--remove")
    seekers("tag", "field work", "--key", "7")
    seekers("note", pages[0], "Ask Zoë\n東京")
    seekers("note", copies[2], "On a copy")
    seekers("pages", "--url", pages[8], "--leave-out", "Off the point")
    seekers("snapshot", "paper")
    seekers("audit", "draw", "--snapshot", "paper", "--size", 20)
    items = [f"A1-{place:03}" for place in range(1, 21)]
    seekers("audit", "code", "--coder", "Ben", "--relevant", *items[2:15], "--irrelevant", *items[15:])
    seekers("audit", "code", "--coder", "Ana", "--relevant", *items[:2], "--irrelevant", *items[2:6])
    seekers("audit", "code", "--coder", "Ben", "--irrelevant", items[0], items[5])
    seekers("audit", "settle", "--irrelevant", items[2])
    seekers("note", pages[0], "Asked")
    seekers("tag", "quote", pages[9])
    seekers("label", "--relevant", pages[9])
    seekers("label", "--undo")
    # The newest label held, whoever gave it.
    seekers("label", "--irrelevant", pages[1], pages[4], "--reason", "Old", "--coder", "Ben")
    seekers("label", "--remove", pages[2], "--unsure", pages[3], "--coder", "Ben")
    seekers("label", "--relevant", copies[1], "--coder", "Ben")
    seekers("label", "--relevant", pages[0], pages[5], "--coder", "Ana")
    seekers("audit", "draw", "--size", 20)
    seekers("audit", "code", "--coder", "ana", "--relevant", "A2-001")


def text_of(number):
    """Gives each page words of its own. Every second one is also about owls."""
    own = " ".join(f"{word}{(number + 1) * at}" for at, word in enumerate(OWLS[(number + 1) % 3].split()))
    return f"{OWLS[number % 3] * (number % 2)} {own}"


def make(command):
    def seekers(verb, *arguments):
        line = [command, verb, "Owls", *map(str, arguments)]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout

    for number, text in enumerate(OWLS):
        Path(f"{number}.txt").write_text(text, encoding="utf-8")
    with Web() as web:
        site = web.site("owls")
        links = [site.url(f"/queued/{number}") for number in range(4)]
        pages = [site.page(f"/{number}", f"Owls {number}", text_of(number), links) for number in range(22)]
        copies = [site.page(f"/copy/{number}", "Owls", " ".join(OWLS)) for number in range(3)]
        seekers("new", "--examples", "0.txt", "1.txt", "2.txt", "--seeds", *pages, *copies, "--contact", "a test")
        seekers("settings", "use_embeddings=no", "allow_private=yes", "delay=0")
        seekers("crawl", "--max-pages", len(pages + copies))
    work_on(seekers, pages, copies, links)
    shutil.rmtree("Owls/.locks")
    Path("Owls/seekers.log").unlink()
    shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", "Owls")
    SAID.write_text(json.dumps(what_it_says(seekers)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make(sys.argv[1])
