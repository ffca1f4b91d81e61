"""Taking pages in without a crawl: the user's own files, and an archive's copies of dead links."""

import contextlib
import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import date
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote

from filelock import Timeout

from seekers_gui.core.corpus.filters import typed_site, typed_time
from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.fetching import Cause, Failure, Response
from seekers_gui.core.sources import DOCUMENTS, WAYBACK_MACHINE, WebArchive, typed_day, typed_prefix
from seekers_gui.core.wording import counted
from seekers_gui.engine.importing import PageImporter
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.importers import files
from seekers_gui.importers.pages import Incoming, OwnFiles, Passed
from seekers_gui.net.archive import fetch_copies
from seekers_gui.project.check.learning import catch_up
from seekers_gui.project.collect.dashboard import rank_while_idle
from seekers_gui.project.collect.imported_redirects import ImportedRedirects
from seekers_gui.project.project import OpenProject
from seekers_gui.store import erased, imports

_BATCH_PAGES = 200
_BATCH_BYTES = 32 << 20
_PROBLEMS_TOLD = 100
_LOCK_SECONDS = 60
_NO_COPY = (Cause.NOT_CAPTURED, Cause.WITHHELD)

_CaptureKey = tuple[str, bytes, float | None]
"""A capture's address, the hash of its body, and its time."""


@dataclass(slots=True)
class ImportTally:
    """What an import has added, passed over and failed to read."""

    added: int = 0
    versions: int = 0
    """Further captures of pages, which are in their histories."""
    redirects: int = 0
    passed: Counter[Passed] = field(default_factory=Counter)
    unread: int = 0
    first_problems: list[str] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        parts = [counted(self.added, "page")]
        if self.versions:
            parts.append(counted(self.versions, "further version"))
        if self.redirects:
            parts.append(counted(self.redirects, "redirect"))
        added = f"Imported {', '.join(parts)}."
        reasons = [f"{count:,} {reason.value}" for reason, count in self.passed.most_common()]
        return f"{added} Passed over: {'; '.join(reasons)}." if reasons else added

    @property
    def has_failed(self) -> bool:
        """Whether nothing at all could be read."""
        return bool(self.unread) and not (self.added or self.versions or self.redirects or self.passed)

    @property
    def problems(self) -> list[str]:
        """A sentence for each of the first things that could not be read, and one for the rest."""
        more = self.unread - len(self.first_problems)
        return [*self.first_problems, f"{more:,} more could not be read."] if more else self.first_problems

    def note_problem(self, problem: str) -> None:
        self.unread += 1
        if len(self.first_problems) < _PROBLEMS_TOLD:
            self.first_problems.append(problem)


def import_files(project: OpenProject, paths: Sequence[Path], report: Report = no_report) -> ImportTally:
    """Takes documents, tables of texts, and WARC and WACZ files in as pages, and retrains.

    `report` may raise to cancel. What was stored is kept, and a second call adds only what is missing.
    """
    for path in paths:
        if project.path.resolve().is_relative_to(path.resolve()):
            raise UserError(f"{files.shown(path)} holds the project itself; name the files in it, or another folder.")
    report("Looking for files", 0, 0)
    own_files = OwnFiles(paths)

    def tell(added: int) -> None:
        # A progress bar counts in 32 bits, so these are kilobytes.
        report(f"Importing; {counted(added, 'page')} so far", own_files.done >> 10, (own_files.total >> 10) + 1)

    return _import(project, own_files, tell, report, batch_pages=_BATCH_PAGES, keep_paths=False)


def count_dead_links(project: OpenProject, site: str = "", since: str = "") -> int:
    """Counts the dead links that an archive could be asked for. A project that reads an archive has none."""
    return len(_dead_links(project, site, since)) if project.settings().source.is_live else 0


def import_dead_links(
    project: OpenProject, archive: str = "", site: str = "", since: str = "", report: Report = no_report
) -> ImportTally:
    """Stores an archive's copy of each dead link: the one nearest to the linking page's date, or else the newest."""
    settings = project.settings()
    if not settings.source.is_live:
        raise UserError("This project reads an archive already; widen “Window in days”, and try its URLs again.")
    prefix = typed_prefix(settings.changed({"archive": archive}).archive) or WAYBACK_MACHINE
    dead, asked = _dead_links(project, site, since), 0

    def copies() -> Iterator[Incoming]:
        nonlocal asked
        for reply in fetch_copies(dead, WebArchive(prefix), settings, tell):
            asked += 1
            yield _as_incoming(reply)

    def tell() -> None:
        report("Asking the archive for dead links", asked, len(dead))

    return _import(project, copies(), lambda _: tell(), report, batch_pages=1, keep_paths=True)


def _dead_links(project: OpenProject, site: str, since: str) -> list[tuple[str, date | None]]:
    found = imports.dead_links(project.db, typed_site(site), typed_time(since, "since"))
    return [(url, date.fromisoformat(published) if typed_day(published) else None) for url, published in found]


def _as_incoming(reply: Response | Failure) -> Incoming:
    if isinstance(reply, Response):
        return reply if 200 <= reply.status < 300 else Passed.NO_COPY
    return Passed.NO_COPY if reply.cause in _NO_COPY else f"{reply.url} was not fetched: {reply.detail}."


def _import(
    project: OpenProject,
    incoming: Iterable[Incoming],
    tell: Callable[[int], None],
    report: Report,
    *,
    batch_pages: int,
    keep_paths: bool,
) -> ImportTally:
    with _alone_with(project):
        run = _ImportRun(project, PageImporter(project.folder, project.workers, report), keep_paths=keep_paths)
        for one in incoming:
            tell(run.tally.added)
            run.take(one)
            if len(run.waiting) >= batch_pages or run.waiting_bytes >= _BATCH_BYTES:
                # The workers read the later half meanwhile.
                run.store(math.ceil(len(run.waiting) / 2))
        run.store(len(run.waiting))
        run.store_redirects()
    catch_up(project, report)
    rank_while_idle(project, report)
    return run.tally


@contextlib.contextmanager
def _alone_with(project: OpenProject) -> Iterator[None]:
    """A crawl that is started meanwhile waits for the training lock, and so for the import."""
    if project.is_crawling():
        raise UserError("Pages cannot be imported while the crawl runs; stop it first.")
    try:
        lock = project.folder.training_lock().acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise UserError("The project is busy with a training or an import; try again when that has ended.") from error
    except OSError as error:
        raise project.folder.unwritable(error) from error
    with lock:
        yield


class _ImportRun:
    """Gathers responses into batches while the workers read them, and keeps the tally."""

    def __init__(self, project: OpenProject, importer: PageImporter, *, keep_paths: bool) -> None:
        self.tally = ImportTally()
        self.waiting: dict[_CaptureKey, tuple[Response, Future[ParsedPage]]] = {}
        self.waiting_bytes = 0
        self._db = project.db
        self._importer = importer
        self._keep_paths = keep_paths
        self._redirects = ImportedRedirects(project.db)

    def take(self, one: Incoming) -> None:
        if isinstance(one, str):
            self.tally.note_problem(one)
        elif isinstance(one, Passed):
            self.tally.passed[one] += 1
        elif erased.stand_in(self._db, one.url):
            self.tally.passed[Passed.ERASED] += 1
        elif one.status >= HTTPStatus.MULTIPLE_CHOICES:
            self._redirects.note(one)
        else:
            self._take_page(one)

    def _take_page(self, response: Response) -> None:
        key = response.url, hashlib.sha256(response.body).digest(), response.captured_at
        if key in self.waiting or imports.has_capture(self._db, *key):
            self.tally.passed[Passed.KNOWN] += 1
        else:
            self.waiting[key] = response, self._importer.read(response)
            self.waiting_bytes += len(response.body)

    def store(self, count: int) -> None:
        """Stores so many of the waiting responses, the oldest first."""
        batch = []
        for key in list(self.waiting)[:count]:
            response, job = self.waiting.pop(key)
            self.waiting_bytes -= len(response.body)
            try:
                page = job.result()
            except UnreadableError as error:
                self.tally.note_problem(files.problem(_name_of(response), error))
                continue
            if page.document.is_index and response.source == DOCUMENTS:
                self.tally.note_problem(f"{_name_of(response)} is a list of links; give it as a seed list.")
            elif page.document.is_index:
                self.tally.passed[Passed.NO_PAGE] += 1
            else:
                batch.append(page)
        if batch:
            stored = self._importer.store(batch, keep_paths=self._keep_paths)
            self.tally.added += stored.pages
            self.tally.versions += stored.versions
            self.tally.passed += Counter({Passed.ERASED: stored.erased})
            for url in stored.failed:
                self.tally.note_problem(f"{url} was not imported: Seekers itself failed on it.")

    def store_redirects(self) -> None:
        """Stores the redirects. It comes last, since a redirect's page may be anywhere in the files."""
        self.tally.redirects, passed = self._redirects.store()
        self.tally.passed += passed


def _name_of(response: Response) -> str:
    return unquote(response.url.rpartition("/")[2]) if response.source == DOCUMENTS else response.url
