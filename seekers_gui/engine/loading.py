"""Builds a crawl's state in memory from the store. A start, a new phase and a recovery all come through here."""

import math
from dataclasses import dataclass

from seekers_classifiers.link_model import LinkModel
from seekers_gui.core.events import Report
from seekers_gui.core.settings import Settings
from seekers_gui.engine.background import BackgroundTasks
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import EmbeddingModel
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.learning.scorer import Scorer
from seekers_gui.engine.phases import RunPhase
from seekers_gui.engine.pipeline.page_writer import PageWriter
from seekers_gui.engine.scheduler import working_set
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.robots_cache import RobotsCache
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.traps import TrapStage
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.store.database import Database
from seekers_gui.store.folder import Folder

_TASKS_AT_THE_START = 1.0


@dataclass(frozen=True, slots=True)
class Loaded:
    """The parts of a crawl that are derived from the store, and that a reload replaces."""

    scheduler: Scheduler
    url_filter: UrlFilter
    traps: TrapStage
    learner: Learner
    tasks: BackgroundTasks


async def load(
    folder: Folder,
    settings: Settings,
    embedding: EmbeddingModel,
    phase: RunPhase,
    clock: Clock,
    report: Report,
    *,
    to_crawl: bool = False,
) -> Loaded:
    """Loads the model and the queues. With `to_crawl`, what would take long is left to be done between fetches."""
    db, tasks = folder.db, BackgroundTasks()
    trained = training.current_model(folder, embedding, report, may_lag=to_crawl)
    report("Ranking the frontier", 0, 0)
    frontier, leases, traps, url_filter = _load_rules(db, settings, clock, tasks)
    make_queue = phase.queue_maker(lambda: LinkModel(embedding.featuriser, trained.model), traps, tasks)
    scheduler = Scheduler(db, settings, frontier, leases, url_filter, make_queue, clock)
    await scheduler.rerank(trained.model, folder.config.topic())
    seconds = _TASKS_AT_THE_START
    if not working_set.fits_whole(db):
        seconds = 0 if to_crawl else math.inf
    if tasks.do_some(seconds):
        await scheduler.rerank()
    return Loaded(scheduler, url_filter, traps, Learner(folder, embedding, trained, scheduler), tasks)


def load_writer(
    folder: Folder, settings: Settings, embedding: EmbeddingModel, report: Report
) -> tuple[PageWriter, Scorer]:
    """Loads what it takes to store pages without fetching any. That leaves out the queues, which take longest."""
    scorer, tasks = Scorer(embedding, training.current_model(folder, embedding, report)), BackgroundTasks()
    _, _, traps, url_filter = _load_rules(folder.db, settings, Clock(), tasks)
    tasks.do_some(math.inf)
    return PageWriter(folder.db, url_filter, traps, scorer, lambda: settings), scorer


def _load_rules(
    db: Database, settings: Settings, clock: Clock, tasks: BackgroundTasks
) -> tuple[Frontier, HostLeases, TrapStage, UrlFilter]:
    """Loads all that decides whether and when a URL may be fetched. The frontier has its hosts, but no URLs yet."""
    frontier, robots = Frontier(settings), RobotsCache(db, clock)
    leases = HostLeases(db, frontier, robots, clock)
    traps = TrapStage(db, settings, tasks)
    return frontier, leases, traps, UrlFilter(db, settings, frontier, robots, traps)
