"""The crawl's statistics, each for all fetched pages and for the corpus."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from seekers_gui.core.filters import iso_time
from seekers_gui.core.states import Outcome
from seekers_gui.store import figures
from seekers_gui.store.database import Database

Rows = list[dict[str, Any]]

_GROWTH_POINTS = 200
_SCORE_BINS = 20
_DEAD = ("http-404", "http-410", "dns")


def statistics_of(db: Database) -> dict[str, Any]:
    history, measures, degrees = figures.history(db), figures.measures(db), figures.corpus_degrees(db)
    failures = Counter(outcome for _, outcome, _, _ in history if outcome not in (*Outcome, "erased"))
    return {
        "growth": _growth(history),
        "sites": _grouped(db, "site"),
        "languages": _grouped(db, "language"),
        "types": _grouped(db, "type"),
        "licences": _grouped(db, "licence"),
        "depths": sorted(_grouped(db, "depth"), key=lambda row: row["value"]),
        "scores": _scores([(kept, score) for kept, score, _, _ in measures]),
        "characters": _doubling([(kept, characters) for kept, _, characters, _ in measures]),
        "bytes": _doubling([(kept, size) for kept, _, _, size in measures]),
        "in_degrees": _doubling([(True, incoming) for incoming, _ in degrees], with_fetched=False),
        "out_degrees": _doubling([(True, outgoing) for _, outgoing in degrees], with_fetched=False),
        "links_in_corpus": sum(incoming for incoming, _ in degrees),
        "failures": dict(failures.most_common()),
        "dead_links": sum(failures[cause] for cause in _DEAD),
    }


def _grouped(db: Database, group: str) -> Rows:
    return [
        {"value": value, "fetched": fetched, "corpus": kept} for value, fetched, kept in figures.pages_by(db, group)
    ]


def _growth(history: Sequence[tuple[float, str, str | None, bool]]) -> Rows:
    """Totals after evenly spaced visits, and after the last."""
    step = math.ceil(len(history) / _GROWTH_POINTS)
    points, fetched, corpus = [], 0, 0
    sites: set[str] = set()
    corpus_sites: set[str] = set()
    for visits, (at, _, site, kept) in enumerate(history, 1):
        if site is not None:
            fetched, corpus = fetched + 1, corpus + kept
            sites.add(site)
            corpus_sites.update([site] * kept)
        if visits % step == 0 or visits == len(history):
            counts = {"fetched": fetched, "corpus": corpus, "sites": len(sites), "corpus_sites": len(corpus_sites)}
            points.append({"at": iso_time(at), "visits": visits, **counts})
    return points


def _scores(pages: Sequence[tuple[bool, float]]) -> Rows:
    places = [(kept, min(int(score * _SCORE_BINS), _SCORE_BINS - 1)) for kept, score in pages]
    return _bins(places, {place: place / _SCORE_BINS for place in range(_SCORE_BINS)}, with_fetched=True)


def _doubling(pages: Sequence[tuple[bool, int]], *, with_fetched: bool = True) -> Rows:
    """Bins from 0, 1, 2, 4 and so on, from the lowest that is used to the highest."""
    places = [(kept, value.bit_length()) for kept, value in pages]
    used = [place for _, place in places]
    edges = {place: (1 << place) >> 1 for place in range(min(used, default=0), max(used, default=-1) + 1)}
    return _bins(places, edges, with_fetched=with_fetched)


def _bins(places: Sequence[tuple[bool, int]], edges: dict[int, Any], *, with_fetched: bool) -> Rows:
    fetched, corpus = Counter(place for _, place in places), Counter(place for kept, place in places if kept)
    return [
        {"from": edge, **({"fetched": fetched[place]} if with_fetched else {}), "corpus": corpus[place]}
        for place, edge in edges.items()
    ]
