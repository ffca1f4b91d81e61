"""The crawl's time."""

import sys
import time

_SLEEP_SECONDS = 30.0


class Clock:
    """Seconds since the epoch. It runs on during sleep, and does not jump when the system's clock is set."""

    def __init__(self) -> None:
        self.booted_at = time.time() - _uptime()
        self.woke_at = 0.0
        self._last_look = self()

    def __call__(self) -> float:
        return self.booted_at + _uptime()

    def seconds_slept(self) -> float:
        """How long the computer has slept since the last call, which the crawl makes several times a second."""
        gap, self._last_look = self() - self._last_look, self()
        if gap <= _SLEEP_SECONDS:
            return 0.0
        self.woke_at = self._last_look
        return gap


def _uptime() -> float:
    """Python's monotonic clock stands still during sleep, except on Windows."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
