"""Gives a site's opt-outs to the pages that were fetched while its robots.txt or TDMRep file could not be read."""

import re
from collections.abc import Callable

from seekers_gui.core.settings import Settings
from seekers_gui.extract.directives import directives_of
from seekers_gui.store import captures, pages
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import Database

_RESERVATION_TAG = re.compile(rb"<meta\s[^<>]{0,200}tdm-reservation", re.IGNORECASE)


def add_late_opt_outs(
    db: Database, origin: str, opt_outs_of: Callable[[str, str], tuple[str, ...]], settings: Settings
) -> None:
    """Adds them to an origin's stored pages. `opt_outs_of` takes a URL and the reservation that its page states."""
    for page in pages.get_many(db, urls.fetched_from(db, origin)):
        recorded = set(page.opt_outs.split())
        if recorded.issuperset(opt_outs_of(page.url, "")):
            continue
        response = captures.response(db, page.capture_id)
        # A tag that reserved the rights would have been recorded, so one that is there gives them up.
        stated = "0" if _RESERVATION_TAG.search(response.body) else directives_of(response, {}).tdm_reservation
        if missing := set(opt_outs_of(page.url, stated)) - recorded:
            pages.set_directives(db, page, " ".join(sorted(recorded | missing)), page.flag, settings)
