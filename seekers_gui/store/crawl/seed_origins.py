"""How each seed was found."""

import time
from collections.abc import Mapping

from seekers_gui.core.sites import SeedOrigin
from seekers_gui.store.database import Database


def add(db: Database, origins: Mapping[str, SeedOrigin]) -> None:
    """Records the origins of these seeds, by URL. A seed that is added again keeps its first origin."""
    now = time.time()
    db.execute_many(
        "INSERT OR IGNORE INTO seed_origins SELECT id, ?, ?, ? FROM urls WHERE url = ? AND state != 'erased'",
        ((origin.how, origin.query, now, url) for url, origin in origins.items()),
    )


def every(db: Database) -> dict[int, tuple[SeedOrigin, float]]:
    """Each seed's origin and the time when it was added, by its id. Seeds of an earlier release have none."""
    rows = db.rows("SELECT url_id, how, query, added_at FROM seed_origins")
    return {url_id: (SeedOrigin(how, query), added_at) for url_id, how, query, added_at in rows}


def queries(db: Database) -> set[str]:
    """The queries that have given seeds."""
    return set(db.column("SELECT DISTINCT query FROM seed_origins WHERE query != ''"))
