"""A bibliographic record, whatever format it came in, and the example that it gives."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field

from seekers_gui.core.documents import Example
from seekers_gui.extract.text import one_line, tidy
from seekers_gui.importers.addresses import dois_in, typed_url

_PLACEHOLDER = re.compile(
    r"""\W*(?:
        | n/?a | n\.a | nan | none | null | abstract
        | no\ (?:abstract|summary|title)(?:\ is|\ was)?(?:\ (?:available|provided|found|given))?(?:\ for\ this\ \w+)?
        | (?:(?:abstract|summary|title):?\ )?(?:is\ )?(?:not\ (?:available|provided|applicable)|unavailable|missing)
        | (?:this\ \w+\ (?:has\ no|does\ not\ have\ an)|there\ is\ no|without)\ abstract(?:\ for\ this\ \w+)?
        | (?:kein\ abstract|keine\ zusammenfassung)(?:\ verfügbar|\ vorhanden)? | pas\ de\ résumé | sin\ resumen
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
# CSL's rich text, and the JATS that Crossref leaves in abstracts. Any other "<" is the author's own.
_INLINE_TAG = re.compile(r"</?(?:jats:)?(?:i|b|em|strong|italic|bold|sub|sup|inf|sc)>|</?span\b[^<>]{0,100}>")
_BLOCK_TAG = re.compile(r"</?(?:p|br ?/?|jats:[a-z-]+\b[^<>]{0,100})>")


@dataclass(slots=True)
class Reference:
    """One entry of a bibliography."""

    place: str
    """Where it is in its file, such as "line 12"."""
    fields: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Of these, title, booktitle, subtitle, abstract, keywords, url, doi and pmid are used."""
    fault: str = ""
    """Why it cannot be read, and the remedy."""

    def value(self, name: str) -> str:
        parts = list(dict.fromkeys(" ".join(part.split()) for part in self.fields.get(name, ())))
        if name == "abstract":  # Some exports repeat it, or its start, under a second tag.
            parts[1:] = [part for part in parts[1:] if part not in parts[0]]
        return (", " if name == "keywords" else " ").join(filter(without_placeholder, parts))


def without_placeholder(text: str) -> str:
    """Nothing, if the text only says that there is none."""
    return "" if len(text) < 100 and _PLACEHOLDER.fullmatch(text) else text


def example_of(record: Reference, source: str) -> Example | str:
    """The example that a reference gives, or a sentence that says why it gives none."""
    source = f"{source}, {record.place}"
    title = _plain(record.value("title") or record.value("booktitle"))
    text = tidy("\n".join([title, *(_plain(record.value(name)) for name in ("subtitle", "abstract", "keywords"))]))
    if record.fault or not text:
        fault = record.fault or "the entry has neither title nor abstract; export it with them"
        return f"{source}, was not read: {fault}."
    return Example(source, one_line(title), text, addresses_of(record))


def addresses_of(record: Reference) -> tuple[str, ...]:
    written = record.value("url").split()
    urls = (typed_url(one.rstrip(";")) for one in written if "/" in one or one.startswith("www."))
    addresses = tuple(dict.fromkeys([*filter(None, urls), *dois_in(html.unescape(record.value("doi")))]))
    if not addresses and (pmid := re.fullmatch(r"([0-9]+)(?:[.,]0+)?", record.value("pmid"))):
        return (f"https://pubmed.ncbi.nlm.nih.gov/{pmid[1]}/",)
    return addresses


def _plain(text: str) -> str:
    text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return " ".join(re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text).split())
