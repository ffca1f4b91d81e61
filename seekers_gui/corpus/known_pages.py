"""The share found of the pages that the user holds back."""

from collections import Counter

from seekers_gui.core.audits import KnownPages, Whereabouts
from seekers_gui.store import known_pages
from seekers_gui.store.database import Database


def found_in(db: Database) -> KnownPages | None:
    """None without a list."""
    whereabouts = known_pages.whereabouts(db)
    if not whereabouts:
        return None
    from seekers_gui.corpus.estimates import share  # SciPy takes a second to load.

    counts = Counter(whereabouts.values())
    found, held_back = counts[Whereabouts.IN_CORPUS], len(whereabouts) - counts[Whereabouts.GIVEN]
    return KnownPages(whereabouts, held_back, found, share(found, held_back) if held_back else None)
