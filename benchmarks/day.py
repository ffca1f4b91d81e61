"""A polite crawl with the window open, in which a day passes in half an hour. Do memory, files and the log level off?

Run: python -m benchmarks.day [--minutes 30] [--days 1] [--keep FOLDER]
The generated web's hosts are crawled at the default delay. The working set's limits, and the hour after which
it is chosen anew, are divided by the minutes' share of a day. The user goes through the views, labels and searches.
The window is the real one, and the crawl is its child. It needs Linux.
"""

import argparse
import asyncio
import contextlib
import dataclasses
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

HOSTS, ROWS, SECONDS_A_VIEW = 48, 8, 4
COLUMNS = ("Window, MB", "Crawl, MB", "Workers, MB", "Open files", "Threads", "Write-ahead log, MB")


def crawl(share, *arguments):
    from seekers_gui.engine import crawl_main
    from seekers_gui.engine.scheduler import working_set

    sizes = dataclasses.asdict(working_set.ROOM)
    working_set.ROOM = working_set.Room(**{name: round(float(share) * size) for name, size in sizes.items()})
    crawl_main.main(*arguments)


def attend(minutes, days, path):
    from PySide6.QtTest import QTest

    from benchmarks import window as driving
    from seekers_gui.core.corpus.filters import PageFilter
    from seekers_gui.core.events import RunOptions
    from seekers_gui.project.collect import crawling

    async def scene(window):
        session = window.session
        session.start(RunOptions(max_minutes=float(minutes) * int(days)))
        await driving.until(lambda: session.progress and session.progress.fetched > 20)
        for turn, name in enumerate(itertools.cycle((*driving.VIEWS, "corpus"))):
            if not session.running:
                break
            view = window.workbench.show_view(name)
            await asyncio.sleep(SECONDS_A_VIEW)
            if name == "review":
                QTest.keyClick(view.article.text, "ri"[turn % 2])
            elif name == "pages":
                session.show_pages(PageFilter(search="city") if turn % 4 == 0 else PageFilter())
        print(session.failure or session.progress.sentence)

    start, share = crawling.start_child, str(float(minutes) / 1440)
    crawling.start_child = lambda _, *arguments: start("benchmarks.day", "crawl", share, *arguments)
    driving.drive(Path(path), scene)


def own_bytes(process):
    """Without mapped files, which the system drops and reads again as it likes."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def sample(window, path):
    """Files and threads are of all processes together, and sockets are files."""
    every = [window, *window.children(recursive=True)]
    crawls = [one for one in window.children() if "benchmarks.day" in one.cmdline()]
    own, crawling, total = (sum(map(own_bytes, some)) / 1e6 for some in ([window], crawls, every))
    files, threads = sum(one.num_fds() for one in every), sum(one.num_threads() for one in every)
    return own, crawling, total - own - crawling, files, threads, (path / "crawl.sqlite-wal").stat().st_size / 1e6


def watch(path, minutes, days):
    """Prints the medians of each three hours, and the peaks in brackets."""
    from seekers_gui.project.project import OpenProject
    from seekers_gui.store.corpus import search

    root = str(Path(__file__).resolve().parents[1])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, (root, os.environ.get("PYTHONPATH"))))}
    print("Hour", "Pages", "Not indexed", "Working sets", *COLUMNS, sep=" | ")
    with psutil.Popen(
        [sys.executable, "-m", "benchmarks.day", "attend", str(minutes), str(days), path], env=environment
    ) as window:
        began = time.monotonic()
        for row in range(1, days * ROWS + 1):
            samples = []
            while time.monotonic() < began + 60 * minutes * row / ROWS:
                assert window.poll() is None, "the window has gone"
                time.sleep(2)
                with contextlib.suppress(psutil.Error, FileNotFoundError):
                    samples.append(sample(window, path))
            with OpenProject(path) as project, project.db.reading():
                pages, waiting = project.counts().fetched, len(search.outdated(project.db))
            loads = (path / "seekers.log").read_text().count("Loaded a working set")
            cells = (f"{statistics.median(column):.0f} ({max(column):.0f})" for column in zip(*samples, strict=True))
            print(24 * row // ROWS, f"{pages:,}", waiting, loads, *cells, sep=" | ", flush=True)
    cpu = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "seekers_gui", "search", path, "city"], check=True, capture_output=True)
    print(f"All took {cpu:.0f} s of CPU. A search then takes {sum(os.times()[2:4]) - cpu:.1f} s of CPU.")


def main():
    from benchmarks.speed.generated import Web
    from benchmarks.speed.measuring import seekers

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="that stand for a day")
    parser.add_argument("--days", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the project")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Web(HOSTS) as web:
        path = options.keep or Path(scratch) / "Day"
        web.new_project(path)
        seekers("settings", path, "allow_private=yes")
        watch(path, options.minutes, options.days)


if __name__ == "__main__":
    role = {"crawl": crawl, "attend": attend}.get(sys.argv[1] if sys.argv[1:] else "")
    role(*sys.argv[2:]) if role else main()
