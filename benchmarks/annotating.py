"""What one more annotation costs as the log grows, counted as work and not as time.

Run: python benchmarks/annotating.py [ANNOTATIONS]

It counts the instructions that SQLite runs in the project's database, and the bytes that change in the backup.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.store.test_annotations import cost_of_annotating


def main():
    sizes = (10, 1000, int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
    print("annotations  action  instructions  bytes changed in the backup")
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for action, (instructions, changed) in cost_of_annotating(Path(scratch) / "Owls", size).items():
                print(f"{size:>11,}  {action:<6}  {instructions:>12,}  {changed:>27,}")


if __name__ == "__main__":
    main()
