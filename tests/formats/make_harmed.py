"""Makes a project that sites' bad spells have harmed, by the command of the release that wrote format 2.

It also has warnings about traps. Never make it again.

Run: python -m tests.formats.make_harmed COMMAND
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.formats.make import HERE
from tests.support.projects import OWLS
from tests.support.prose import prose
from tests.support.web import Reply, Web, html

ARCHIVE = HERE / "2-harmed.zip"
NOTICE = html("Maintenance", "We are improving this site for you, and expect to be back by noon. Thanks for waiting.")
NAMES = ("replaced", "vanished", "rewritten", "unlucky")
ARTICLES = ("/barn", "/tawny", "/snowy")


def article(name, path, edition=1):
    return f"{' '.join(OWLS)}\n\n{prose((name, path, edition), 90)}"


def main(command):
    def seekers(*words):
        subprocess.run([command, *map(str, words)], check=True)

    with Web() as web, tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        sites = {name: web.site(name) for name in NAMES}
        for name, site in sites.items():
            site.page("/", "Owls", article(name, "/"), [*ARTICLES, "/a/b/a/b/a/b/a/b/a"])
            for path in ARTICLES:
                site.route(path, NOTICE if name == "unlucky" else html("Owls", article(name, path)))
        for number, text in enumerate(OWLS):
            Path(f"{number}.txt").write_text(text, encoding="utf-8")
        seekers("new", "p", "--examples", "0.txt", "1.txt", "2.txt", "--seeds", *(one.url() for one in sites.values()))
        seekers("settings", "p", "allow_private=yes", "use_embeddings=no", "delay=0")
        seekers("crawl", "p")
        for name in NAMES[:3]:
            seekers("watch", "p", "--site", f"{name}.localhost")
        sites["replaced"].routes = dict.fromkeys(ARTICLES, NOTICE) | {"/": sites["replaced"].routes["/"]}
        sites["vanished"].routes, sites["vanished"].fallback = {}, Reply(status=404)
        sites["rewritten"].page("/barn", "Owls", article("rewritten", "/barn", edition=2))
        seekers("refresh", "p", "--all")
        for log in Path("p").rglob("*.log"):
            log.unlink()
        shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", "p")


if __name__ == "__main__":
    main(sys.argv[1])
