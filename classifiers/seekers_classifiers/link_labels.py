"""What labels on some queued links say of the others, and which links to ask about."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from seekers_classifiers.embeddings import TokenVectors
from seekers_classifiers.link_evidence import Ids
from seekers_classifiers.link_graph import GraphArrays, texts_of
from seekers_classifiers.profile import Floats
from seekers_classifiers.words import BUCKETS

GAIN = 5.0  # The log odds between links like the irrelevant ones and links like the relevant ones.
PRIOR = 0.4  # The share of relevant ones among the links that are asked about.
LLM_GAIN = 5.0  # The gain of a language model's labels. They are many, so their own mean is their prior.
RIDGE = 1.0  # It keeps a single label, which may be wrong, from counting for much.
EMBEDDING_SHARE, WORD_SHARE, PARENT_SHARE = 1.0, 0.3, 0.5  # Of the likeness of two links.
WORD_SHARE_ALONE = 0.8  # Without an embedding model.
LINKS_NOT_ASKED = 10  # At the head of the queue.
SAME_PARENT_RANKS = 5  # How far a link is put back for each earlier one that the same page has found.

_MOST_LABELS = 1000


@dataclass(frozen=True, slots=True)
class Correction:
    """What link labels add to the weights of words and of the embedding, and to the links of each visited page."""

    words: Floats
    embedding: Floats
    parents: Floats

    def __add__(self, other: "Correction") -> "Correction":
        return Correction(self.words + other.words, self.embedding + other.embedding, self.parents + other.parents)


def correction(
    vectors: TokenVectors | None, graph: GraphArrays, labels: dict[int, bool], *, by_llm: bool = False
) -> Correction:
    """Fits a kernel ridge regression to link labels. Links are alike by their texts and the pages that they stand on.

    These labels have a regression of their own, since the many scores of fetched pages would drown them.
    """
    urls, said = np.array(list(labels.items())[-_MOST_LABELS:], dtype=np.int64).reshape(-1, 2).T
    table = vectors.table if vectors else np.zeros((0, 0), dtype=np.float32)
    texts = texts_of(graph, urls, BUCKETS + len(table))
    words, embedding, parents = texts[:, :BUCKETS], texts[:, BUCKETS:] @ table, _parents_of(graph, urls)
    word_share = WORD_SHARE if vectors else WORD_SHARE_ALONE
    shared = word_share * words @ words.T + PARENT_SHARE * parents @ parents.T
    likeness = shared.toarray() + EMBEDDING_SHARE * embedding @ embedding.T
    gain, prior = GAIN, PRIOR
    if by_llm and labels:
        gain, prior = LLM_GAIN, float(said.mean())
    shares = np.linalg.solve(likeness + RIDGE * np.eye(len(urls)), said - prior)
    shares = (gain * shares).astype(np.float32)
    return Correction(
        word_share * (shares @ words),
        EMBEDDING_SHARE * (shares @ embedding),
        PARENT_SHARE * (shares @ parents),
    )


def most_telling(graph: GraphArrays, ranked: Ids) -> Ids:
    """The order in which to ask about these links, as places in `ranked`.

    The very best come last, since they are fetched before a label can come. The pages that found the others take turns.
    """
    start = min(LINKS_NOT_ASKED, len(ranked) // 4)
    places = np.roll(np.arange(len(ranked)), -start)
    asked = Counter[int]()
    turns = []
    for rank, finder in enumerate(graph.parents[ranked[places], 0].tolist()):
        turns.append(rank + SAME_PARENT_RANKS * asked[finder])
        asked[finder] += 1
    return places[np.argsort(turns, kind="stable")]


def _parents_of(graph: GraphArrays, urls: Ids) -> sparse.csr_array:
    """The visits that link to each URL, as a sparse row of length 1."""
    parents = graph.parents[urls]
    # The crawl goes on meanwhile, and writes the visits that came after the snapshot into the same array.
    owners, places = np.nonzero((parents > 0) & (parents < len(graph.page_urls)))
    shares = 1 / np.sqrt(np.bincount(owners)[owners], dtype=np.float32)
    return sparse.csr_array((shares, (owners, parents[owners, places])), shape=(len(urls), len(graph.page_urls)))
