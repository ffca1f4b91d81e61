"""Anonymous FTP (RFC 959, 1738, 2428). A folder becomes an HTML page of links."""

import mimetypes
import re
from html import escape
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from seekers_gui.core.fetching import PRODUCT_TOKEN, Cause, FetchError
from seekers_gui.net.protocols import Connect, Connection, Reply

_LAST_LINE = re.compile(rb"\d{3}(?: |$)")
_EXTENDED_PASSIVE = re.compile(rb"\((.)\1\1(\d{1,5})\1\)")
_PASSIVE = re.compile(rb"(?:\d+, ?){4}(\d{1,3}), ?(\d{1,3})")
_UNPRIVILEGED_PORTS = range(1024, 65536)
_NEED_PASSWORD, _NOT_LOGGED_IN = 331, 530


class _RefusedError(Exception):
    def __init__(self, code: int) -> None:
        # FTP's 4xx is "try later" and its 5xx is final: the reverse of HTTP.
        if code < 500:
            self.status = 503
        else:
            self.status = 403 if code == _NOT_LOGGED_IN else 404


async def fetch(url: str, connect: Connect) -> Reply:
    parts = urlsplit(url)
    session = _Session(await connect(parts.port or 21), connect)
    # The path starts at the folder that the login leads to. A Telnet control byte is doubled.
    path = b"./" + unquote_to_bytes(parts.path[1:]).replace(b"\xff", b"\xff\xff")
    try:
        await session.log_in()
        if parts.path.endswith("/"):
            await session.require(b"CWD " + path)
            return _listing(parts.path, await session.names())
        if (await session.ask(b"CWD " + path))[0] < 300:
            return Reply(301, location=parts._replace(path=f"{parts.path}/").geturl())
        return Reply(200, await session.download(b"RETR " + path), _media_type(parts.path))
    except _RefusedError as refused:
        return Reply(refused.status)


class _Session:
    def __init__(self, control: Connection, connect: Connect) -> None:
        self._control = control
        self._connect = connect

    async def log_in(self) -> None:
        _accepted(await self._answer())
        if (await self.require(b"USER anonymous"))[0] == _NEED_PASSWORD:
            await self.require(f"PASS {PRODUCT_TOKEN}@".encode())
        await self.require(b"TYPE I")

    async def names(self) -> list[bytes]:
        """A folder's entries. Folders end in a slash where the server says which they are (RFC 3659)."""
        try:
            entries = [line.partition(b" ") for line in (await self.download(b"MLSD")).splitlines()]
        except _RefusedError:
            return [line.rpartition(b"/")[2] for line in (await self.download(b"NLST")).splitlines()]
        return [
            name + b"/" * (b"type=dir;" in facts.lower())
            for facts, _, name in entries
            if not re.search(rb"type=[cp]dir;", facts.lower())
        ]

    async def download(self, command: bytes) -> bytes:
        data = await self._connect(await self._passive_port())
        code, _ = await self.require(command)
        body = await data.read_all()
        # Only the server's last word tells a whole file from a broken transfer.
        if code < 200 and data.at_end:
            _accepted(await self._answer())
        return body

    async def ask(self, command: bytes) -> tuple[int, bytes]:
        await self._control.send_line(command)
        return await self._answer()

    async def require(self, command: bytes) -> tuple[int, bytes]:
        return _accepted(await self.ask(command))

    async def _passive_port(self) -> int:
        """The address in the reply is ignored, or a server could point us at any machine (RFC 2577)."""
        port = 0
        if extended := _EXTENDED_PASSIVE.search((await self.ask(b"EPSV"))[1]):
            port = int(extended[2])
        elif classic := _PASSIVE.search((await self.require(b"PASV"))[1]):
            port = int(classic[1]) * 256 + int(classic[2])
        if port not in _UNPRIVILEGED_PORTS:
            raise FetchError(Cause.BAD_REPLY, "the FTP server offered no usable data port")
        return port

    async def _answer(self) -> tuple[int, bytes]:
        line = await self._control.read_line()
        code = line[:3]
        if len(code) != 3 or not code.isdigit():
            raise FetchError(Cause.BAD_REPLY, "the reply is not valid FTP")
        while not (line.startswith(code) and _LAST_LINE.match(line)):
            line = await self._control.read_line()
        return int(code), line


def _accepted(answer: tuple[int, bytes]) -> tuple[int, bytes]:
    if answer[0] >= 400:
        raise _RefusedError(answer[0])
    return answer


def _media_type(path: str) -> str:
    media_type, coding = mimetypes.guess_type(path)
    return media_type if media_type and not coding else "application/octet-stream"


def _listing(path: str, names: list[bytes]) -> Reply:
    title = escape(f"Index of {unquote(path)}")
    items = "".join(
        f'<li><a href="./{quote(name)}">{escape(name.decode(errors="replace"))}</a></li>\n'
        for name in sorted(names)
        if name.strip(b"./")
    )
    page = f"<!doctype html><title>{title}</title><h1>{title}</h1>\n<ul>\n{items}</ul>"
    return Reply(200, page.encode(), "text/html; charset=utf-8")
