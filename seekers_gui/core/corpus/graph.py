"""The map of a crawl: pages or sites, their links, and where each is drawn."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]


class Level(StrEnum):
    """What a graph's nodes are: the pages on the topic, all pages, or sites."""

    TOPIC = "topic"
    """The corpus, the labelled pages, and the pages that led to them."""
    ALL = "all"
    SITES = "sites"


@dataclass(frozen=True, slots=True)
class Node:
    """A page or a site in the graph."""

    key: int | str
    """A page's id, or a site's name."""
    title: str
    url: str
    score: float
    """For a site, the share of its pages that are in the corpus."""
    relevant: bool
    label: bool | None = None
    parent: int | str | None = None
    """The key of the node by way of which it was found."""
    is_seed: bool = False
    pages: int = 1


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """One row for each node, unless it says otherwise."""

    points: Floats
    radii: Floats
    groups: Indexes
    """Nodes that link much to each other share a number, and lie together."""
    backbone: Indexes
    """The links that are drawn, as pairs of nodes."""
    outlines: list[Floats]
    """The corners of each group's outline."""
    grouped_at: int
    """How many nodes there were when the groups were last found anew."""


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """The nodes and links to draw, with the place of each node."""

    level: Level
    site: str
    """The one site that it is narrowed to, or empty."""
    nodes: list[Node]
    places: dict[int | str, int]
    """Of the nodes, by key."""
    links: Indexes
    """All of them, as source and target."""
    ranks: Floats
    """PageRank among the pages that are shown, with a mean of 1. A site has the sum of its pages'."""
    layout: Layout
    left_out: int
    """Pages or sites for which there was no room."""

    def path_to(self, place: int) -> list[int]:
        """The path from a seed to this node."""
        path = [place]
        while (parent := self.nodes[path[-1]].parent) in self.places and self.places[parent] not in path:
            path.append(self.places[parent])
        return path[::-1]

    def neighbours(self, place: int) -> Indexes:
        sources, targets = self.links.T
        return np.union1d(targets[sources == place], sources[targets == place])
