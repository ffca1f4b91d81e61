"""Times the command line's verbs, in seconds of CPU with the workers' and in seconds of waiting.

Run on Linux: python -m benchmarks.verbs [--pages 1000] [--gzip] [--keep FOLDER] [--only VERB ...]
It makes a project of so many pages, varied from the modern ones of the folder `shared`: most imported, a tenth crawled.
The web and the language model are servers on loopback that answer at once. 100,000 pages take 40 GB and over an hour.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.speed import varied, webs
from benchmarks.speed.beside_scrapy import new_project, write_examples
from benchmarks.speed.measuring import SEEKERS, seekers
from seekers_gui.core.corpus.formats import FORMATS
from tests.support.llm import LlmServer, completion, items_of

READING = (
    *("status", "suggest", "pages", "sites", "corpus", "themes", "frontier", "hosts", "warnings", "outlook", "quality"),
    *("changes", "agreement", "topic", "examples", "learning", "rules", "watch", "compare"),
)
CRAWLED = 0.1
URLS_A_PAGE = 10
"""The web is so many times larger than the project, so that a queue is left."""
LLM_TOKENS = 300_000
"""The stand-in charges 110 for an answer, so screening and coding each end after about 2,700 pages."""


def jobs(web, pages, scratch, llm):
    """Yields each job's verb and its further arguments, in an order in which a user might do them."""
    first, second = islice(web.pages, 2)
    yield "import", scratch / "pages.warc.gz"
    yield "crawl", "--max-pages", str(round(CRAWLED * pages))
    yield from ((verb,) for verb in READING)
    yield "urls", "held"
    yield "why", first
    yield "versions", first
    yield "find-seeds", "--results", scratch / "results.txt"
    yield "search", "water"
    yield "search", "people"
    yield "concordance", "water"
    yield "label", "--relevant", first
    yield "pages", "--min-score", "0.5", "--add-tag", "likely"
    yield "codebook", "--add", "tone", "--values", "calm,worried"
    yield "codebook", "--sample", "100"
    yield "code", "tone", "calm", first
    yield "codebook", "--shares"
    yield "snapshot", "paper"
    yield "audit", "draw"
    yield "datasheet", scratch / "out" / "datasheet.html"
    yield from (("export", scratch / "out" / f"corpus{known.ending}", "--all") for known in FORMATS)
    yield "export", scratch / "out" / "published", "--publish", "texts"
    yield "pack", scratch / "out" / "copy.seekers"
    yield "merge", scratch / "out" / "copy.seekers"
    yield "repair", scratch / "out" / "repaired"
    yield "erase", "--page", second, "--yes"
    yield "pages", "--language", "en", "--leave-out", "English"
    yield "rules", "--undo", "English"
    for turn, action in enumerate(("--try", "--screen", "--code"), 1):
        yield "settings", f"llm_url={llm.url}", "llm_model=sage", f"llm_budget={(turn - 1 or 1) * LLM_TOKENS}"
        yield "llm", action
    yield "llm", "--take-back"
    yield "refresh", "--all"
    yield ("reread",)


def prepare(recorded, web, options, scratch):
    """Makes an empty project, and the files that the jobs read."""
    examples = write_examples(recorded, scratch)
    new_project(SEEKERS, replace(web, seeds=[next(iter(web.pages))]), examples, scratch / "project")
    varied.write_warc(web.pages, round((1 - CRAWLED) * options.pages), scratch / "pages.warc.gz", gzipped=options.gzip)
    results = (f"A page about {url.split('/')[3].replace('-', ' ')}: {url}/more\n" for url in islice(web.pages, 1000))
    (scratch / "results.txt").write_text("".join(results), encoding="utf-8")


def teach(llm, project):
    """Has the stand-in pass its exam, take every other page for relevant, and code each as calm."""
    examples = seekers("examples", project)
    llm.judge = lambda item: len(item["url"]) % 2 if "url" in item else item.get("title", "")[:20] in examples
    calm = 200, completion(json.dumps({"v1": "calm"}))
    llm.intercept = lambda request: calm if items_of(request) and '"v1"' in request["messages"][0]["content"] else None


def time_job(project, verb, more):
    began, before = time.monotonic(), os.times()
    done = subprocess.run([*SEEKERS, verb, project, *more], capture_output=True, text=True, check=False)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    words = [word.name if isinstance(word, Path) else word for word in more if "://" not in str(word)]
    # What a long job says last tells how much it has done.
    said = (done.stderr + done.stdout).strip().rpartition("\n")[2]
    remark = f"  ({said[:200]})" if done.returncode or verb in ("import", "crawl", "refresh", "reread", "llm") else ""
    job = " ".join([verb, *words]) + " FAILED" * bool(done.returncode)
    print(f"{cpu:6.1f} s CPU{time.monotonic() - began:7.1f} s  {job}{remark}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder for the project, in which a later run goes on")
    parser.add_argument("--only", nargs="+", default=[], metavar="VERB")
    parser.add_argument("--gzip", action="store_true", help="the imported pages came in gzip, as from most servers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        recorded, scratch = webs.modern(Path(folder)), options.keep or Path(folder)
        web = replace(recorded, pages=varied.VariedPages(recorded, URLS_A_PAGE * options.pages))
        project = scratch / "project"
        shutil.rmtree(scratch / "out", ignore_errors=True)
        (scratch / "out").mkdir(parents=True)
        if not project.exists():
            prepare(recorded, web, options, scratch)
        webs.serve(web)
        with LlmServer() as llm:
            teach(llm, project)
            for verb, *more in jobs(web, options.pages, scratch, llm):
                if not options.only or verb in options.only:
                    time_job(project, verb, more)


if __name__ == "__main__":
    main()
