"""Reading the stored responses again with today's readers. Nothing is fetched."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from typing import NamedTuple

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.lookahead import drawn_ahead
from seekers_gui.core.wording import counted
from seekers_gui.engine.rereading import Rereader
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.project.collect.dashboard import rank_while_idle
from seekers_gui.project.project import OpenProject
from seekers_gui.project.upkeep.rough_texts import replace_rough_texts
from seekers_gui.store import captures, pages, rereading, state
from seekers_gui.store.database import Database
from seekers_gui.store.rereading import StoredResponse

_BATCH = 24
_UNDER_WAY = "rereading"


@dataclass(slots=True)
class Rereading:
    """How many pages a rereading has renewed or left as they were, and how far it has come."""

    renewed: int = 0
    dropped: int = 0
    unreadable: int = 0
    last_visit: int = 0

    @property
    def sentence(self) -> str:
        causes = {"the disk limit had dropped the response": self.dropped, "today's reader failed": self.unreadable}
        left = (f"Left {counted(count, 'page')} unchanged, since {cause}." for cause, count in causes.items() if count)
        return " ".join([f"Read {counted(self.renewed, 'page')} again.", *left])


class _Batch(NamedTuple):
    """Stored responses that the workers are reading."""

    responses: list[StoredResponse]
    page_ids: set[int]
    jobs: dict[StoredResponse, Future[ParsedPage]]


def reread(project: OpenProject, report: Report = no_report) -> Rereading:
    """Reads every stored page, sitemap and feed again, and retrains.

    `report` may raise to cancel. What was done is kept, and the next call goes on from there.
    """
    from seekers_gui.project.check.learning import catch_up

    db = project.db
    if project.is_crawling():
        raise UserError("The pages cannot be read again while the crawl runs; stop it first.")
    tally, total = Rereading(**state.get(db, _UNDER_WAY, {})), pages.count(db, PageFilter())
    rereader = Rereader(project.folder, project.workers, report)
    for batch in drawn_ahead(_begun_batches(project, rereader, tally.last_visit), 1):
        report("Reading the pages again", tally.renewed + tally.dropped + tally.unreadable, total)
        _store(project.db, rereader, batch, tally)
    with db.transaction():
        state.put(db, _UNDER_WAY, {})
        state.advance_training_revision(db)
    catch_up(project, report)
    rank_while_idle(project, report)
    return tally


def _begun_batches(project: OpenProject, rereader: Rereader, last_visit: int) -> Iterator[_Batch]:
    db = project.db
    while responses := rereading.responses_after(db, last_visit, _BATCH):
        last_visit = responses[-1].visit_id
        old_pages = pages.get_many(db, [stored.url_id for stored in responses])
        # A snapshot or an audit keeps the present text, which must be final before a newer one hides it.
        replace_rough_texts(project, [page.capture_id for page in old_pages if rereading.is_held(db, page)])
        jobs = {one: rereader.read(one) for one in responses if not captures.has_lost_its_body(db, one.capture_id)}
        yield _Batch(responses, {page.id for page in old_pages}, jobs)


def _store(db: Database, rereader: Rereader, batch: _Batch, tally: Rereading) -> None:
    jobs = batch.jobs
    readings = {one: job.result() for one, job in jobs.items() if not isinstance(job.exception(), UnreadableError)}
    for stored in batch.responses:
        if stored.url_id not in batch.page_ids:
            continue
        if stored in readings:
            tally.renewed += 1
        elif stored in jobs:
            tally.unreadable += 1
        else:
            tally.dropped += 1
    tally.last_visit = batch.responses[-1].visit_id
    with db.transaction():
        for stored, reading in readings.items():
            rereader.store(stored, reading)
        state.put(db, _UNDER_WAY, asdict(tally))
