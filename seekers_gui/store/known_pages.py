"""The list of relevant pages that the user holds back, to see how many of them the crawl finds by itself."""

from collections.abc import Iterable

from seekers_gui.core.audits import Whereabouts
from seekers_gui.store import erased
from seekers_gui.store.database import Database


def replace(db: Database, urls: Iterable[str]) -> None:
    kept = [url for url in urls if not erased.stand_in(db, url)]
    with db.transaction(durable=True):
        db.execute("DELETE FROM known_pages")
        db.execute_many("INSERT OR IGNORE INTO known_pages VALUES (?)", zip(kept))


def whereabouts(db: Database) -> dict[str, Whereabouts]:
    examples = {erased.key_of(source) for source in db.column("SELECT source FROM examples")}
    return {
        url: Whereabouts.GIVEN if erased.key_of(url) in examples else _find(db, url)
        for url in db.column("SELECT url FROM known_pages ORDER BY url")
    }


def _find(db: Database, url: str) -> Whereabouts:
    """Lists are careless of the scheme, of www and of a last slash. A copy of the page is as good as the page."""
    bare = erased.key_of(url).removeprefix("www.").removesuffix("/")
    spellings = [
        f"{start}{www}{bare}{end}" for start in ("http://", "https://") for www in ("", "www.") for end in ("", "/")
    ]
    given, relevant, fetched, seen = db.row(
        f"""SELECT max(t.depth = 0 OR t.pinned), max(o.relevant), count(p.id), count(*)
        FROM urls u JOIN urls t ON t.id = coalesce(u.redirect_id, u.id)
        LEFT JOIN pages p ON p.id = t.id LEFT JOIN judged o ON o.id = coalesce(p.duplicate_of, p.id)
        WHERE u.url IN (?{", ?" * len(spellings)})""",
        (url, *spellings),
    )
    tests = {
        Whereabouts.GIVEN: given,
        Whereabouts.IN_CORPUS: relevant,
        Whereabouts.LEFT_OUT: fetched,
        Whereabouts.NOT_FETCHED: seen,
    }
    return next((place for place, holds in tests.items() if holds), Whereabouts.NEVER_SEEN)
