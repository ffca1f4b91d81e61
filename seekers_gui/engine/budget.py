"""What a run has used of its limits."""

from collections.abc import Callable, Iterable

from seekers_gui.core.events import RunOptions
from seekers_gui.core.forecast import LEAST_VISITS, Forecast

PATIENCE = 60.0
"""How long a run with a limit of pages waits for a host."""
_VISITS_A_FORECAST = 50


class Budget:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.ended_visits = 0
        self.seconds = 0.0
        self._stint_end: int | None = None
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
        """Whether the run, or its stint, may begin no more visits."""
        return self.is_spent or (self._stint_end is not None and self._stint_end <= self.visited)

    def begin_stint(self, visits: int | None) -> None:
        self.ended_visits, self.open_visits = self.visited, set()
        self._stint_end = None if visits is None else self.visited + visits

    def end_visits(self, ids: Iterable[int]) -> None:
        for url_id in ids:
            self.open_visits.discard(url_id)
            self.ended_visits += 1

    def reason_of_low_yield(self, forecast: Callable[[], Forecast | None]) -> str:
        if not self.options.min_yield or self.ended_visits < self._next_forecast:
            return ""
        self._next_forecast = self.ended_visits + _VISITS_A_FORECAST
        coming = forecast()
        if coming is None or coming.expected >= self.options.min_yield:
            return ""
        return (
            f"The yield has fallen below the {self.options.min_yield:,} in a thousand that you asked for. "
            f"{coming.sentence} Labels or new seeds may raise it; `seekers find-seeds` looks for seeds."
        )

    def reason_to_end(self, relevant: int, downloaded: int, download_mb: int) -> str:
        options = self.options
        if 0 < options.max_relevant <= relevant:
            return f"The corpus has the {options.max_relevant:,} relevant pages that you asked for."
        if 0 < options.max_minutes * 60 <= self.seconds:
            return f"The crawl has run for the {options.max_minutes:g} minutes that you allowed."
        if 0 < download_mb * 1_000_000 <= downloaded:
            return f"The project has downloaded the {download_mb:,} MB that you allowed; raise download_mb to go on."
        return ""
