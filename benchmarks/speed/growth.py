"""What a page costs as a crawl of a generated web grows.

Run: python -m benchmarks.speed.growth [PAGES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.generated import Web
from benchmarks.speed.measuring import SEEKERS, measure


def main(pages):
    with Web(hosts=200) as web, tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "project"
        web.new_project(project)
        run = measure(*SEEKERS, "crawl", project, "--max-pages", pages, "--delay", 0, "--allow-private")
        served, _ = web.log()
        # Each stretch is long enough to have its share of retraining.
        for end in (pages // 10, pages):
            first, last = served[end // 2], served[end - 1]
            own, every = (2000 * seconds / end for seconds in run.cpu_between(first, last))
            print(f"Pages {end // 2:,} to {end:,}: {end / 2 / (last - first):.0f} a second,", end=" ")
            print(f"{every:.1f} ms of CPU each, {own:.1f} of them in the main process")
        print(f"The longest pause in fetching after page 1,000: {np.diff(served[1000:]).max():.2f} s")
        print(f"All processes: {run.megabytes:.0f} MB")
        print(f"{sum(file.stat().st_size for file in project.iterdir()) / pages:,.0f} bytes on disk a page")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
