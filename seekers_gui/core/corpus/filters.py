"""A choice of pages, for views and exports, and its parts as people type them."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from typing import Any, Literal

from seekers_gui.core.errors import UserError
from seekers_gui.core.urls import host_of, site_of, url_of_typed_site
from seekers_gui.core.wording import EXCLUSIONS, counted

LabelChoice = Literal["relevant", "irrelevant", "any", "none", "unsure", "disputed"]

UNKNOWN = "unknown"
REASONS = {
    "below-cutoff": "Scores below the cut-off",
    "labelled-irrelevant": "Labelled irrelevant",
    "llm-irrelevant": "Rejected by the language model",
    "duplicate": "A duplicate, or a document's later page",
    **{code: heading for code, (heading, _) in EXCLUSIONS.items()},
}
"""Why a fetched page is not in the corpus."""

_STANDING = {
    *("site", "host", "language", "media_type", "theme", "name", "outside_countries"),
    *("published_from", "published_until", "undated", "fetched_from", "fetched_before"),
}
_LABEL_WORDS = {
    "relevant": "labelled relevant",
    "irrelevant": "labelled irrelevant",
    "any": "labelled",
    "none": "not labelled",
    "unsure": "marked as unsure",
    "disputed": "on whose label coders disagree",
}
_DAY_SECONDS = 86_400
_MOST_DIGITS = 15
# Windows has no times outside these, and no page was fetched then.
_FIRST_DAY, _LAST_DAY = date(1970, 1, 2), date(2999, 1, 1)


@dataclass(frozen=True, slots=True)
class PageFilter:
    """A set of pages: every page fetched with success, narrowed by each field that is set."""

    corpus: bool = False
    relevant: bool | None = None
    label: LabelChoice | None = None
    min_score: float | None = None
    max_score: float | None = None
    site: str = ""
    language: str = ""
    """A code, or `UNKNOWN`."""
    fetched_from: float | None = None
    fetched_before: float | None = None
    as_of: float | None = None
    """Pages in the versions that they had just before this time. Only exports heed it."""
    frozen_coding: bool = False
    """Whether a snapshot's pages have the codes, tags and notes that they had then. Only exports heed it."""
    search: str = ""
    """As the user typed it. It sees only pages that are in the search index, so bring that up to date first."""
    host: str = ""
    outside_countries: str = ""
    """Countries' domains, such as `.fr .at`. It takes the pages whose site's ending shows another country."""
    published_from: str = ""
    """A year, a month or a day: 2024, 2024-03 or 2024-03-31. Both ends count."""
    published_until: str = ""
    undated: bool = False
    media_type: str = ""
    exclusion: str = ""
    """A key of `REASONS`: the first reason why the page is not in the corpus."""
    gone: bool = False
    tag: str = ""
    code: str = ""
    """A variable and one of its values, as “stance=for”, or a variable alone for the pages that are coded on it."""
    theme: int | None = None
    rule: int | None = None
    ids: tuple[int, ...] | None = None
    name: str = ""
    """Words for `theme`, `rule` or `ids`, such as “the theme ‘kant, hume’”. It narrows nothing."""
    sample: int = 0
    """So many of the pages, drawn at random. The same seed draws the same pages from the same set."""
    seed: int = 1

    def values(self) -> dict[str, Any]:
        """The fields that are set."""
        return {one.name: value for one in fields(self) if (value := getattr(self, one.name)) != one.default}

    def standing(self) -> "PageFilter | None":
        """The filter that a rule applies to later pages too. None if it rests on scores, labels or chosen pages."""
        said = {name: value for name, value in self.values().items() if name not in ("corpus", "seed")}
        return PageFilter(**said) if said.keys() - {"name"} and said.keys() <= _STANDING else None

    def in_words(self) -> str:
        return ", ".join(["the corpus" if self.corpus else "all fetched pages", *self.conditions().values()])

    def in_brief(self) -> str:
        """Describes the filter without “all fetched pages”, where more follows."""
        conditions = ", ".join(self.conditions().values())
        is_named = self.ids is not None or (self.name and self.rule is None)
        if self.corpus or not conditions:
            return self.in_words()
        return conditions if is_named else f"pages {conditions}"

    def conditions(self) -> dict[tuple[str, ...], str]:
        """Each of the filter's conditions in words, by the fields that make it up."""
        parts = {
            ("ids", "name"): self.name or counted(len(self.ids or ()), "chosen page"),
            ("theme", "name"): (self.name if (self.ids, self.rule) == (None, None) else "") or f"in theme {self.theme}",
            ("rule", "name"): self.name or f"under rule {self.rule}",
            ("relevant",): "relevant" if self.relevant else "not relevant",
            ("label",): _LABEL_WORDS[self.label or "any"],
            ("exclusion",): f"left out as “{REASONS.get(self.exclusion, self.exclusion)}”",
            ("tag",): f"tagged “{self.tag}”",
            ("code",): f"coded “{self.code}”",
            ("min_score",): f"scoring {self.min_score} or more",
            ("max_score",): f"scoring {self.max_score} or less",
            ("site",): f"on {self.site}",
            ("host",): f"on the host {self.host}",
            ("outside_countries",): f"under the domain of another country than {self.outside_countries}",
            ("language",): "in no known language" if self.language == UNKNOWN else f"in the language {self.language}",
            ("media_type",): f"of the type {self.media_type}",
            ("published_from", "published_until"): self._published_words(),
            ("undated",): "without a publication date",
            ("gone",): "gone from the web",
            ("fetched_from",): f"fetched from {iso_time(self.fetched_from or 0)}",
            ("fetched_before",): f"fetched before {iso_time(self.fetched_before or 0)}",
            ("as_of",): f"as they were before {iso_time(self.as_of or 0)}",
            ("frozen_coding",): "with the coding of that time",
            ("search",): f"matching “{self.search.strip()}”",
            ("sample", "seed"): f"a random sample of {self.sample:,} (seed {self.seed})",
        }
        narrowing = replace(self, search=self.search.strip()).values().keys() - {"name", "seed"}
        return {names: words for names, words in parts.items() if narrowing.intersection(names)}

    def without(self, *names: str) -> "PageFilter":
        return PageFilter(**{name: value for name, value in self.values().items() if name not in names})

    def _published_words(self) -> str:
        first, last = self.published_from, self.published_until
        if first and last:
            return f"published in {first}" if first == last else f"published from {first} to {last}"
        return f"published in {first} or later" if first else f"published in {last} or earlier"


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def typed_filter(typed: Mapping[str, str], *, corpus: bool, label: LabelChoice | None) -> PageFilter:
    """What is left empty narrows nothing. Days are in UTC, as the times in an export are, and both ends count."""
    typed = defaultdict(str, typed)
    least, most = _score(typed, "min_score"), _score(typed, "max_score")
    if least is not None and most is not None and least > most:
        raise UserError("The lowest score is above the highest; swap them.", "min_score")
    first, last = _day_start(typed, "since"), _day_start(typed, "until")
    if first is not None and last is not None and first > last:
        raise UserError("The first day is after the last; swap them.", "since")
    earliest, latest = _period(typed, "published_from"), _period(typed, "published_until")
    if latest and earliest[: len(latest)] > latest:
        raise UserError("The first date is after the last; swap them.", "published_from")
    as_of = _day_start(typed, "as_of")
    return PageFilter(
        corpus=corpus,
        label=label,
        as_of=None if as_of is None else as_of + _DAY_SECONDS,
        min_score=least,
        max_score=most,
        site=typed_site(typed["site"]),
        language=typed_language(typed["language"]),
        fetched_from=first,
        fetched_before=None if last is None else last + _DAY_SECONDS,
        search=typed["search"],
        host=_printable(typed, "host").lower(),
        published_from=earliest,
        published_until=latest,
        media_type=_printable(typed, "media_type").lower(),
        exclusion=typed["exclusion"],
        tag=_printable(typed, "tag"),
        code=_printable(typed, "code"),
        theme=_whole_number(typed, "theme", 0),
        rule=_whole_number(typed, "rule", 0),
        sample=_whole_number(typed, "sample", 1) or 0,
        seed=1 if (seed := _whole_number(typed, "seed", 0)) is None else seed,
    )


def as_typed(choice: PageFilter) -> dict[str, str]:
    """The texts from which `typed_filter` makes it."""
    days = {"since": choice.fetched_from, "until": choice.fetched_before and choice.fetched_before - _DAY_SECONDS}
    texts = {name: str(value) for name, value in choice.values().items() if name != "ids"}
    return texts | {name: iso_time(at)[:10] for name, at in days.items() if at is not None}


def typed_site(text: str) -> str:
    """The site of a domain, a host or a whole URL."""
    if not (text := text.strip()):
        return ""
    url = url_of_typed_site(text)
    if url is None:
        raise UserError(f"{text!r} is not a site; give a domain such as example.org.", "site")
    return site_of(host_of(url))


def typed_language(text: str) -> str:
    """The primary subtag, so `de-AT` gives `de`."""
    code = text.strip().lower().replace("_", "-").partition("-")[0]
    if text.strip() and code != UNKNOWN and not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise UserError(f"{text!r} is not a language code; give one such as en or de.", "language")
    return code


def typed_time(text: str, field: str) -> float:
    """A day or a time, in UTC unless it names its zone. An empty text is before all others."""
    try:
        moment = datetime.fromisoformat(text.strip() or "1970-01-01")
    except ValueError:
        raise UserError(f"{text!r} is not a time; give one such as 2026-03-31 or 2026-03-31 14:00.", field) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _score(typed: Mapping[str, str], field: str) -> float | None:
    if not (text := typed[field]).strip():
        return None
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise UserError(f"{text!r} is not a score; give one from 0 to 1, such as 0.8.", field)
    return score


def _printable(typed: Mapping[str, str], field: str) -> str:
    text = " ".join(typed[field].split())
    if re.search("[\0\ud800-\udfff]", text):
        raise UserError(f"{text!r} has bytes that are no text; type it again.", field)
    return text


def _whole_number(typed: Mapping[str, str], field: str, least: int) -> int | None:
    if not (text := typed[field].strip()):
        return None
    if not text.isdecimal() or len(text) > _MOST_DIGITS or int(text) < least:
        raise UserError(f"{text!r} is not a whole number of {least} or more, in up to {_MOST_DIGITS} digits.", field)
    return int(text)


def _period(typed: Mapping[str, str], field: str) -> str:
    """A year, a month or a day."""
    text = typed[field].strip()
    try:
        if not text or date.fromisoformat(f"{text}-01-01"[: max(10, len(text))]).isoformat().startswith(text):
            return text
    except ValueError:
        pass
    raise UserError(f"{text!r} is not a year, a month or a day; give one such as 2024, 2024-03 or 2024-03-31.", field)


def _day_start(typed: Mapping[str, str], field: str) -> float | None:
    if not (text := typed[field]).strip():
        return None
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise UserError(f"{text!r} is not a date; give one such as 2026-03-31.", field) from None
    return datetime.combine(min(max(day, _FIRST_DAY), _LAST_DAY), time(), UTC).timestamp()
