"""Reading the stored responses again with today's readers. Nothing is fetched."""

import itertools
from dataclasses import asdict, dataclass

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.filters import PageFilter
from seekers_gui.core.records import Page
from seekers_gui.core.wording import counted
from seekers_gui.engine.workers.main_text import read_again
from seekers_gui.project.project import Project
from seekers_gui.project.reading import prepare_texts
from seekers_gui.store import captures, pages, rereading, state

_BATCH = 24
_UNDER_WAY = "rereading"


@dataclass(slots=True)
class Rereading:
    renewed: int = 0
    dropped: int = 0
    unreadable: int = 0
    last_visit: int = 0

    @property
    def sentence(self) -> str:
        causes = {"the disk limit had dropped the response": self.dropped, "today's reader failed": self.unreadable}
        left = (f"Left {counted(count, 'page')} unchanged, since {cause}." for cause, count in causes.items() if count)
        return " ".join([f"Read {counted(self.renewed, 'page')} again.", *left])


def reread(project: Project, report: Report = no_report) -> Rereading:
    """`report` may raise to cancel. What was done is kept, and the next call goes on from there."""
    from seekers_gui.project.learning import catch_up

    db = project.db
    if project.is_crawling():
        raise UserError("The pages cannot be read again while the crawl runs; stop it first.")
    tally, total = Rereading(**state.get(db, _UNDER_WAY, {})), pages.count(db, PageFilter())
    waiting = (page for page in pages.each(db, PageFilter()) if page.visit_id > tally.last_visit)
    while batch := list(itertools.islice(waiting, _BATCH)):
        report("Reading the pages again", tally.renewed + tally.dropped + tally.unreadable, total)
        _read_batch(project, batch, tally)
    with db.transaction():
        state.put(db, _UNDER_WAY, {})
        state.advance_training_revision(db)
    catch_up(project, report)
    return tally


def _read_batch(project: Project, batch: list[Page], tally: Rereading) -> None:
    db, settings = project.db, project.settings()
    # Once a page has a newer reading, nothing would make the main text of the one that is held.
    prepare_texts(project, [page.capture_id for page in batch if rereading.is_held(db, page)])
    whole = [page for page in batch if not captures.has_lost_its_body(db, page.capture_id)]
    jobs = [read_again(db, project.workers, page.capture_id, settings.max_body_bytes) for page in whole]
    read = [
        (page, job.result())
        for page, job in zip(whole, jobs, strict=True)
        if not isinstance(job.exception(), UnreadableError)
    ]
    tally.renewed += len(read)
    tally.dropped += len(batch) - len(whole)
    tally.unreadable += len(whole) - len(read)
    tally.last_visit = batch[-1].visit_id
    with db.transaction():
        for page, (document, main) in read:
            rereading.renew(db, page, document, main, settings)
        state.put(db, _UNDER_WAY, asdict(tally))
