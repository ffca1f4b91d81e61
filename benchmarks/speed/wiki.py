"""Whole-process pages a second on the recorded wiki web, beside Scrapy.

Run: python -m benchmarks.speed.wiki [--peers PYTHON] [--rounds N]
PYTHON is that of an environment with scrapy, trafilatura and scikit-learn.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from benchmarks.speed.measuring import SEEKERS, measure, seekers, testweb

PAGES = 4000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    testweb.isolate()
    task = next(task for task in json.loads((testweb.HERE / "tasks.json").read_text()) if task["web"] == "wiki")
    server, speeds = testweb.Server(testweb.load("wiki")), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        examples, project = Path(scratch) / "examples", Path(scratch) / "project"
        examples.mkdir()
        for number, url in enumerate(task["examples"]):
            (examples / f"{number}.html").write_text(server.pages[unquote(url)].html, encoding="utf-8")
        commands = {"seekers": [*SEEKERS, "crawl", project, "--max-pages", PAGES, "--delay", 0, "--allow-private"]}
        for kind in ("links", "pipeline") if options.peers else ():
            arguments = kind, PAGES, examples, Path(scratch) / "pages.jsonl", *task["seeds"]
            commands[f"scrapy {kind}"] = [options.peers, Path(__file__).with_name("peers.py"), *arguments]
        for _ in range(options.rounds):
            shutil.rmtree(project, ignore_errors=True)
            seekers("new", project, "--examples", examples, "--seeds", *task["seeds"], "--contact", "a benchmark")
            for name, command in commands.items():
                server.served.clear()
                run, pages = measure(*command), len(server.served)
                own, every = (1000 * seconds / pages for seconds in run.cpu_between())
                speeds[name].append(pages / run.seconds)
                print(f"{name}: {pages / run.seconds:.0f} pages/s, {run.megabytes:.0f} MB,", end=" ")
                print(f"{every:.1f} ms of CPU a page, {own:.1f} of them in the main process", flush=True)
        print("Medians:", {name: round(statistics.median(values)) for name, values in speeds.items()})
        print(f"{sum(file.stat().st_size for file in project.iterdir()) / PAGES:,.0f} bytes on disk a page")
        print("Embedding model:", json.loads(seekers("status", project, "--json"))["embedding_model"])
        for arguments in (["--help"], ["status", project]):
            times = [measure(*SEEKERS, *arguments, interval=0.01).seconds for _ in range(5)]
            print(f"seekers {arguments[0]}: {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
