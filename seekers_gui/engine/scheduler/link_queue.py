"""The queues of a crawl, in step with the URLs in the store.

The store knows a URL by its id, and the frontier and the link model by its slot. This is where the two meet.
"""

import asyncio
import contextlib
import functools
import logging
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.columns import distinct
from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.records import FetchedPage
from seekers_classifiers.terms import term_matcher
from seekers_classifiers.words import path_text, url_path
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.reasons import Reason
from seekers_gui.core.records import KnownUrl, Topic
from seekers_gui.core.states import Hold, Outcome, UrlState
from seekers_gui.engine.background import BackgroundTasks
from seekers_gui.engine.messages import Purpose, Request, Stored
from seekers_gui.engine.scheduler import working_set
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.traps import TrapStage
from seekers_gui.frontier import selection
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.scope import Refusal
from seekers_gui.frontier.selection import Mark
from seekers_gui.frontier.slots import Ids, Slots, as_ids
from seekers_gui.store import captures
from seekers_gui.store.crawl import links, spill, urls
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, labels

_log = logging.getLogger(__name__)
_REPLAY_BATCH = 256
_LOAD_BATCH = 20_000
_URLS_A_TASK = 2000
_FIRST_URLS_A_TASK = 500
_PAGES_A_TASK = 200
_URLS_A_VISIT = 5000
_REVIEWS_A_VISIT = 100
_SAVING_SECONDS = 300.0
# Each cut goes this far below the cap, so that cuts are rare.
_KEPT = 0.95


class LinkQueue:
    """The URL queue of discovery, in which the link model ranks the URLs that wait."""

    def __init__(
        self,
        frontier: Frontier,
        url_filter: UrlFilter,
        under_way: Container[int],
        *,
        db: Database,
        link_model: LinkModel,
        traps: TrapStage,
        tasks: BackgroundTasks,
        clock: Callable[[], float],
    ) -> None:
        self.slots = Slots()
        self.spilled = 0
        self._frontier, self._filter, self._under_way = frontier, url_filter, under_way
        self._db, self._link_model, self._tasks, self._clock = db, link_model, tasks, clock
        self._knowledge = Knowledge(link_model, frontier.politeness.settings.preferred_domains)
        self._ranking = Ranking(frontier, self._knowledge, traps.poor_templates)
        self._traps = traps
        self._parts_to_review = defaultdict[str, set[str]](set)
        self._parts_due = 0
        self._visited: list[int] = []
        self._model: PageModel | None = None
        self._link_labels: dict[int, bool] = {}
        self._llm_labels: dict[int, bool] = {}
        self._terms: tuple[Sequence[str], Sequence[str]] = (), ()
        self._has_term = self._has_excluded_term = term_matcher(())
        self._newest_at_load = urls.newest_id(db)
        self._has_moved = False
        self._is_loading = self._must_refit = not working_set.fits_whole(db)
        if self._is_loading:
            self._begin_loading()
        else:
            self._load_whole()
        self._loaded_at = self._saved_at = clock()

    def known(self, url_id: int) -> KnownUrl:
        return urls.get(self._db, url_id)

    def request_for(self, known: KnownUrl) -> Request:
        self._ranking.asked(self.slots.of(known.id))
        chosen = known.depth == 0 or bool(known.pinned) or known.kind != LinkKind.PAGE
        anchors = links.incoming_anchors(self._db, known.id)
        return Request(Purpose.PAGE, known.url, known, any_type=chosen, anchors=anchors)

    def put_back(self, url_id: int) -> None:
        self._ranking.put_back(self.slots.of(url_id))

    def update(self, batch: Sequence[Stored]) -> None:
        new = self._know([known for stored in batch for known in stored.links.new_urls])
        texts = [text for stored in batch for text in stored.links.texts]
        to_review = [url_id for stored in batch for url_id in (*stored.links.freed, *stored.refilter.url_ids)]
        samples = [stored.sample for stored in batch if stored.sample]
        # A new link brings its target back from the disk.
        recalled = self._recall({*to_review, *(target for target, _, _ in texts)})
        self._mark_terms(texts)
        for stored in batch:
            if stored.redirect_id:
                self._ranking.mark([self.slots.of(stored.redirect_id)], Mark.REDIRECT)
                self._redirect(stored.known.id, stored.redirect_id)
            for host, part in stored.refilter.url_parts:
                self._parts_to_review[host].add(part)
        self._has_moved |= bool(samples)
        self._ranking.learn(self._in_slots(samples))
        self._ranking.demote(self._traps.demoted_sites())
        self._ranking.enqueue([known for known in new if known.state == UrlState.QUEUED])
        self._review([*recalled, *to_review])
        self._review_by_parts()

    def review(self, ids: Iterable[int]) -> None:
        self._recall(ids := list(ids))
        self._review(ids)

    def review_all(self) -> None:
        """A queued URL that is on the disk meets the rules when it is loaded."""
        in_memory = self.slots.ids_in(np.arange(1, len(self.slots) + 1))
        self._tasks.add(self._review, distinct(np.concatenate([in_memory, spill.held(self._db)])), _URLS_A_TASK)

    def review_host(self, name: str, *, on_disk: bool = True) -> None:
        queued, held = (spill.at_host(self._db, name, state) for state in (UrlState.QUEUED, UrlState.HELD))
        queued = queued if on_disk else queued[self.slots.of_all(queued) > 0]
        self._tasks.add(self._review, np.sort(np.concatenate([queued, held])), _URLS_A_TASK)

    async def rerank(self, model: PageModel | None, topic: Topic | None, *, rescore: bool) -> None:
        self._model = model or self._model
        self._must_refit |= self._read_link_labels() | self._read_llm_labels() or model is not None
        if topic:
            self._use_terms(topic)
        if self._is_loading:
            # The queues are ranked when loading ends.
            return
        if self._must_refit and self._model:
            self._must_refit = False
            ids, worths = await asyncio.to_thread(evidence.worths, self._db, list(self._visited))
            if rescore:
                await asyncio.to_thread(self._rescore, self._model, ids, worths)
            slots = self.slots.of_all(ids)
            refit = self._link_model.refit(self._model, slots, worths, self._link_labels, self._llm_labels)
            self._link_model.adopt(await asyncio.to_thread(refit))
        self._ranking.demote(self._traps.demoted_sites(recount=True))
        steps, result = self._ranking.reranking(), None
        with contextlib.suppress(StopIteration):
            while True:
                result = await asyncio.to_thread(steps.send(result))

    def reasons(self, slots: Ids) -> list[Reason]:
        return self._ranking.reasons(slots)

    def worth_judging(self, count: int) -> Ids:
        return self.slots.ids_in(self._ranking.worth_judging(count))

    def best_links(self, count: int, skip: Iterable[int]) -> Ids:
        return self.slots.ids_in(self._ranking.best_links(count, self.slots.of_all(list(skip))))

    def sure(self) -> Ids:
        return self._ranking.sure()

    def advise(self, llm_labels: Mapping[int, bool]) -> None:
        self._ranking.advise(self._in_memory(llm_labels))

    def maintain(self, cap: int, *, stalled: bool) -> bool:
        now, room = self._clock(), working_set.ROOM
        if self._is_loading:
            return False
        if cap and not self._tasks:
            self._trim(cap)
        if now - self._saved_at > _SAVING_SECONDS:
            self.save()
        if self._has_moved and (len(self.slots) > room.most_urls or len(self._visited) > room.most_visits):
            return True
        # Without a change since the last choice, the next would be the same.
        return self.spilled > 0 and (
            now - self._loaded_at > room.seconds or (stalled and (self._has_moved or not any(self._frontier.lengths())))
        )

    def save(self) -> None:
        self._saved_at = self._clock()
        if working_set.fits_whole(self._db):
            return
        slots = self._frontier.queued()
        if self._is_loading:
            slots = slots[self.slots.ids_in(slots) > self._newest_at_load]
        ids = np.concatenate([as_ids(self._visited), self.slots.ids_in(slots)])
        priorities = np.concatenate([np.full(len(self._visited), np.nan), self._frontier.priorities_of(slots)])
        with self._db.transaction():
            spill.save_priorities(self._db, ids, priorities)

    def _rescore(self, model: PageModel, ids: Ids, worths: NDArray[np.float32]) -> None:
        for start in range(0, len(ids), _URLS_A_TASK):
            part = slice(start, start + _URLS_A_TASK)
            if features := evidence.features_where_score_is_worth(self._db, ids[part].tolist()):
                worths[part][np.isin(ids[part], list(features))] = model.score(list(features.values()))

    def _load_whole(self) -> None:
        ids = range(1, self._newest_at_load + 1)
        for start in range(0, len(ids), _LOAD_BATCH):
            batch = self._know(urls.get_many(self._db, ids[start : start + _LOAD_BATCH]))
            self._ranking.enqueue([known for known in batch if known.state == UrlState.QUEUED])
        self._replay_visits(None)
        self.review_all()

    def _begin_loading(self) -> None:
        """Fetching starts from a few URLs at their saved priorities, and the working set follows between fetches."""
        with self._db.reading():
            self._newest_at_load, self.spilled = urls.newest_id(self._db), urls.count_queued(self._db)
        saved = spill.load_priorities(self._db, self._newest_at_load)[: self._newest_at_load + 1]
        first = as_ids(list(dict.fromkeys(working_set.first_urls(self._db, saved))))
        self._tasks.add(lambda ids: self._bring_back(sorted(ids), saved), first, _FIRST_URLS_A_TASK)
        self._tasks.add_series(self._loading(saved, captures.newest_visit(self._db)))

    def _loading(self, saved: spill.Saved, last_visit: int) -> Iterator[None]:
        chosen = yield from working_set.choosing(self._db, self._frontier, saved, self._clock())
        for start in range(0, len(chosen.urls), _URLS_A_TASK):
            self._bring_back(chosen.urls[start : start + _URLS_A_TASK].tolist(), saved)
            yield
        visited = evidence.in_visiting_order(self._db, chosen.visited, last_visit)
        for start in range(0, len(visited), _PAGES_A_TASK):
            self._replay_visits(part := visited[start : start + _PAGES_A_TASK])
            if any(self._terms):
                self._mark_terms(links.link_texts(self._db, part))
            yield
        self._is_loading, self._loaded_at = False, self._clock()
        _log.info("Loaded a working set of %d URLs and %d visits", len(self.slots), len(self._visited))
        self._tasks.add(self._review, spill.held(self._db), _URLS_A_TASK)

    def _bring_back(self, ids: list[int], saved: spill.Saved) -> None:
        # A newer URL is in memory, or is another process's, whose command is on its way.
        self._review(recalled := self._recall([url_id for url_id in ids if url_id < len(saved)]))
        self._ranking.restore(self.slots.of_all(recalled), saved[recalled].astype(float))

    def _replay_visits(self, among: Sequence[int] | None) -> None:
        batch: list[FetchedPage] = []
        for visit in evidence.past_visits(self._db, among):
            if len(batch) >= _REPLAY_BATCH or (batch and visit.redirect_id):
                self._knowledge.add_pages(self._in_slots(batch))
                batch = []
            if visit.redirect_id:
                self._redirect(visit.url_id, visit.redirect_id)
            else:
                worth = None if visit.outcome == Outcome.INDEX else visit.worth
                batch.append(FetchedPage(visit.url_id, worth, visit.links, visit.targets))
        if batch:
            self._knowledge.add_pages(self._in_slots(batch))

    def _know(self, batch: Sequence[KnownUrl]) -> list[KnownUrl]:
        """Brings new URLs into memory. Returns each with its slot in place of its id."""
        slots = self.slots.add([known.id for known in batch])
        slotted = [KnownUrl(slot, *known[1:]) for slot, known in zip(slots, batch, strict=True)]
        if slotted:
            self._ranking.know(slotted)
        return slotted

    def _recall(self, ids: Iterable[int]) -> list[int]:
        """Brings those into memory that are not, and returns them. They are not queued yet."""
        wanted = as_ids(list(ids))
        missing: list[int] = wanted[self.slots.of_all(wanted) == 0].tolist()
        found = urls.get_many(self._db, missing) if missing else []
        self._know(found)
        was_spilled = [known.state == UrlState.QUEUED and known.id <= self._newest_at_load for known in found]
        self.spilled = max(0, self.spilled - sum(was_spilled))
        return missing

    def _review(self, ids: list[int]) -> None:
        queued, others, changes = [], [], []
        for known in urls.get_many(self._db, ids):
            slot = self.slots.of(known.id)
            # A newer URL without a slot is another process's, whose command is on its way.
            if known.id in self._under_way or (not slot and known.id > self._newest_at_load):
                continue
            waiting = known.state in (UrlState.QUEUED, UrlState.HELD)
            refusal = self._filter.refusal(known) if waiting else None
            if waiting and refusal != (Refusal(Hold(known.cause), known.detail) if known.cause else None):
                changes.append((known.id, refusal))
            if not slot:
                self.spilled = max(0, self.spilled + (waiting and not refusal) - (known.state == UrlState.QUEUED))
            elif waiting and not refusal:
                queued.append(known._replace(id=slot))
            else:
                others.append(slot)
        self._save_decisions(changes)
        self._frontier.remove(as_ids(others))
        self._ranking.enqueue(queued)

    def _review_by_parts(self) -> None:
        """Reviews the URLs that contain certain texts.

        That reads all of a host's queue, so a long one is read less often. A hold is also met before each fetch.
        """
        if not self._parts_to_review or len(self._visited) < self._parts_due:
            return
        parts, self._parts_to_review = self._parts_to_review, defaultdict(set)
        ids = as_ids([url_id for host in parts for url_id in urls.queued_containing(self._db, host, parts[host])])
        self._parts_due = len(self._visited) + len(self.slots) // _URLS_A_VISIT + len(ids) // _REVIEWS_A_VISIT
        self._tasks.add(self._review, ids[self.slots.of_all(ids) > 0], _URLS_A_TASK)

    def _save_decisions(self, changes: Iterable[tuple[int, Refusal | None]]) -> None:
        with self._db.transaction():
            for url_id, refusal in changes:
                if refusal:
                    urls.hold(self._db, url_id, refusal.hold, refusal.detail)
                else:
                    urls.release(self._db, url_id)
            self._filter.save_alarms()

    def _read_link_labels(self) -> bool:
        """Reads the user's labels on queued links, and returns whether they have changed."""
        stored = labels.of_links(self._db)
        self._review(self._recall(stored))
        before, self._link_labels = self._link_labels, {self.slots.of(url_id): stored[url_id] for url_id in stored}
        if changed := self._link_labels != before:
            self._ranking.judge(self._link_labels)
        return changed

    def _read_llm_labels(self) -> bool:
        """Reads a language model's labels on links, and returns whether they have changed."""
        before, self._llm_labels = self._llm_labels, self._in_memory(labels.of_links(self._db, by_model=True))
        self._ranking.advise(self._llm_labels, replace=True)
        return self._llm_labels != before

    def _in_memory(self, by_id: Mapping[int, bool]) -> dict[int, bool]:
        slots = self.slots.of_all(list(by_id)).tolist()
        return {slot: label for slot, label in zip(slots, by_id.values(), strict=True) if slot}

    def _use_terms(self, topic: Topic) -> None:
        if (terms := (topic.terms, topic.excluded_terms)) != self._terms:
            self._terms, cached = terms, functools.lru_cache(maxsize=20_000)
            self._has_term, self._has_excluded_term = (cached(term_matcher(side)) for side in terms)
            self._ranking.unmark(slice(None), Mark.ANCHOR_TERM | Mark.TITLE_TERM | Mark.EXCLUDED_TERM)
            latest_first = as_ids(self._visited[::-1])
            self._tasks.add(lambda ids: self._mark_terms(links.link_texts(self._db, ids)), latest_first, _PAGES_A_TASK)

    def _mark_terms(self, texts: Iterable[tuple[int, str, str]]) -> None:
        by_anchor, by_title, texts = [], [], list(texts)
        if self._terms[1]:
            self._mark_excluded(texts)
        for target, anchor, title in texts:
            if self._has_term(anchor):
                by_anchor.append(target)
            if self._has_term(title):
                by_title.append(target)
        self._ranking.mark(self.slots.of_all(by_anchor), Mark.ANCHOR_TERM)
        self._ranking.mark(self.slots.of_all(by_title), Mark.TITLE_TERM)

    def _mark_excluded(self, texts: Sequence[tuple[int, str, str]]) -> None:
        """Marks the links with an excluded term in their anchor or path. A source's title says too little."""
        targets = urls.get_many(self._db, {target for target, _, _ in texts})
        ids = [target for target, anchor, _ in texts if self._has_excluded_term(anchor)]
        ids += [known.id for known in targets if self._has_excluded_term(path_text(url_path(known.url)))]
        self._ranking.mark(self.slots.of_all(ids), Mark.EXCLUDED_TERM)

    def _redirect(self, source_id: int, target_id: int) -> None:
        source, target = self.slots.of(source_id), self.slots.of(target_id)
        if source and target and source != target:
            self._knowledge.redirect(source, target)

    def _in_slots(self, pages: Sequence[FetchedPage]) -> list[FetchedPage]:
        pages = [page for page in pages if self.slots.of(page.id)]
        self._visited += [page.id for page in pages]
        return [replace(page, id=self.slots.of(page.id), targets=self.slots.of_all(page.targets)) for page in pages]

    def _trim(self, cap: int) -> None:
        """Holds the least promising URLs back."""
        length = sum(self._frontier.lengths()) + self.spilled
        if length <= cap:
            return
        ids = self._worst_first()
        ids = ids[~np.isin(ids, spill.chosen_by_user(self._db, length))]
        self._tasks.add(functools.partial(self._hold, cap), ids[: length - max(int(_KEPT * cap), 1)], _URLS_A_TASK)

    def _worst_first(self) -> Ids:
        slots = self._frontier.queued()
        priorities = self._frontier.priorities_of(slots)
        # Among equals, the URL that was found last goes first.
        order = np.lexsort((-slots, priorities))
        ids = self.slots.ids_in(slots[order][priorities[order] < selection.SEEDS])
        if not self.spilled:
            return ids
        worst_first = working_set.worst_first(self._db, self._frontier, self._clock())
        return np.concatenate([worst_first[self.slots.of_all(worst_first) == 0], ids])

    def _hold(self, cap: int, ids: list[int]) -> None:
        ids = [url_id for url_id in ids if url_id not in self._under_way]
        slots = self.slots.of_all(ids)
        self._save_decisions((url_id, Refusal(Hold.FRONTIER_CAP, str(cap))) for url_id in ids)
        self.spilled = max(0, self.spilled - int((slots == 0).sum()))
        self._frontier.remove(slots[slots > 0])
