"""What goes into the models and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class ModelError(Exception):
    """The error for an embedding model that cannot be loaded or run. Its message says why."""


@dataclass(frozen=True, slots=True)
class PageText:
    """The parts of a page or an example from which its features are made."""

    url: str
    title: str
    body: str
    anchors: str = ""
    """The text of links that lead to the page."""
    structure: str = ""
    """Words for how it is built, if it is an HTML page."""
    language: str = ""


class LinkText(NamedTuple):
    """A link's target and its anchor, from which its features are made."""

    url: str
    anchor: str


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Everything that a page model is trained on. Pages and examples are the bytes that a `Featuriser` made."""

    examples: Sequence[bytes]
    counter_examples: Sequence[bytes]
    terms: Sequence[str]
    labelled: Sequence[tuple[bytes, bool]]
    unlabelled: Sequence[bytes]
    description: str = ""
    excluded_terms: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Explanation:
    """The reasons for a page's score."""

    terms: list[tuple[str, float]]
    """Words of the page, with how far each raises (above 0) or lowers its score."""
    nearest_examples: list[tuple[int, float]]
    """Places in `TrainingSet.examples` with their similarity to the page, the nearest first."""


@dataclass(frozen=True, slots=True)
class Quality:
    """A page model's precision and recall, cross-validated on so many labels."""

    precision: float
    recall: float
    labels: int


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """A visit as the link model learns from it: what the page is worth, and where its links go."""

    id: int
    score: float | None
    """What the page is worth, from 0 to 1. A failed fetch has 0, and a sitemap or a feed has None."""
    links: bytes
    """The features that `Featuriser.links` made of its links. They may be left empty."""
    targets: Sequence[int] | NDArray[np.int64]
    """One URL id for each link, or 0 for a target that the model does not know."""
