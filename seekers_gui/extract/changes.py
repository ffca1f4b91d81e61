"""Whether a page's main text has changed, apart from what changes on every visit."""

import re

_STAMP_WORDS = 7
_NUMBER = re.compile(r"\d+")
_MACHINE_MADE = re.compile(
    r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d[\d.:+z-]*|\b\d\d?:\d\d:\d\d(?:\.\d+)?|\b1\d{9}(?:\.?\d+)?\b"
    r"|\b(?=[a-f-]*\d)[\da-f-]{24,}\b"
)
_CALENDAR_WORDS = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
    r"|\b(?:mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:day)?\b|\b(?:second|minute|hour|day|week|month|year)s?\b"
    r"|\b(?:[ap]\.?m|utc|gmt|st|nd|rd|th|an?|yesterday|today)\b"
)
_STAMP = re.compile(
    r"\b(?:(?:last|page) (?:\w+ )?(?:changed|edited|checked|built|loaded|visited)|updated?|modified|generated|rendered"
    r"|served|cached|retrieved|accessed|printed|today is|(?:current|server|local) (?:time|date)|time ?stamp|as of"
    r"|ago|copyright|aktualisiert|stand|geändert|mis à jour|actualizad[oa]|aggiornat[oa]|bijgewerkt)\b|©|更新"
    r"|^\W*(?:views|visitors?|visits|hits|comments|likes|shares)\W+\d|visitor (?:number|no|#)"
    r"|^\W*[\d.,]+k? (?:views|visitors|visits|hits|comments?|replies|responses|likes?|shares?)\b"
)
_ADVERT = re.compile(
    r"\W*(?:advert(?:isement)?|ad(?=\s*[:–-])|sponsored|promoted|anzeige|werbung|publicité|publicidad)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\D)|\s[|·•]\s")


def same_main_text(before: str, after: str) -> bool:
    """A date or a number in an ordinary sentence counts: a deadline that has moved is a change."""
    return _substance(before) == _substance(after)


def _substance(text: str) -> list[str]:
    lines = (line for line in text.lower().splitlines() if not _ADVERT.match(line))
    sentences = (sentence for line in lines for sentence in _SENTENCE_END.split(line))
    return [
        word for sentence in sentences if not _is_stamp(sentence) for word in _MACHINE_MADE.sub("", sentence).split()
    ]


def _is_stamp(sentence: str) -> bool:
    """A short note of when the page was made or how often it was read."""
    words = re.findall(r"[^\W\d_]+", _CALENDAR_WORDS.sub(" ", _NUMBER.sub(" ", sentence)))
    dated = _NUMBER.search(sentence) or re.search(r"\b(?:ago|yesterday|today)\b", sentence)
    if not words:
        return bool(_MACHINE_MADE.search(sentence))
    return bool(dated and len(words) <= _STAMP_WORDS and _STAMP.search(sentence))
