"""Turns each verified download into a result, and stores a batch of results in one transaction."""

import logging
from collections.abc import Sequence
from http import HTTPStatus
from typing import Protocol

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.fetching import Failure, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.engine.learning.scorer import Scorer
from seekers_gui.engine.messages import (
    INTERNAL,
    SCRIPTS_FAILED,
    Doubted,
    Download,
    Failed,
    Observation,
    Parsed,
    Redirected,
    Request,
    Result,
    Stored,
    Unchanged,
    Unfilled,
    trouble_of,
)
from seekers_gui.engine.pipeline.erased_writers import has_erased_text
from seekers_gui.engine.traps import TrapStage
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.net.robots import redirect_target
from seekers_gui.store import captures
from seekers_gui.store.crawl import doubts
from seekers_gui.store.database import DamagedError, Database, MovedError, WriteError

_log = logging.getLogger(__name__)


class Policy(Protocol):
    """What a result means: to discovery a new page, to a refresh news of an old one."""

    async def examine(self, parsed: Parsed) -> Result:
        """Does the slow work that must come before the transaction."""

    def store(self, result: Result | Observation, score: float | None) -> Stored:
        """Writes a result, and returns what follows from it. Only a page has a score."""


class Pipeline:
    """The way from a verified download to the store."""

    def __init__(self, db: Database, scorer: Scorer, traps: TrapStage, policy: Policy) -> None:
        self._db = db
        self._scorer = scorer
        self._traps = traps
        self._policy = policy

    async def result_of(self, request: Request, download: Download) -> Result:
        """Says what a visit's download amounts to."""
        known, reply, page = request.known, download.answer, download.parsed
        if isinstance(reply, Failure):
            return Failed(known, *trouble_of(reply))
        assert isinstance(reply, Response)
        if reply.captured_at and reply.url != request.url:
            return Redirected(known, reply.url)
        if target := redirect_target(reply):
            # RFC 9110, 10.2.2: the fragment goes along, unless the target has its own.
            route = "" if "#" in target else "".join(known.url.partition("#")[1:])
            return Redirected(known, target + route, captures.pack(reply))
        was_conditional = request.headers or request.stored_hash
        if reply.status == HTTPStatus.NOT_MODIFIED and was_conditional:
            return Unchanged(known, captures.pack(reply))
        if not 200 <= reply.status < 300:
            return Failed(known, *trouble_of(reply), captures.pack(reply))
        if page is None:
            return Unchanged(known, captures.pack(reply))
        if isinstance(page, UnreadableError):
            _log.warning("%s was not read: %s %s", known.url, page, "".join(getattr(page, "__notes__", ())))
            return Failed(known, "unreadable", str(page), captures.pack(reply))
        return await self._result_of_page(known, page, download.unfilled)

    async def _result_of_page(self, known: KnownUrl, page: ParsedPage, unfilled: Unfilled | None) -> Result:
        if page.document.refresh not in ("", known.url):
            return Redirected(known, page.document.refresh, page.response)
        if unfilled is Unfilled.SCRIPTS_FAILED:
            return Failed(known, *SCRIPTS_FAILED, page.response)
        if has_erased_text(self._db, page):
            return Failed(known, "erased", "it has the text of a page that was erased")
        return await self._policy.examine(Parsed(known, page))

    def store(self, results: Sequence[Result], observations: Sequence[Observation]) -> list[Stored]:
        """Scores the pages together, and stores each result under a savepoint. Call it within a transaction.

        The observations come last, since they may be about these very results.
        """
        features = {one.known.id: one.page.features for one in results if isinstance(one, Parsed) and one.page.features}
        scores = dict(zip(features, self._scorer.score(list(features.values())), strict=True))
        batch = []
        for result in results:
            stored = self._try_to_store(result, scores.get(result.known.id))
            batch.append(stored or self._store(Failed(result.known, *INTERNAL), None))
        batch += filter(None, (self._try_to_store(observation, None) for observation in observations))
        return batch

    def _try_to_store(self, result: Result | Observation, score: float | None) -> Stored | None:
        try:
            return self._store(result, score)
        except (WriteError, DamagedError, MovedError):
            raise
        # A page that cannot be stored would otherwise end this crawl, and every one after it.
        except Exception:
            _log.exception("%s was not stored", result.known.url)
            self._traps.reload()
            return None

    def _store(self, result: Result | Observation, score: float | None) -> Stored:
        with self._db.savepoint():
            if isinstance(result, Doubted):
                doubts.put(self._db, result.doubts)
                return Stored(result.known)
            return self._policy.store(result, score)
