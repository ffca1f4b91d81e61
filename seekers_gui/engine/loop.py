"""The crawl's loop: time, commands, and the reason to end."""

import asyncio
import logging
import math
import threading
from dataclasses import asdict, dataclass
from typing import Any

from seekers_gui.core.events import Command, Mode, Phase, Progress
from seekers_gui.core.settings import Effect, Settings, effect_of
from seekers_gui.core.status import Message, Status
from seekers_gui.engine.background import BackgroundTasks, IdleReader, keep_within_disk
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.dispatch import Dispatcher
from seekers_gui.engine.endings import nothing_left, only_trouble_left
from seekers_gui.engine.indexer import IdleIndexer
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.learning.terms import prepare_for_labels
from seekers_gui.engine.phases import RunPhase
from seekers_gui.engine.progress import ProgressReporter
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.workers.pool import Pool
from seekers_gui.store import state
from seekers_gui.store.corpus import figures
from seekers_gui.store.folder import Folder

_log = logging.getLogger(__name__)
_TURN_SECONDS = 0.1
_BETWEEN_TASKS = 0.01
_GRACE_SECONDS = 2.0
_NOTICEABLE_WAIT = 5.0
# A shorter crawl is over before anyone labels.
_BEFORE_LABELS = 10.0


@dataclass(slots=True)
class Run:
    """What outlasts a reload."""

    folder: Folder
    budget: Budget
    overrides: dict[str, object]
    settings: Settings
    stop: threading.Event
    clock: Clock
    id: int = 0
    paused: bool = False

    def take_commands(self) -> list[tuple[Command, list[Any]]]:
        """Obeys at once all that must not be lost. What is left only says what to read again, as a reload does too."""
        if self.folder.must_stop():
            self.stop.set()
        commands = state.take_commands(self.folder.db)
        for command, arguments in commands:
            _log.info("Command: %s", command)
            if command in (Command.PAUSE, Command.RESUME):
                self.paused = command == Command.PAUSE
            elif command == Command.STOP:
                self.stop.set()
            elif command == Command.SETTINGS:
                self.overrides = {name: value for name, value in self.overrides.items() if name not in arguments}
        return commands

    def read_settings(self) -> Settings:
        # A folder that has been moved would give the default settings.
        self.folder.check_in_place()
        self.settings = self.folder.config.settings().changed(self.overrides)
        return self.settings


class CrawlLoop:
    def __init__(
        self,
        run: Run,
        phase: RunPhase,
        scheduler: Scheduler,
        dispatcher: Dispatcher,
        learner: Learner,
        reporter: ProgressReporter,
        tasks: BackgroundTasks,
        pool: Pool,
    ) -> None:
        self._run, self._db, self._clock, self._budget = run, run.folder.db, run.clock, run.budget
        self._phase, self._scheduler, self._dispatcher, self._learner = phase, scheduler, dispatcher, learner
        self._reporter, self._tasks, self._pool, self._idle_reader = reporter, tasks, pool, IdleReader(self._db, pool)
        self._indexer = IdleIndexer(self._db)
        self._retraining: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._preparing: asyncio.Task[None] | None = None
        self._must_reload = False
        self._last_turn = run.clock()

    async def run(self) -> Progress | None:
        """None where the run goes on after loading again."""
        try:
            while not (ending := await self._turn()) and not self._must_reload:
                await self._dispatcher.rest(_BETWEEN_TASKS if self._tasks else _TURN_SECONDS)
            if ending:
                self._tell(Phase.STOPPING, Message.FINISHING())
            await self._dispatcher.wind_down(_GRACE_SECONDS)
            while self._dispatcher.under_way:
                self._commit(at_once=True)
            last = await self._finish(ending) if ending else None
            self._scheduler.save()
            return last
        finally:
            await self._dispatcher.abandon()
            tasks = self._retraining, self._reading, self._preparing, self._indexer.interrupt()
            await asyncio.gather(*filter(None, tasks), return_exceptions=True)

    async def _turn(self) -> Status:
        """Returns the reason to end, once there is one."""
        self._keep_time()
        self._commit()
        for command, arguments in self._run.take_commands():
            self._obey(command, arguments)
        self._maintain()
        self._learn()
        await self._dispatcher.connectivity.check()
        if (ending := self._limit_met()) or self._must_reload:
            return ending
        settings = self._run.settings
        if not self._run.paused:
            lookahead = self._learner.lookahead(retraining=self._retraining is not None)
            self._dispatcher.dispatch(lookahead, settings.connections)
        is_idle = settings.delay and self._dispatcher.under_way < settings.connections // 2
        if is_idle or settings.cluster:
            self._read_openings()
            self._idle_reader.step(self._learner.version, self._learner.pages, settings.max_body_bytes)
        if is_idle and self._preparing is None and self._budget.seconds > _BEFORE_LABELS:
            self._preparing = asyncio.create_task(asyncio.to_thread(prepare_for_labels, self._run.folder))
        # Under a cap on the disk, the index would take the place of responses.
        self._indexer.step(self._learner.pages, wanted=bool(settings.delay and not settings.disk_mb))
        if self._reporter.is_due():
            self._tell(*self._activity())
        return self._end_of_phase()

    def _keep_time(self) -> None:
        slept, now = self._clock.seconds_slept(), self._clock()
        if slept:
            _log.info("The computer slept for %.0f seconds", slept)
        elif not self._run.paused:
            self._budget.seconds += now - self._last_turn
        self._last_turn = now

    def _commit(self, *, at_once: bool = False) -> None:
        if batch := self._dispatcher.commit(at_once=at_once):
            self._learner.pages += len(batch.verdicts)
            self._reporter.add(batch)

    def _obey(self, command: Command, arguments: list[Any]) -> None:
        match command:
            case Command.SETTINGS:
                self._reconfigure()
            case Command.URLS:
                self._scheduler.reload_urls(arguments)
            case Command.LINK_LABELS | Command.RULES:
                self._learner.order_is_stale = True
            case Command.HOSTS:
                self._scheduler.reload_hosts(arguments)
            case Command.WARNINGS:
                self._scheduler.configure(self._run.settings, refilter=True)
                self._scheduler.reload_hosts(arguments, unpark=True)
                self._learner.order_is_stale = True
        self._reporter.recount()

    def _reconfigure(self) -> None:
        before, settings = asdict(self._run.settings), self._run.read_settings()
        effects = {effect_of(name) for name, value in asdict(settings).items() if value != before[name]}
        if Effect.RELOAD in effects:
            self._must_reload = True
        elif effects:
            self._dispatcher.configure(settings)
            self._scheduler.configure(settings, refilter=Effect.REFILTER in effects)
            self._learner.order_is_stale = True

    def _maintain(self) -> None:
        if self._tasks.do_some():
            self._learner.order_is_stale = True
        stalled = not self._dispatcher.under_way and self._scheduler.seconds_to_wait() > PATIENCE
        # Loading again also mends the model.
        if self._dispatcher.model_error or (self._scheduler.maintain(stalled=stalled) and self._may_exchange_urls()):
            self._must_reload = True

    def _may_exchange_urls(self) -> bool:
        idle = self._run.paused or self._budget.is_full or self._dispatcher.connectivity.obstacle()
        return not (idle or self._retraining)

    def _learn(self) -> None:
        if self._retraining and self._retraining.done():
            finished, self._retraining = self._retraining, None
            finished.result()
            self._reporter.recount()
        if self._retraining is None and not self._must_reload and (work := self._learner.due_work()):
            self._retraining = asyncio.create_task(work)
            self._retraining.add_done_callback(lambda _: self._dispatcher.wake.set())

    def _read_openings(self) -> None:
        if self._reading and self._reading.done():
            finished, self._reading = self._reading, None
            finished.result()
        is_free = not (self._reading or self._retraining or self._run.paused)
        if is_free and self._may_read_openings() and (work := self._learner.idle_work(self._pool)):
            self._reading = asyncio.create_task(work)

    def _may_read_openings(self) -> bool:
        return self._run.settings.use_transformer and not (self._run.stop.is_set() or self._run.folder.must_stop())

    def _limit_met(self) -> Status:
        settings = self._run.settings
        if self._run.stop.is_set():
            return Message.STOPPED()
        if not keep_within_disk(self._db, self._tasks, settings.disk_mb):
            return Message.DISK_LIMIT(megabytes=settings.disk_mb)
        return self._budget.limit_met(
            self._reporter.relevant, settings.download_mb, lambda: figures.next_fetches(self._db)
        )

    def _end_of_phase(self) -> Status:
        """A continuous run loads its next phase, where another ends."""
        if self._budget.options.mode != Mode.CONTINUOUS or self._budget.is_spent:
            return self._out_of_work()
        if self._phase.until < math.inf:
            self._must_reload = self._clock() >= self._phase.until and not self._run.paused
        else:
            self._must_reload = bool(self._out_of_work())
        return Status()

    def _out_of_work(self) -> Status:
        """Empty while there is work to do or to wait for."""
        budget, scheduler, connectivity = self._budget, self._scheduler, self._dispatcher.connectivity
        if self._dispatcher.under_way or self._retraining or self._run.paused or (self._tasks and not budget.is_full):
            return Status()
        if budget.is_full:
            awaits_retry = scheduler.seconds_to_wait(only=budget.open_visits) < PATIENCE and not connectivity.obstacle()
            return Status() if awaits_retry else Message.PAGE_LIMIT(count=budget.visited)
        wait, impatient = scheduler.seconds_to_wait(), budget.options.max_pages or self._phase.revisits is not None
        if wait == math.inf and not scheduler.stats().queued:
            return self._nothing_left()
        if obstacle := connectivity.obstacle():
            return Message.GAVE_UP() + obstacle if impatient and connectivity.has_lasted() else Status()
        if (
            self._run.settings.survey
            and self._phase.revisits is None
            and wait > PATIENCE
            and (ending := only_trouble_left(self._db))
        ):
            return ending
        gives_up = impatient and wait > PATIENCE and not scheduler.maintain(stalled=True)
        return Message.NO_HOST_SOON() + self._next_host() if gives_up else Status()

    def _nothing_left(self) -> Status:
        if self._phase.revisits is not None:
            return Message.REFRESHED()
        return nothing_left(self._db, self._run.settings, lacks_browser=bool(self._dispatcher.renderer.unmet_need()))

    def _activity(self) -> tuple[Phase, Status]:
        if self._run.paused:
            return Phase.PAUSED, Message.PAUSED()
        idle = not self._dispatcher.under_way
        if idle and (obstacle := self._dispatcher.connectivity.obstacle()):
            return Phase.WAITING, obstacle
        if self._phase.revisits is not None:
            return Phase.CRAWLING, Message.REFRESHING(left=len(self._phase.revisits))
        resting = idle and (self._budget.is_full or not self._scheduler.stats().queued)
        if resting and self._phase.until < math.inf:
            message = Message.DAY_SPENT if self._budget.is_full else Message.WATCHING
            return Phase.WAITING, message(seconds=round(self._phase.until - self._clock()))
        if idle and not resting and self._scheduler.seconds_to_wait() > _NOTICEABLE_WAIT + self._run.settings.delay:
            return Phase.WAITING, Message.WAITING() + self._next_host()
        return Phase.CRAWLING, self._reporter.harvest()

    def _next_host(self) -> Status:
        if (host := self._scheduler.stats().next_host) is None:
            return Message.HOSTS_PAUSED()
        wait = Message.NEXT_HOST(host=host.name, seconds=round(host.next_fetch - self._clock()), cause=host.trouble)
        return wait if self._run.settings.survey else wait + Message.MORE_SEEDS()

    def _tell(self, phase: Phase, status: Status) -> None:
        dispatcher = self._dispatcher
        self._reporter.tell(phase, status, self._budget.ended_visits, dispatcher.under_way, dispatcher.renderer.notice)

    async def _finish(self, ending: Status) -> Progress:
        await asyncio.gather(*filter(None, (self._retraining, self._reading)))
        # A last retrain could take the corpus below the size that ended the run.
        if not self._budget.options.max_relevant:
            await self._learner.catch_up(self._pool, self._may_read_openings)
        self._reporter.recount()
        renderer = self._dispatcher.renderer
        if self._phase.revisits is None:
            ending += renderer.unmet_need()
        return self._reporter.tell(Phase.ENDED, ending, self._budget.visited, 0, renderer.notice)
