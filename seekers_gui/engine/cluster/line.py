"""The coordinator's line to one worker. Orders go out and answers come back in batches, since a call is dear."""

import asyncio
import contextlib
import itertools
import logging
import pickle
import time
from collections.abc import Awaitable, Callable
from typing import Any

from seekers_gui.engine.cluster.messages import Call, Order, Reply

_log = logging.getLogger(__name__)
_IDLE_SECONDS = 0.5
_CALL_SECONDS = 60.0


class LostError(Exception):
    """The worker will not answer this order."""


class Line:
    def __init__(self, address: str, send: Callable[[bytes], Awaitable[bytes | str]]) -> None:
        self.address = address
        self.is_ready = False
        self.problem = ""
        self.model_version = 0
        self.called_at = 0.0
        self._send = send
        self._station = ""
        self._numbers = itertools.count()
        self._unsent: dict[int, Order] = {}
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._ordered = asyncio.Event()

    async def ask(self, order: Order) -> Any:
        number = next(self._numbers)
        self._unsent[number] = order
        self._awaited[number] = asyncio.get_running_loop().create_future()
        self._ordered.set()
        try:
            return await self._awaited[number]
        finally:
            self._unsent.pop(number, None)
            del self._awaited[number]

    async def serve(self, call_with: Callable[["Line", dict[int, Order]], Call], pause: Callable[[], float]) -> None:
        """Until the worker fails, or this is cancelled."""
        try:
            while True:
                orders, self._unsent = self._unsent, {}
                self._ordered.clear()
                self._take(await self.call(call_with(self, orders)), orders)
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

    async def call(self, call: Call) -> Reply:
        self.called_at = time.monotonic()
        answer = await asyncio.wait_for(self._send(pickle.dumps(call)), _CALL_SECONDS)
        reply: Reply = Reply(problem=answer) if isinstance(answer, str) else pickle.loads(answer)
        return reply

    def give_up(self, but: dict[int, Order] | None = None) -> None:
        for number, awaited in self._awaited.items():
            if not awaited.done() and number not in (but or ()):
                awaited.set_exception(LostError())

    def _take(self, reply: Reply, just_sent: dict[int, Order]) -> None:
        if reply.station != self._station:
            self._station = reply.station
            self.give_up(but=just_sent | self._unsent)
        self.is_ready, self.problem, self.model_version = reply.is_ready, reply.problem, reply.model_version
        for number, answer in reply.answers.items():
            if number in self._awaited and not self._awaited[number].done():
                self._awaited[number].set_result(answer)
