"""The crawl's loop: time, commands, and the reason to end."""

import asyncio
import logging
import math
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from seekers_gui.core.events import Command, Mode, Phase, Progress
from seekers_gui.core.settings import SettingEffect, Settings, effect_of
from seekers_gui.core.status import Message, Status
from seekers_gui.engine.background import keep_within_disk
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.chores import Chore, TaskChore, Turn
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.dispatch import Dispatcher, Stages
from seekers_gui.engine.idle_work import preparing_for_labels, reading_openings
from seekers_gui.engine.indexer import IdleIndexer
from seekers_gui.engine.loading import Loaded
from seekers_gui.engine.phases import RunPhase
from seekers_gui.engine.progress import ProgressReporter
from seekers_gui.engine.teacher.teacher import Teacher
from seekers_gui.engine.workers.pool import Pool
from seekers_gui.store import state
from seekers_gui.store.corpus import figures
from seekers_gui.store.folder import Folder

_log = logging.getLogger(__name__)
_TURN_SECONDS = 0.1
_BETWEEN_TASKS = 0.01
_GRACE_SECONDS = 2.0
_NOTICEABLE_WAIT = 5.0


@dataclass(slots=True)
class Run:
    """The state of a run that outlasts a reload."""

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
    """Runs one phase, from the loading of its queues until it ends or must load again."""

    def __init__(
        self,
        run: Run,
        phase: RunPhase,
        loaded: Loaded,
        stages: Stages,
        chores: Sequence[Chore],
        reporter: ProgressReporter,
        pool: Pool,
    ) -> None:
        self._run, self._db, self._clock, self._budget = run, run.folder.db, run.clock, run.budget
        self._phase = phase
        self._scheduler, self._outlook = loaded.scheduler, loaded.scheduler.outlook
        self._learner, self._tasks = loaded.learner, loaded.tasks
        self._network, self._renderer = stages.network, stages.renderer
        self._reporter = reporter
        self._pool = pool
        self.dispatcher = Dispatcher(self._db, self._scheduler, stages, run.budget, run.clock)
        self._retraining = TaskChore(
            lambda _: self._learner.due_work(),
            keeps_the_run_going=True,
            wake=self.dispatcher.wake,
            afterwards=reporter.recount,
        )
        self._teacher = Teacher(run.folder, self._scheduler, self._learner, self.dispatcher.wake, reporter.recount)
        self._chores: list[Chore] = [
            self._retraining,
            self._teacher,
            *chores,
            reading_openings(self._learner, pool, self._may_read_between_fetches),
            preparing_for_labels(run.budget),
            IdleIndexer(self._db, lambda: self._learner.pages),
        ]
        self._must_reload = False
        self._last_turn = run.clock()

    async def run(self) -> Progress | None:
        """Returns the last progress, or None if the run goes on after loading again."""
        try:
            while not (ending := await self._turn()) and not self._must_reload:
                await self.dispatcher.rest(_BETWEEN_TASKS if self._tasks else _TURN_SECONDS)
            if ending:
                self._tell(Phase.STOPPING, Message.FINISHING())
            await self.dispatcher.wind_down(_GRACE_SECONDS)
            while self.dispatcher.under_way:
                self._commit(at_once=True)
            for chore in reversed(self._chores):
                await chore.close()
            last = await self._finish(ending) if ending else None
            self._scheduler.save()
            return last
        finally:
            await self.dispatcher.abandon()
            await asyncio.gather(*(chore.close() for chore in self._chores), return_exceptions=True)

    def is_behind(self) -> bool:
        """Whether a fresh load would put the queues in another order, for more than the last few pages."""
        return self._must_reload or bool(self._tasks) or self._learner.is_behind()

    async def _turn(self) -> Status:
        """Does a little of everything. Returns the reason to end, once there is one."""
        self._keep_time()
        self._commit()
        for command, arguments in self._run.take_commands():
            self._obey(command, arguments)
        self._maintain()
        await self._network.check()
        if (ending := self._limit_met()) or self._must_reload:
            return ending
        turn = self._describe_turn()
        for chore in self._chores:
            chore.step(turn)
        if not self._run.paused:
            lookahead = self._learner.lookahead(self._outlook.rivals(), retraining=self._retraining.is_busy)
            lookahead = self._teacher.limit(lookahead, self.dispatcher.under_way)
            self.dispatcher.dispatch(lookahead, turn.settings.connections)
        if self._reporter.is_due():
            self._tell(*self._activity())
        return self._end_of_phase()

    def _describe_turn(self) -> Turn:
        settings = self._run.settings
        return Turn(
            settings,
            may_fetch=self._may_fetch(),
            has_nothing_to_fetch=self._is_stalled(),
            waits_for_hosts=bool(settings.delay) and self.dispatcher.under_way < settings.connections // 2,
            store=self.dispatcher.add_observations,
        )

    def _may_fetch(self) -> bool:
        return not (self._run.paused or self._budget.is_full or self._network.obstacle())

    def _is_stalled(self) -> bool:
        return not self.dispatcher.under_way and self._outlook.seconds_to_wait() > PATIENCE

    def _keep_time(self) -> None:
        slept, now = self._clock.seconds_slept(), self._clock()
        if slept:
            _log.info("The computer slept for %.0f seconds", slept)
        elif not self._run.paused:
            self._budget.seconds += now - self._last_turn
        self._last_turn = now

    def _commit(self, *, at_once: bool = False) -> None:
        if batch := self.dispatcher.commit(at_once=at_once):
            self._learner.pages += sum(stored.is_new_page for stored in batch)
            self._reporter.add(batch)
            if any(stored.has_changed_other_pages for stored in batch):
                self._reporter.recount()

    def _obey(self, command: Command, arguments: list[Any]) -> None:
        match command:
            case Command.SETTINGS:
                self._reconfigure()
            case Command.URLS:
                self._scheduler.reload(url_ids=arguments)
            case Command.LINK_LABELS | Command.RULES:
                self._learner.order_is_stale = True
            case Command.HOSTS:
                self._scheduler.reload(hosts=arguments)
            case Command.WARNINGS:
                self._scheduler.configure(self._run.settings, refilter=True)
                self._scheduler.reload(hosts=arguments, unpark=True)
                self._learner.order_is_stale = True
        self._reporter.recount()

    def _reconfigure(self) -> None:
        before, settings = asdict(self._run.settings), self._run.read_settings()
        effects = {effect_of(name) for name, value in asdict(settings).items() if value != before[name]}
        if SettingEffect.RELOAD in effects:
            self._must_reload = True
        elif effects:
            self.dispatcher.configure(settings)
            self._scheduler.configure(settings, refilter=SettingEffect.REFILTER in effects)
            self._learner.order_is_stale = True

    def _maintain(self) -> None:
        if self._tasks.do_some():
            self._learner.order_is_stale = True
        wants_other_urls = self._scheduler.maintain(stalled=self._is_stalled())
        if wants_other_urls and self._may_fetch() and not self._retraining.is_busy:
            self._must_reload = True
        # Loading again also mends the model.
        if self.dispatcher.model_error:
            self._must_reload = True

    def _may_read_between_fetches(self) -> bool:
        return not (self._retraining.is_busy or self._run.paused) and self._may_read_openings()

    def _may_read_openings(self) -> bool:
        return self._run.settings.use_transformer and not self._must_stop()

    def _must_stop(self) -> bool:
        return self._run.stop.is_set() or self._run.folder.must_stop()

    def _notice(self) -> Status:
        return self._renderer.notice + self._teacher.notice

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
        """The reason to end for lack of work. It is empty while there is work to do or to wait for."""
        budget, outlook = self._budget, self._outlook
        is_busy = self.dispatcher.under_way or any(chore.is_busy for chore in self._chores)
        if is_busy or self._run.paused or (self._tasks and not budget.is_full):
            return Status()
        obstacle = self._network.obstacle()
        if budget.is_full:
            awaits_retry = outlook.seconds_to_wait(only=budget.open_visits) < PATIENCE and not obstacle
            return Status() if awaits_retry else Message.PAGE_LIMIT(count=budget.visited)
        wait = outlook.seconds_to_wait()
        is_empty = wait == math.inf and not outlook.stats().queued
        is_impatient = budget.options.max_pages or not self._phase.waits_for_hosts
        if obstacle and not is_empty:
            return Message.GAVE_UP() + obstacle if is_impatient and self._network.has_lasted() else Status()
        lacks_browser = is_empty and bool(self._renderer.unmet_need())
        if ending := self._phase.ending(self._run.settings, wait, is_empty=is_empty, lacks_browser=lacks_browser):
            return ending
        if is_impatient and wait > PATIENCE and not self._scheduler.maintain(stalled=True):
            return Message.NO_HOST_SOON() + self._next_host()
        return Status()

    def _activity(self) -> tuple[Phase, Status]:
        if self._run.paused:
            return Phase.PAUSED, Message.PAUSED()
        is_idle = not self.dispatcher.under_way
        if is_idle and (obstacle := self._network.obstacle()):
            return Phase.WAITING, obstacle
        if activity := self._phase.activity():
            return Phase.CRAWLING, activity
        is_resting = is_idle and (self._budget.is_full or not self._outlook.stats().queued)
        if is_resting and self._phase.until < math.inf:
            message = Message.DAY_SPENT if self._budget.is_full else Message.WATCHING
            return Phase.WAITING, message(seconds=round(self._phase.until - self._clock()))
        noticeable = _NOTICEABLE_WAIT + self._run.settings.delay
        if is_idle and not is_resting and self._outlook.seconds_to_wait() > noticeable:
            return Phase.WAITING, Message.WAITING() + self._next_host()
        return Phase.CRAWLING, self._reporter.harvest()

    def _next_host(self) -> Status:
        host = self._outlook.stats().next_host
        if host is None:
            return Message.HOSTS_PAUSED()
        wait = Message.NEXT_HOST(host=host.name, seconds=round(host.next_fetch - self._clock()), cause=host.trouble)
        settings = self._run.settings
        if settings.ends_by_itself or settings.source.shared_host:
            return wait
        return wait + Message.MORE_SEEDS()

    def _tell(self, phase: Phase, status: Status) -> None:
        self._reporter.tell(phase, status, self._budget.ended_visits, self.dispatcher.under_way, self._notice())

    async def _finish(self, ending: Status) -> Progress:
        # A last retrain could take the corpus below the size that ended the run.
        if not self._budget.options.max_relevant:
            await self._learner.catch_up(self._pool, self._may_read_openings)
            await self._teacher.finish(self._run.settings, self._must_stop)
        self._reporter.recount()
        ending += self._phase.left_undone(self._renderer.unmet_need())
        return self._reporter.tell(Phase.ENDED, ending, self._budget.visited, 0, self._notice())
