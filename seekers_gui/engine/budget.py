"""What a run has used of its limits."""

import dataclasses
from collections.abc import Callable, Iterable

from seekers_gui.core.corpus.forecast import LEAST_VISITS, Forecast
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.events import RunOptions
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.status import Message, Status

PATIENCE = 60.0
"""Seconds. A longer wait for a host, the network or the disk is a stall, which ends a run with a limit of pages."""
_VISITS_A_FORECAST = 50


class Budget:
    """A run's visits, seconds and bytes, beside its limits."""

    def __init__(self, options: RunOptions, downloaded: int) -> None:
        self.options = options
        self.downloaded = downloaded
        """Bytes, over the project's life."""
        self.ended_visits = 0
        self.seconds = 0.0
        self._phase_end: int | None = None
        self.open_visits: set[int] = set()
        """URLs that are under way, or that failed in this run and will be tried again."""
        # Each run gets a fair trial, since new seeds or labels may have raised the yield.
        self._next_forecast = LEAST_VISITS

    @property
    def visited(self) -> int:
        return self.ended_visits + len(self.open_visits)

    @property
    def is_spent(self) -> bool:
        return 0 < self.options.max_pages <= self.visited

    @property
    def is_full(self) -> bool:
        """Whether the run, or its phase, may begin no more visits."""
        return self.is_spent or (self._phase_end is not None and self._phase_end <= self.visited)

    def begin_phase(self, visits: int | None) -> None:
        self.ended_visits, self.open_visits = self.visited, set()
        self._phase_end = None if visits is None else self.visited + visits

    def begin_visit(self, known: KnownUrl) -> None:
        if known.kind != LinkKind.SITEMAP:
            self.open_visits.add(known.id)

    def end_visits(self, ids: Iterable[int]) -> None:
        for url_id in ids:
            self.open_visits.discard(url_id)
            self.ended_visits += 1

    def limit_met(self, relevant: int, download_mb: int, forecast: Callable[[], Forecast | None]) -> Status:
        """Says which limit is met. The limit of pages is not among them, since it lets the open visits end first."""
        options = self.options
        if options.min_yield and self.ended_visits >= self._next_forecast:
            self._next_forecast = self.ended_visits + _VISITS_A_FORECAST
            if (coming := forecast()) and coming.expected < options.min_yield:
                return Message.LOW_YIELD(least=options.min_yield, forecast=dataclasses.asdict(coming))
        if 0 < options.max_relevant <= relevant:
            return Message.CORPUS_LIMIT(count=options.max_relevant)
        if 0 < options.max_minutes * 60 <= self.seconds:
            return Message.TIME_LIMIT(minutes=options.max_minutes)
        if 0 < download_mb * 1_000_000 <= self.downloaded:
            return Message.DOWNLOAD_LIMIT(megabytes=download_mb)
        return Status()
