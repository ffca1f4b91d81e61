"""A project's settings and their checks."""

import dataclasses
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from seekers_gui.core.errors import UserError

STRATEGIES = (
    "learned",
    "webeater",
    "bfs",
    "random",
    "similarity",
    "backlinks",
    "pagerank",
    "forward-links",
    "location",
)

_YES = ("yes", "true", "on", "1")
_NO = ("no", "false", "off", "0")


def _setting(default: Any, meaning: str, **rules: Any) -> Any:
    return dataclasses.field(default=default, metadata={"meaning": meaning, **rules})


@dataclass(frozen=True, slots=True)
class Settings:
    """Where a setting is a cap, 0 means none, unless it has a least value."""

    contact: str = _setting("", "An e-mail address or web page where webmasters can reach you. Every site sees it.")
    delay: float = _setting(1.0, "Seconds between requests to one host. 0 turns pacing and daily caps off.", most=3600)
    daily_cap: int = _setting(5000, "Requests a day to one site, with its subdomains.")
    connections: int = _setting(300, "Requests under way at once, each to another host.", least=1, most=1000)
    bandwidth_kb: int = _setting(0, "Kilobytes a second to download at most.")
    download_mb: int = _setting(0, "Megabytes to download over the project's life.")
    disk_mb: int = _setting(0, "Megabytes of disk for the crawl. The least promising pages' responses go first.")
    max_frontier: int = _setting(0, "URLs that may wait in the queues. The least promising are held back first.")
    max_body_mb: int = _setting(32, "Megabytes of one reply.", least=1, most=1024)
    timeout: float = _setting(30.0, "Seconds that a server may stay silent.", least=0.1, most=100)
    proxy: str = _setting("", "A proxy's address. Empty takes the system's, and 'none' uses no proxy.")
    cluster: str = _setting("", "A Dask scheduler's address, such as tcp://node1:8786, to crawl on its workers.")
    allow_private: bool = _setting(False, "Allow private, loopback and link-local addresses.")
    protocols: tuple[str, ...] = _setting(
        ("http", "https"), "The URL schemes to follow. Built in are also ftp, gopher."
    )
    allowed_publishers: tuple[str, ...] = _setting((), "Scholarly publishers' sites that you have leave to crawl.")

    allow_domains: tuple[str, ...] = _setting((), "Stay on these domains or country domains (uni-bonn.de, .at).")
    block_domains: tuple[str, ...] = _setting((), "Never fetch from these domains or country domains.")
    allow_patterns: tuple[str, ...] = _setting((), "Follow only URLs that contain one of these; * is any text.")
    block_patterns: tuple[str, ...] = _setting((), "Never fetch URLs that contain one of these; * is any text.")
    allow_languages: tuple[str, ...] = _setting((), "Keep and follow only pages in these languages (en, de).")
    block_languages: tuple[str, ...] = _setting((), "Neither keep nor follow pages in these languages.")
    allow_types: tuple[str, ...] = _setting((), "Fetch only these file types (html, pdf). Add html to find links.")
    block_types: tuple[str, ...] = _setting((), "Never fetch these file types.")
    max_depth: int = _setting(0, "Links away from a seed.")
    pages_per_site: int = _setting(0, "Pages from one site, with its subdomains.")
    survey: int = _setting(0, "Survey mode: stay on the seeds' sites, and give each this many pages.")

    daily_budget: int = _setting(1000, "Visits a day in continuous mode, to discover and to refresh.", least=1)
    refresh_share: float = _setting(0.5, "The share of the daily budget that refreshing may take.", most=1)

    strategy: str = _setting("learned", "How URLs are ordered.", choices=STRATEGIES)
    preferred_domains: tuple[str, ...] = _setting((), "Domains that the location strategy puts first.")
    use_embeddings: bool = _setting(True, "Judge pages by meaning as well as by words.")
    embedding_folder: str = _setting("", "A folder with an embedding model to use in place of the downloaded one.")
    cutoff_shift: float = _setting(
        0.0, "Moves the model's cut-off: above 0 for precision, below 0 for recall.", least=-1, most=1
    )
    keep_listings: bool = _setting(False, "Let tag, archive and listing pages into the corpus.")
    honour_opt_outs: bool = _setting(False, "Leave pages that opt out of text mining out of the corpus.")

    @property
    def max_body_bytes(self) -> int:
        return self.max_body_mb << 20

    def changed(self, values: Mapping[str, object]) -> "Settings":
        """A copy with these values, which may also be text as the user typed it."""
        return dataclasses.replace(self, **{name: _checked(name, value) for name, value in values.items()})


FIELDS = {field.name: field for field in dataclasses.fields(Settings)}


def spelled(value: object) -> str:
    """A setting's value as the user would type it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _checked(name: str, value: object) -> Any:
    if name not in FIELDS:
        close = difflib.get_close_matches(name, FIELDS, n=1)
        remedy = f"did you mean {close[0]!r}?" if close else "`seekers settings` lists them."
        raise UserError(f"There is no setting {name!r}; {remedy}", name)
    default = FIELDS[name].default
    if isinstance(default, bool):
        return _switch(name, value)
    if isinstance(default, int | float):
        return _number(name, value, whole=isinstance(default, int))
    if isinstance(default, tuple):
        return _words(name, value)
    return _text(name, value)


def _refusal(name: str, value: object, wanted: str) -> UserError:
    return UserError(f"The setting {name} must be {wanted}, not {value!r}.", name)


def _switch(name: str, value: object) -> bool:
    word = str(value).strip().lower()
    if word not in _YES + _NO:
        raise _refusal(name, value, "yes or no")
    return word in _YES


def _number(name: str, value: object, *, whole: bool) -> float:
    rules = FIELDS[name].metadata
    least, most = rules.get("least", 0), rules.get("most", 10**12)
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not least <= number <= most or (whole and not number.is_integer()):
        span = f"from {least} to {most}" if "most" in rules else f"of {least} or more"
        raise _refusal(name, value, f"a {'whole ' if whole else ''}number {span}")
    return int(number) if whole else number


def _words(name: str, value: object) -> tuple[str, ...]:
    items = value.replace("\n", ",").split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise _refusal(name, value, "a list of words")
    return tuple(dict.fromkeys(item.strip() for item in items if item.strip()))


def _text(name: str, value: object) -> str:
    choices = FIELDS[name].metadata.get("choices")
    if choices and value not in choices:
        raise _refusal(name, value, f"one of {', '.join(choices)}")
    if not isinstance(value, str) or not value.strip().isprintable():
        raise _refusal(name, value, "one line of text")
    return value.strip()
