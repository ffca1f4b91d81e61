"""Keeps the writers who were erased out of the pages that come later."""

import functools
from dataclasses import replace

from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import LinkText, PageText
from seekers_gui.core.documents import Flag
from seekers_gui.core.threads import thread_text
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.core.writers import ERASED_NAME, names_in, renamed, without_writers
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.extract.fingerprints import fingerprint
from seekers_gui.store import captures, erased
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence


def without_erased_writers(db: Database, featuriser: Featuriser, url: str, page: ParsedPage) -> ParsedPage:
    """Returns a page without their posts and names. If it had any, the response's body is dropped too."""
    site, document = site_of(host_of(url)), page.document
    if not erased.has_writers(db, site):
        return page
    is_erased = functools.partial(erased.is_writer, db, site)
    names = names_in(document.part.posts if document.part else (), is_erased)
    names.update(filter(is_erased, {link.anchor for link in (*document.links, *page.unfollowed)}))
    bodiless = replace(page, response=replace(page.response, body=b"", rendered=None))
    if not names:
        # Mailboxes and feeds hold posts too, but are not read for them.
        return bodiless if document.flag == Flag.RAW_MAIL or document.is_index else page

    erasing = dict.fromkeys(names, ERASED_NAME)
    part = document.part and without_writers(document.part, names)
    if part and document.part and document.part.posts:
        text = thread_text(part.posts)
    else:
        text = renamed(captures.unpack_text(page.text), erasing)
    links = tuple(link for link in document.links if link.anchor not in names)
    title, headline = renamed(document.title, erasing), renamed(document.headline, erasing)
    author = "" if document.author in names else document.author
    return replace(
        bodiless,
        document=replace(document, title=title, headline=headline, author=author, part=part, links=links),
        unfollowed=tuple(link for link in page.unfollowed if link.anchor not in names),
        text=captures.pack_text(text),
        comments=page.comments and captures.pack_text(renamed(captures.unpack_text(page.comments), erasing)),
        characters=len(text),
        fingerprint=fingerprint(text),
        features=page.features and featuriser.page(PageText(url, title, text, language=document.language)),
        link_features=featuriser.links([LinkText(link.url, link.anchor) for link in links]),
        link_texts=evidence.pack_links(links),
    )
