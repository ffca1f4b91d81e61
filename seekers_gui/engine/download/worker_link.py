"""The coordinator's link to one of Dask's workers. Requests and answers travel in batches, since a call is dear."""

import asyncio
import contextlib
import itertools
import logging
import pickle
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from seekers_gui.core.fetching import Load, Resource, Response
from seekers_gui.core.settings import Settings
from seekers_gui.engine.messages import Request
from seekers_gui.engine.workers.pool import Job

_log = logging.getLogger(__name__)
_IDLE_SECONDS = 0.5
_CALL_SECONDS = 60.0


Order = Request | Job | None
"""None asks whether the worker's network is up."""


@dataclass(frozen=True, slots=True)
class WorkerSetup:
    """Sent with every call, so that a worker that has lost its state can start again."""

    crawl: str
    settings: Settings
    embedding_model: str | None
    space: str
    patience: float
    """After so many seconds without a call, the worker drops its requests."""


@dataclass(frozen=True, slots=True)
class Call:
    """One batch of orders from the coordinator to a worker."""

    setup: WorkerSetup
    orders: dict[int, Order]
    withdrawn: list[int] = field(default_factory=list)
    """Orders that nobody waits for any more."""
    loaded: dict[int, Response | None] = field(default_factory=dict)
    """What was `wanted`."""
    is_last: bool = False


@dataclass(frozen=True, slots=True)
class CallResult:
    """A worker's reply to a call: its finished answers, and its state."""

    instance: str = ""
    """Changes when the worker has started again, and has forgotten its orders."""
    is_ready: bool = False
    problem: str = ""
    answers: dict[int, Any] = field(default_factory=dict)
    """An exception among them is raised."""
    wanted: dict[int, tuple[int, Resource]] = field(default_factory=dict)
    """What its browser asks for, each with the order to render. Only the coordinator may have it fetched."""
    cores: int = 0
    spare: int = 0
    has_browser: bool = False


class LostError(Exception):
    """The worker will not answer this order."""


class WorkerLink:
    """The coordinator's end of its exchange with one worker."""

    def __init__(self, address: str, send: Callable[[bytes], Awaitable[bytes | str]]) -> None:
        self.address = address
        self.is_ready = False
        self.problem = ""
        self.cores = self.spare = 0
        self.has_browser = False
        self.called_at = 0.0
        self._send = send
        self._instance = ""
        self._numbers = itertools.count()
        self._unsent: dict[int, Order] = {}
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._ordered = asyncio.Event()
        self._withdrawn: list[int] = []
        self._loads: dict[int, tuple[Load, list[asyncio.Task[None]]]] = {}
        self._loaded: dict[int, Response | None] = {}

    async def ask(self, order: Order) -> Any:
        number = next(self._numbers)
        if isinstance(order, Request) and order.load:
            self._loads[number], order = (order.load, []), replace(order, load=None)
        self._unsent[number] = order
        self._awaited[number] = asyncio.get_running_loop().create_future()
        self._ordered.set()
        try:
            return await self._awaited[number]
        except asyncio.CancelledError:
            self._withdrawn.append(number)
            raise
        finally:
            self._unsent.pop(number, None)
            del self._awaited[number]
            for loading in self._loads.pop(number, (None, []))[1]:
                loading.cancel()

    async def serve(self, setup: Callable[[], WorkerSetup], pause: Callable[[], float]) -> None:
        """Exchanges calls until the worker fails, or this is cancelled."""
        try:
            while True:
                call = Call(setup(), self._unsent, self._withdrawn, self._loaded)
                self._unsent, self._withdrawn, self._loaded = {}, [], {}
                self._ordered.clear()
                self._take(await self.call(call), call.orders)
                await asyncio.sleep(pause())
                if not self._awaited:
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._ordered.wait(), _IDLE_SECONDS)
        # Dask raises here whatever was raised there.
        except Exception as error:
            _log.warning("The worker %s failed: %r", self.address, error)
            self.problem = "Seekers is not installed there" if isinstance(error, ImportError) else "it did not answer"
        finally:
            self.is_ready = False

    async def call(self, call: Call) -> CallResult:
        self.called_at = time.monotonic()
        answer = await asyncio.wait_for(self._send(pickle.dumps(call)), _CALL_SECONDS)
        reply: CallResult = CallResult(problem=answer) if isinstance(answer, str) else pickle.loads(answer)
        return reply

    def give_up(self, but: dict[int, Order] | None = None) -> None:
        for number, awaited in self._awaited.items():
            if not awaited.done() and number not in (but or ()):
                awaited.set_exception(LostError())

    def _take(self, reply: CallResult, just_sent: dict[int, Order]) -> None:
        if reply.instance != self._instance:
            self._instance = reply.instance
            self.give_up(but=just_sent | self._unsent)
            self._loaded.clear()
        self.is_ready, self.problem = reply.is_ready, reply.problem
        self.cores, self.has_browser = reply.cores, reply.has_browser
        self.spare = reply.spare - sum(isinstance(order, Job) for order in self._unsent.values())
        for number, answer in reply.answers.items():
            self._settle(number, answer)
        for key, (number, resource) in reply.wanted.items():
            if number in self._loads:
                load, loadings = self._loads[number]
                loadings.append(asyncio.create_task(self._load(number, key, load, resource)))

    async def _load(self, number: int, key: int, load: Load, resource: Resource) -> None:
        try:
            reply = await load(resource)
        except Exception as error:
            self._withdrawn.append(number)
            self._settle(number, error)
        else:
            self._loaded[key] = reply

    def _settle(self, number: int, answer: Any) -> None:
        if (awaited := self._awaited.get(number)) and not awaited.done():
            (awaited.set_exception if isinstance(answer, Exception) else awaited.set_result)(answer)
