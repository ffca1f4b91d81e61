"""A page's date, language and licence."""

import datetime
import email.utils
import math
import re

from resiliparse.parse.lang import detect_fast, supported_langs
from selectolax.lexbor import LexborHTMLParser

from seekers_gui.extract.directives import Tags

_DATE_TAGS = (
    "article:published_time",
    "datepublished",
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
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)[/-]")
_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_OTHER_NAMES = {"nb": "no", "nn": "no", "iw": "he", "in": "id", "jp": "ja", "und": "", "zxx": "", "mul": ""}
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
    """The day in an ISO, PDF or e-mail date, or an empty string."""
    try:
        if match := _DATE.match(written.strip()):
            return datetime.date(*(int(part) for part in match.groups() if part)).isoformat()
        return email.utils.parsedate_to_datetime(written[:100]).date().isoformat()
    except (ValueError, OverflowError):
        return ""


def published_date(tree: LexborHTMLParser, tags: Tags, linked_data: str, url: str) -> str:
    candidates = [value for name in _DATE_TAGS for value in tags.get(name, ())]
    candidates += _LINKED_DATE.findall(linked_data)[:1] + _DATE_IN_URL.findall(url)
    if date := next(filter(None, map(iso_date, candidates)), ""):
        return date
    time = tree.css_first("time[itemprop=datePublished], time[pubdate], time.published, article time[datetime]")
    return iso_date(time.attrs.get("datetime") or "") if time else ""


def language_of(text: str, declared: str = "") -> str:
    """The declared language, unless the text clearly says otherwise: templates often declare English for all.

    Empty in doubt, since a wrong guess would put a page out of the user's scope.
    """
    match = _LANGUAGE_TAG.match(declared.lower())
    declared = _OTHER_NAMES.get(match[1], match[1]) if match else ""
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
        return declared or ("en" if sample.isascii() and distances["en"] < _LEAD * least else "")
    return best if best == "en" or second > _LEAD * least else declared


def _by_script(sample: str) -> str:
    """The languages that their script gives away, which the detector misses among Latin words."""
    kana, hangul, han = (sum(map(len, script.findall(sample))) for script in _SCRIPTS)
    if 5 * (kana + hangul + han) < len(sample):
        return ""
    return "ko" if hangul > kana + han else "ja" if 10 * kana > han else "zh"


def licence_of(tree: LexborHTMLParser, tags: Tags) -> str:
    """The SPDX name of the Creative Commons licence that the page gives for itself.

    A bare link to a licence counts only in the footer, since elsewhere it mostly credits a picture.
    """
    nodes = tree.css("[rel~=license], :is(footer, #footer, .footer) a[href*='creativecommons.org']")
    statements = [value for name in _LICENCE_TAGS for value in tags.get(name, ())]
    match = _CREATIVE_COMMONS.search(" ".join(statements + [node.attrs.get("href") or "" for node in nodes]).lower())
    if not match:
        return ""
    name = {"zero": "CC0", "mark": "CC-PDM", "by-nd-nc": "CC-BY-NC-ND"}.get(match[1], f"CC-{match[1].upper()}")
    return f"{name}-{match[2]}"
