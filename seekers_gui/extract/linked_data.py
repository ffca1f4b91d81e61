"""What a page says of itself in JSON-LD, apart from what it says of its pictures, comments and neighbours."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from seekers_gui.extract.text import one_line

Entity = dict[str, Any]

_WORK = re.compile(r"Article|Posting|Report|Recipe|Question|HowTo$|Dataset|Thesis")
_PAGE = re.compile(r"Page$|CreativeWork|^$")
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?true', re.IGNORECASE)
_DEPTH = 4


class LinkedData:
    """What a page says of itself in JSON-LD."""

    def __init__(self, scripts: list[str], titles: str) -> None:
        self.is_for_subscribers = any(map(_NOT_FREE.search, scripts))
        self.is_free = any(map(_FREE.search, scripts)) and not self.is_for_subscribers
        entities = [entity for script in scripts for entity in _entities(_parsed(script))]
        self.types = [_type_of(entity) for entity in entities]
        self._by_id = {str(entity["@id"]): entity for entity in entities if "@id" in entity and "name" in entity}
        works = [entity for entity in entities if _WORK.search(_type_of(entity))]
        names = [_text(work.get("headline") or work.get("name")) for work in works]
        if len(set(names)) > 2:
            works = [work for work, name in zip(works, names, strict=True) if name and name in titles]
        else:
            works.sort(key=lambda work: _text(work.get("headline")) not in titles)
        self._own = works + [entity for entity in entities if _PAGE.search(_type_of(entity))]

    def stated(self, key: str) -> list[str]:
        """Returns the values of a property, the article's before the page's."""
        return [value for entity in self._own if isinstance(value := entity.get(key), str) and value]

    def authors(self) -> list[str]:
        for entity in self._own:
            names = list(filter(None, map(self._name_of, _each(entity.get("author")))))
            if names:
                return names
        return []

    def _name_of(self, author: object) -> str:
        """Returns the name of an author who is given as a text, as an entity, or by an entity's id."""
        if not isinstance(author, dict):
            return _text(author)
        person = self._by_id.get(str(author.get("@id")), author)
        return _text(person.get("name"))


def _parsed(script: str) -> object:
    try:
        return json.loads(script.strip().removeprefix("//<![CDATA[").removesuffix("//]]>").rstrip(";"), strict=False)
    except (ValueError, RecursionError):
        return None


def _entities(value: object, depth: int = 0) -> Iterator[Entity]:
    for entity in _each(value):
        if isinstance(entity, dict) and depth < _DEPTH:
            yield entity
            yield from _entities(entity.get("@graph"), depth + 1)
            if isinstance(entity.get("mainEntity"), dict):
                yield from _entities(entity["mainEntity"], depth + 1)


def _each(value: object) -> Iterable[Any]:
    return value if isinstance(value, list) else [value]


def _type_of(entity: Entity) -> str:
    return " ".join(one for one in _each(entity.get("@type")) if isinstance(one, str))


def _text(value: object) -> str:
    return one_line(html.unescape(value)) if isinstance(value, str) else ""
