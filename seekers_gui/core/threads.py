"""Posts, and the place of a page in a thread or an article that runs over several."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

PAGES_PER_DOCUMENT = 50
"""A longer thread is a document for every so many pages, since each page that comes has it joined and scored anew."""

_WORD = re.compile(r"\w+")
_SUBJECT_PREFIX = re.compile(r"^(?:\s*(?:(?:re|aw|sv|fwd?|antw)\s*:|\[[^\]]{1,40}\]))+", re.IGNORECASE)
_SIGNIFICANT_WORDS = 4


class Passage(NamedTuple):
    """A stretch of a post: the writer's own words, or a quote with the line that says whose it is."""

    text: str
    is_quote: bool = False


@dataclass(frozen=True)
class Post:
    """A message on a forum or a mailing list."""

    writer: str
    time: str
    """In ISO 8601, as exact as the page gives it. It is empty if the page says only “last week” or the like."""
    passages: tuple[Passage, ...]

    @property
    def heading(self) -> str:
        """The line above it in a thread's text. Without one, it would read as more of the post before it."""
        return ", ".join(filter(None, (self.writer or "(no name)", self.time[:16].replace("T", " "))))

    @property
    def own_text(self) -> str:
        return "\n".join(passage.text for passage in self.passages if not passage.is_quote)

    @property
    def quoted_text(self) -> str:
        return "\n".join(passage.text for passage in self.passages if passage.is_quote)

    @property
    def identity(self) -> str:
        """What is the same in every view of the post, however that wraps its lines or writes its time."""
        words = plain_words(self.own_text)
        day = self.time[:10] if words.count(" ") < _SIGNIFICANT_WORDS else ""
        return f"{self.writer}\n{day}\n{words}"


@dataclass(frozen=True)
class Part:
    """What a page holds of a thread or of an article in several pages, or what several such pages hold together."""

    numbers: tuple[int, ...] = ()
    """The numbers of the pages. A page that is not numbered, such as one message of a list, has none."""
    last: int = 0
    """The highest page that is known to exist."""
    posts: tuple[Post, ...] = ()

    @property
    def volume(self) -> int:
        """Which of a very long thread's documents it belongs to, counted from 0."""
        return (min(self.numbers, default=1) - 1) // PAGES_PER_DOCUMENT

    @property
    def missing_pages(self) -> list[int]:
        first = self.volume * PAGES_PER_DOCUMENT + 1
        last = min(self.last, first + PAGES_PER_DOCUMENT - 1)
        return [number for number in range(first, last + 1) if number not in self.numbers]

    def to_json(self) -> str:
        posts = [(post.writer, post.time, post.passages) for post in self.posts]
        return json.dumps([self.numbers, self.last, posts], ensure_ascii=False)

    @classmethod
    def from_json(cls, stored: str) -> "Part":
        numbers, last, rows = json.loads(stored)
        posts = (Post(writer, time, tuple(Passage(*one) for one in passages)) for writer, time, passages in rows)
        return cls(tuple(numbers), last, tuple(posts))


def plain_words(text: str) -> str:
    """Returns a text's words in lower case, with one space between them."""
    return " ".join(_WORD.findall(text.lower()))


def subject_of(heading: str) -> str:
    """Returns the words of a subject, without “Re:” and a list's tag."""
    return plain_words(_SUBJECT_PREFIX.sub("", heading)) or plain_words(heading)


def thread_text(posts: Iterable[Post]) -> str:
    """Writes posts out, each below a line with its writer and time.

    A quote of an earlier post is left out, together with the line that says whose it is. Any other quote stays, with
    `>` before each of its lines.
    """
    lines: list[str] = []
    earlier: list[str] = []
    for post in posts:
        lines.append(post.heading)
        for text, is_quote in post.passages:
            if not is_quote:
                lines.append(text)
            elif not is_taken_from(text, earlier):
                lines += (f"> {line}" for line in text.split("\n"))
        earlier.append(plain_words(" ".join(passage.text for passage in post.passages)))
    return "\n".join(lines)


def is_taken_from(quote: str, sources: Sequence[str]) -> bool:
    """Tells whether most of a quote stands in these texts, which are given as `plain_words`.

    The lines that end in a colon are not looked for, since they mostly say whose words follow.
    """
    lines = [plain_words(line) for line in quote.split("\n") if not line.endswith(":")]
    # A forum may cut a quote short in the middle of a word.
    found = (line for line in lines if any(line[: max(20, len(line) - 20)] in text for text in reversed(sources)))
    return 2 * sum(map(len, found)) > sum(map(len, lines))
