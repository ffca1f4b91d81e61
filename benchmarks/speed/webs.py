"""The webs of real pages on which crawls are timed, and their server on loopback."""

import asyncio
import contextlib
import json
import random
import re
import subprocess
import sys
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from benchmarks.manual import EXAMPLES, Manual, unpack
from benchmarks.speed.measuring import SHARED, shared_testweb

PORT = 8765
MANUAL_HOSTS = 32


@dataclass
class RecordedWeb:
    """Pages by their percent-decoded URL, those that are both examples and seeds, and how many a crawl may fetch."""

    pages: Mapping[str, bytes]
    seeds: list[str]
    budget: int

    @property
    def hosts(self):
        return sorted({urlsplit(url).hostname for url in self.pages})


def manual(scratch: Path) -> RecordedWeb:
    """Downloads PostgreSQL's manual from Debian's packages, and spreads its pages over several hosts."""
    book = Manual(unpack("postgresql-doc-15", scratch))

    def url_of(path):
        return f"http://127.7.0.{zlib.crc32(path.encode()) % MANUAL_HOSTS + 1}:{PORT}{path}"

    def relinked(body):
        return re.sub(r'(?<=href=")/\w+\.html', lambda link: url_of(link[0]), body.decode()).encode()

    pages = {url_of(path): relinked(body) for path, body in book.bodies.items()}
    _, _, examples = next(book.tasks())
    return RecordedWeb(pages, [url_of(path) for path in examples], len(pages))


def wiki(_: Path) -> RecordedWeb:
    """Reads the recorded wiki web, with its first task."""
    testweb = shared_testweb()
    testweb.isolate()
    task = next(task for task in json.loads((testweb.HERE / "tasks.json").read_text()) if task["web"] == "wiki")
    return RecordedWeb({url: page.html.encode() for url, page in testweb.load("wiki").items()}, task["seeds"], 4000)


def modern(scratch: Path) -> RecordedWeb:
    """Links the modern pages of the conformance data to each other."""
    testweb = shared_testweb()
    testweb.isolate()
    linked = scratch / "modern.jsonl.xz"
    subprocess.run([sys.executable, SHARED / "conformance" / "modern" / "as_web.py", linked], check=True)
    pages = {url: page.html.encode() for url, page in testweb.load(str(linked)).items()}
    return RecordedWeb(pages, random.Random(1).sample(list(pages), EXAMPLES), len(pages))


def serve(web: RecordedWeb) -> list[str]:
    """Serves a web from a thread until the process ends. Returns the list to which each served URL is added."""
    served = []

    async def converse(reader, writer):
        origin = f"http://{writer.get_extra_info('sockname')[0]}:{PORT}"
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
            while True:
                url = unquote(origin + (await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
                status, body = "404 Not Found", b"Not found"
                if url in web.pages:
                    status, body = "200 OK", web.pages[url]
                    served.append(url)
                head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}"
                writer.write(f"{head}\r\n\r\n".encode() + body)

    loop = asyncio.new_event_loop()
    loop.run_until_complete(asyncio.start_server(converse, web.hosts, PORT))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return served
