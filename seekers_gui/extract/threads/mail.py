"""The messages on a page of a mailing list's archive, and mail that is served raw."""

import re
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from seekers_gui.core.threads import Passage, Post, plain_words, subject_of
from seekers_gui.extract.content.lines import Line
from seekers_gui.extract.threads.quotes import by_mail_custom, passages_of
from seekers_gui.extract.threads.times import iso_time

_FIELD = re.compile(r"([A-Z][\w-]{1,25})\s?:\s+(.*)")
_KNOWN_FIELD = re.compile(r"(?:To|\+?Cc|Subject|Date|Message-ID|In-Reply-To|Reply-To|References|List-\w+):", re.I)
_RAW_HEADER = re.compile(r"(?:From \S.*\n)?((?:[\w-]+:.*\n|[ \t]+\S.*\n)+)")
_RAW_FIELDS = ("from", "date", "message-id")
_ADDRESS = re.compile(r"\s*(?:<.*|\S+(?:@| at )\S+$)")
_NAME_IN_BRACKETS = re.compile(r"\S+(?:@| at )\S+ \((.+)\)")
_HEADER_LINES = 8
_HEAD_CHARACTERS = 20_000


@dataclass(frozen=True)
class _Header:
    """The lines above a message that say who wrote it and when."""

    start: int
    end: int
    writer: str
    time: str


def is_raw_mail(text: str) -> bool:
    """Tells whether a text is a message with its header as it was sent, or a mailbox of such messages."""
    header = _RAW_HEADER.match(text[:_HEAD_CHARACTERS].lstrip().replace("\r\n", "\n"))
    if header is None:
        return False
    names = {line.partition(":")[0].lower() for line in header[1].split("\n")}
    is_mailbox = header.start(1) > 0
    return sum(name in names for name in _RAW_FIELDS) >= len(_RAW_FIELDS) - is_mailbox


def mail_posts(lines: list[Line], title: str, language: str) -> list[Post]:
    """Returns the messages on a page, if it has the title of one. A text that only shows a message has another."""
    headers = _headers_with_fields(lines, title, language) or _header_below_subject(lines, language)
    posts = []
    for header, following in zip_longest(headers, headers[1:]):
        body = _body(lines[header.end - 1], lines[header.end : following.start if following else None])
        marked = [Passage(line.text, _is_in_blockquote(line)) for line in body]
        if passages := passages_of(by_mail_custom(marked)):
            posts.append(Post(header.writer, header.time, passages))
    return posts


def name_in(sender: str) -> str:
    """Returns the name in a From field, or the part of the address before the @ if there is no name."""
    if in_brackets := _NAME_IN_BRACKETS.match(sender):
        return in_brackets[1]
    return _ADDRESS.sub("", sender).strip('" ') or re.split("@| at ", sender)[0].strip('<" ')


def _headers_with_fields(lines: list[Line], title: str, language: str) -> list[_Header]:
    """Finds the headers that are written as in mail, with From, Date and Subject."""
    headers: list[_Header] = []
    for place, line in enumerate(lines):
        if not line.text.startswith("From") or not _FIELD.match(line.text) or _is_in_blockquote(line):
            continue
        near = range(max(0, place - _HEADER_LINES // 2), min(len(lines), place + _HEADER_LINES))
        fields = [(at, field) for at in near if (field := _FIELD.match(lines[at].text))]
        values = {field[1]: field[2] for _, field in reversed(fields)}
        # The view of a whole thread gives the subject once, and each time beside its writer.
        sender, _, beside = values.get("From", "").partition(" @ ")
        if not (headers or beside) and not _has_subject(values.get("Subject", ""), title):
            continue
        # A header within a message's own block is that of a message which it forwards.
        is_forwarded = bool(headers) and _is_same_block(lines[headers[-1].end : place + 1])
        if not is_forwarded and sender and (time := iso_time(beside or values.get("Date", ""), language)):
            start = min(at for at, _ in fields if at == place or lines[at].block.path == line.block.path)
            headers.append(_Header(start, _end_of_header(lines, place), name_in(sender), time))
    return headers


def _has_subject(subject: str, title: str) -> bool:
    return bool(subject) and subject_of(subject)[:40] in plain_words(title)


def _is_same_block(lines: list[Line]) -> bool:
    return len({line.block for line in lines}) == 1 and not any(line.is_link for line in lines)


def _end_of_header(lines: list[Line], place: int) -> int:
    """Returns the place after the last field. A long list of addresses goes on in lines without a field's name."""
    end = place + 1
    while end < len(lines) and lines[end].block.path == lines[place].block.path:
        field = _FIELD.match(lines[end].text)
        is_known = _KNOWN_FIELD.match(lines[end].text)
        if not (is_known or (field and not lines[end].block.in_code) or lines[end - 1].text.endswith(",")):
            break
        end += 1
    return end


def _header_below_subject(lines: list[Line], language: str) -> list[_Header]:
    """Finds a header that is a heading, the writer with a link to answer by mail, and the time."""
    for place, (heading, sender, date) in enumerate(zip(lines[:_HEADER_LINES], lines[1:], lines[2:], strict=False)):
        link = heading.block.tag == "h1" and sender.box.node.css_first("a[href^='mailto:' i][href*='subject=' i]")
        if link and (time := iso_time(date.text, language)):
            address = " ".join(link.text().split())
            return [_Header(place, place + 3, sender.text.removesuffix(address).strip() or name_in(address), time)]
    return []


def _body(header: Line, below: list[Line]) -> list[Line]:
    """Picks a message's own lines from those below its header, among which are the archive's links."""
    if header.block.in_code and below and below[0].block is header.block:
        body = list(takewhile(lambda line: line.block is header.block, below))
        ends = (place for place, line in enumerate(body) if line.is_link and "permalink" in line.text)
        return body[: next(ends, None)]

    def is_navigation(line: Line) -> bool:
        lists = [box for box in line.block.and_ancestors() if box.tag in ("ul", "nav")]
        return bool(lists) and lists[-1].node.css_first("a[href]:not([href*='://'])") is not None

    start = next((place for place, line in enumerate(below) if not is_navigation(line)), len(below))
    return list(takewhile(lambda line: not is_navigation(line), below[start:]))


def _is_in_blockquote(line: Line) -> bool:
    return any(box.tag == "blockquote" for box in line.box.and_ancestors())
