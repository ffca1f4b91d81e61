"""What passes between a front end and the engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from seekers_gui.core.status import Status

Report = Callable[[str, int, int], None]
"""Hears what long work is doing, how much is done, and of how much (0 if unknown). It may raise to cancel."""


def no_report(doing: str, done: int, total: int) -> None:
    """The report for callers that do not listen."""


class Command(StrEnum):
    """Handed to a running crawl through the store. All but the first three say what to read again."""

    PAUSE = "pause"
    RESUME = "resume"
    STOP = "stop"
    SETTINGS = "settings"
    URLS = "urls"
    HOSTS = "hosts"
    WARNINGS = "warnings"
    LINK_LABELS = "link-labels"
    RULES = "rules"


class Mode(StrEnum):
    """What a run does: discover, refresh, or both in turn."""

    CRAWL = "crawl"
    REFRESH = "refresh"
    REFRESH_ALL = "refresh-all"
    CONTINUOUS = "continuous"
    """Shares a daily budget between the two, and goes on until it is stopped."""


@dataclass(frozen=True, slots=True)
class RunOptions:
    """What holds for one run only. A limit of 0 is none, and None leaves a setting as the project has it."""

    max_pages: int = 0
    max_relevant: int = 0
    max_minutes: float = 0.0
    min_yield: int = 0
    """Stops when the next thousand fetches should bring fewer relevant pages than this."""
    delay: float | None = None
    strategy: str | None = None
    allow_private: bool | None = None
    mode: Mode = Mode.CRAWL
    cluster: str | None = None

    def overrides(self) -> dict[str, object]:
        given = {name: getattr(self, name) for name in ("delay", "strategy", "allow_private", "cluster")}
        return {name: value for name, value in given.items() if value is not None}


class Phase(StrEnum):
    """What a run is doing at the moment, as the window shows it."""

    STARTING = "starting"
    CRAWLING = "crawling"
    WAITING = "waiting"
    PAUSED = "paused"
    STOPPING = "stopping"
    ENDED = "ended"


@dataclass(frozen=True, slots=True)
class Progress:
    """A run's report of where it stands."""

    phase: Phase
    status: Status
    """What the crawl is doing or waiting for and what would help, or why it ended."""
    visited: int = 0
    """In this run. The other counts are the project's."""
    fetched: int = 0
    relevant: int = 0
    key_queue: int = 0
    url_queue: int = 0
    under_way: int = 0
    pages_a_second: float = 0.0
    model_version: int = 0
    notice: Status = field(default_factory=Status)
    """What to say once, such as a fall-back to words."""

    @property
    def sentence(self) -> str:
        """The status in words, for the command line and the log."""
        return self.status.words(hints=True)


@dataclass(frozen=True, slots=True)
class QueuedUrl:
    """A URL near the head of a queue, with the reason for its place."""

    id: int
    url: str
    score: float | None
    """Known only at the head of a queue."""
    anchor: str
    source: str
    reason: str
    """The name of a `Reason`."""
    pinned: bool


class HostState(StrEnum):
    """Why a host is, or is not, being asked."""

    READY = "ready"
    FETCHING = "fetching"
    WAITING = "waiting"
    PARKED = "parked"
    CAPPED = "capped"
    PAUSED = "paused"
    BLOCKED = "blocked"
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class HostStatus:
    """One row of the host queues, as the crawl publishes it."""

    name: str
    state: HostState
    queued: int
    next_fetch: float
    """Seconds since the epoch."""
    delay: float
    trouble: str
