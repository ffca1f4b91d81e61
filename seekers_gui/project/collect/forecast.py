"""When to stop: what the next fetches will bring, and how many of the pages that the user knows have been found."""

from pathlib import Path

from seekers_gui.core.corpus.audits import KnownPages
from seekers_gui.core.corpus.forecast import TOO_EARLY, Forecast, obstacle_to_forecast
from seekers_gui.core.errors import UserError
from seekers_gui.project.project import OpenProject
from seekers_gui.store import history
from seekers_gui.store.corpus import audits, figures


def next_fetches(project: OpenProject) -> Forecast | None:
    """Forecasts the next fetches. It returns None if `why_no_forecast` has the reason."""
    return None if _obstacle(project) else figures.next_fetches(project.db)


def why_no_forecast(project: OpenProject) -> str:
    return _obstacle(project) or TOO_EARLY


def _obstacle(project: OpenProject) -> str:
    settings, queued = project.settings(), history.has_frontier(project.db)
    return obstacle_to_forecast(survey=settings.survey, follow_links=settings.follow_links, queued=queued)


def hold_back(project: OpenProject, path: Path) -> list[str]:
    """Keeps the file's URLs as the known pages, in place of any earlier list. Returns what was passed over."""
    from seekers_gui.importers.url_lists import read_seed_file

    listed = read_seed_file(path)
    if not listed.urls:
        raise UserError(f"{path} has no web address; list one known page a line.")
    audits.replace_known_pages(project.db, listed.urls)
    return list(listed.problems)


def forget_known_pages(project: OpenProject) -> None:
    audits.replace_known_pages(project.db, ())


def known_pages_found(project: OpenProject) -> KnownPages | None:
    """How many of the user's known pages were found, or None if there is no such list."""
    with project.db.reading():
        whereabouts = audits.whereabouts(project.db)
    if not whereabouts:
        return None
    from seekers_gui.corpus.estimates import share_found  # SciPy takes a second to load.

    return share_found(whereabouts)
