"""Terms that explain themselves on hover."""

import functools

from seekers_gui.ui.help.chapters import chapter
from seekers_gui.ui.widgets.basics import W, tip


@functools.cache
def meanings() -> dict[str, str]:
    """Returns the first paragraph of each entry of the glossary, by its heading."""
    return {entry.title: entry.paragraphs[0] for entry in chapter("glossary.md").sections[1:]}


def explained(widget: W, term: str, hint: str = "") -> W:
    """Gives a widget the glossary's entry for a term as its tooltip, and returns it. `hint` says what a click does."""
    widget.setToolTip(tip(f"{meanings()[term]}\n\n{hint}".strip()))
    return widget
