"""Asks every rule whether a URL may be fetched."""

from collections import Counter

from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import HostMode, Rule, WarningKind, WarningState
from seekers_gui.core.urls import is_web_url, origin_of
from seekers_gui.engine.site_rules import RulesCache
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.scope import Refusal, Scope
from seekers_gui.frontier.traps import Sighting, Traps
from seekers_gui.net.guard import names_private_host
from seekers_gui.store import fingerprints, pages, urls, warnings
from seekers_gui.store.database import Database

INDEXES_A_HOST = 10
SURVEY_INDEXES_A_HOST = 50


class Gate:
    def __init__(
        self, db: Database, settings: Settings, frontier: Frontier, rules: RulesCache, latest_visits: int | None
    ) -> None:
        """The trap detectors remember only the `latest_visits`, or with None all."""
        self.rules = rules
        self.traps = Traps(lambda url: urls.find(db, url) is not None)
        self.indexes = Counter(urls.indexes_by_host(db))
        self._db = db
        self._frontier = frontier
        self._alarms: dict[str, Alarm] = {}
        self._latest_visits = latest_visits
        self.configure(settings)
        self._recall_traps()

    def configure(self, settings: Settings) -> None:
        """Also reads the seeds and the user's decisions again."""
        self.settings = settings
        self.scope = Scope(settings, urls.seeds(self._db), can_read)
        self.traps.released = warnings.patterns(self._db, WarningState.RELEASED)
        self.traps.blocked = warnings.patterns(self._db, WarningState.BLOCKED)

    def refusal(self, known: KnownUrl) -> Refusal | None:
        if standing := self._standing_refusal(known):
            return standing
        if refusal := self.scope.refusal(known):
            if refusal.rule == Rule.PUBLISHER:
                self._alarms[refusal.detail] = _publisher_alarm(refusal.detail, known.url)
            return refusal
        if alarm := self.traps.alarm_for(known):
            self._alarms[alarm.pattern] = alarm
            return Refusal(Rule.TRAP, alarm.pattern)
        return self._host_refusal(known) or self._budget_refusal(known)

    def take_alarms(self) -> list[Alarm]:
        """Those behind the refusals since the last call."""
        alarms, self._alarms = list(self._alarms.values()), {}
        return alarms

    def _standing_refusal(self, known: KnownUrl) -> Refusal | None:
        """A hold whose cause does not show in the URL."""
        if known.rule == Rule.NOFOLLOW:
            return Refusal(Rule.NOFOLLOW)
        if known.rule == Rule.PRIVATE and not self.settings.allow_private:
            return Refusal(Rule.PRIVATE)
        if known.rule and known.depth and not known.pinned and self._was_rightly_held(known):
            return Refusal(Rule(known.rule), known.detail)
        source = pages.get(self._db, known.parent_id or 0) if known.rule == Rule.LANGUAGE else None
        return Refusal(Rule.LANGUAGE, source.language) if source and source.excluded == Rule.LANGUAGE else None

    def _was_rightly_held(self, known: KnownUrl) -> bool:
        if known.rule == Rule.TRAP:
            return self._latest_visits is not None and warnings.stands(self._db, known.detail)
        return known.rule == Rule.FRONTIER_CAP and 0 < self.settings.max_frontier <= int(known.detail)

    def _host_refusal(self, known: KnownUrl) -> Refusal | None:
        if self._frontier.host(known.host).mode == HostMode.BLOCKED:
            return Refusal(Rule.BLOCKED_HOST)
        if not self.settings.allow_private and names_private_host(known.url):
            return Refusal(Rule.PRIVATE)
        rules = self.rules.fresh(origin_of(known.url)) if is_web_url(known.url) else None
        return Refusal(Rule.ROBOTS) if rules and not rules.robots.allows(known.url) else None

    def _budget_refusal(self, known: KnownUrl) -> Refusal | None:
        settings = self.settings
        if known.pinned:
            return None
        budget = min(filter(None, (settings.pages_per_site, settings.survey)), default=0)
        if budget and self._frontier.site_visits[self._frontier.host(known.host).site] >= budget:
            return Refusal(Rule.SITE_BUDGET, str(budget))
        most = SURVEY_INDEXES_A_HOST if settings.survey else INDEXES_A_HOST
        if known.kind != LinkKind.PAGE and self.indexes[known.host] >= most:
            return Refusal(Rule.INDEX_BUDGET, str(most))
        return None

    def _recall_traps(self) -> None:
        for past in fingerprints.past_pages(self._db, self._latest_visits):
            self.traps.staleness.novelty.is_stale(self._frontier.host(past.known.host).site, past.phrases)
            seen = Sighting(past.known, past.exact, past.stale, past.original_url, past.relevant)
            self.traps.observe(seen)
            self.traps.lifted_by(seen)


def _publisher_alarm(domain: str, url: str) -> Alarm:
    evidence = "It is a scholarly publisher. Publishers may block your whole institution if you crawl them."
    action = "Its URLs are held. Release them only if you have the publisher's or your library's leave."
    return Alarm(WarningKind.PUBLISHER, domain, domain, evidence, action, (url,))
