"""A run from start to end: the locks, the log, putting the parts together, and waiting out a full disk."""

import asyncio
import contextlib
import dataclasses
import functools
import gc
import logging
import logging.handlers
import math
import platform
import threading
import time
from collections.abc import Callable, Iterator

from filelock import Timeout

from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.records import ModelError
from seekers_gui import __version__
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Phase, Progress, Report, RunOptions, no_report
from seekers_gui.core.history import Finding
from seekers_gui.core.memory import keep_releasing_memory
from seekers_gui.core.settings import JavaScript, Settings
from seekers_gui.core.status import Message, Status
from seekers_gui.engine.awake import keeping_awake
from seekers_gui.engine.background import BackgroundTasks
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.connectivity import Connectivity
from seekers_gui.engine.dispatch import Dispatcher
from seekers_gui.engine.download.browser import BrowserDownloader
from seekers_gui.engine.download.cluster import ClusterDownloader
from seekers_gui.engine.download.downloader import Downloader, LocalDownloader
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import EmbeddingModel, find_embedding_model
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.loop import CrawlLoop, Run
from seekers_gui.engine.phases import RunPhase, next_phase
from seekers_gui.engine.pipeline.discovery import Discovery
from seekers_gui.engine.pipeline.page_writer import PageWriter
from seekers_gui.engine.pipeline.parser import Parser
from seekers_gui.engine.pipeline.pipeline import Pipeline, Policy
from seekers_gui.engine.pipeline.refresh import Refresh
from seekers_gui.engine.progress import ProgressReporter
from seekers_gui.engine.rendering.renderer import Renderer
from seekers_gui.engine.rendering.resources import ResourceLoader
from seekers_gui.engine.scheduler import working_set
from seekers_gui.engine.scheduler.link_queue import LinkQueue
from seekers_gui.engine.scheduler.revisit_queue import RevisitQueue
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.scheduler.url_queue import MakeQueue
from seekers_gui.engine.workers.parsing import warm_up
from seekers_gui.engine.workers.pool import Pool, Workers, collect_garbage_rarely
from seekers_gui.net.browser.installed import find_browsers
from seekers_gui.store import history, shells, state, stats, urls
from seekers_gui.store.database import WriteError
from seekers_gui.store.folder import Folder

Listener = Callable[[Progress], None]

_log = logging.getLogger(__name__)
_DISK_RETRY_SECONDS = 3.0
_TASKS_AT_THE_START = 1.0
_TRIES_TO_MEND_THE_MODEL = 3
_LOG_BYTES = 2_000_000


class _StoppedError(Exception):
    """The user stopped a crawl while it was loading."""


def run_crawl(folder: Folder, options: RunOptions, listener: Listener, stop: threading.Event) -> Progress:
    db, overrides = folder.db, options.overrides()
    settings = folder.config.settings().changed(overrides)
    collect_garbage_rarely()
    keep_releasing_memory()
    # Before the lock is taken, since a command may come as soon as it is.
    if not folder.is_crawling():
        with contextlib.suppress(WriteError):
            state.take_commands(db)
    with folder.crawl_lock(), folder.training_lock(), _logging_to(folder), Workers() as workers:
        db.expect_many_writes()
        _log.info("Seekers %s on %s starts with %s", __version__, platform.platform(), options)
        run = Run(folder, Budget(options, state.get(db, "downloaded", 0)), overrides, settings, stop, Clock())
        try:
            last = _Runner(run, workers, listener).run_to_the_end()
        except Exception:
            _log.exception("The crawl failed")
            raise
        _log.info("Ended: %s", last.sentence)
        with contextlib.suppress(WriteError), db.transaction():
            stats.publish_progress(db, last)
            state.end_run(db, run.id, last.status)
    listener(last)
    return last


def publish_idle(folder: Folder, report: Report) -> None:
    """Ranks and publishes the queues without crawling. It waits for a training, and leaves the work to a crawl."""
    deadline = time.monotonic() + PATIENCE
    while not folder.is_crawling() and time.monotonic() < deadline:
        with contextlib.suppress(Timeout), folder.training_lock().acquire(timeout=0.2):
            settings = folder.config.settings()
            # Nothing is fetched here, and what the last run's flag let in should stay in view.
            if state.last_run_settings(folder.db).get("allow_private"):
                settings = dataclasses.replace(settings, allow_private=True)
            embedding = find_embedding_model(settings, folder.config.topic(), report, download=False)
            scheduler, _, _ = asyncio.run(load(folder, settings, embedding, RunPhase(), Clock(), report))
            stats.publish_queues(folder.db, *scheduler.heads())
            if last := stats.progress(folder.db):
                now = scheduler.stats()
                stats.publish_progress(
                    folder.db, dataclasses.replace(last, key_queue=now.key_queue, url_queue=now.url_queue)
                )
            return
        report("Waiting for the model", 0, 0)


async def load(
    folder: Folder,
    settings: Settings,
    embedding: EmbeddingModel,
    phase: RunPhase,
    clock: Clock,
    report: Report,
    *,
    to_crawl: bool = False,
) -> tuple[Scheduler, Learner, BackgroundTasks]:
    """A crawl does between its fetches what would take long here."""
    db, tasks = folder.db, BackgroundTasks()
    trained = training.current_model(folder, embedding, report, may_lag=to_crawl)
    report("Ranking the frontier", 0, 0)
    make_queue: MakeQueue
    if phase.revisits is None:
        link_model = LinkModel(embedding.featuriser, trained.model)
        make_queue = functools.partial(LinkQueue, db=db, link_model=link_model, tasks=tasks, clock=clock)
    else:
        make_queue = functools.partial(RevisitQueue, db=db, revisits=phase.revisits)
    scheduler = Scheduler(db, settings, make_queue, tasks, clock)
    await scheduler.rerank(trained.model, folder.config.topic())
    if tasks.do_some(_TASKS_AT_THE_START if working_set.fits_whole(db) else 0 if to_crawl else math.inf):
        await scheduler.rerank()
    return scheduler, Learner(folder, embedding, trained, scheduler), tasks


class _Runner:
    def __init__(self, run: Run, workers: Workers, listener: Listener) -> None:
        self._run, self._folder, self._db = run, run.folder, run.folder.db
        self._workers = workers
        self._listener = listener
        self._phase: RunPhase | None = None
        self._loads_without_a_model = 0

    def run_to_the_end(self) -> Progress:
        while True:
            try:
                with keeping_awake(self._run.read_settings().keep_awake):
                    if last := asyncio.run(self._load_and_crawl()):
                        return last
            except _StoppedError:
                return self._progress(Phase.ENDED, Message.STOPPED())
            except WriteError as error:
                # What is in memory is now ahead of the store, so the crawl loads again once it can write.
                _log.error("%s", error)
                with self._folder.waiting_for_room():
                    ending = self._await_disk(str(error))
                if ending:
                    return self._progress(Phase.ENDED, ending)
            # The last load's queues must be gone before the next ones are made.
            gc.collect()

    async def _load_and_crawl(self) -> Progress | None:
        run, db, settings = self._run, self._db, self._run.settings
        embedding = find_embedding_model(settings, self._folder.config.topic(), self._report, download=True)
        if not settings.cluster:
            self._workers.submit(warm_up, embedding)
        began = run.clock()
        self._phase = phase = next_phase(db, run.budget.options.mode, settings, began, self._phase)
        queued = 0 if phase.revisits is None else urls.count_queued(db)
        run.budget.begin_phase(phase.visits)
        last = await self._crawl(phase, embedding)
        if last is None or phase.revisits is None:
            return last
        # The views go back to the crawl's own queues, with the links that the refresh has found.
        scheduler, _, _ = await load(self._folder, run.settings, embedding, RunPhase(), run.clock, no_report)
        stats.publish_queues(db, *scheduler.heads())
        now = scheduler.stats()
        found = _refreshed(history.findings_since(db, began), len(phase.revisits), now.queued - queued)
        status = found if Message.REFRESHED in last.status else last.status + found
        return dataclasses.replace(last, status=status, key_queue=now.key_queue, url_queue=now.url_queue)

    async def _crawl(self, phase: RunPhase, embedding: EmbeddingModel) -> Progress | None:
        run, db, workers, settings = self._run, self._db, self._workers, self._run.settings
        runs_scripts = settings.javascript != JavaScript.NEVER
        browsers = find_browsers() if runs_scripts and not settings.cluster else []
        renders = bool(browsers or (runs_scripts and settings.cluster))
        if not renders:
            shells.begin_waiting(db)
        elif phase.revisits is None:
            shells.requeue_waiting(db)
        scheduler, learner, tasks = await load(
            self._folder, settings, embedding, phase, run.clock, self._report, to_crawl=True
        )
        cluster = ClusterDownloader(settings, embedding, workers) if settings.cluster else None
        pool: Pool = cluster or workers
        downloader: Downloader = cluster or (
            BrowserDownloader(browsers, settings) if browsers else LocalDownloader(settings)
        )
        async with downloader:
            if not run.id:
                with db.transaction():
                    run.id = state.start_run(db, settings, run.budget.options)
            pipeline = Pipeline(db, learner, self._policy(phase, scheduler, learner, pool))
            parser = Parser(workers, embedding, settings)
            connectivity = Connectivity(db, downloader, scheduler, run.clock)
            loader = ResourceLoader(scheduler, connectivity, run.budget, lambda: run.paused, run.clock)
            renderer = Renderer(db, settings, scheduler, downloader if renders else None, parser, loader)
            dispatcher = Dispatcher(
                db, scheduler, downloader, connectivity, parser, renderer, pipeline, run.budget, run.clock
            )
            reporter = ProgressReporter(db, scheduler, learner, self._listener, embedding.notice)
            pages = learner.pages
            last = await CrawlLoop(run, phase, scheduler, dispatcher, learner, reporter, tasks, pool).run()
        self._give_up_if_unmended(dispatcher.model_error if learner.pages == pages and not last else None)
        return last

    def _give_up_if_unmended(self, error: ModelError | None) -> None:
        """Each try fetches the same pages again, which must not go on for days."""
        self._loads_without_a_model = self._loads_without_a_model + 1 if error else 0
        if self._loads_without_a_model > _TRIES_TO_MEND_THE_MODEL:
            raise UserError(f"{error} Restart the computer, or turn off the setting “Use an embedding model”.")

    def _policy(self, phase: RunPhase, scheduler: Scheduler, learner: Learner, pool: Pool) -> Policy:
        run, url_filter = self._run, scheduler.url_filter
        writer = PageWriter(self._db, url_filter, learner, lambda: run.settings)
        if phase.revisits is None:
            return Discovery(self._db, writer, url_filter, run.id, run.clock)
        return Refresh(self._db, writer, url_filter, phase.revisits, pool, lambda: run.settings, run.clock)

    def _report(self, doing: str, done: int, total: int) -> None:
        if self._run.stop.is_set():
            raise _StoppedError
        status = Message.LOADING_PART(doing=doing, share=done / total) if total else Message.LOADING(doing=doing)
        self._listener(self._progress(Phase.STARTING, status))

    def _await_disk(self, problem: str) -> Status:
        """Returns a reason to end, or an empty one once the disk takes data again."""
        run, began = self._run, time.monotonic()
        self._listener(self._progress(Phase.PAUSED, Message.DISK_FAILS(problem=problem)))
        while not (run.stop.wait(_DISK_RETRY_SECONDS) or run.folder.must_stop()):
            with contextlib.suppress(WriteError):
                state.try_writing(self._db)
                run.take_commands()
                return Message.STOPPED() if run.stop.is_set() else Status()
            if run.budget.options.max_pages and time.monotonic() - began > PATIENCE:
                return Message.TEXT(text=problem)
        return Message.STOPPED() + Message.TEXT(text=problem)

    def _progress(self, phase: Phase, status: Status) -> Progress:
        """For the times when no queues are loaded."""
        last, visited = stats.progress(self._db) or Progress(phase, status), self._run.budget.ended_visits
        return Progress(phase, status, visited, last.fetched, last.relevant, last.key_queue, last.url_queue)


def _refreshed(findings: dict[Finding, int], left: int, queued: int) -> Status:
    if not findings and not left:
        return Message.NONE_DUE()
    counts = {finding.value: findings.get(finding, 0) for finding in (Finding.CHANGED, Finding.GONE, Finding.FAILED)}
    status = Message.REVISITED(count=sum(findings.values()), **counts)
    status += Message.NOT_REVISITED(count=left) if left else Status()
    return status + (Message.NEW_LINKS(count=queued) if queued > 0 else Status())


@contextlib.contextmanager
def _logging_to(folder: Folder) -> Iterator[None]:
    # A log that cannot be written must not add its own complaints.
    logging.raiseExceptions = False
    handler = logging.handlers.RotatingFileHandler(
        folder.log_path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger("seekers_gui").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        handler.close()
