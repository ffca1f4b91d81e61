"""Decides which pages go to the browser, and whether what comes back takes the plain page's place."""

from dataclasses import replace

from seekers_gui.core.documents import Flag
from seekers_gui.core.fetching import BrowserError, Failure, Resource, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import JavaScript, Settings
from seekers_gui.core.status import Message, Status
from seekers_gui.core.urls import is_web_url, without_route
from seekers_gui.engine.download.downloader import Downloader
from seekers_gui.engine.messages import Download, Postponed, Purpose, Redirected, Request
from seekers_gui.engine.pipeline.parser import Parser
from seekers_gui.engine.rendering.payoff import Payoff
from seekers_gui.engine.rendering.resources import Missed, ResourceLoader
from seekers_gui.engine.scheduler.pacing import ATTEMPTS
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.store import shells
from seekers_gui.store.database import Database

_NAMED_SITES = 3
_MORE_TEXT = 40
_LITTLE_TEXT = 200


class Renderer:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        scheduler: Scheduler,
        browser: Downloader | None,
        parser: Parser,
        loader: ResourceLoader,
    ) -> None:
        self.notice = Status()
        self._db, self._mode, self._scheduler = db, settings.javascript, scheduler
        self._browser, self._parser, self._loader = browser, parser, loader
        self._payoff = Payoff()
        self._remedy = Message.ALLOW_JAVASCRIPT() if self._mode == JavaScript.NEVER else Message.INSTALL_BROWSER()

    def unmet_need(self) -> Status:
        """Which pages wait for a browser, and what to do about it."""
        counts = {} if self._browser else shells.waiting_by_site(self._db)
        if not counts:
            return Status()
        named = list(counts.items())[:_NAMED_SITES]
        return Message.NEED_BROWSER(count=sum(counts.values()), sites=[named, len(counts) - len(named)]) + self._remedy

    async def finish(self, request: Request, plain: Download) -> Download | Postponed | Redirected:
        """Takes a parsed download, and gives that which counts."""
        page, url = plain.parsed, request.url
        if request.purpose is not Purpose.PAGE or not isinstance(page, ParsedPage) or page.response.head.status >= 300:
            return plain
        wanted = self._wants(request, page)
        result = await self._render(request, plain, page) if wanted else plain
        tried_in_vain = wanted and self._browser and page.is_shell
        # A route that nothing shows is only another name of its page, and so no visit.
        if result is plain and "#" in url and not (request.was_rendered or tried_in_vain):
            return Redirected(request.known, without_route(url))
        return result

    def _wants(self, request: Request, page: ParsedPage) -> bool:
        document, url = page.document, request.url
        is_page = document.media_type == "text/html" and is_web_url(url) and not document.refresh
        # A challenge's script would solve it.
        if not self._browser or not is_page or document.flag == Flag.CHALLENGE:
            return False
        if self._mode == JavaScript.ALWAYS or request.was_rendered:
            return True
        return (page.is_shell or "#" in url) and self._payoff.is_worth_trying(url)

    async def _render(self, request: Request, plain: Download, page: ParsedPage) -> Download | Postponed:
        known, misses = request.known, list[Missed]()
        download = await self._parser.parse(request, await self._ask_browser(request, plain, misses))
        shown = download.parsed if download.rendering and isinstance(download.parsed, ParsedPage) else None
        if shown and download.rendering and download.rendering.moved_to and shown.characters < _LITTLE_TEXT:
            moved = replace(shown.document, refresh=download.rendering.moved_to)
            return replace(download, parsed=replace(shown, document=moved))
        gained = shown is not None and _adds_to(page, shown)
        if again := _postponement(known, [miss for miss in misses if miss.host == known.host or not gained]):
            return again
        if shown is None:
            return plain
        self._payoff.note(request.url, gained=gained)
        # A script that misses something may wipe a page that was whole.
        is_whole = not page.is_shell and 2 * shown.characters >= page.characters
        return download if gained or (is_whole and ("#" not in request.url or request.was_rendered)) else plain

    async def _ask_browser(self, request: Request, plain: Download, misses: list[Missed]) -> Download:
        async def load(resource: Resource) -> Response | None:
            reply = await self._loader.load(request.known, resource)
            if not isinstance(reply, Missed):
                return reply
            misses.append(reply)
            return None

        assert self._browser
        assert isinstance(plain.answer, Response)
        order = replace(request, purpose=Purpose.RENDER, reply=plain.answer, load=load)
        try:
            with self._scheduler.occupying(request.known.host, renderings=1):
                download = await self._browser.download(order)
        except BrowserError as error:
            self._browser = None
            self._remedy = _remedy_for(error)
            shells.begin_waiting(self._db)
            return plain
        if isinstance(download.answer, Failure):
            misses.append(Missed(request.known.host, download.answer.detail, was_asked=False))
        if download.rendering and not download.rendering.had_sandbox:
            self.notice = Message.NO_SANDBOX()
        return download if download.rendering else plain


def _remedy_for(error: BrowserError) -> Status:
    if not error.args:
        return Message.NO_WORKER_RENDERS()
    faults = (Message.BROWSER_FAULT(program=program, fault=str(fault)) for program, fault in error.args)
    return sum(faults, Status()) + Message.BROWSER_FAILS()


def _adds_to(plain: ParsedPage, shown: ParsedPage) -> bool:
    if {link.url for link in shown.document.links} - {link.url for link in plain.document.links}:
        return True
    if plain.is_shell:
        return not shown.is_shell and shown.characters >= _MORE_TEXT
    return shown.text != plain.text and 2 * shown.characters >= plain.characters


def _postponement(known: KnownUrl, misses: list[Missed]) -> Postponed | None:
    """While its own host cannot be asked, as at the daily cap, a page waits without using up an attempt."""
    if waiting := next((miss for miss in misses if miss.host == known.host and not miss.was_asked), None):
        return Postponed(known, waiting.detail, known.attempts)
    return Postponed(known, misses[0].detail, known.attempts + 1) if misses and known.attempts + 1 < ATTEMPTS else None
