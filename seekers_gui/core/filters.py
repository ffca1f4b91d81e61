"""A choice of pages, for views and exports."""

from dataclasses import dataclass
from typing import Literal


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
