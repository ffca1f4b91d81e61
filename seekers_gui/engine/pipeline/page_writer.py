"""The stages that discovery and refresh share: a page's row, its place among duplicates, and its links."""

import time
from collections.abc import Callable, Sequence

from seekers_gui.core.documents import Flag, Link
from seekers_gui.core.records import KnownUrl, Page
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import LIFTED_BY_A_LINK, Hold, UrlState
from seekers_gui.core.urls import authority_of, host_of, site_of
from seekers_gui.engine.learning.left_out import LeftOutThemes
from seekers_gui.engine.learning.scorer import Scorer
from seekers_gui.engine.messages import FoundLinks
from seekers_gui.engine.pipeline.duplicates import Duplicates, Match, usable_fingerprint
from seekers_gui.engine.pipeline.erased_writers import without_erased_writers
from seekers_gui.engine.pipeline.joining import Joiner
from seekers_gui.engine.pipeline.repeats import RepeatStage
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.traps import TrapStage
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.store import captures, fingerprints, history, pages, parts, rules
from seekers_gui.store.crawl import links, urls
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, themes


def hold_on_links(source: KnownUrl, excluded: str) -> Hold | None:
    """Returns the hold on a page's new links, if it is in an unwanted language and is no seed."""
    return Hold.LANGUAGE if excluded == Hold.LANGUAGE and source.depth > 0 else None


class PageWriter:
    """Writes a page, and returns what follows from it."""

    def __init__(
        self, db: Database, url_filter: UrlFilter, traps: TrapStage, scorer: Scorer, settings: Callable[[], Settings]
    ) -> None:
        self.duplicates = Duplicates(db)
        self._db = db
        self._filter = url_filter
        self._traps = traps
        self._scorer = scorer
        self._settings = settings
        self._joiner = Joiner(db, scorer)
        self.repeats = RepeatStage(db, self.duplicates, self._joiner)
        self._left_out = LeftOutThemes(db)

    def add_page(
        self, known: KnownUrl, page: ParsedPage, score: float, visit_id: int, capture_id: int
    ) -> tuple[Match, FoundLinks]:
        """Stores a page, or a new version of one. Returns its duplicate, and its canonical address as a link."""
        document, at = page.document, page.response.head.fetched_at
        former_fellows = self._leave_group(known.id)
        canonical = FoundLinks()
        if document.canonical not in ("", known.url):
            canonical = self.add_urls(known, [Link(document.canonical)])
        canonical_id = canonical.targets[0] if canonical.targets else None
        pages.add(self._db, self._row(known, page, score, visit_id, capture_id, canonical_id), self._settings())
        captures.add_text(self._db, capture_id, page.text, page.comments, document.loose_lines)
        match = self.place(known, page, canonical_id)
        if document.part:
            self._joiner.add(known.id, capture_id, document.part, document.part_keys, at)
        for fellow_id in former_fellows:
            if not document.part or not parts.are_together(self._db, fellow_id, known.id):
                self._joiner.join(fellow_id, at)
        if page.features and (member := self._left_out.among({known.id: page.features})):
            themes.add_newcomers(self._db, member)
        rules.apply(self._db, [known.id])
        return match, canonical

    def add_to_history(self, known: KnownUrl, page: ParsedPage, score: float, visit_id: int, capture_id: int) -> None:
        """Stores a version of a stored page, which keeps the text that it has."""
        pages.add_to_history(self._db, self._row(known, page, score, visit_id, capture_id, None))
        captures.add_text(self._db, capture_id, page.text, page.comments, page.document.loose_lines)

    def _row(
        self, known: KnownUrl, page: ParsedPage, score: float, visit_id: int, capture_id: int, canonical_id: int | None
    ) -> pages.NewPage:
        document = page.document
        return pages.NewPage(
            id=known.id,
            visit_id=visit_id,
            capture_id=capture_id,
            fetched_at=page.response.head.fetched_at,
            site=site_of(host_of(known.url)),
            title=document.title,
            headline=document.headline,
            author=document.author,
            media_type=document.media_type,
            language=document.language,
            published=document.published,
            licence=document.licence,
            flag=document.flag or "",
            opt_outs=self._opt_outs(known, page),
            characters=page.characters,
            score=score,
            model_version=self._scorer.version,
            canonical_id=canonical_id,
            rendered=page.response.rendered is not None,
            truncated=document.truncated,
        )

    def withdraw(self, page_id: int) -> None:
        """Takes a page whose text has proved wrong out of its group of duplicates, and out of its document."""
        for fellow_id in self._leave_group(page_id):
            self._joiner.join(fellow_id, time.time())

    def without_erased_writers(self, known: KnownUrl, page: ParsedPage) -> ParsedPage:
        return without_erased_writers(self._db, self._scorer.featuriser, known.url, page)

    def _leave_group(self, page_id: int) -> list[int]:
        """Takes a stored page out of its group, and returns another page of its document if there is one."""
        if not pages.exists(self._db, page_id):
            return []
        fellows = parts.withdraw(self._db, page_id)
        self.duplicates.withdraw(page_id)
        return fellows

    def place(self, known: KnownUrl, page: ParsedPage, canonical_id: int | None) -> Match:
        """Gives a stored page its fingerprint, and groups it with its duplicates."""
        match = self.duplicates.place(known, page, canonical_id)
        fingerprint = usable_fingerprint(page)
        exact, sketch = (fingerprint.exact, fingerprint.sketch) if fingerprint else (None, None)
        fingerprints.add(self._db, known.id, exact, sketch, page.phrases)
        return match

    def renew_directives(self, known: KnownUrl, page: ParsedPage, stored: Page) -> None:
        """Records what a page's publisher asks now, where its text is as it was."""
        opt_outs, flag = self._opt_outs(known, page), stored.flag
        if Flag.NOINDEX in (flag, page.document.flag):
            flag = page.document.flag or ""
        if (opt_outs, flag) != (stored.opt_outs, stored.flag):
            pages.set_directives(self._db, stored, opt_outs, flag, self._settings())
            self._joiner.join(stored.id, page.response.head.fetched_at)

    def add_links(self, source: KnownUrl, page: ParsedPage, held_by: Hold | None = None) -> FoundLinks:
        """Stores a page's links, with what the models read of them and of the page."""
        db, own = self._db, page.document.links
        found = self.add_urls(source, own, held_by)
        targets, new_urls = found.targets, found.new_urls
        if page.unfollowed:
            new_urls = [*new_urls, *self.add_urls(source, page.unfollowed, Hold.NOFOLLOW).new_urls]
        if page.surplus:
            surplus = self.add_urls(source, page.surplus, held_by or Hold.LONG_LIST, first_place=len(own) + 1)
            new_urls = [*new_urls, *surplus.new_urls]
        links.add_links(db, source.id, targets, [link.anchor for link in own])
        pairs = list(zip(targets, own, strict=True))
        if dates := [(target, link.modified) for target, link in pairs if link.modified]:
            history.save_sitemap_dates(db, dates)
        features = page.features
        if page.document.part and parts.is_joined(db, source.id):
            features = self._joiner.features_of(source.id)
        evidence.add(db, source.id, self._scorer.space, features, page.link_features, targets, page.link_texts)
        texts = [(target, link.anchor, page.document.title) for target, link in pairs]
        return FoundLinks(targets, new_urls, found.freed, texts)

    def add_urls(
        self, source: KnownUrl, found: Sequence[Link], held_by: Hold | None = None, first_place: int = 1
    ) -> FoundLinks:
        """Stores the targets of some links. A new URL goes through the filter first, and is written once.

        `first_place` is that of the first link among all the links of its source.
        """
        db, depth = self._db, source.depth + 1
        plain = [self._traps.plain(link.url) if "?" in link.url else link.url for link in found]
        stored = urls.lookup(db, plain) if plain else {}
        kinds = {url: link.kind for url, link in zip(plain, found, strict=True) if url not in stored}
        details: dict[str, str] = {}
        if held_by is Hold.LONG_LIST:
            details = {url: str(place) for place, url in enumerate(plain, first_place)}
        judged = [self._judged(url, kind, source, held_by, details.get(url, "")) for url, kind in kinds.items()]
        new = urls.add_many(db, judged)
        freed = []
        for url_id, cause, known_depth in () if held_by else stored.values():
            if cause in LIFTED_BY_A_LINK:
                urls.release(db, url_id)
            nearer = known_depth > depth and urls.adopt(db, url_id, depth, source)
            if cause in LIFTED_BY_A_LINK or (nearer and cause):
                freed.append(url_id)
        new_ids = {known.url: known.id for known in new}
        targets = [new_ids.get(url) or stored[url][0] for url in plain]
        return FoundLinks(targets, [known for known in new if known.state != UrlState.ERASED], freed)

    def _opt_outs(self, known: KnownUrl, page: ParsedPage) -> str:
        of_site = self._filter.opt_outs(known.url, page.document.tdm_reservation)
        return " ".join(sorted({*page.document.opt_outs, *of_site}))

    def _judged(self, url: str, kind: str, source: KnownUrl, held_by: Hold | None, detail: str) -> KnownUrl:
        place = source.depth + 1, source.id, source.seed_id
        known = KnownUrl(
            0, url, authority_of(url), kind, UrlState.QUEUED, held_by or "", detail, *place, False, 0, None
        )
        refusal = self._filter.refusal(known)
        return known._replace(state=UrlState.HELD, cause=refusal.hold, detail=refusal.detail) if refusal else known
