"""Kills a crawl of a loopback web at random moments. Run it as `python -m benchmarks.kills [KILLS]`."""

import sys
import tempfile
from pathlib import Path

from tests.support.kills import kill_repeatedly

if __name__ == "__main__":
    kills = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    with tempfile.TemporaryDirectory() as folder:
        fetched, labelled, most_lost = kill_repeatedly(Path(folder) / "project", kills, seed=1)
    print(f"{kills} kills: {fetched} pages and {labelled} labels are whole; at most {most_lost} pages were in flight.")
