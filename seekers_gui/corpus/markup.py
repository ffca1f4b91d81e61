"""Pages and images are built as trees, so that text from the web can never become markup."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from seekers_gui.corpus.export.text import printable

Child = Element | str | None


def tag(name: str, /, *children: Child, **attributes: object) -> Element:
    """`name` may carry classes, as in `p.note`. In an attribute's name, an underscore stands for a hyphen."""
    name, *classes = name.split(".")
    values = {
        key.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for key, value in attributes.items()
    }
    element = Element(name, values | ({"class": " ".join(classes)} if classes else {}))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + printable(child)
        elif child:
            element.text = (element.text or "") + printable(child)
    return element


def table(header: Sequence[str], rows: Iterable[Sequence[Child | int]]) -> Element | None:
    """Makes a table, or None if there are no rows. A column of whole numbers is set to the right."""
    if not (body := list(rows)):
        return None
    kinds = ("th.number" if isinstance(cell, int) else "th" for cell in body[0])
    lines = (tag("tr", *map(_cell, row)) for row in body)
    return tag("div.table", tag("table", tag("thead", tag("tr", *map(tag, kinds, header))), tag("tbody", *lines)))


def _cell(value: Child | int) -> Element:
    return tag("td.number", f"{value:,}") if isinstance(value, int) else tag("td", value)
