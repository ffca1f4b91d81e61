"""A page's headline, author, date, language and licence."""

import datetime
import email.utils
import functools
import math
import re
from collections.abc import Iterable
from html import unescape

from resiliparse.parse.lang import detect_fast, supported_langs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from seekers_gui.core.urls import host_of
from seekers_gui.extract.directives import Tags
from seekers_gui.extract.linked_data import LinkedData
from seekers_gui.extract.text import one_line

_DATE_TAGS = (
    "article:published_time",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "dcterms.created",
    "dcterms.date",
    "dc.date",
    "pubdate",
    "publishdate",
    "publish-date",
    "date",
)
_LICENCE_TAGS = ("dc.rights", "dcterms.license", "dcterms.rights", "dc.rights.license", "license")
_DATE = re.compile(r"(?:D:)?((?:19|20)\d\d)(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")
_AUTHOR_TAGS = ("dc.creator", "dcterms.creator", "parsely-author", "author", "article:author", "sailthru.author")
_NO_NAME = re.compile(r"https?:|www\.|^@|^(?:admin\w*|unknown|null|none|\d+)$", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r"(\s+(?:[-–—|·•»«/]|::)\s+|\s*[|｜]\s*)")
_HEADLINE_LIKENESS = (("h1:not(.logo, #logo, .site-title)", 0.2), ("h2, h3", 0.8))
_WORD = re.compile(r"\w+")
# What programs write where they have no date: their zero, in any time zone.
_ZERO_DAYS = ("1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "1980-01-01")
_PLACEHOLDER_TITLE = re.compile(
    r"(?:(?:untitled|unnamed|unbenannt(?:es?)?|naamloos)(?: (?:do[ck]ument|page|seite))?|documento?"
    r"|(?:new|neue|nouvelle|nueva|nuova) (?:page|seite|p[aá]gina)"
    r"|(?:documento? |page )?(?:sans titre|sans nom|sin título|sem título|senza titolo))?(?:[ _-]?\d\d?)?"
    r"|no title|title|(?:insert|your|page) title(?: goes)?(?: here)?|ohne titel|bez tytułu|без названия|без имени"
    r"|документ без названия|无标题(?:文档)?|無題(?:ドキュメント)?|제목 없음|react app|vite app|undefined|null"
    r"|powerpoint[ -]pr[eä]sentation|microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|dvi|pdf|tex|indd|qxd)",
    re.IGNORECASE,
)
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)[/-]")
_LOCAL_TIME = re.compile(r":\d\d(?:\.\d+)?[+-](?!00:?00)\d\d:?\d\d$")
_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_OTHER_NAMES = {"nb": "no", "nn": "no", "und": "", "zxx": "", "mul": "", "mis": ""}
_CREATIVE_COMMONS = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/(by[a-z-]{0,9}|zero|mark)/(\d\.\d)")
_LANGUAGE_SAMPLE = 3000
_LANGUAGE_EVIDENCE = 60
_DETECTABLE = frozenset(supported_langs())
_SCRIPTS = (re.compile("[\u3040-\u30ff]+"), re.compile("[\uac00-\ud7af]+"), re.compile("[\u4e00-\u9fff]+"))
# How many times further from the text a rival must be. English lists of names resemble any language a little.
_LEAD = 1.04
_LEAD_OVER_ENGLISH = 1.1
_OVERRULING_LEAD = 1.3


def iso_date(written: str) -> str:
    """Returns the day in an ISO, PDF or e-mail date, or an empty string."""
    try:
        if match := _DATE.match(written.strip()):
            return datetime.date(*(int(part) for part in match.groups() if part)).isoformat()
        return email.utils.parsedate_to_datetime(written[:100]).date().isoformat()
    except (ValueError, OverflowError):
        return ""


def publication_date(written: str) -> str:
    """Returns the day in a date, unless nothing can have been published then: it is a program's zero, or to come."""
    date = iso_date(written)
    # Somewhere on earth it is already tomorrow.
    tomorrow = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(1)
    return date if date not in _ZERO_DAYS and date <= tomorrow.isoformat() else ""


def local_day(stamped: str, shown: str) -> str:
    """Chooses between a machine's stamp and a day that is shown to readers, in a byline or an address.

    A stamp is often in UTC, so a day beside it is the same moment where the author lives.
    """
    if not (stamped and shown):
        return stamped or shown
    apart = datetime.date.fromisoformat(stamped) - datetime.date.fromisoformat(shown)
    return shown if abs(apart.days) <= 1 else stamped


def published_date(tags: Tags, linked_data: LinkedData, url: str) -> str:
    stated = [*tags.get(_DATE_TAGS[0], ()), *linked_data.stated("datePublished")]
    stated += [value for name in _DATE_TAGS[1:] for value in tags.get(name, ())]
    stamped = local_day(_first_date(stated), _first_date(filter(_LOCAL_TIME.search, stated)))
    return local_day(stamped, _first_date(_DATE_IN_URL.findall(url)))


def _first_date(written: Iterable[str]) -> str:
    return next(filter(None, map(publication_date, written)), "")


def is_placeholder(title: str) -> bool:
    """Tells whether a title is empty, or is what a program fills in, such as "Untitled Document" or a file's name."""
    return not title.isdigit() and _PLACEHOLDER_TITLE.fullmatch(title.strip("()[] ")) is not None


def author_of(tags: Tags, linked_data: LinkedData) -> str:
    sources = (tags.get("citation_author", ()), linked_data.authors(), *(tags.get(name, ()) for name in _AUTHOR_TAGS))
    return next(filter(None, map(joined_names, sources)), "")


def joined_names(written: Iterable[str]) -> str:
    names = (re.sub(r"^[Bb]y:? ", "", one_line(name)) for name in written)
    return "; ".join(dict.fromkeys(name for name in names if name and not _NO_NAME.search(name)))


def title_and_headline(title: str, tree: LexborHTMLParser, tags: Tags, data: LinkedData, url: str) -> tuple[str, str]:
    """Returns a page's title and its headline.

    The headline is the heading that the page's titles bear out, or else a title without the site's name.
    """
    sites = {_letters(name) for key in ("og:site_name", "application-name") for name in tags.get(key, ())}
    sites |= {_letters(link.text()) for link in tree.css("a[href='/']")[:3]} - {""}
    host = host_of(url).removeprefix("www.") if url else ""
    sites |= {_letters(host), *map(_letters, host.split(".")[:-1])}
    stated = [*tags.get("citation_title", ()), *tags.get("og:title", ()), *data.stated("headline")[:1]]
    given = [*(one_line(unescape(one)) for one in stated), title]
    titles = [one for one in given if not is_placeholder(one) and _letters(one) not in sites]
    if is_placeholder(title):
        title = ""
    bare = [_without_site(one, sites) for one in titles]
    words = [set(_WORD.findall(one.lower())) for one in bare]

    def likeness(heading: str) -> float:
        own = set(_WORD.findall(heading.lower()))
        return max((2 * len(own & one) / max(1, len(own) + len(one)) for one in words), default=0.5)

    headline = next(iter(bare), title)
    for selector, least in _HEADLINE_LIKENESS:
        headings = (text for node in tree.css(selector)[:10] if (text := _heading_text(node)))
        best = max((text for text in headings if _letters(text) not in sites), key=likeness, default="")
        if best and likeness(best) > least:
            headline = best
            break
    if not title or _letters(title) in sites:
        title = titles[0] if titles else headline
    return title, headline


def _heading_text(node: LexborNode) -> str:
    text = node.text()
    if node.css_first("br, div, p"):
        text = node.text(separator=" ")
    for control in node.css("button, [class*=editsection], .headerlink, .sr-only"):
        text = text.replace(control.text(), "") if control.text().strip() != text.strip() else text
    return one_line(text).strip("¶#\u200b ")


def _without_site(title: str, sites: set[str]) -> str:
    """Cuts the site's name from a title.

    Where no part is known as that name, the last one is taken for it, unless it is much longer than the first.
    """
    parts = _TITLE_SEPARATOR.split(title)
    if len(parts) == 1:
        return title
    known = [
        any(len(site) > 3 and site in _letters(part) for site in sites) or _letters(part) in sites for part in parts
    ]
    if _letters(parts[0]) in sites or (not known[-1] and len(parts[-1]) > 2 * len(parts[0]) + 10):
        return "".join(parts[2:])
    return "".join(parts[:-2])


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def language_of(text: str, declared: str = "") -> str:
    """Returns the declared language, unless the text clearly has another, since templates often declare English for
    all.

    In doubt the result is empty, since a wrong guess would put a page out of the user's scope.
    """
    match = _LANGUAGE_TAG.match(declared.lower())
    declared, of_country = _meanings_of(match[1] if match else "")
    if of_country and _detected(text, "") == of_country:
        return of_country
    return _detected(text, declared)


def _detected(text: str, declared: str) -> str:
    start = max(0, (len(text) - _LANGUAGE_SAMPLE) // 3)
    sample = text[start : start + _LANGUAGE_SAMPLE]
    if len(sample.encode()) < _LANGUAGE_EVIDENCE or (declared and declared not in _DETECTABLE):
        return declared
    if len(sample.encode()) > 1.3 * len(sample) and (written := _by_script(sample)):
        return written
    guesses = detect_fast(sample, n_results=len(_DETECTABLE))
    distances = dict(guesses if isinstance(guesses, list) else [guesses])
    if len(distances) < 2:
        return declared
    (best, least), (_, second), *_ = distances.items()
    if declared not in ("", "en") and distances.get(declared, math.inf) < _OVERRULING_LEAD * least:
        return declared
    if best != "en" and distances.get("en", math.inf) < _LEAD_OVER_ENGLISH * least:
        may_be_english = sample.isascii() and distances["en"] < _LEAD * least
        return "en" if may_be_english and not declared else declared
    return best if best == "en" or second > _LEAD * least else declared


@functools.cache
def _meanings_of(code: str) -> tuple[str, str]:
    """Returns the usual code of the language that has this code, and that of the country that has it.

    Many sites declare their country, as `ua` for Ukrainian or `se` for Swedish. Either result may be empty.
    """
    if code in _DETECTABLE or not code:
        return code, ""
    # Most pages never need its tables.
    import langcodes

    language = of_country = ""
    if langcodes.tag_is_valid(code):
        language = langcodes.Language.get(code).language or ""
    if len(code) == 2 and langcodes.tag_is_valid(f"und-{code}"):
        of_country = langcodes.Language.get(f"und-{code}").maximize().language or ""
    return _OTHER_NAMES.get(language, language), of_country


def _by_script(sample: str) -> str:
    """Recognizes Korean, Japanese and Chinese by their scripts, since the detector misses them among Latin words."""
    kana, hangul, han = (sum(map(len, script.findall(sample))) for script in _SCRIPTS)
    if 5 * (kana + hangul + han) < len(sample):
        return ""
    if hangul > kana + han:
        return "ko"
    return "ja" if 10 * kana > han else "zh"


def licence_of(tree: LexborHTMLParser, tags: Tags) -> str:
    """Returns the SPDX name of the Creative Commons licence that the page gives for itself.

    A bare link to a licence counts only in the footer, since elsewhere it mostly credits a picture.
    """
    nodes = tree.css("[rel~=license], :is(footer, #footer, .footer) a[href*='creativecommons.org']")
    statements = [value for name in _LICENCE_TAGS for value in tags.get(name, ())]
    match = _CREATIVE_COMMONS.search(" ".join(statements + [node.attrs.get("href") or "" for node in nodes]).lower())
    if not match:
        return ""
    name = {"zero": "CC0", "mark": "CC-PDM", "by-nd-nc": "CC-BY-NC-ND"}.get(match[1], f"CC-{match[1].upper()}")
    return f"{name}-{match[2]}"
