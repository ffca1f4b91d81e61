"""Asks every rule whether a URL may be fetched."""

import secrets
from collections import Counter

import numpy as np

from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import Gain, HostMode, Rule, UrlState, WarningKind, WarningState
from seekers_gui.core.urls import host_of, is_web_url, origin_of, without_route
from seekers_gui.engine.background import BackgroundTasks
from seekers_gui.engine.messages import Batch
from seekers_gui.engine.scheduler import working_set
from seekers_gui.engine.scheduler.robots_cache import RobotsCache
from seekers_gui.engine.scheduler.site_budgets import SiteBudgets
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.scope import Refusal, Scope
from seekers_gui.frontier.traps.detectors import Sighting, Traps
from seekers_gui.net.guard import Guard
from seekers_gui.store import captures, fingerprints, hosts, links, pages, sites, urls, warnings
from seekers_gui.store.database import Database
from seekers_gui.store.fingerprints import PastVisit

INDEXES_A_HOST = 10
SURVEY_INDEXES_A_HOST = 50

_VISITS_A_TASK = 50
_EXCLUDING = ("keep_listings", "honour_opt_outs", "allow_languages", "block_languages")


class UrlFilter:
    def __init__(
        self, db: Database, settings: Settings, frontier: Frontier, robots: RobotsCache, tasks: BackgroundTasks
    ) -> None:
        self.traps = Traps(
            lambda url: urls.find(db, url) is not None, lambda site: hosts.yield_of(db, site), self._stands_in
        )
        self.budgets = SiteBudgets(db, settings, frontier.site_visits)
        self._db = db
        self._frontier = frontier
        self._robots = robots
        self._indexes = Counter(urls.indexes_by_host(db))
        self._alarms: dict[str, Alarm] = {}
        self._settings = settings
        self._remembers_all, last = working_set.fits_whole(db), captures.newest_visit(db)
        if self._remembers_all:
            self._first_visit = 1
            self._recall(1, last)
        else:
            # The trap detectors get only the latest visits, between fetches. Stored warnings hold their URLs meanwhile.
            self._first_visit = max(last - working_set.ROOM.latest_visits + 1, 0)
            tasks.add(lambda ids: self._recall(ids[0], ids[-1]), np.arange(self._first_visit, last + 1), _VISITS_A_TASK)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Also reads the seeds and the user's decisions again."""
        if any(getattr(settings, name) != getattr(self._settings, name) for name in _EXCLUDING):
            self._recall_visits(self._first_visit, captures.newest_visit(self._db))
        self._settings = settings
        seeds = urls.seeds(self._db) + urls.get_many(self._db, sites.deep_seeds(self._db))
        self._scope = Scope(settings, seeds, can_read)
        self._guard = Guard(settings)
        self.budgets.configure(settings)
        self.traps.decide(*(warnings.patterns(self._db, one) for one in (WarningState.RELEASED, WarningState.BLOCKED)))

    def note(self, visit: PastVisit) -> bool:
        """A visit, or a new verdict on one. Returns whether its host's URLs, held ones too, need a review."""
        lifted = self.traps.waste.note(visit.url_id, visit.url, visit.parent_id, visit.gain, visit.leads_on)
        for alarm in lifted:
            self._alarms.pop(alarm.pattern, None)
            warnings.withdraw(self._db, alarm)
        return self._note_folder(visit) or bool(lifted)

    def update(self, batch: Batch) -> None:
        self._indexes.update(batch.indexes)
        if any(source.depth == 0 for source, _ in batch.redirects):
            self.configure(self._settings)

    def refusal(self, known: KnownUrl) -> Refusal | None:
        """The URL need not be stored yet."""
        if standing := self._standing_refusal(known):
            return standing
        if refusal := self._scope.refusal(known):
            if refusal.rule == Rule.PUBLISHER:
                self._alarms[refusal.detail] = _publisher_alarm(refusal.detail, known.url)
            return refusal
        if alarm := self.traps.alarm_for(known):
            self._alarms[alarm.pattern] = alarm
            return Refusal(Rule.TRAP, alarm.pattern)
        return self._host_refusal(known) or self._budget_refusal(known)

    def is_in_scope(self, known: KnownUrl) -> bool:
        """As a link, and without the standing of a seed."""
        return self._scope.refusal(known._replace(depth=1)) is None

    def opt_outs(self, url: str, tdm_reservation: str) -> tuple[str, ...]:
        rules = self._robots.get(origin_of(url))
        return rules.robots.opt_outs(url) + rules.tdm.opt_outs(url, tdm_reservation) if rules else ()

    def sitemaps(self, origin: str) -> list[str]:
        rules = self._robots.get(origin)
        usual = [f"{origin}/sitemap.xml"] if self._settings.survey else []
        return list(rules.robots.sitemaps or usual) if rules else []

    def probe_url(self, origin: str) -> str:
        """Of a page that cannot exist. Empty where robots.txt forbids asking for one."""
        url, rules = f"{origin}/seekers-checks-for-404-{secrets.token_hex(4)}", self._robots.get(origin)
        return url if rules and rules.robots.allows(url) else ""

    def save_alarms(self) -> None:
        """Those behind the refusals since the last call. Call it within a transaction."""
        while self._alarms:
            warnings.raise_alarm(self._db, self._alarms.pop(next(iter(self._alarms))))

    def _recall(self, first_visit: int, last_visit: int) -> None:
        for past in fingerprints.past_pages(self._db, first_visit, last_visit):
            self.traps.recall(Sighting(past.known, past.exact, past.stale, past.original_url), past.phrases)
        self._recall_visits(first_visit, last_visit)

    def _recall_visits(self, first_visit: int, last_visit: int) -> None:
        for visit in fingerprints.past_visits(self._db, first_visit, last_visit):
            self.traps.waste.note(visit.url_id, visit.url, visit.parent_id, visit.gain, visit.leads_on)
            self._note_folder(visit)
        if self._remembers_all:
            warnings.withdraw_all_but(self._db, WarningKind.WASTE, self.traps.waste.patterns())

    def _note_folder(self, visit: PastVisit) -> bool:
        is_page = visit.gain is Gain.PAGE or bool(visit.original_url)
        return is_page and self.traps.folders.note(visit.url, visit.original_url)

    def _stands_in(self, twin_url: str, known: KnownUrl) -> bool:
        """A page that links to its twin offers a translation."""
        twin = urls.find(self._db, twin_url)
        if twin is None or twin.state not in (UrlState.QUEUED, UrlState.FETCHED):
            return False
        return twin.id != known.parent_id and not links.leads_to(self._db, twin.id, known.id)

    def _standing_refusal(self, known: KnownUrl) -> Refusal | None:
        """A hold whose cause does not show in the URL."""
        if known.rule == Rule.NOFOLLOW:
            return Refusal(Rule.NOFOLLOW)
        if known.rule == Rule.PRIVATE and not self._guard.permits(host_of(known.url), known.detail):
            return Refusal(Rule.PRIVATE, known.detail)
        if known.rule and known.depth and not known.pinned and self._was_rightly_held(known):
            return Refusal(Rule(known.rule), known.detail)
        source = pages.get(self._db, known.parent_id or 0) if known.rule == Rule.LANGUAGE else None
        return Refusal(Rule.LANGUAGE, source.language) if source and source.excluded == Rule.LANGUAGE else None

    def _was_rightly_held(self, known: KnownUrl) -> bool:
        if known.rule == Rule.TRAP:
            return not self._remembers_all and warnings.stands(self._db, known.detail)
        return known.rule == Rule.FRONTIER_CAP and 0 < self._settings.max_frontier <= int(known.detail)

    def _host_refusal(self, known: KnownUrl) -> Refusal | None:
        if self._frontier.host(known.host).mode == HostMode.BLOCKED:
            return Refusal(Rule.BLOCKED_HOST)
        if not self._guard.permits(host_of(known.url), ""):
            return Refusal(Rule.PRIVATE)
        rules = self._robots.fresh(origin_of(known.url)) if is_web_url(known.url) else None
        return Refusal(Rule.ROBOTS) if rules and not rules.robots.allows(without_route(known.url)) else None

    def _budget_refusal(self, known: KnownUrl) -> Refusal | None:
        if known.pinned:
            return None
        if refusal := self.budgets.refusal(known):
            return refusal
        most = SURVEY_INDEXES_A_HOST if self._settings.survey else INDEXES_A_HOST
        if known.kind != LinkKind.PAGE and self._indexes[known.host] >= most:
            return Refusal(Rule.INDEX_BUDGET, str(most))
        return None


def _publisher_alarm(domain: str, url: str) -> Alarm:
    evidence = "It is a scholarly publisher. Publishers may block your whole institution if you crawl them."
    action = "Its URLs are held. Release them only if you have the publisher's or your library's leave."
    return Alarm(WarningKind.PUBLISHER, domain, domain, evidence, action, (url,))
