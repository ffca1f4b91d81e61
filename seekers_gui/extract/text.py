"""Tidying of extracted text."""

import re
import unicodedata

from seekers_gui.extract import limits

# Control characters, soft hyphens, byte order marks, non-characters and halves of surrogate pairs.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")


def tidy(text: str) -> str:
    """A line for each paragraph, with no empty line and no invisible character, and with accents composed."""
    parts = text[: limits.TEXT_CHARACTERS].replace("\xa0", " ").split("\n")
    lines = "\n".join([part if part.isprintable() else _INVISIBLE.sub("", part) for part in parts]).splitlines()
    return unicodedata.normalize("NFC", "\n".join(filter(None, map(str.strip, lines))))


def one_line(text: str, most: int = limits.TITLE_CHARACTERS) -> str:
    text = text.lstrip()[: 10 * most]
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())[:most].rstrip()


def first_line(text: str) -> str:
    """What stands in for the title of a tidy text that has none."""
    return one_line(text.partition("\n")[0].lstrip("# "), 120)


def with_plain_line_ends(text: str) -> str:
    """Python's csv module, used carelessly on Windows, ends a line with two carriage returns."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
