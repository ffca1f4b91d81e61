"""Numbers, times and addresses as the window writes them."""

import time
from collections.abc import Sequence
from urllib.parse import unquote

from seekers_gui.core.records import Page

_FEW = 2
_SENTENCE_CHARACTERS = 300


def span(seconds: float) -> str:
    if seconds < 100:
        return f"{round(seconds, 1 if seconds < 10 else None):g} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.0f} h"


def moment(at: float) -> str:
    """Writes the time of day for a moment of today, and the date for any other."""
    then = time.localtime(at)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%Y-%m-%d", then)


def address(url: str) -> str:
    """Writes a URL briefly, without the parts that every URL has, and readably in any script."""
    bare = url.removeprefix("https://").removeprefix("http://").removesuffix("/")
    readable = unquote(bare)
    return readable if readable.isprintable() else bare


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def title_of(page: Page) -> str:
    return page.headline or address(page.url)


def status(page: Page) -> tuple[str, str]:
    """Returns the word for where a page stands, and the tone to show it in."""
    if page.label is not None:
        return ("✓ Relevant", "accent") if page.label else ("✗ Irrelevant", "against")
    if page.unsure:
        return "? Unsure", "accent" if page.relevant and not page.duplicate_of else ""
    if page.duplicate_of:
        return "Later page" if page.is_later_page else "Duplicate", ""
    if page.excluded:
        return "Left out", ""
    return ("In corpus", "accent") if page.relevant else ("Off topic", "")


def first_few(sentences: Sequence[str]) -> str:
    more = [f"And {len(sentences) - _FEW:,} more."] if len(sentences) > _FEW else []
    return "\n".join([*(sentence[:_SENTENCE_CHARACTERS] for sentence in sentences[:_FEW]), *more])
