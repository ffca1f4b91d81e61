"""robots.txt, as RFC 9309 has it."""

import asyncio
import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from protego import Protego

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.fetching import PRODUCT_TOKEN, Cause, Failure, Response
from seekers_gui.core.inflate import inflate
from seekers_gui.core.urls import normalize
from seekers_gui.net.fetcher import Fetches

MAX_BYTES = 512 << 10
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
_MAX_SITEMAPS = 1000
_MAX_SIGNALS = 100
_SIGNALS = ("search", "ai-input", "ai-train")

_LINE_END = re.compile(r"\r\n?|\n")
# Lenient, as the RFC advises: a missing colon and the usual misspellings are understood.
_RECORD = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<sitemap>site-?maps?)|(?P<delay>crawl[- ]delay)|(?P<signal>content-signal))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_AGENT = re.compile(r"\*(?!\S)|[a-z_-]*")
_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?|\.\d+", re.ASCII)
_UNFIT_FOR_A_RULE = re.compile(r"[^ -\"$-~]+")


@dataclass(frozen=True, slots=True)
class RobotsFile:
    """A site's robots.txt or tdmrep.json."""

    body: bytes
    """Unpacked. Empty where the site has no rules."""
    status: int
    url: str = ""
    """Where the redirects ended. A Wi-Fi login page shows as another site here."""


class RobotsRules:
    """What one robots.txt says to us. Groups are picked here, since Protego's choice strays from the RFC."""

    def __init__(self, body: bytes, product_token: str = PRODUCT_TOKEN) -> None:
        records = list(_records(body))
        token = product_token.lower()
        named = any(kind == "agent" and _agent(value) == token for kind, value in records)
        ours = list(_addressed_to(token if named else "*", records))
        self._rules = _matcher([(kind, value) for kind, value in ours if kind in ("allow", "disallow")])
        delays = [_NUMBER.match(value) for kind, value in ours if kind == "delay"]
        self.crawl_delay: float = max((float(delay[0]) for delay in delays if delay), default=0.0)
        sitemaps = [normalize(value) for kind, value in records if kind == "sitemap"]
        self.sitemaps: tuple[str, ...] = tuple(dict.fromkeys(filter(None, sitemaps)))[:_MAX_SITEMAPS]
        signals = [value for kind, value in ours if kind == "signal"][:_MAX_SIGNALS]
        self._signals = sorted(map(_signal, signals), key=lambda signal: len(signal[0].text))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, PRODUCT_TOKEN)

    def opt_outs(self, url: str) -> tuple[str, ...]:
        """The uses that Content-Signal refuses. For each use, the line with the longest path decides."""
        answers: dict[str, str] = {}
        for pattern, stated in self._signals:
            if pattern.matches(url):
                answers |= stated
        return tuple(f"content-signal:{use}=no" for use in _SIGNALS if answers.get(use) == "no")


class PathPattern:
    """A path with robots.txt's `*` and `$`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._rule = _matcher([("disallow", text)])

    def matches(self, url: str) -> bool:
        return not self._rule.can_fetch(url, PRODUCT_TOKEN)


def is_stand_in(body: bytes) -> bool:
    """Whether a page or a message has come in place of a robots.txt."""
    lines = (line.partition("#")[0].strip() for line in _LINE_END.split(_decoded(body)))
    first = next(filter(None, lines), "")
    kinds = {kind for kind, _ in _records(body)}
    # A line of a page may begin with a word such as “sitemap” by chance.
    return "agent" not in kinds if first.startswith("<") else bool(first) and not kinds


async def fetch_robots(fetcher: Fetches, origin: str, pause: float) -> RobotsFile | Failure | Response:
    """The file that governs `origin`. A Failure, or the Response of a 5xx or 429, forbids the origin for now."""
    return await fetch_rules(fetcher, f"{origin}/robots.txt", pause, MAX_BYTES)


async def fetch_rules(
    fetcher: Fetches, url: str, pause: float, limit: int, allows: Callable[[str], bool] = lambda url: True
) -> RobotsFile | Failure | Response:
    """Follows the redirects that `allows` permits, `pause` seconds apart."""
    redirects_left = MAX_REDIRECTS
    while True:
        reply = await fetcher.fetch(url, limit=limit + 1, truncate=True)
        if isinstance(reply, Failure) or reply.status >= 500 or reply.status == 429:
            return reply
        target = redirect_target(reply)
        if not (redirects_left and target and target.partition(":")[0] in fetcher.schemes and allows(target)):
            return _unpacked(reply, limit)
        url, redirects_left = target, redirects_left - 1
        await asyncio.sleep(pause)


def redirect_target(reply: Response) -> str | None:
    location = reply.header("location")
    return normalize(location, reply.url) if location and reply.status in REDIRECTS else None


def _unpacked(reply: Response, limit: int) -> RobotsFile | Failure:
    try:
        body = inflate(reply, limit + 1, truncate=True) if 200 <= reply.status < 300 else b""
    except UnreadableError as error:
        return Failure(reply.url, Cause.BAD_REPLY, f"the site's rules cannot be read: {error}", len(reply.body))
    if len(body) > limit:
        # Half a rule would say something else than the whole.
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return RobotsFile(body, reply.status, reply.url)


def _decoded(body: bytes) -> str:
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace")
    # Also a byte order mark that lost its end.
    return body.removeprefix(b"\xef").removeprefix(b"\xbb").removeprefix(b"\xbf").decode(errors="surrogateescape")


def _records(body: bytes) -> Iterator[tuple[str, str]]:
    for whole_line in _LINE_END.split(_decoded(body)):
        line = whole_line.partition("#")[0].strip()
        if (record := _RECORD.match(line)) and record.lastgroup:
            yield record.lastgroup, line[record.end() :].strip()


def _agent(value: str) -> str:
    match = _AGENT.match(value.lower())
    return match[0] if match else ""


def _addressed_to(agent: str, records: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Picks the records that are meant for an agent.

    Only a rule ends a group's list of agents (2.2.4), but a delay or signal is for the agents just above it.
    """
    in_group = just_above = has_rules = False
    previous = ""
    for kind, value in records:
        if kind == "agent":
            named = _agent(value) == agent
            in_group = named or (in_group and not has_rules)
            just_above = named or (just_above and previous == "agent")
            has_rules = False
        elif kind in ("allow", "disallow"):
            has_rules = True
            if in_group:
                yield kind, value
        elif just_above:
            yield kind, value
        if kind != "sitemap":
            previous = kind


def _matcher(rules: list[tuple[str, str]]) -> Protego:
    lines = [f"{kind}: {_UNFIT_FOR_A_RULE.sub(_escaped, path)}" for kind, path in rules]
    return Protego.parse("\n".join(["user-agent: *", *lines]))


def _escaped(match: re.Match[str]) -> str:
    try:
        raw = match[0].encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raw = match[0].encode(errors="replace")
    return "".join(f"%{byte:02X}" for byte in raw)


def _signal(value: str) -> tuple[PathPattern, dict[str, str]]:
    """Reads a line such as `ai-train=no, search=yes`, which a path may precede."""
    path = value.split()[0] if value.startswith("/") else ""
    pairs = (part.partition("=") for part in value[len(path) :].lower().split(","))
    return PathPattern(path or "/"), {use.strip(): answer.strip() for use, _, answer in pairs}
