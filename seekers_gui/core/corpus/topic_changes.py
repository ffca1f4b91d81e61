"""A change that the user made to the topic, and how it is told."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from seekers_gui.core.wording import counted

_TEXTS = {"description": "the description", "criteria": "the inclusion criteria"}
_TERMS = {
    "keywords": ("added the keyword", "removed the keyword"),
    "excluded_terms": ("added the excluding term", "removed the excluding term"),
    "rejected_terms": ("removed the drawn term", "restored the drawn term"),
}


@dataclass(frozen=True, slots=True)
class TopicChange:
    """One edit of the topic, with its values before and after."""

    id: int
    at: float
    pages: int
    """How many had been fetched by then."""
    before: Mapping[str, Any]
    """The fields of `Topic` that changed."""
    after: Mapping[str, Any]
    added_examples: list[int]
    """By id, with the counter-examples."""
    removed_examples: list[int]
    undoes: int | None = None
    """The change that it took back."""

    @property
    def words(self) -> str:
        """Such as “changed the description; added 2 examples”."""
        return "; ".join(self._parts()) or "changed the drawn terms"

    def _parts(self) -> Iterator[str]:
        for name, noun in _TEXTS.items():
            if name not in self.after:
                continue
            if not self.after[name]:
                yield f"removed {noun}"
            else:
                yield f"changed {noun}" if self.before[name] else f"wrote {noun}"
        for name, deeds in _TERMS.items():
            for deed, these, others in zip(deeds, (self.after, self.before), (self.before, self.after), strict=True):
                if terms := [f"“{term}”" for term in these.get(name, ()) if term not in others[name]]:
                    yield f"{deed}{'s' * (len(terms) > 1)} {', '.join(terms)}"
        for verb, ids in (("added", self.added_examples), ("removed", self.removed_examples)):
            if ids:
                yield f"{verb} {counted(len(ids), 'example')}"


def undone_words(change: TopicChange | None) -> str:
    return f"Undid the change in which you {change.words}." if change else "The topic has no change to undo."
