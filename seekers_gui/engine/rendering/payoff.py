"""Learns where rendering adds nothing."""

from collections import Counter

from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier.traps.shapes import template

TRIES_A_TEMPLATE = 5
TRIES_A_SITE = 15
RETRY_EVERY = 20


class Payoff:
    """Counts where rendering has gained nothing. One page that gained is enough to go on rendering its like."""

    def __init__(self) -> None:
        self._gained: set[str] = set()
        self._fruitless = Counter[str]()
        self._skipped = Counter[str]()

    def is_worth_trying(self, url: str) -> bool:
        for group, tries in _groups(url):
            if group not in self._gained and self._fruitless[group] >= tries:
                self._skipped[group] += 1
                return self._skipped[group] % RETRY_EVERY == 0
        return True

    def note(self, url: str, *, gained: bool) -> None:
        groups = [group for group, _ in _groups(url)]
        (self._gained if gained else self._fruitless).update(groups)


def folder_of(url: str) -> str:
    """Names the pages that are likely to be built alike. The last part of a path is mostly a page's own name."""
    folder = template(url).rstrip("/").rpartition("/")[0]
    return f"{folder or template(url)}/*"


def _groups(url: str) -> list[tuple[str, int]]:
    return [(folder_of(url), TRIES_A_TEMPLATE), (site_of(host_of(url)), TRIES_A_SITE)]
