"""What the latest visits brought, as pages are judged now."""

from seekers_gui.core import forecast
from seekers_gui.store.database import Database
from seekers_gui.store.pages import IN_CORPUS


def next_fetches(db: Database) -> forecast.Forecast | None:
    """None while there have been too few visits to tell."""
    with db.reading():
        newest_first = db.column(
            f"""SELECT EXISTS (SELECT 1 FROM judged p WHERE p.visit_id = v.id AND {IN_CORPUS})
            FROM visits v WHERE v.counted ORDER BY v.id DESC LIMIT {forecast.MEMORY}"""
        )
        return forecast.forecast(newest_first[::-1], db.value("SELECT count(*) FROM visits WHERE counted"))
