"""Gives today's main text to pages from formats 1 and 2 that have only a rough one, when it is first needed."""

from collections.abc import Iterable
from contextlib import suppress

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.events import Report, no_report
from seekers_gui.project.project import OpenProject
from seekers_gui.store import captures
from seekers_gui.store.corpus import rough_texts
from seekers_gui.store.database import WriteError

_BATCH = 24


def replace_rough_texts(project: OpenProject, capture_ids: Iterable[int], report: Report = no_report) -> None:
    """Replaces those of these captures' texts that are rough. They stay rough while the disk takes nothing."""
    if not rough_texts.exist(project.db):
        return
    rough = [capture_id for capture_id in capture_ids if rough_texts.is_rough(project.db, capture_id)]
    with suppress(WriteError):
        for done in range(0, len(rough), _BATCH):
            report("Cleaning the pages' text", done, len(rough))
            _replace(project, rough[done : done + _BATCH])


def _replace(project: OpenProject, capture_ids: list[int]) -> None:
    from seekers_gui.engine.workers.parsing import read_stored

    db, max_bytes = project.db, project.settings().max_body_bytes
    jobs = {one: project.workers.submit(read_stored, captures.to_read(db, one), max_bytes) for one in capture_ids}
    documents = {one: job.result() for one, job in jobs.items() if not isinstance(job.exception(), UnreadableError)}
    with db.transaction():
        for capture_id in capture_ids:
            if capture_id in documents:
                rough_texts.replace(db, capture_id, documents[capture_id])
            else:
                rough_texts.keep(db, capture_id)
