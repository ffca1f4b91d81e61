"""Finds the sites that take much of a crawl and give little."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

from seekers_gui.core.patterns import Pattern
from seekers_gui.core.records import Alarm
from seekers_gui.core.states import WarningKind

_WINDOW = 200
_DOMINANT_PAGES = 100
_POOR_YIELD = 0.02


@dataclass(slots=True)
class _DominantSite:
    sample: str
    window: int
    pages: int
    relevant: int


class Dominance:
    """Watches each site's share of the latest pages.

    Yields come from the store, so that labels and retrains count alike in a run and after a restart.
    """

    def __init__(self, yield_of: Callable[[str], tuple[int, int]]) -> None:
        """`yield_of` counts a site's stored pages, and the relevant ones among them."""
        self._yield_of = yield_of
        self._recent: deque[str] = deque()
        self._recent_pages = Counter[str]()
        self._dominant: dict[str, _DominantSite] = {}

    def observe(self, site: str, url: str, relevant: bool) -> None:
        """Counts a page, once it is stored."""
        self._recent.append(site)
        self._recent_pages[site] += 1
        if len(self._recent) > _WINDOW:
            self._recent_pages[self._recent.popleft()] -= 1
        if dominant := self._dominant.get(site):
            dominant.pages += 1
            dominant.relevant += relevant
        elif self._recent_pages[site] >= _DOMINANT_PAGES:
            self._dominant[site] = _DominantSite(url, len(self._recent), *self._yield_of(site))

    def recount(self) -> None:
        """Reads the yields again, after pages have been judged anew."""
        for site, dominant in self._dominant.items():
            dominant.pages, dominant.relevant = self._yield_of(site)

    def alarms(self) -> list[Alarm]:
        return [
            Alarm(
                WarningKind.DOMINANT_SITE,
                Pattern.DOMINANT_SITE.of(site),
                site,
                f"It gave {_DOMINANT_PAGES} of {one.window} pages in a row, "
                f"and {one.relevant} of its {one.pages} pages were relevant.",
                "Its URLs rank lower. None is held.",
                (one.sample,),
            )
            for site, one in self._dominant.items()
            if one.relevant <= _POOR_YIELD * one.pages
        ]
