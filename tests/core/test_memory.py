import platform
import subprocess
import sys

import pytest

SCRIPT = """
import time, psutil
from seekers_gui.core import memory

def megabytes():
    return psutil.Process().memory_info().rss / 1e6

before = megabytes()
kept = [b"x" * (50_000 + number) for number in range(2000)][49::50]
assert megabytes() > before + 80, "the library has given it back by itself"
memory._SECONDS = 0.01
memory.keep_releasing_memory()
while megabytes() > before + 30:
    time.sleep(0.01)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's allocator")
def test_memory_that_is_freed_between_blocks_in_use_goes_back_to_the_system():
    assert subprocess.run([sys.executable, "-c", SCRIPT], timeout=60, check=False).returncode == 0
