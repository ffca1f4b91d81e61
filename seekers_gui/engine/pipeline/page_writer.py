"""The stages that discovery and refresh share: a page's row, its place among duplicates, and its links."""

from collections.abc import Callable, Sequence

from seekers_gui.core.documents import Link
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import LIFTED_BY_A_LINK, Rule, UrlState
from seekers_gui.core.urls import authority_of, host_of, site_of
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.learning.left_out import LeftOutThemes
from seekers_gui.engine.messages import Batch
from seekers_gui.engine.pipeline.duplicates import Duplicates, Match, usable_fingerprint
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.store import captures, fingerprints, history, links, pages, rules, urls
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, themes


class PageWriter:
    def __init__(self, db: Database, url_filter: UrlFilter, learner: Learner, settings: Callable[[], Settings]) -> None:
        self.duplicates = Duplicates(db)
        self._db = db
        self._filter = url_filter
        self._learner = learner
        self._settings = settings
        self._left_out = LeftOutThemes(db)

    def add_page(
        self, known: KnownUrl, page: ParsedPage, score: float, visit_id: int, capture_id: int, batch: Batch
    ) -> Match:
        document = page.document
        named = document.canonical and document.canonical != known.url
        canonical_id = self.add_urls(known, [Link(document.canonical)], batch)[0] if named else None
        row = pages.NewPage(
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
            opt_outs=" ".join(
                sorted({*document.opt_outs, *self._filter.opt_outs(known.url, document.tdm_reservation)})
            ),
            characters=page.characters,
            score=score,
            model_version=self._learner.version,
            canonical_id=canonical_id,
            rendered=page.response.rendered is not None,
            truncated=document.truncated,
        )
        pages.add(self._db, row, self._settings())
        captures.add_fast_text(self._db, capture_id, page.text)
        match = self.duplicates.place(known, page, canonical_id)
        if page.features and (member := self._left_out.among({known.id: page.features})):
            themes.add_newcomers(self._db, member)
        rules.apply(self._db, [known.id])
        return match

    def add_fingerprint(self, known: KnownUrl, page: ParsedPage, stale: bool | None) -> bytes | None:
        """Returns its text's hash, unless the text is no evidence of anything."""
        fingerprint = usable_fingerprint(page)
        exact, sketch = (fingerprint.exact, fingerprint.sketch) if fingerprint else (None, None)
        fingerprints.add(self._db, known.id, exact, sketch, page.phrases, stale)
        return exact

    def add_links(self, source: KnownUrl, page: ParsedPage, batch: Batch, held_by: Rule | None = None) -> list[int]:
        """With what the models read of them and of the page. Returns each link's target."""
        db, found = self._db, page.document.links
        targets = self.add_urls(source, found, batch, held_by)
        if page.unfollowed:
            self.add_urls(source, page.unfollowed, batch, Rule.NOFOLLOW)
        links.add_links(db, source.id, targets, [link.anchor for link in found])
        pairs = list(zip(targets, found, strict=True))
        if dates := [(target, link.modified) for target, link in pairs if link.modified]:
            history.save_sitemap_dates(db, dates)
        evidence.add(db, source.id, self._learner.space, page.features, page.link_features, targets, page.link_texts)
        batch.links += [(target, link.anchor, page.document.title) for target, link in pairs]
        return targets

    def add_urls(self, source: KnownUrl, found: Sequence[Link], batch: Batch, held_by: Rule | None = None) -> list[int]:
        """A new URL is judged first, and written once. Returns each link's target."""
        db, depth = self._db, source.depth + 1
        plain = [self._filter.traps.plain(link.url) for link in found]
        stored = urls.lookup(db, plain) if plain else {}
        kinds = {url: link.kind for url, link in zip(plain, found, strict=True) if url not in stored}
        new = urls.add_many(db, [self._judged(url, kind, source, held_by) for url, kind in kinds.items()])
        batch.new_urls += [known for known in new if known.state != UrlState.ERASED]
        for url_id, rule, known_depth in () if held_by else stored.values():
            if rule in LIFTED_BY_A_LINK:
                urls.release(db, url_id)
            nearer = known_depth > depth and urls.adopt(db, url_id, depth, source)
            if rule in LIFTED_BY_A_LINK or (nearer and rule):
                batch.urls_to_review.append(url_id)
        new_ids = {known.url: known.id for known in new}
        return [new_ids.get(url) or stored[url][0] for url in plain]

    def _judged(self, url: str, kind: str, source: KnownUrl, held_by: Rule | None) -> KnownUrl:
        place = source.depth + 1, source.id, source.seed_id
        known = KnownUrl(0, url, authority_of(url), kind, UrlState.QUEUED, held_by or "", "", *place, False, 0, None)
        refusal = self._filter.refusal(known)
        return known._replace(state=UrlState.HELD, rule=refusal.rule, detail=refusal.detail) if refusal else known
