"""A theme of the corpus: a cluster of its pages, with the terms that set it apart."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.records import Rule

MOST_THEMES = 40

_IN_A_NAME = 3


class Member(NamedTuple):
    """A page's place in a theme."""

    theme: int
    fit: float | None
    """How typical it is. None until it has been in the corpus, and until then it has no say in what the theme is."""
    founder: bool = False
    """Whether it was there when the theme was found and named."""


@dataclass(frozen=True, slots=True)
class Theme:
    """A cluster of the corpus's pages, which is named by its terms."""

    id: int
    terms: list[str]
    page_ids: list[int]
    """Its pages in the corpus, the most typical first. A theme that is left out has those that it had there."""
    rule: Rule | None = None
    """The one that leaves it out."""
    is_stored: bool = True
    """False where the project is read-only, so that no filter can name it by its id."""

    @property
    def name(self) -> str:
        name = ", ".join(self.terms[:_IN_A_NAME]) or f"Theme {self.id}"
        return name[0].upper() + name[1:]

    @property
    def other_terms(self) -> list[str]:
        return self.terms[_IN_A_NAME:]

    @property
    def choice(self) -> PageFilter:
        name = f"the theme “{self.name}”"
        if not self.is_stored:
            return PageFilter(ids=tuple(self.page_ids), name=name)
        return PageFilter(corpus=self.rule is None, theme=self.id, name=name)


def pages_by_theme(members: Mapping[int, Member]) -> dict[int, list[int]]:
    """The most typical first."""
    grouped: dict[int, list[int]] = defaultdict(list)
    for page_id in sorted(members, key=lambda page_id: -(members[page_id].fit or 0)):
        grouped[members[page_id].theme].append(page_id)
    return grouped
