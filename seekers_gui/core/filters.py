"""A choice of pages, for views and exports."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

_LABEL_WORDS = {
    "relevant": "labelled relevant",
    "irrelevant": "labelled irrelevant",
    "any": "labelled",
    "none": "not labelled",
}


@dataclass(frozen=True, slots=True)
class PageFilter:
    """Every page fetched with success, narrowed by each field that is set."""

    corpus: bool = False
    relevant: bool | None = None
    label: Literal["relevant", "irrelevant", "any", "none"] | None = None
    min_score: float | None = None
    max_score: float | None = None
    site: str = ""
    language: str = ""
    fetched_from: float | None = None
    fetched_before: float | None = None
    as_of: float | None = None
    """Pages in the versions that they had just before this time. Only exports heed it."""
    search: str = ""
    """As the user typed it. It sees only pages that are in the search index, so bring that up to date first."""

    def in_words(self) -> str:
        parts = {
            "the corpus" if self.corpus else "all fetched pages": True,
            "relevant" if self.relevant else "not relevant": self.relevant is not None,
            _LABEL_WORDS[self.label or "any"]: self.label is not None,
            f"scoring {self.min_score} or more": self.min_score is not None,
            f"scoring {self.max_score} or less": self.max_score is not None,
            f"on {self.site}": bool(self.site),
            f"in the language {self.language}": bool(self.language),
            f"fetched from {iso_time(self.fetched_from or 0)}": self.fetched_from is not None,
            f"fetched before {iso_time(self.fetched_before or 0)}": self.fetched_before is not None,
            f"as they were before {iso_time(self.as_of or 0)}": self.as_of is not None,
            f"matching “{self.search.strip()}”": bool(self.search.strip()),
        }
        return ", ".join(words for words, wanted in parts.items() if wanted)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
