"""What a page costs the coordinator, the scheduler and the workers of a Dask cluster on this machine.

Run: python -m benchmarks.speed.cluster
"""

import contextlib
import tempfile
from pathlib import Path

import psutil

from benchmarks.speed.generated import Web
from benchmarks.speed.measuring import SEEKERS, measure
from tests.support.dask import Dask

PAGES, WORKERS = 5000, 2


def cpu_of(process):
    main = psutil.Process(process.pid)
    return sum(sum(one.cpu_times()[:4]) for one in (main, *main.children()))


if __name__ == "__main__":
    with Web(hosts=200) as web, tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        project, dask = Path(scratch) / "project", Dask(stack, Path(scratch))
        workers = [dask.add_worker() for _ in range(WORKERS)]
        web.new_project(project)
        flags = "--max-pages", PAGES, "--delay", 0, "--allow-private", "--cluster", dask.address
        run = measure(*SEEKERS, "crawl", project, *flags)
        seconds = run.cpu_between()[1], cpu_of(dask.scheduler), sum(map(cpu_of, workers))
    print(f"{PAGES / run.seconds:.0f} pages/s")
    for name, used in zip(("coordinator", "scheduler", "workers"), seconds, strict=True):
        print(f"{name}: {1000 * used / PAGES:.1f} ms of CPU a page")
