"""Gives freed memory back to the system, in processes that run for days."""

import ctypes
import functools
import sys
import threading
import time
from collections.abc import Callable

_SECONDS = 20.0


@functools.cache
def keep_releasing_memory() -> None:
    """glibc keeps what each thread has freed below a block in use, which comes to hundreds of megabytes in a day."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        threading.Thread(target=_repeat, args=(trim,), name="memory", daemon=True).start()


def _repeat(trim: Callable[[ctypes.c_size_t], object]) -> None:
    while True:
        time.sleep(_SECONDS)
        trim(ctypes.c_size_t(0))
