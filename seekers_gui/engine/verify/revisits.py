"""Verifies the answers of a refresh. Nothing replaces a page, or marks it as gone, before the site has borne it out."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from seekers_gui.core.documents import WALLS, Flag
from seekers_gui.core.doubts import STAND_IN, AnswerKind, Doubt, Gist
from seekers_gui.core.fetching import Failure, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import is_web_url, origin_of, path_of
from seekers_gui.engine.messages import Doubted, Download, Failed, Gone, Postponed, Request, packed_response
from seekers_gui.engine.revisits import Revisit
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.pacing import is_passing
from seekers_gui.engine.verify import gists
from seekers_gui.engine.verify.gists import KnownAnswer
from seekers_gui.engine.verify.inquiry import Conclusion, ErrorPage, Inquiry, stored_witnesses
from seekers_gui.engine.verify.recent import HostAnswers, RecentAnswers
from seekers_gui.engine.verify.verifier import Verified, is_refusal, trouble_in_spell
from seekers_gui.frontier.politeness import DAY
from seekers_gui.frontier.traps.novelty import mostly_shared
from seekers_gui.store import history
from seekers_gui.store.crawl import doubts, urls
from seekers_gui.store.database import Database

# How long an answer must last to be believed, if one page gives it and if many do.
_OWN_ANSWER_SECONDS = DAY
_SHARED_ANSWER_SECONDS = 7 * DAY
_HOME = re.compile(r"/(?:(?:index|default|home)(?:\.\w+|/)?)?", re.IGNORECASE)
_MISSING = ("http-404", "http-410", Flag.SOFT_404, Flag.PARKED)


@dataclass(frozen=True, slots=True)
class _Case:
    """A revisit's answer beside what is stored."""

    request: Request
    download: Download
    gist: Gist
    page: KnownUrl
    """The watched URL. The request may be for where that redirects."""
    stored: Gist
    since: float
    """When the page first gave this answer."""

    @property
    def says_missing(self) -> bool:
        if target := gists.target_of(self.download):
            return path_of(target) == "/" and not _HOME.fullmatch(path_of(self.page.url))
        return self.gist.key in _MISSING and self.gist.key != self.stored.key

    @property
    def teaches_nothing(self) -> bool:
        """Whether it is an error or a wall, which says nothing of the page even if it lasts."""
        if self.says_missing:
            return False
        is_no_index = self.stored.kind == AnswerKind.OWN and self.gist.kind == AnswerKind.TEXT
        is_wall = self.gist.key in WALLS and self.gist.key != self.stored.key
        return self.gist.kind in (AnswerKind.ERROR, AnswerKind.SHELL) or is_wall or is_no_index


class RevisitVerifier:
    """The verifier of a refresh."""

    def __init__(
        self,
        db: Database,
        leases: HostLeases,
        inquiry: Inquiry,
        revisits: dict[int, Revisit],
        clock: Callable[[], float],
    ) -> None:
        self._db = db
        self._leases = leases
        self._inquiry = inquiry
        self._revisits = revisits
        self._clock = clock
        self._recent = RecentAnswers()
        self._error_pages: dict[str, ErrorPage | None] = {}

    async def verify(self, request: Request, download: Download) -> Verified:
        case, host, arrived_at = self._case(request, download), self._recent.of(request.known.host), self._clock()
        if self._is_as_expected(case, host):
            return self._believe(case)
        if case.says_missing and history.candidates(self._db, [case.page.id])[0].gone:
            return self._gone(case)
        reply = download.answer
        is_down = isinstance(reply, Failure) or (isinstance(reply, Response) and is_passing(reply))
        if case.teaches_nothing and (is_down or host.belief_in(case.gist)):
            return self._doubt(case)
        host.add(KnownAnswer(case.page.id, request.url, False, case.gist))
        with self._leases.occupying(request.known.host, claims=1):
            async with host.inquiry:
                # One inquiry speaks for all the alike answers that have come meanwhile.
                if host.is_stand_in(case.gist) and host.stand_in_found_at >= arrived_at:
                    return self._postpone(case)
                return await self._inquire(case, host)

    def _case(self, request: Request, download: Download) -> _Case:
        gist, page = gists.gist_of(download), urls.get(self._db, self._revisits[request.known.id].url_id)
        stored, earlier = self._stored(page.id), doubts.get(self._db, page.id)
        has_lasted = earlier and earlier.of_revisit and gists.are_alike(earlier.gist, gist)
        since = earlier.since if earlier and has_lasted else self._clock()
        return _Case(request, download, gist, page, stored.gist if stored else Gist(AnswerKind.OWN), since)

    def _stored(self, url_id: int) -> KnownAnswer | None:
        page = doubts.stored_text(self._db, url_id)
        return gists.known_answer(page) if page else None

    def _is_as_expected(self, case: _Case, host: HostAnswers) -> bool:
        """Whether it is the stored page, edited at most, or a move that keeps the page's name."""
        gist, stored = case.gist, case.stored
        if gist.kind == AnswerKind.OWN:
            return True
        if case.says_missing or case.teaches_nothing:
            return False
        if target := gists.target_of(case.download):
            alias = urls.find(self._db, target)
            is_known = alias is not None and case.page.id in (alias.id, alias.redirect_id)
            return is_known or _name_of(target) == _name_of(case.request.url)
        if gists.has_shrunk(stored, gist):
            return False
        if gists.are_alike(gist, stored):
            return True
        is_edited = mostly_shared(gist.sample, stored.sample) or gist.key == stored.key == Flag.LISTING
        return is_edited and not host.alike(gist)

    async def _inquire(self, case: _Case, host: HostAnswers) -> Verified:
        known = case.request.known
        report = await self._inquiry.examine(case.request, case.gist, self._witnesses(known, host))
        if report.conclusion is Conclusion.SPELL:
            return self._in_spell(case, host)
        if report.conclusion is Conclusion.UNHEARD:
            return self._doubt(case)
        if report.conclusion is Conclusion.PASSED and report.download:
            host.forget([case.page.id])
            first, case = case, self._case(case.request, report.download)
            if self._is_as_expected(case, host):
                return self._believe(case)
            # Some pages are wholly new on every visit.
            if not all(gists.is_page(one.gist) for one in (first, case)):
                return self._doubt(case)
        if case.teaches_nothing:
            host.believe(case.gist, is_confirmed=report.conclusion is Conclusion.STANDING)
            return self._doubt(case)

        age = self._clock() - case.since
        if case.says_missing or await self._is_error_page(case):
            is_sure = report.conclusion is Conclusion.STANDING or case.gist.key == "http-410"
            return self._gone(case) if is_sure or age >= _OWN_ANSWER_SECONDS else self._doubt(case)
        if case.gist.kind != AnswerKind.TEXT:
            return self._believe(case)
        if self._is_shared(case, host):
            return self._gone(case) if age >= _SHARED_ANSWER_SECONDS else self._doubt(case)
        is_remnant = gists.has_shrunk(case.stored, case.gist)
        return self._doubt(case) if is_remnant and age < _OWN_ANSWER_SECONDS else self._believe(case)

    def _in_spell(self, case: _Case, host: HostAnswers) -> Verified:
        known, now = case.request.known, self._clock()
        began = min([case.since, *(one.since for one in self._alike_doubts(case))])
        if now - began >= _SHARED_ANSWER_SECONDS and not doubts.has_shown_a_page_since(self._db, known.host, began):
            if case.teaches_nothing:
                return self._doubt(case)
            # The site has closed. The doubt stays, since it tells the next of its pages how long that has lasted.
            return replace(self._gone(case), observations=(self._doubted(replace(case, since=began)),))
        host.stand_in, host.stand_in_found_at = case.gist, now
        self._leases.note_spell(known, trouble_in_spell(case.gist), refuses=is_refusal(case.gist))
        return self._postpone(case)

    def _witnesses(self, known: KnownUrl, host: HostAnswers) -> list[KnownAnswer]:
        """Pages that have just been seen come first. The others are drawn, since any of them may truly be gone."""
        stored = stored_witnesses(self._db, known.host)
        suspects = {one.url_id for one in host.answers if one.gist.kind != AnswerKind.OWN}
        seen = [self._stored(one.url_id) for one in host.answers if one.url_id not in suspects]
        witnesses = [one for one in reversed(seen) if one and gists.is_page(one.gist)]
        witnesses += random.sample(stored, len(stored))
        if is_web_url(known.url):
            witnesses.append(KnownAnswer(0, f"{origin_of(known.url)}/", False, Gist(AnswerKind.OWN)))
        return [one for one in witnesses if one.url_id != self._revisits[known.id].url_id]

    async def _is_error_page(self, case: _Case) -> bool:
        """Whether the text is what the site gives for any page that it lacks."""
        origin = origin_of(case.request.url)
        if case.gist.kind != AnswerKind.TEXT:
            return False
        # A site that answers any path with its home page still has a home page.
        if _HOME.fullmatch(path_of(case.page.url)) and not gists.is_short(case.gist):
            return False
        if origin not in self._error_pages:
            self._error_pages[origin] = await self._inquiry.error_page(case.request.known)
        error_page = self._error_pages[origin]
        return error_page is not None and gists.are_alike(error_page.gist, case.gist)

    def _is_shared(self, case: _Case, host: HostAnswers) -> bool:
        """Whether a page that was another has turned into the same text."""
        ids = {one.url_id for one in host.alike(case.gist)} | {one.url_id for one in self._alike_doubts(case)}
        others = filter(None, (self._stored(url_id) for url_id in ids - {case.page.id}))
        return any(not gists.are_alike(other.gist, case.stored) for other in others)

    def _alike_doubts(self, case: _Case) -> list[Doubt]:
        waiting = doubts.at_host(self._db, case.request.known.host, of_revisit=True)
        return [one for one in waiting if gists.are_alike(one.gist, case.gist)]

    def _believe(self, case: _Case) -> Verified:
        self._leases.note_page(case.request, case.download)
        if gists.is_page(case.gist):
            seen = KnownAnswer(case.page.id, case.request.url, False, Gist(AnswerKind.OWN))
            self._recent.add(case.request.known.host, seen)
        return Verified(case.download)

    def _gone(self, case: _Case) -> Verified:
        return Verified(Gone(case.request.known, packed_response(case.download)))

    def _doubt(self, case: _Case) -> Verified:
        """Ends the revisit without an answer. The page stays due."""
        self._leases.note_page(case.request, case.download)
        failed = Failed(case.request.known, STAND_IN, "its answer is in doubt", packed_response(case.download))
        return Verified(failed, (self._doubted(case),))

    def _postpone(self, case: _Case) -> Verified:
        known = case.request.known
        return Verified(Postponed(known, trouble_in_spell(case.gist).detail, known.attempts), (self._doubted(case),))

    def _doubted(self, case: _Case) -> Doubted:
        now = self._clock()
        # The longer an answer has lasted, the less often it is asked for.
        due_at = now + (now - case.since) / 2
        return Doubted(case.request.known, (Doubt(case.page.id, case.gist, case.since, due_at, of_revisit=True),))


def _name_of(url: str) -> str:
    """The last part of a URL's path, without an ending."""
    return path_of(url).partition("?")[0].rstrip("/").rpartition("/")[2].partition(".")[0]
