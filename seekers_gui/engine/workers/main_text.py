"""Makes the main texts of stored responses, each once."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future

from seekers_gui.core.documents import MainText, UnreadableError
from seekers_gui.core.events import Report
from seekers_gui.core.fetching import Response
from seekers_gui.engine.workers.pool import Pool, Workers
from seekers_gui.store import captures
from seekers_gui.store.database import Database


def start_reading(db: Database, workers: Pool, capture_id: int, max_bytes: int) -> Future[MainText]:
    return workers.submit(_read, captures.to_read(db, capture_id), max_bytes)


def store_reading(db: Database, capture_id: int, reading: Future[MainText]) -> None:
    try:
        main = reading.result()
    except UnreadableError:
        main = None
    with db.transaction():
        captures.set_main_text(db, capture_id, main)


def make_main_texts(db: Database, workers: Workers, capture_ids: Iterable[int], max_bytes: int, report: Report) -> None:
    missing = [capture_id for capture_id in capture_ids if captures.lacks_main_text(db, capture_id)]
    under_way: deque[tuple[int, Future[MainText]]] = deque()
    for done, capture_id in enumerate(missing):
        report("Cleaning the pages' text", done, len(missing))
        under_way.append((capture_id, start_reading(db, workers, capture_id, max_bytes)))
        if len(under_way) > 2 * workers.count:
            store_reading(db, *under_way.popleft())
    for capture_id, reading in under_way:
        store_reading(db, capture_id, reading)


def _read(response: Response, max_bytes: int) -> MainText:
    # Only a worker needs the parsers.
    from seekers_gui.extract.reading import main_text

    if not response.body:
        raise UnreadableError("its response was dropped to make room")
    return main_text(response, max_bytes)
