"""Decides whether a URL may be fetched, or which hold keeps it back."""

import dataclasses
import secrets
from collections import Counter
from collections.abc import Sequence

from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import Hold, HostMode, WarningKind
from seekers_gui.core.urls import authority_of, host_of, is_web_url, origin_of, without_route
from seekers_gui.engine.messages import Purpose, Request, Stored
from seekers_gui.engine.scheduler.late_opt_outs import add_late_opt_outs
from seekers_gui.engine.scheduler.robots_cache import RobotsCache
from seekers_gui.engine.scheduler.site_budgets import SiteBudgets
from seekers_gui.engine.traps import TrapStage
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.scope import Refusal, Scope
from seekers_gui.net.guard import Guard
from seekers_gui.net.tdmrep import TdmRules
from seekers_gui.store import pages
from seekers_gui.store.crawl import sites, urls, warnings
from seekers_gui.store.database import Database

INDEXES_A_HOST = 10
SURVEY_INDEXES_A_HOST = 50


class UrlFilter:
    """Puts a URL through the scope, the traps, the blocks, robots.txt and the budgets, in that order."""

    def __init__(
        self, db: Database, settings: Settings, frontier: Frontier, robots: RobotsCache, traps: TrapStage
    ) -> None:
        self.budgets = SiteBudgets(db, settings, frontier.site_visits)
        self._db = db
        self._source = frontier.politeness.source
        self._frontier = frontier
        self._robots = robots
        self._traps = traps
        self._indexes = Counter(urls.indexes_by_host(db))
        self._publishers: dict[str, Alarm] = {}
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Takes new settings. It also reads the seeds and the user's decisions again."""
        self._settings = settings
        seeds = urls.seeds(self._db) + urls.get_many(self._db, sites.deep_seeds(self._db))
        self._scope = Scope(settings, seeds, can_read)
        wide = dataclasses.replace(
            settings, allow_domains=(), allow_patterns=(), allow_types=(), block_types=(), survey=0
        )
        self._resource_scope = Scope(wide, (), can_read)
        self._guard = Guard(settings)
        self.budgets.configure(settings)
        self._traps.configure(settings)

    def update(self, batch: Sequence[Stored]) -> None:
        """Takes in what a transaction's results have come to."""
        self._indexes.update(one.known.host for one in batch if one.has_arrived and one.known.kind != LinkKind.PAGE)
        if any(one.redirect_id and one.known.depth == 0 for one in batch):
            self.configure(self._settings)
        for origin in self._robots.take_read_late():
            add_late_opt_outs(self._db, origin, self.opt_outs, self._settings)

    def reconsider(self, url_ids: Sequence[int]) -> Sequence[str]:
        """Takes URLs that the user has added or queued again. Returns the hosts on which a hold may have ended."""
        self.configure(self._settings)
        with self._db.transaction():
            return self._traps.observe_visits(url_ids).hosts

    def refusal(self, known: KnownUrl) -> Refusal | None:
        """What holds a URL back, if anything does. The URL need not be stored yet."""
        if standing := self._standing_refusal(known):
            return standing
        if refusal := self._scope.refusal(known):
            if refusal.hold == Hold.PUBLISHER:
                self._publishers[refusal.detail] = _publisher_alarm(refusal.detail, known.url)
            return refusal
        return self._traps.refusal(known) or self._host_refusal(known) or self._budget_refusal(known)

    def allows(self, request: Request) -> bool:
        """Whether a request that is in no queue may be made.

        Blocks and robots.txt hold for it, but not what merely narrows the crawl.
        """
        url = request.url
        link = request.known._replace(url=url, host=authority_of(url), kind=LinkKind.PAGE, cause="", depth=1)
        if request.purpose is Purpose.RESOURCE and self._resource_scope.refusal(link._replace(pinned=False)):
            return False
        return self.refusal(link._replace(pinned=True)) is None

    def is_in_scope(self, known: KnownUrl) -> bool:
        """Whether a URL is in scope as a link, without the standing of a seed."""
        return self._scope.refusal(known._replace(depth=1)) is None

    def plain(self, known: KnownUrl) -> str:
        """A waiting URL without the parameters that mean nothing, unless the site has redirected us to add them."""
        plain = self._traps.plain(known.url) if known.depth and not known.pinned else known.url
        bare = urls.find(self._db, plain) if plain != known.url else None
        return known.url if bare and bare.redirect_id == known.id else plain

    def opt_outs(self, url: str, tdm_reservation: str) -> tuple[str, ...]:
        rules = self._robots.get(origin_of(url))
        if rules is None:
            return TdmRules(b"").opt_outs(url, tdm_reservation)
        return rules.robots.opt_outs(url) + rules.tdm.opt_outs(url, tdm_reservation)

    def sitemaps(self, origin: str) -> list[str]:
        rules = self._robots.get(origin)
        usual = [f"{origin}/sitemap.xml"] if self._settings.survey else []
        return list(rules.robots.sitemaps or usual) if rules else []

    def probe_url(self, origin: str) -> str:
        """The address of a page that cannot exist. It is empty if robots.txt forbids asking for one."""
        url, rules = f"{origin}/seekers-checks-for-404-{secrets.token_hex(4)}", self._robots.get(origin)
        return url if rules and rules.robots.allows(url) else ""

    def save_alarms(self) -> None:
        """Stores the warnings behind the refusals since the last call. Call it within a transaction."""
        while self._publishers:
            warnings.raise_alarm(self._db, self._publishers.popitem()[1])
        self._traps.save()

    def _standing_refusal(self, known: KnownUrl) -> Refusal | None:
        """A hold whose cause does not show in the URL."""
        if known.cause == Hold.NOFOLLOW:
            return Refusal(Hold.NOFOLLOW)
        if known.cause == Hold.PRIVATE and not self._guard.permits(host_of(known.url), known.detail):
            return Refusal(Hold.PRIVATE, known.detail)
        if known.cause and known.depth and not known.pinned and self._was_rightly_held(known):
            return Refusal(Hold(known.cause), known.detail)
        source = pages.get(self._db, known.parent_id or 0) if known.cause == Hold.LANGUAGE else None
        return Refusal(Hold.LANGUAGE, source.language) if source and source.excluded == Hold.LANGUAGE else None

    def _was_rightly_held(self, known: KnownUrl) -> bool:
        if known.cause == Hold.LONG_LIST:
            return int(known.detail) > self._settings.most_listed_links
        return known.cause == Hold.FRONTIER_CAP and 0 < self._settings.max_frontier <= int(known.detail)

    def _host_refusal(self, known: KnownUrl) -> Refusal | None:
        if self._frontier.host(known.host).mode == HostMode.BLOCKED:
            return Refusal(Hold.BLOCKED_HOST)
        if not self._guard.permits(host_of(known.url), ""):
            return Refusal(Hold.PRIVATE)
        asked = self._source.locate(without_route(known.url))
        rules = self._robots.fresh(origin_of(asked)) if is_web_url(asked) else None
        return Refusal(Hold.ROBOTS) if rules and not rules.robots.allows(asked) else None

    def _budget_refusal(self, known: KnownUrl) -> Refusal | None:
        if known.pinned:
            return None
        if refusal := self.budgets.refusal(known):
            return refusal
        most = SURVEY_INDEXES_A_HOST if self._settings.survey else INDEXES_A_HOST
        if known.kind != LinkKind.PAGE and self._indexes[known.host] >= most:
            return Refusal(Hold.INDEX_BUDGET, str(most))
        return None


def _publisher_alarm(domain: str, url: str) -> Alarm:
    evidence = "It is a scholarly publisher. Publishers may block your whole institution if you crawl them."
    action = "Its URLs are held. Release them only if you have the publisher's or your library's leave."
    return Alarm(WarningKind.PUBLISHER, domain, domain, evidence, action, (url,))
