"""Work that goes on beside fetching. The loop knows all of it through one protocol."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from seekers_gui.core.settings import Settings
from seekers_gui.engine.messages import Observation

Work = Coroutine[Any, Any, None]


@dataclass(frozen=True, slots=True)
class Turn:
    """How the crawl stands on one turn of its loop."""

    settings: Settings
    may_fetch: bool
    """Whether it is neither paused, nor at its limit of pages, nor without a network."""
    has_nothing_to_fetch: bool
    """Whether no request is under way, and none can be made soon."""
    waits_for_hosts: bool
    """Whether politeness leaves this computer idle for most of the time."""
    store: Callable[[Sequence[Observation]], None]
    """Has observations stored in the next transaction."""


class Chore(Protocol):
    """One kind of work beside fetching."""

    @property
    def is_busy(self) -> bool:
        """Whether the run must not end for lack of work yet."""

    def step(self, turn: Turn) -> None:
        """Starts what is due and collects what is done. It never waits."""

    async def close(self) -> None:
        """Ends or awaits what is under way."""


class TaskChore:
    """A chore that runs one task at a time.

    `next_work` gives the next, if any is due. Its end sets `wake`, and `afterwards` is called on the loop's next turn.
    """

    def __init__(
        self,
        next_work: Callable[[Turn], Work | None],
        *,
        keeps_the_run_going: bool = False,
        wake: asyncio.Event | None = None,
        afterwards: Callable[[], None] = lambda: None,
    ) -> None:
        self._next_work = next_work
        self._keeps_the_run_going = keeps_the_run_going
        self._wake = wake or asyncio.Event()
        self._afterwards = afterwards
        self._task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._keeps_the_run_going and self._task is not None

    def step(self, turn: Turn) -> None:
        if self._task and self._task.done():
            finished, self._task = self._task, None
            finished.result()
            self._afterwards()
        if self._task is None and (work := self._next_work(turn)):
            self._task = asyncio.create_task(work)
            self._task.add_done_callback(lambda _: self._wake.set())

    async def close(self) -> None:
        """A thread cannot be cancelled, so the task is awaited."""
        task, self._task = self._task, None
        if task:
            await task
