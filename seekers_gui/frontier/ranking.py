"""The KeyQueue and the URL queue: keeps each queued URL at the place that its evidence earns."""

import contextlib
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any

import numpy as np

from seekers_classifiers.records import FetchedPage
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.reasons import Reason
from seekers_gui.core.records import KnownUrl
from seekers_gui.frontier import selection
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import ORDERINGS, Knowledge
from seekers_gui.frontier.selection import Mark
from seekers_gui.frontier.slots import Ids, Scores, as_ids

SEEDS_AT_ONCE = 50

_OF_THE_RECORD = Mark.SEED | Mark.LATER | Mark.PINNED | Mark.SITEMAP | Mark.RETRY | Mark.DEMOTED
_JUDGED = Mark.JUDGED_RELEVANT | Mark.JUDGED_IRRELEVANT
_ADVISED = Mark.LLM_RELEVANT | Mark.LLM_IRRELEVANT
_SURE = Mark.SEED | Mark.PINNED | Mark.REDIRECT | Mark.SITEMAP | Mark.JUDGED_RELEVANT | Mark.LLM_RELEVANT
_NOT_TO_JUDGE = _OF_THE_RECORD ^ Mark.DEMOTED | Mark.REDIRECT | Mark.EXCLUDED_TERM | Mark.DOUBTED | _JUDGED
_BY_POOR_TEMPLATES = (0, Mark.DOUBTED.value, (Mark.DOUBTED | Mark.DOUBTED_TWICE).value)


class Ranking:
    """Gives each queued URL its priority in the frontier, from the strategy's score and the URL's marks.

    `poor_templates` counts the templates of a URL that have lately given nothing.
    """

    def __init__(
        self, frontier: Frontier, knowledge: Knowledge, poor_templates: Callable[[str], int] = lambda _: 0
    ) -> None:
        self.frontier = frontier
        self.knowledge = knowledge
        self._poor_templates = poor_templates
        self._threshold = selection.key_threshold(np.zeros(0))
        self._later_seeds: deque[int] = deque()
        self._demoted: set[str] = set()

    def know(self, batch: Sequence[KnownUrl]) -> None:
        """Introduces new URLs, in the order of their ids. Each must come here once, before any other use."""
        self.frontier.know([known.id for known in batch], (known.host for known in batch))
        self.knowledge.add_urls(batch)

    def enqueue(self, batch: Sequence[KnownUrl]) -> None:
        """Queues known URLs, or places them anew. Of a long list of seeds, only the first go to the front at once."""
        if not batch:
            return
        ids = np.array([known.id for known in batch], np.int64)
        was_later = (self.knowledge.marks[ids] & Mark.LATER.value) > 0
        self.unmark(ids, _OF_THE_RECORD | Mark.DOUBTED | Mark.DOUBTED_TWICE)
        self.knowledge.marks[ids] |= np.array([self._marks_of(known) for known in batch], np.uint16)
        seeds = (self.knowledge.marks[ids] & (Mark.SEED | Mark.PINNED).value) == Mark.SEED.value
        later = ids[seeds & ~was_later][SEEDS_AT_ONCE:]
        self.mark(np.concatenate([ids[seeds & was_later], later]), Mark.LATER)
        self._later_seeds += later.tolist()
        self._place(ids)

    def restore(self, ids: Ids, saved: Scores) -> None:
        """Gives queued links the places that they had, until their evidence is known again. NaN stands for none."""
        now = self.frontier.priorities_of(ids)
        links = (now >= 0) & (now < selection.SEEDS) & (saved < selection.SEEDS)
        self.frontier.put(ids[links], saved[links])

    def put_back(self, url_id: int) -> None:
        """Queues a URL again that was leased but not asked for."""
        self._place(np.array([url_id]))

    def learn(self, pages: Sequence[FetchedPage]) -> None:
        """Takes in fetched pages, and moves the queued URLs whose scores they change."""
        if pages:
            self._place(self.frontier.queued(self.knowledge.add_pages(pages)))

    def mark(self, ids: Sequence[int] | Ids, mark: Mark) -> None:
        """Marks URLs. A mark takes effect when its URL is next placed."""
        self.knowledge.marks[np.asarray(ids, np.int64)] |= mark.value

    def unmark(self, ids: Ids | slice, mark: Mark) -> None:
        self.knowledge.marks[ids] &= 0xFFFF ^ mark.value

    def judge(self, link_labels: Mapping[int, bool]) -> None:
        """Replaces all link labels by these. They count from the next ranking on."""
        self.unmark(slice(None), _JUDGED)
        for relevant, mark in ((True, Mark.JUDGED_RELEVANT), (False, Mark.JUDGED_IRRELEVANT)):
            self.mark([url_id for url_id, label in link_labels.items() if label == relevant], mark)

    def advise(self, llm_labels: Mapping[int, bool], *, replace: bool = False) -> None:
        """Moves links by a language model's labels. With `replace`, these are all, and count from the next ranking."""
        ids = np.array(list(llm_labels), np.int64)
        self.unmark(slice(None) if replace else ids, _ADVISED)
        for relevant, mark in ((True, Mark.LLM_RELEVANT), (False, Mark.LLM_IRRELEVANT)):
            self.mark([url_id for url_id, label in llm_labels.items() if label == relevant], mark)
        if not replace:
            self._place(self.frontier.queued(ids))

    def sure(self) -> Ids:
        """The URLs of the KeyQueue that are there by more than the link model's guess."""
        ids = self.frontier.queued(np.flatnonzero(self.knowledge.marks & _SURE.value))
        return as_ids(ids[self.frontier.priorities_of(ids) >= selection.KEY_QUEUE])

    def best_links(self, count: int, skip: Ids) -> Ids:
        """The best queued links whose place a label could change, the best first."""
        ids = self.frontier.queued()
        ids = ids[(self.knowledge.marks[ids] & (_NOT_TO_JUDGE | Mark.DEMOTED).value == 0) & ~np.isin(ids, skip)]
        if len(ids) > count:
            ids = ids[np.argpartition(-self.frontier.priorities_of(ids), count)[:count]]
        return as_ids(ids[np.argsort(-self.frontier.priorities_of(ids), kind="stable")])

    def worth_judging(self, count: int) -> Ids:
        """The queued links whose labels would steer the crawl most."""
        ids = self.frontier.queued()
        ids = ids[self.knowledge.marks[ids] & _NOT_TO_JUDGE.value == 0]
        return self.knowledge.link_model.worth_judging(ids, self.frontier.priorities_of(ids), count)

    def reasons(self, ids: Ids) -> list[Reason]:
        """Why these queued URLs have their places."""
        strongest = self.knowledge.link_model.strongest_evidence(ids)
        places = zip(self.frontier.priorities_of(ids).tolist(), self.knowledge.marks[ids].tolist(), strict=True)
        reasons = []
        for (priority, marks), evidence in zip(places, strongest, strict=True):
            by_evidence = Reason[evidence.name] if evidence else Reason.NOTHING
            reasons.append(selection.reason(self._strategy, priority, marks) or by_evidence)
        return reasons

    def demote(self, sites: set[str]) -> set[str]:
        """Ranks these sites, and no others, lower from now on. Returns those that are newly demoted."""
        changed, self._demoted = sites ^ self._demoted, sites
        for site in changed:
            ids = self.frontier.of_site(site)
            if site in sites:
                self.mark(ids, Mark.DEMOTED)
            else:
                self.unmark(ids, Mark.DEMOTED)
            self._place(self.frontier.queued(ids))
        return changed & sites

    def rerank(self) -> None:
        """Ranks all queued URLs again, in this thread."""
        steps, result = self.reranking(), None
        with contextlib.suppress(StopIteration):
            while True:
                result = steps.send(result)()

    def reranking(self) -> Generator[Callable[[], Any], Any, None]:
        """Ranks all queued URLs again, while the queues stay in use.

        It yields each long step as a function. Call that in any thread, and send its result back.
        """
        if self._strategy == "pagerank":
            rank = yield self.knowledge.settling_pagerank()
            self.knowledge.rank[: len(rank)] = rank
        ids = self.frontier.queued()
        scores = self._scores(ids)
        self._threshold = selection.key_threshold(scores)
        self.frontier.adopt((yield self.frontier.sorting(ids, self._priorities(ids, scores))))

    def asked(self, url_id: int) -> None:
        """Notes that a URL is being fetched. Each one that is no seed lets in one more seed of a long list."""
        if self.knowledge.marks[url_id] & Mark.SEED.value:
            return
        while self._later_seeds:
            seed = np.array([self._later_seeds.popleft()])
            self.unmark(seed, Mark.LATER)
            if len(self.frontier.queued(seed)):
                self._place(seed)
                return

    @property
    def _strategy(self) -> str:
        return self.frontier.politeness.settings.strategy

    def _marks_of(self, known: KnownUrl) -> int:
        marks = 0
        if known.depth == 0:
            marks |= Mark.SEED.value
        if known.pinned:
            marks |= Mark.PINNED.value
        if known.kind == LinkKind.SITEMAP:
            marks |= Mark.SITEMAP.value
        if known.attempts:
            marks |= Mark.RETRY.value
        if self.frontier.host(known.host).site in self._demoted:
            marks |= Mark.DEMOTED.value
        if self._strategy == "learned":
            marks |= _BY_POOR_TEMPLATES[min(self._poor_templates(known.url), 2)]
        return marks

    def _place(self, ids: Ids) -> None:
        if len(ids):
            self.frontier.put(ids, self._priorities(ids, self._scores(ids)))

    def _scores(self, ids: Ids) -> Scores:
        if not len(ids):
            return np.zeros(0)
        return np.clip(np.nan_to_num(ORDERINGS[self._strategy](self.knowledge, ids)), 0, 1)

    def _priorities(self, ids: Ids, scores: Scores) -> Scores:
        return selection.priorities(self._strategy, scores, self.knowledge.marks[ids], self._threshold)
