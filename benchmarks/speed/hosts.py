"""A thousand equally promising hosts with the default delay: near ones, far ones, and none that may be asked.

Run: python -m benchmarks.speed.hosts
"""

import tempfile
import time
from pathlib import Path

from benchmarks.speed.generated import Web
from benchmarks.speed.measuring import SEEKERS, measure, seekers

HOSTS, PAGES = 1000, 6000


def crawl(scratch, latency, pages, *flags):
    with Web(HOSTS, latency) as web:
        project = scratch / f"latency {latency}"
        web.new_project(project)
        run = measure(*SEEKERS, "crawl", project, "--max-pages", pages, "--allow-private", *flags)
        served, most_open = web.log()
    steady = pages / 2 / (served[-1] - served[pages // 2])
    print(f"{1000 * latency:.0f} ms of latency{''.join(f' {flag}' for flag in flags)}:", end=" ")
    print(f"{pages / run.seconds:.0f} pages/s in all, {steady:.0f} in the second half, {most_open} requests at once")


def wait(scratch):
    with Web(HOSTS) as web:
        project = scratch / "waiting"
        web.new_project(project)
        seekers("settings", project, "delay=600")
        run = measure(*SEEKERS, "crawl", project, "--max-minutes", 0.7, "--allow-private", interval=1)
    print(f"Waiting: {run.cpu_between(time.time() - 23, time.time() - 3)[1] / 20:.1%} of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        crawl(Path(folder), 0, PAGES, "--delay", 0)
        crawl(Path(folder), 0.3, PAGES)
        crawl(Path(folder), 1.5, PAGES // 2)
        wait(Path(folder))
