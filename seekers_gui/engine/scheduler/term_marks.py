"""Marks the links whose words have a term of the topic, or an excluding one."""

import functools
import itertools
from collections.abc import Iterable, Sequence

from seekers_classifiers.terms import term_matcher
from seekers_classifiers.words import path_text, url_path
from seekers_gui.core.records import Topic
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark
from seekers_gui.frontier.slots import Slots
from seekers_gui.store.crawl import links, urls
from seekers_gui.store.database import Database

_REMEMBERED_TEXTS = 20_000


class TermMarks:
    """Keeps the marks that the topic's terms give to links. Without terms it does nothing."""

    def __init__(self, db: Database, ranking: Ranking, slots: Slots) -> None:
        self._db = db
        self._ranking = ranking
        self._slots = slots
        self._terms: Sequence[str] = ()
        self._excluded_terms: Sequence[str] = ()
        self._has_term = self._has_excluded_term = term_matcher(())

    def use(self, topic: Topic) -> bool:
        """Takes a topic's terms. If they are new it takes all marks off, and returns True."""
        if (topic.terms, topic.excluded_terms) == (self._terms, self._excluded_terms):
            return False
        self._terms, self._excluded_terms = topic.terms, topic.excluded_terms
        cached = functools.lru_cache(maxsize=_REMEMBERED_TEXTS)
        self._has_term = cached(term_matcher(topic.terms))
        self._has_excluded_term = cached(term_matcher(topic.excluded_terms))
        self._ranking.unmark(slice(None), Mark.ANCHOR_TERM | Mark.TITLE_TERM | Mark.EXCLUDED_TERM)
        return True

    def mark_stored(self, source_ids: Sequence[int]) -> None:
        """Marks the links of these stored pages."""
        self.mark(links.link_texts(self._db, source_ids))

    def mark(self, texts: Iterable[tuple[int, str, str]]) -> None:
        """Marks links, each given by its target, its anchor and its source's title."""
        if not (self._terms or self._excluded_terms):
            return
        texts = list(texts)
        # In a large project, most targets are not in memory.
        texts = list(itertools.compress(texts, self._slots.of_all([target for target, _, _ in texts]).tolist()))
        self._put(Mark.ANCHOR_TERM, [target for target, anchor, _ in texts if self._has_term(anchor)])
        self._put(Mark.TITLE_TERM, [target for target, _, title in texts if self._has_term(title)])
        if self._excluded_terms:
            self._mark_excluded(texts)

    def _mark_excluded(self, texts: Sequence[tuple[int, str, str]]) -> None:
        """Marks the links with an excluded term in their anchor or path. A source's title says too little."""
        targets = urls.get_many(self._db, {target for target, _, _ in texts})
        ids = [target for target, anchor, _ in texts if self._has_excluded_term(anchor)]
        ids += [known.id for known in targets if self._has_excluded_term(path_text(url_path(known.url)))]
        self._put(Mark.EXCLUDED_TERM, ids)

    def _put(self, mark: Mark, url_ids: list[int]) -> None:
        self._ranking.mark(self._slots.of_all(url_ids), mark)
