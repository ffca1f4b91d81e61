"""The lines that a site repeats on nearly all its pages, which are left out where a text is shown or exported.

They follow from the set of stored pages, and not from the order of fetching. No stored text is changed.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from seekers_gui.core.corpus.line_hashes import hash_of_line, unpack_lines
from seekers_gui.core.documents import MainText
from seekers_gui.core.records import Page
from seekers_gui.store import captures, state
from seekers_gui.store.database import Database

_FEWEST_PAGES = 10
_LEAST_SHARE = 0.7
_SAMPLE = 100
# The hash of its text decides whether a page is in its site's sample.
_LOOSE_LINES = f"""SELECT t.loose_lines FROM (
        SELECT p.version_id FROM pages p CROSS JOIN fingerprints f ON f.id = p.id
        WHERE p.site = ? AND p.duplicate_of IS NULL AND p.flag = '' AND f.exact NOT NULL
        ORDER BY f.exact LIMIT {_SAMPLE}
    ) p {captures.WITH_TEXT} WHERE t.loose_lines NOT NULL"""
_HASH_BITS = 32


class RepeatedLines:
    """Finds each site's repeated lines once, and takes them out of texts.

    Through a snapshot's view, or with `keys` that were saved, it goes by the lines that were found then.
    """

    def __init__(self, db: Database, keys: Iterable[int] | None = None) -> None:
        self._db = db
        saved = state.get(db, "repeated_lines", None) if keys is None else keys
        self._is_frozen = saved is not None
        self._by_site: dict[int, set[int]] = {}
        for key in saved or ():
            site_hash, line_hash = divmod(key, 1 << _HASH_BITS)
            self._by_site.setdefault(site_hash, set()).add(line_hash)

    def of_site(self, site: str) -> set[int]:
        """Returns the hashes of the site's repeated lines."""
        site_hash = hash_of_line(site)
        if site_hash not in self._by_site and not self._is_frozen:
            sample = self._db.column(_LOOSE_LINES, (site,))
            counts = Counter(line for packed in sample for line in unpack_lines(packed))
            least = max(_FEWEST_PAGES, _LEAST_SHARE * len(sample))
            self._by_site[site_hash] = {line for line, count in counts.items() if count >= least}
        return self._by_site.get(site_hash, set())

    def keys(self, sites: Iterable[str]) -> list[int]:
        """Returns these sites' repeated lines as numbers to be saved. They hold neither a word nor a site's name."""
        return sorted(hash_of_line(site) << _HASH_BITS | line for site in sites for line in self.of_site(site))

    def removed_from(self, text: str, loose_lines: bytes | None, site: str) -> str:
        """Returns the text without the repeated lines, unless it has no others."""
        unwanted = unpack_lines(loose_lines) & self.of_site(site) if loose_lines else set()
        if not unwanted:
            return text
        return "\n".join(line for line in text.split("\n") if hash_of_line(line) not in unwanted) or text

    def text_of(self, page: Page) -> MainText | None:
        """Returns a page's text without the repeated lines, or None if the page was erased."""
        main = captures.main_text(self._db, page.capture_id)
        if main is None:
            return None
        loose_lines = captures.loose_lines(self._db, page.capture_id)
        return replace(main, text=self.removed_from(main.text, loose_lines, page.site))


def keys_of_all_sites(db: Database) -> list[int]:
    sites = db.column("SELECT site FROM pages GROUP BY site HAVING count(*) >= ?", (_FEWEST_PAGES,))
    return RepeatedLines(db).keys(sites)
