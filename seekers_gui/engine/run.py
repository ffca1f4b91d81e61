"""A run from start to end: the locks, the log, putting the parts together, and waiting out a full disk."""

import asyncio
import contextlib
import dataclasses
import gc
import logging
import logging.handlers
import platform
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

from filelock import Timeout

from seekers_classifiers.records import ModelError
from seekers_gui import __version__
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Phase, Progress, Report, RunOptions, no_report
from seekers_gui.core.history import Finding
from seekers_gui.core.settings import JavaScript, Settings
from seekers_gui.core.status import Message, Status
from seekers_gui.engine.awake import keeping_awake
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.chores import Chore
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.dispatch import Stages
from seekers_gui.engine.download.browser import local_downloader
from seekers_gui.engine.download.cluster import ClusterDownloader
from seekers_gui.engine.download.downloader import Downloader
from seekers_gui.engine.learning.embedding import EmbeddingModel, find_embedding_model
from seekers_gui.engine.loading import Loaded, load
from seekers_gui.engine.loop import CrawlLoop, Run
from seekers_gui.engine.phases import DiscoveryPhase, RefreshPhase, RunPhase, StageParts, next_phase
from seekers_gui.engine.pipeline.page_writer import PageWriter
from seekers_gui.engine.pipeline.parser import Parser
from seekers_gui.engine.pipeline.pipeline import Pipeline
from seekers_gui.engine.progress import ProgressReporter
from seekers_gui.engine.rendering.renderer import Renderer
from seekers_gui.engine.rendering.resources import ResourceLoader
from seekers_gui.engine.scheduler.outlook import QueueStats
from seekers_gui.engine.side_requests import SideRequests
from seekers_gui.engine.verify.inquiry import Inquiry
from seekers_gui.engine.verify.network import NetworkCheck
from seekers_gui.engine.workers.parsing import warm_up
from seekers_gui.engine.workers.pool import Pool, Workers
from seekers_gui.net.browser.installed import find_browsers
from seekers_gui.store import history, state
from seekers_gui.store.corpus import repeats
from seekers_gui.store.crawl import shells, stats, urls
from seekers_gui.store.database import WriteError
from seekers_gui.store.folder import Folder

Listener = Callable[[Progress], None]

_log = logging.getLogger(__name__)
_DISK_RETRY_SECONDS = 3.0
_TRIES_TO_MEND_THE_MODEL = 3
_LOG_BYTES = 2_000_000


class _StoppedError(Exception):
    """The user stopped a crawl while it was loading."""


def run_with(
    workers: Workers, folder: Folder, options: RunOptions, settings: Settings, listener: Listener, stop: threading.Event
) -> Progress:
    """Takes the project's locks, and crawls until the run ends. `starting.run_crawl` calls it."""
    db, overrides = folder.db, options.overrides()
    # Before the lock is taken, since a command may come as soon as it is.
    if not folder.is_crawling():
        with contextlib.suppress(WriteError):
            state.take_commands(db)
    with folder.crawl_lock(), folder.training_lock(), _logging_to(folder):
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
            now = asyncio.run(_publish_queues(folder, settings, embedding, Clock(), report))
            if last := stats.progress(folder.db):
                stats.publish_progress(
                    folder.db, dataclasses.replace(last, key_queue=now.key_queue, url_queue=now.url_queue)
                )
            return
        report("Waiting for the model", 0, 0)


async def _publish_queues(
    folder: Folder, settings: Settings, embedding: EmbeddingModel, clock: Clock, report: Report
) -> QueueStats:
    basis = stats.ranking_basis(folder, settings)
    loaded = await load(folder, settings, embedding, DiscoveryPhase(folder.db, clock), clock, report)
    stats.publish_queues(folder.db, *loaded.scheduler.outlook.heads())
    stats.note_ranked(folder.db, basis)
    return loaded.scheduler.outlook.stats()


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
            self._workers.warm_up(warm_up, embedding)
        began = run.clock()
        self._phase = phase = next_phase(db, run.budget.options.mode, settings, run.clock, self._phase)
        run.budget.begin_phase(phase.visits)
        if not isinstance(phase, RefreshPhase):
            return await self._crawl(phase, embedding)
        queued = urls.count_queued(db)
        last = await self._crawl(phase, embedding)
        if last is None:
            return None
        # The views go back to the crawl's own queues, with the links that the refresh has found.
        now = await _publish_queues(self._folder, run.settings, embedding, run.clock, no_report)
        found = _refreshed(history.findings_since(db, began), len(phase.revisits), now.queued - queued)
        status = found if Message.REFRESHED in last.status else last.status + found
        return dataclasses.replace(last, status=status, key_queue=now.key_queue, url_queue=now.url_queue)

    async def _crawl(self, phase: RunPhase, embedding: EmbeddingModel) -> Progress | None:
        run, db, workers, settings = self._run, self._db, self._workers, self._run.settings
        runs_scripts = settings.javascript != JavaScript.NEVER
        browsers = find_browsers() if runs_scripts and not settings.cluster else []
        renders = bool(browsers or (runs_scripts and settings.cluster))
        if renders:
            phase.note_browser()
        else:
            shells.begin_waiting(db)
        loaded = await load(self._folder, settings, embedding, phase, run.clock, self._report, to_crawl=True)
        cluster = (
            ClusterDownloader(settings, embedding, workers, partial(repeats.of_url, db)) if settings.cluster else None
        )
        pool: Pool = cluster or workers
        downloader: Downloader = cluster or local_downloader(settings, browsers)
        async with downloader:
            if not run.id:
                with db.transaction():
                    run.id = state.start_run(db, settings, run.budget.options)
            stages, chores = self._stages(phase, loaded, embedding, downloader, pool, renders=renders)
            reporter = ProgressReporter(db, loaded.scheduler.outlook, loaded.learner, self._listener, embedding.notice)
            loop, pages = CrawlLoop(run, phase, loaded, stages, chores, reporter, pool), loaded.learner.pages
            last = await loop.run()
        if last and isinstance(phase, DiscoveryPhase):
            self._keep_ranking(loop)
        has_stored_nothing = loaded.learner.pages == pages and not last
        self._give_up_if_unmended(loop.dispatcher.model_error if has_stored_nothing else None)
        return last

    def _keep_ranking(self, loop: CrawlLoop) -> None:
        """Spares the views a new ranking, if the queues that the crawl has published last follow every decision."""
        db = self._db
        with contextlib.suppress(WriteError), db.transaction():
            if not (loop.is_behind() or state.has_commands(db)):
                stats.note_ranked(db, stats.ranking_basis(self._folder, self._run.settings))

    def _stages(
        self,
        phase: RunPhase,
        loaded: Loaded,
        embedding: EmbeddingModel,
        downloader: Downloader,
        pool: Pool,
        *,
        renders: bool,
    ) -> tuple[Stages, list[Chore]]:
        """Puts together what a request passes through. Also returns the phase's own chores."""
        run, db, leases, url_filter = self._run, self._db, loaded.scheduler.leases, loaded.url_filter
        network = NetworkCheck(db, run.settings.source, downloader, leases, loaded.scheduler.outlook, run.clock)
        side_requests = SideRequests(leases, url_filter, network, run.budget, lambda: run.paused)
        parser = Parser(self._workers, embedding, run.settings, partial(repeats.of_url, db))
        loader = ResourceLoader(leases, side_requests, run.clock)
        renderer = Renderer(db, run.settings, leases, downloader if renders else None, parser, loader)
        inquiry = Inquiry(side_requests, parser, renderer, url_filter)
        writer = PageWriter(db, url_filter, loaded.traps, loaded.learner, lambda: run.settings)
        parts = StageParts(leases, url_filter, loaded.traps, inquiry, writer, pool, run.id, lambda: run.settings)
        verifier, policy, chores = phase.stages(parts)
        pipeline = Pipeline(db, loaded.learner, loaded.traps, policy)
        return Stages(downloader, network, parser, renderer, verifier, pipeline), chores

    def _give_up_if_unmended(self, error: ModelError | None) -> None:
        """Ends a run whose workers keep failing to load the model.

        Each try fetches the same pages again, which must not go on for days.
        """
        self._loads_without_a_model = self._loads_without_a_model + 1 if error else 0
        if self._loads_without_a_model > _TRIES_TO_MEND_THE_MODEL:
            raise UserError(f"{error} Restart the computer, or turn off the setting “Use an embedding model”.")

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
        """The progress to tell while no queues are loaded."""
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
