"""Times a crawl from its start until `export --all` has every text, beside Scrapy with trafilatura.

Run on Linux: python -m benchmarks.speed.beside_scrapy [WEB] [--peers PYTHON] [--other COMMAND] [--rounds N]
The web `manual` comes from Debian's packages. `wiki` and `modern` need the folder `shared`.
"""

import argparse
import json
import os
import shlex
import statistics
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from benchmarks.speed import webs
from benchmarks.speed.measuring import SEEKERS, Measured, measure, seekers

WEBS = {"manual": webs.manual, "wiki": webs.wiki, "modern": webs.modern}
OWN = "Seekers"
WARM_UP_PAGES = 40


@dataclass
class Trial:
    """One crawler's processes, from the first fetch to the file of texts."""

    crawl: Measured
    export: Measured | None = None

    @property
    def seconds(self):
        return self.crawl.seconds + (self.export.seconds if self.export else 0)

    def describe(self, pages):
        main, every = (1000 * seconds / pages for seconds in self.crawl.cpu_between())
        time = f"{self.crawl.seconds:.1f}"
        cpu = f"{main:.2f} ms in the main process, {every - main:.2f} in its workers"
        if self.export:
            time += f" + {self.export.seconds:.1f}"
            cpu += f", {1000 * self.export.cpu_between()[1] / pages:.2f} in the export"
        return f"{time} s, {self.crawl.megabytes:.0f} MB. CPU a page: {cpu}"


def new_project(command, web, examples, project):
    seekers("new", project, "--examples", examples, "--seeds", *web.seeds, "--contact", "a benchmark", command=command)
    # The scope also holds back an address that a page only quotes in its text.
    local = (f"allow_domains={','.join(web.hosts)}", "allow_private=yes", "proxy=none", "javascript=never", "delay=0")
    seekers("settings", project, *local, command=command)


def try_seekers(command, web, examples, out):
    project = out.with_name("project")
    new_project(command, web, examples, project)
    crawl = measure(*command, "crawl", project, "--max-pages", web.budget)
    return Trial(crawl, measure(*command, "export", project, out, "--all"))


def try_scrapy(python, web, examples, out):
    script = Path(__file__).with_name("peers.py")
    return Trial(measure(python, script, web.budget, examples, out, ",".join(web.hosts), *web.seeds))


def count_texts(path):
    with path.open(encoding="utf-8") as lines:
        return sum(bool(json.loads(line)["text"]) for line in lines)


def write_examples(web, scratch):
    examples = scratch / "examples"
    examples.mkdir()
    for number, url in enumerate(web.seeds):
        (examples / f"{number}.html").write_bytes(web.pages[unquote(url)])
    return examples


def compare(crawlers, web, rounds, scratch):
    examples = write_examples(web, scratch)
    served, speeds = webs.serve(web), defaultdict(list)
    # The first start of a program compiles it and reads it from the disk.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for crawler in crawlers.values():
        with tempfile.TemporaryDirectory() as folder:
            crawler(replace(web, budget=WARM_UP_PAGES), examples, Path(folder, "pages.jsonl"))
    for _ in range(rounds):
        for name, crawler in crawlers.items():
            served.clear()
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder, "pages.jsonl")
                trial = crawler(web, examples, out)
                pages = len(served)
                print(f"{name}: {pages:,} pages, {count_texts(out):,} texts, {trial.describe(pages)}", flush=True)
            speeds[name].append(pages / trial.seconds)
    own = statistics.median(speeds.pop(OWN))
    print(f"{OWN}: {own:.0f} pages a second, the median")
    for name, values in speeds.items():
        other = statistics.median(values)
        print(f"{name}: {other:.0f}. {OWN} is {own / other:.2f} times as fast")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("web", nargs="?", choices=WEBS, default="manual")
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has scrapy, trafilatura and scikit-learn")
    parser.add_argument("--other", metavar="COMMAND", type=shlex.split, help="another `seekers` to compare with")
    parser.add_argument("--pages", type=int, help="fetch only so many pages")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    crawlers = {OWN: partial(try_seekers, SEEKERS)}
    if options.other:
        crawlers["The other Seekers"] = partial(try_seekers, options.other)
    if options.peers:
        crawlers["Scrapy with trafilatura"] = partial(try_scrapy, options.peers)
    with tempfile.TemporaryDirectory() as scratch:
        web = WEBS[options.web](Path(scratch))
        web.budget = options.pages or web.budget
        # Without its embedding model, Seekers would do less than it does for its users.
        seekers("model", "download")
        compare(crawlers, web, options.rounds, Path(scratch))


if __name__ == "__main__":
    main()
