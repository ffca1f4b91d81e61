"""Keeps the queues in memory in step with the URLs in the store."""

import functools
from collections.abc import Callable, Iterable, Sequence

from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.records import FetchedPage
from seekers_classifiers.terms import term_matcher
from seekers_gui.core.events import QueuedUrl
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import Outcome, UrlState
from seekers_gui.engine.gate import Gate
from seekers_gui.engine.site_rules import RulesCache
from seekers_gui.frontier import selection
from seekers_gui.frontier.arrays import as_ids
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark
from seekers_gui.store import board, evidence, hosts, state, urls, warnings
from seekers_gui.store.database import Database

_HEAD_ROWS = 100
_HOST_ROWS = 1000
_REPLAY_BATCH = 256


class Queues:
    def __init__(self, db: Database, settings: Settings, link_model: LinkModel, clock: Callable[[], float]) -> None:
        self.frontier = Frontier(settings)
        self.ranking = Ranking(self.frontier, Knowledge(link_model, settings.preferred_domains))
        self.gate = Gate(db, settings, self.frontier, RulesCache(db, clock))
        self.leased: set[int] = set()
        """URLs that are out of the queues until their result is stored."""
        self._db = db
        self._clock = clock
        self._newest_id = 0
        self._terms: Sequence[str] = ()
        self._has_term = term_matcher(())

    def load(self, terms: Sequence[str]) -> None:
        self._load_hosts()
        self.know_new_urls()
        self._replay_visits()
        self.use_terms(terms)
        self.review_all()

    def know_new_urls(self) -> list[KnownUrl]:
        """Those that were stored since the last call, by whichever process. They are not queued yet."""
        found = []
        for batch in urls.after(self._db, self._newest_id):
            self.ranking.know(batch)
            self._newest_id = batch[-1].id
            found += batch
        return found

    def known(self, url_id: int) -> KnownUrl:
        return urls.get(self._db, url_id)

    def review(self, batch: Iterable[KnownUrl]) -> None:
        """Queues, holds or takes out each URL, as its state and the rules say now."""
        queued, others, changes = [], [], []
        for known in batch:
            if known.id in self.leased or known.id > self._newest_id:
                continue
            waiting = known.state in (UrlState.QUEUED, UrlState.HELD)
            refusal = self.gate.refusal(known) if waiting else None
            if waiting and not refusal:
                queued.append(known)
            else:
                others.append(known.id)
            if (refusal and (refusal.rule, refusal.detail) != (known.rule, known.detail)) or (
                known.state == UrlState.HELD and not refusal
            ):
                changes.append((known.id, refusal))
        with self._db.transaction():
            for url_id, refusal in changes:
                if refusal:
                    urls.hold(self._db, url_id, refusal.rule, refusal.detail)
                else:
                    urls.release(self._db, url_id)
            for alarm in self.gate.take_alarms():
                warnings.raise_alarm(self._db, alarm)
        self.frontier.remove(as_ids(others))
        self.ranking.enqueue(queued)

    def review_all(self) -> None:
        self.know_new_urls()
        self.ranking.demote(self.gate.traps.demoted_sites())
        self.review(urls.waiting(self._db))
        self.ranking.rerank()

    def configure(self, settings: Settings) -> None:
        self.frontier.configure(settings)
        self.gate.configure(settings)

    def reload_urls(self, ids: Sequence[int]) -> None:
        self.gate.configure(self.gate.settings)
        self.review({known.id: known for known in self.know_new_urls() + urls.get_many(self._db, ids)}.values())

    def reload_hosts(self, names: Sequence[str], *, unpark: bool = False) -> None:
        for stored in filter(None, (hosts.get(self._db, name) for name in names)):
            host = self.frontier.host(stored.name)
            host.mode, host.own_delay = stored.mode, stored.delay
            if unpark:
                self.frontier.politeness.unpark(host)
            self.frontier.reschedule(host)
            self.review(urls.waiting(self._db, stored.name))

    def use_terms(self, terms: Sequence[str]) -> None:
        if terms == self._terms:
            return
        self._terms, self._has_term = terms, functools.lru_cache(maxsize=20_000)(term_matcher(terms))
        self.ranking.unmark(slice(None), Mark.ANCHOR_TERM | Mark.TITLE_TERM)
        self.mark_terms(urls.link_texts(self._db))

    def mark_terms(self, links: Iterable[tuple[int, str, str]]) -> None:
        """Each link is its target, its anchor and its source's title."""
        by_anchor, by_title = [], []
        for target, anchor, title in links:
            if target <= self._newest_id and self._has_term(anchor):
                by_anchor.append(target)
            if target <= self._newest_id and self._has_term(title):
                by_title.append(target)
        self.ranking.mark(by_anchor, Mark.ANCHOR_TERM)
        self.ranking.mark(by_title, Mark.TITLE_TERM)

    def publish(self) -> None:
        key_queue, url_queue = ([self._entry(*head) for head in heads] for heads in self.frontier.heads(_HEAD_ROWS))
        statuses = self.frontier.statuses(self._clock(), _HOST_ROWS)
        with self._db.transaction():
            board.publish_queues(self._db, key_queue, url_queue)
            board.publish_hosts(self._db, statuses)

    def _entry(self, url_id: int, priority: float) -> QueuedUrl:
        known = urls.get(self._db, url_id)
        reason = selection.reason(priority, int(self.ranking.knowledge.marks[url_id]))
        anchor, source = urls.best_link(self._db, url_id)
        return QueuedUrl(url_id, known.url, selection.score_of(priority), anchor, source, reason, bool(known.pinned))

    def _load_hosts(self) -> None:
        politeness, now = self.frontier.politeness, self._clock()
        politeness.begin_day(now)
        politeness.requests_today.update(hosts.requests_on(self._db, politeness.day))
        self.frontier.site_visits.update(hosts.visits_by_site(self._db))
        killed = state.last_run_was_killed(self._db)
        for stored in hosts.with_history(self._db):
            host = self.frontier.host(stored.name)
            politeness.restore(host, stored)
            if killed:
                # It may have been asked after the last commit.
                host.answered_at = now

    def _replay_visits(self) -> None:
        knowledge = self.ranking.knowledge
        batch: list[FetchedPage] = []
        for visit in evidence.past_visits(self._db):
            if len(batch) >= _REPLAY_BATCH or (batch and visit.redirect_id):
                knowledge.add_pages(batch)
                batch = []
            if visit.redirect_id:
                knowledge.redirect(visit.url_id, visit.redirect_id)
            else:
                worth = None if visit.outcome == Outcome.INDEX else visit.worth
                batch.append(FetchedPage(visit.url_id, worth, visit.page, visit.links, visit.targets))
        if batch:
            knowledge.add_pages(batch)
