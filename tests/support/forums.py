"""A small board, and pages in the manner of other forum and mailing-list software."""

from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qs, urlsplit

from tests.support.prose import about_owls
from tests.support.web import Reply

WRITERS = ("annika", "bertil", "cosimo", "dagny")
PER_PAGE = 3


@dataclass
class Said:
    writer: str
    text: str
    quoted: "Said | None" = None


def conversation(key, count):
    """Every third post quotes the one before it."""
    posts = []
    for number in range(count):
        quoted = posts[-1] if number and number % 3 == 0 else None
        posts.append(Said(WRITERS[number % len(WRITERS)], about_owls((key, number)), quoted))
    return posts


@dataclass
class Thread:
    """Serves a thread's pages at `?page=2`, and its posts' permalinks at `?post=4`."""

    path: str
    subject: str
    posts: list[Said]
    failing: set[int] = field(default_factory=set)

    def __call__(self, request):
        query = {name: int(values[0]) for name, values in parse_qs(urlsplit(request.path).query).items()}
        number = query.get("page") or query.get("post", 0) // PER_PAGE + 1
        return Reply("Not found", status=404) if number in self.failing else self.page(number)

    def page(self, number):
        last = (len(self.posts) - 1) // PER_PAGE + 1
        items = (f"<b>{n}</b>" if n == number else f'<a href="?page={n}">{n}</a>' for n in range(1, last + 1))
        start = (number - 1) * PER_PAGE
        posts = "".join(self._post(place) for place in range(start, min(start + PER_PAGE, len(self.posts))))
        return (
            f"<!doctype html><html lang=en><title>Night Board — {self.subject}</title><h1>{self.subject}</h1>"
            f"<div>{' '.join(items)}</div><div>{posts}</div></html>"
        )

    def _post(self, place):
        post, quote = self.posts[place], ""
        if post.quoted:
            quote = f"<blockquote><p>{post.quoted.writer} wrote:</p><p>{post.quoted.text}</p></blockquote>"
        return (
            f'<div class="x1" id="n{place}"><div><a href="/member/{WRITERS.index(post.writer)}">{post.writer}</a> '
            f'<span title="{place + 1} July 2023, 14:05">{place + 1} Jul \'23</span> '
            f'<a href="{self.path}?post={place}#n{place}">¶</a></div>'
            f'<div class="x2">{quote}<p>{escape(post.text)}</p></div>'
            f'<div class="signature">Greetings from the shed of {post.writer}.</div></div>'
        )
