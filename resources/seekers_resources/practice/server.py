"""Serves the practice web on 127.0.0.1, under names that end in .localhost."""

import contextlib
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from seekers_resources.practice.content import Content
from seekers_resources.practice.markup import page, paragraphs
from seekers_resources.practice.plan import SEEDS, slug

_POLL_SECONDS = 0.1


class PracticeWeb(socketserver.ThreadingTCPServer):
    """The practice web's server, which runs while its `with` block lasts.

    Port 0 takes any free port, and one that is taken raises `OSError`.
    """

    daemon_threads = True
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.port: int = self.server_address[1]
        self.content = Content(self.port)
        self.seeds: list[str] = [self.content.url(site) for site in SEEDS]

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def write_examples(self, folder: Path) -> list[Path]:
        """Writes a few documents on the topic. None of them is on the web."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = []
        for example in self.content.examples:
            paths.append(folder / f"{slug(example.title)}.html")
            document = page("Examples", example.title, paragraphs(example.paragraphs))
            paths[-1].write_text(document.body, encoding="utf-8")
        return paths

    def is_relevant(self, url: str) -> bool:
        """Tells whether a URL is an article on the topic, or a copy of one."""
        parts = urlsplit(url)
        return self.content.is_relevant(_site(parts.netloc), parts.path)


class _Handler(BaseHTTPRequestHandler):
    server: PracticeWeb
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        resource = self.server.content.get(_site(self.headers.get("Host", "")), self.path)
        body = resource.body.encode()
        self.send_response(resource.status)
        self.send_header("Content-Type", f"{resource.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if resource.location:
            self.send_header("Location", resource.location)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Logs nothing, since the terminal belongs to the crawl."""


def _site(authority: str) -> str:
    return authority.lower().partition(".")[0]
