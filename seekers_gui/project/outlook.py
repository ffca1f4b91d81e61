"""When to stop: what the next fetches will bring, and how many of the pages that the user knows have been found."""

from seekers_gui.core.forecast import Forecast
from seekers_gui.project.project import Project
from seekers_gui.store import yields


def next_fetches(project: Project) -> Forecast | None:
    """None while there have been too few visits to tell."""
    return yields.next_fetches(project.db)
