"""The caps on one transfer: size, time and its share of the bandwidth."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from seekers_gui.core.fetching import Cause, FetchError

_BURST_SECONDS = 1.0


class Bandwidth:
    """Shared by all transfers. A rate of 0 is no cap."""

    def __init__(self, bytes_per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate = bytes_per_second
        self._clock = clock
        self._paid_until = clock()

    def pause_after(self, size: int) -> float:
        """The seconds to wait after `size` bytes have arrived."""
        if not self._rate:
            return 0.0
        now = self._clock()
        self._paid_until = max(self._paid_until, now - _BURST_SECONDS) + size / self._rate
        return max(0.0, self._paid_until - now)


@dataclass(slots=True)
class TransferLimits:
    """Counts the bytes of one transfer, and ends or slows it at its caps."""

    limit: int
    truncate: bool
    accepts: Callable[[str], bool] | None
    bandwidth: Bandwidth
    deadline: asyncio.Timeout
    received: int = 0

    def expect(self, content_type: str, length: int | None = None) -> None:
        """Refuses a successful reply by what it announces, before its body is read."""
        media_type = content_type.partition(";")[0].strip().lower()
        if self.accepts and not self.accepts(media_type):
            raise FetchError(Cause.UNWANTED_TYPE, f"its type, {media_type[:80] or 'unknown'}, is not wanted")
        if length is not None and length > self.limit and not self.truncate:
            raise self._too_large()

    async def take(self, chunk: bytes) -> bytes:
        """Counts a chunk and returns what fits of it. Less than was given means that the reading is to stop."""
        room = max(0, self.limit - self.received)
        self.received += len(chunk)
        if len(chunk) > room and not self.truncate:
            raise self._too_large()
        if pause := self.bandwidth.pause_after(len(chunk)):
            # Our own waiting is not the server's slowness.
            if (when := self.deadline.when()) is not None and not self.deadline.expired():
                self.deadline.reschedule(when + pause)
            await asyncio.sleep(pause)
        return chunk[:room]

    def _too_large(self) -> FetchError:
        return FetchError(Cause.TOO_LARGE, f"it is larger than {self.limit:,} bytes")
