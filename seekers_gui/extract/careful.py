"""The slow, clean reading of an HTML page."""

import trafilatura

from seekers_gui.core.documents import CarefulText, Document
from seekers_gui.extract.text import tidy

# Trafilatura takes minutes over the largest pages that the fast reading allows.
_MOST_TAGS = 60_000
_ARTICLE = 1000


def read_carefully(markup: str, url: str, fast: Document) -> CarefulText:
    """Falls back on the fast text where the page is no article, and trafilatura would gut it."""
    found = None
    if markup.count("<") <= _MOST_TAGS:
        found = trafilatura.bare_extraction(markup, url=url, include_comments=True)
    if found is None or isinstance(found, dict):
        return CarefulText(fast.text, published=fast.published)
    text, comments = tidy(found.text or ""), tidy(found.comments or "")
    if (len(text) < _ARTICLE and len(text) + len(comments) < len(fast.text) / 2) or not text:
        text = fast.text
    return CarefulText(text, comments, fast.published)
