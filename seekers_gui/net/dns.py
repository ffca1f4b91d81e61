"""Host names to addresses, remembered for a while."""

import asyncio
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from seekers_gui.net.guard import fixed_address

# The system's resolver does not pass on a record's own lifetime.
KEEP_ADDRESSES = 600.0
KEEP_UNKNOWN = 300.0
KEEP_NO_ANSWER = 10.0
MAX_NAMES = 50_000
_THREADS = 32
_PREFETCH_THREADS = 8

Addresses = tuple[str, ...]


def system_lookup(host: str) -> Addresses:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return tuple(dict.fromkeys(str(entry[4][0]) for entry in found))


def preferred(addresses: Addresses) -> str:
    """The same one in whatever order they came, and IPv4 where there is one."""
    return min(addresses, key=lambda address: (":" in address, address))


class Resolver:
    """Looks host names up, and remembers the answers for a while."""

    def __init__(self, lookup: Callable[[str], Addresses], clock: Callable[[], float] = time.monotonic) -> None:
        self._lookup = lookup
        self._clock = clock
        self._known: dict[str, tuple[float, Addresses]] = {}
        self._pending: dict[str, asyncio.Task[Addresses]] = {}
        # Its own threads, since a dead name holds one for many seconds.
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="dns")

    async def addresses(self, host: str) -> Addresses:
        """A host's addresses, of which there are none if its name cannot be found."""
        known = self._remembered(host)
        return known if known is not None else await asyncio.shield(self._started(host))

    def prefetch(self, host: str) -> None:
        if len(self._pending) < _PREFETCH_THREADS and self._remembered(host) is None:
            self._started(host)

    def forget(self) -> None:
        """Forgets all look-ups, since the network has changed."""
        self._known.clear()

    def close(self) -> None:
        for task in self._pending.values():
            task.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _remembered(self, host: str) -> Addresses | None:
        if address := fixed_address(host):
            return (address,)
        entry = self._known.get(host)
        return entry[1] if entry and entry[0] > self._clock() else None

    def _started(self, host: str) -> asyncio.Task[Addresses]:
        if host not in self._pending:
            self._pending[host] = asyncio.create_task(self._ask(host))
        return self._pending[host]

    async def _ask(self, host: str) -> Addresses:
        try:
            addresses = await asyncio.get_running_loop().run_in_executor(self._threads, self._lookup, host)
            lifetime = KEEP_ADDRESSES
        except (OSError, UnicodeError) as error:
            passing = isinstance(error, OSError) and error.errno == socket.EAI_AGAIN
            addresses, lifetime = (), KEEP_NO_ANSWER if passing else KEEP_UNKNOWN
        finally:
            del self._pending[host]
        self._known.pop(host, None)
        self._known[host] = (self._clock() + lifetime, addresses)
        if len(self._known) > MAX_NAMES:
            del self._known[next(iter(self._known))]
        return addresses
