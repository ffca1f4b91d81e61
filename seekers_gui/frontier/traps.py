"""All the trap detectors behind one door, with the user's releases."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.states import WarningKind
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier import shapes
from seekers_gui.frontier.aliases import IdleParameters, Mirrors
from seekers_gui.frontier.repetition import Repetition
from seekers_gui.frontier.staleness import Staleness

_WINDOW = 200
_DOMINANT_PAGES = 100
_POOR_YIELD = 0.02


@dataclass(frozen=True, slots=True)
class Sighting:
    """A fetched page, as the detectors see it."""

    known: KnownUrl
    exact: bytes | None
    """Its text's hash; None where the text is no evidence."""
    stale: bool | None
    original_url: str
    relevant: bool


class Traps:
    def __init__(self, is_known: Callable[[str], bool]) -> None:
        self.released: set[str] = set()
        self.blocked: set[str] = set()
        self.staleness = Staleness()
        self._is_known = is_known
        self._repetition = Repetition()
        self._parameters = IdleParameters()
        self._mirrors = Mirrors()
        self._recent: deque[str] = deque()
        self._recent_pages = Counter[str]()
        self._pages = Counter[str]()
        self._relevant = Counter[str]()
        self._dominant: dict[str, Alarm] = {}

    def observe(self, seen: Sighting) -> list[Alarm]:
        """Returns the alarms that this page sets off."""
        alarms = self._watch_dominance(seen)
        if seen.stale is not None:
            alarms += self._repetition.observe(seen.known, seen.stale)
        if seen.exact is not None:
            alarms += self._parameters.observe(seen.known.url, seen.exact)
            alarms += self._mirrors.observe(seen.known.url, seen.original_url)
        return alarms

    def lifted_by(self, seen: Sighting) -> list[Alarm]:
        """The alarms that this page shows to have been false."""
        return self._repetition.redeem_source(seen.known, self.blocked) if seen.stale is False else []

    def has_stale_source(self, known: KnownUrl) -> bool:
        return self._repetition.is_stale(known.parent_id)

    def alarm_for(self, known: KnownUrl) -> Alarm | None:
        """The alarm that holds a URL. Releasing one frees its URLs from all the others."""
        if known.depth == 0 or known.pinned:
            return None
        twin = self._mirrors.twin(known.url)
        alarms = [twin[1]] if twin and self._is_known(twin[0]) else []
        alarms += filter(None, [shapes.trap_on_sight(known.url)])
        alarms += self._repetition.alarms_for(known)
        return None if any(alarm.pattern in self.released for alarm in alarms) else next(iter(alarms), None)

    def plain(self, url: str) -> str:
        return self._parameters.plain(url, self.released)

    def demoted_sites(self) -> set[str]:
        return {
            site for site, alarm in self._dominant.items() if alarm.pattern not in self.released and self._is_poor(site)
        }

    def _watch_dominance(self, seen: Sighting) -> list[Alarm]:
        site = site_of(host_of(seen.known.url))
        self._pages[site] += 1
        self._relevant[site] += seen.relevant
        self._recent.append(site)
        self._recent_pages[site] += 1
        if len(self._recent) > _WINDOW:
            self._recent_pages[self._recent.popleft()] -= 1
        if site in self._dominant or self._recent_pages[site] < _DOMINANT_PAGES or not self._is_poor(site):
            return []
        self._dominant[site] = Alarm(
            WarningKind.DOMINANT_SITE,
            f"{site}: many pages, few relevant",
            site,
            f"It gave {self._recent_pages[site]} of the last {len(self._recent)} pages, "
            f"and {self._relevant[site]} of its {self._pages[site]} pages were relevant.",
            "Its URLs rank lower. None is held.",
            (seen.known.url,),
        )
        return [self._dominant[site]]

    def _is_poor(self, site: str) -> bool:
        return self._relevant[site] <= _POOR_YIELD * self._pages[site]
