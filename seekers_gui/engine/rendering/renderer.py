"""Decides which pages go to the browser, and whether what comes back takes the plain page's place."""

from dataclasses import replace

from seekers_gui.core.documents import Flag
from seekers_gui.core.fetching import BrowserError, Failure, Resource, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import JavaScript, Settings
from seekers_gui.core.status import Message, Status
from seekers_gui.core.urls import host_of, is_web_url, site_of, without_route
from seekers_gui.engine.download.downloader import Downloader
from seekers_gui.engine.messages import Download, Postponed, Purpose, Redirected, Request, Unfilled
from seekers_gui.engine.pipeline.parser import Parser
from seekers_gui.engine.rendering.payoff import Payoff
from seekers_gui.engine.rendering.resources import ResourceLoader
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.pacing import ATTEMPTS
from seekers_gui.engine.side_requests import Missed
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.store.crawl import shells
from seekers_gui.store.database import Database

_NAMED_SITES = 3
_MORE_TEXT = 40
_LITTLE_TEXT = 200
# An app's error message is no longer than this.
_MESSAGE_TEXT = 400


class Renderer:
    """The stage between parsing and verification, for pages whose text comes from their scripts."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        leases: HostLeases,
        browser: Downloader | None,
        parser: Parser,
        loader: ResourceLoader,
    ) -> None:
        self.notice = Status()
        self._db, self._mode, self._leases = db, settings.javascript, leases
        self._browser, self._parser, self._loader = browser, parser, loader
        self._payoff, self._list_payoff = Payoff(), Payoff()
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
        if not isinstance(page, ParsedPage) or page.response.head.status >= 300:
            return plain
        is_tried = self._can_render(request, page) and self._is_worth_rendering(request, page)
        result = await self._render(request, plain, page) if is_tried else plain
        if result is not plain:
            return result
        # The browser may have turned out not to work.
        is_unfilled = page.is_shell and self._can_render(request, page)
        # A route that nothing shows is only another name of its page, and so no visit.
        if "#" in url and not (request.was_rendered or (is_tried and is_unfilled)):
            return Redirected(request.known, without_route(url))
        if is_unfilled:
            return replace(plain, unfilled=Unfilled.IN_VAIN if is_tried else Unfilled.SKIPPED)
        return plain

    def _can_render(self, request: Request, page: ParsedPage) -> bool:
        document = page.document
        is_page = document.media_type == "text/html" and is_web_url(request.url) and not document.refresh
        # A challenge's script would solve it.
        return bool(self._browser) and is_page and document.flag != Flag.CHALLENGE

    def _is_worth_rendering(self, request: Request, page: ParsedPage) -> bool:
        if self._mode == JavaScript.ALWAYS or request.was_rendered:
            return True
        document = page.document
        may_gain = page.is_shell or document.has_empty_frame or document.more_button is not None or "#" in request.url
        return may_gain and self._payoff.is_worth_trying(request.url)

    async def _render(self, request: Request, plain: Download, page: ParsedPage) -> Download | Postponed:
        known, misses = request.known, list[Missed]()
        download, shown = await self._show(replace(request, more_button=page.document.more_button), plain, misses)
        # A shell's list is seen only now.
        if shown and shown.document.more_button is not None and not misses and self._may_go_on(request, shown):
            longer, whole = await self._show(replace(request, more_button=shown.document.more_button), plain, misses)
            if whole:
                self._list_payoff.note(request.url, gained=len(whole.document.links) > len(shown.document.links))
                download, shown = longer, whole
        if shown and download.rendering and download.rendering.moved_to and shown.characters < _LITTLE_TEXT:
            moved = replace(shown.document, refresh=download.rendering.moved_to)
            return replace(download, parsed=replace(shown, document=moved))
        gained = shown is not None and _adds_to(page, shown)
        gained_little = shown is None or not gained or shown.characters - page.characters <= _MESSAGE_TEXT
        if not gained_little:
            # With its text there, a page waits only for its own host, and not for a part of it that is broken.
            misses = [miss for miss in misses if miss.host == known.host and miss.is_passing]
        if request.purpose is Purpose.PAGE and (again := _postponement(known, misses)):
            return again
        site = site_of(host_of(known.url))
        awaits_scripts = page.is_shell or request.was_rendered
        if awaits_scripts and gained_little and any(site_of(host_of(f"//{miss.host}")) == site for miss in misses):
            return replace(plain, unfilled=Unfilled.SCRIPTS_FAILED)
        if shown is None:
            return plain
        self._payoff.note(request.url, gained=gained)
        # A script that misses something may wipe a page that was whole.
        is_whole = not page.is_shell and 2 * shown.characters >= page.characters
        return download if gained or (is_whole and ("#" not in request.url or request.was_rendered)) else plain

    def _may_go_on(self, request: Request, shown: ParsedPage) -> bool:
        return bool(self._browser) and (
            bool(shown.document.more_button) or self._list_payoff.is_worth_trying(request.url)
        )

    async def _show(
        self, request: Request, plain: Download, misses: list[Missed]
    ) -> tuple[Download, ParsedPage | None]:
        """Returns the browser's download, and its page if it has rendered one."""
        download = await self._parser.parse(request, await self._ask_browser(request, plain, misses))
        if download.rendering and isinstance(download.parsed, ParsedPage):
            return download, download.parsed
        return download, None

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
            with self._leases.occupying(request.known.host, renderings=1):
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
    """Decides whether a page that missed a resource is tried again.

    While its own host cannot be asked, as at the daily cap, a page waits without using up an attempt.
    """
    if waiting := next((miss for miss in misses if miss.host == known.host and not miss.was_asked), None):
        return Postponed(known, waiting.detail, known.attempts)
    return Postponed(known, misses[0].detail, known.attempts + 1) if misses and known.attempts + 1 < ATTEMPTS else None
