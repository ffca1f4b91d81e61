"""Protocols other than HTTP: the contract for plug-ins, and the guarded connections that they are given."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from seekers_gui.core.fetching import Cause, FetchError, Response
from seekers_gui.net.limits import TransferLimits

_log = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "seekers.protocols"
_BUILT_IN = {"ftp": "seekers_gui.net.protocols.ftp:fetch", "gopher": "seekers_gui.net.protocols.gopher:fetch"}
_CHUNK = 1 << 16


@dataclass(frozen=True, slots=True)
class Reply:
    """What a protocol brings back, in HTTP's terms: 200 is a page, 404 none, 503 "later", 301 a move to `location`."""

    status: int = 200
    body: bytes = b""
    media_type: str = ""
    location: str = ""


class Connection:
    """A TCP connection under the project's caps. Seekers closes it."""

    def __init__(
        self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], silence: float, limits: TransferLimits
    ) -> None:
        self._reader, self._writer = streams
        self._silence = silence
        self._limits = limits

    @property
    def at_end(self) -> bool:
        """Whether the server has hung up and all that it sent has been read."""
        return self._reader.at_eof()

    async def send_line(self, line: bytes) -> None:
        """Adds CR LF. A line break within would let a URL smuggle in a command, so it ends the request."""
        if any(byte in line for byte in b"\r\n\0"):
            raise FetchError(Cause.BAD_REPLY, "the URL holds a line break")
        self._writer.write(line + b"\r\n")
        await asyncio.wait_for(self._writer.drain(), self._silence)

    async def read_line(self) -> bytes:
        """A line of up to 64 KB, without its ending."""
        line = await asyncio.wait_for(self._reader.readuntil(), self._silence)
        await self._limits.take(line)
        return line.rstrip(b"\r\n")

    async def read_all(self) -> bytes:
        """Reads all that comes until the server hangs up, or its start where that is all that Seekers wants."""
        parts = []
        while chunk := await asyncio.wait_for(self._reader.read(_CHUNK), self._silence):
            parts.append(await self._limits.take(chunk))
            if len(parts[-1]) < len(chunk):
                break
        return b"".join(parts)


Connect = Callable[[int], Awaitable[Connection]]
"""Opens a connection to a port of the URL's host. No other host can be reached."""
Protocol = Callable[[str, Connect], Awaitable[Reply]]


def load(schemes: Iterable[str]) -> dict[str, Protocol]:
    """The protocols that are installed for these schemes. One that is missing or broken is logged and left out."""
    return {scheme: protocol for scheme in schemes if (protocol := _load(scheme))}


def _load(scheme: str) -> Protocol | None:
    built_in = [EntryPoint(scheme, _BUILT_IN[scheme], ENTRY_POINT_GROUP)] if scheme in _BUILT_IN else []
    for point in (*entry_points(group=ENTRY_POINT_GROUP, name=scheme), *built_in):
        try:
            protocol: Protocol = point.load()
        except Exception:
            _log.exception("The plug-in %s cannot be loaded", point.value)
        else:
            return protocol
    _log.warning("No plug-in for %s is installed, so its URLs are not followed", scheme)
    return None


async def exchange(
    protocol: Protocol, url: str, addresses: tuple[str, ...], silence: float, limits: TransferLimits
) -> Response:
    """Runs one request. `addresses` have passed the guard, and are the only ones that it can connect to."""
    writers: list[asyncio.StreamWriter] = []

    async def connect(port: int) -> Connection:
        nonlocal addresses
        address, streams = await _first_to_answer(addresses, port, silence)
        addresses = (address,)  # A second connection must reach the same machine.
        writers.append(streams[1])
        return Connection(streams, silence, limits)

    try:
        reply = await protocol(url, connect)
    finally:
        for writer in writers:
            writer.transport.abort()
    if reply.status == 200:
        limits.expect(reply.media_type, len(reply.body))
    headers = tuple(pair for pair in (("Content-Type", reply.media_type), ("Location", reply.location)) if pair[1])
    scheme = url.partition(":")[0].upper()
    return Response(url, reply.status, headers, reply.body[: limits.limit], address=addresses[0], protocol=scheme)


async def _first_to_answer(
    addresses: tuple[str, ...], port: int, silence: float
) -> tuple[str, tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    for address in addresses[:-1]:
        with contextlib.suppress(OSError):
            return address, await asyncio.wait_for(asyncio.open_connection(address, port), silence)
    return addresses[-1], await asyncio.wait_for(asyncio.open_connection(addresses[-1], port), silence)
