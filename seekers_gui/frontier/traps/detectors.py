"""All the trap detectors together, with the user's releases."""

from collections.abc import Callable
from dataclasses import dataclass

from seekers_gui.core import variants
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier.traps import shapes
from seekers_gui.frontier.traps.aliases import IdleParameters, MirroredFolders, Mirrors
from seekers_gui.frontier.traps.dominance import Dominance
from seekers_gui.frontier.traps.novelty import Staleness
from seekers_gui.frontier.traps.repetition import Repetition
from seekers_gui.frontier.traps.waste import Waste


@dataclass(frozen=True, slots=True)
class Sighting:
    """A fetched page, as the detectors see it."""

    known: KnownUrl
    exact: bytes | None
    """Its text's hash; None where the text is no evidence."""
    stale: bool | None
    original_url: str


class Detectors:
    """Says which alarm holds a URL, by what all the detectors have seen."""

    def __init__(
        self,
        is_known: Callable[[str], bool],
        yield_of: Callable[[str], tuple[int, int]],
        is_needless: Callable[[str, KnownUrl], bool] = lambda *_: False,
    ) -> None:
        """`is_needless` says whether a URL's twin in another folder makes it needless."""
        self.released: set[str] = set()
        self.blocked: set[str] = set()
        self._decided: set[str] = set()
        self.staleness = Staleness()
        self.dominance = Dominance(yield_of)
        self.waste = Waste()
        self.folders = MirroredFolders()
        self._is_known = is_known
        self._is_needless = is_needless
        self._repetition = Repetition()
        self._parameters = IdleParameters()
        self._mirrors = Mirrors()

    def decide(self, released: set[str], blocked: set[str]) -> None:
        self.released, self.blocked, self._decided = released, blocked, released | blocked

    def recall(self, seen: Sighting, phrases: bytes) -> None:
        """Takes a page of an earlier run. Call `dominance.recount` after the last."""
        site = site_of(host_of(seen.known.url))
        self.staleness.novelty.is_stale(site, phrases)
        self.dominance.observe(site, seen.known.url, relevant=False)
        self.observe(seen)
        self.lifted_by(seen)

    def observe(self, seen: Sighting) -> list[Alarm]:
        """Returns the alarms that this page sets off."""
        alarms = []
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
        if self._is_variant(known.url):
            alarms.append(shapes.variant_alarm(known.url))
        alarms += self._repetition.alarms_for(known)
        alarms += (alarm for url, alarm in self.folders.twins(known.url) if self._is_needless(url, known))
        if known.kind == LinkKind.PAGE:
            alarms += self.waste.alarms_for(known.url, self._decided)
        return None if any(alarm.pattern in self.released for alarm in alarms) else next(iter(alarms), None)

    def _is_variant(self, url: str) -> bool:
        plain = variants.without_revision_number(url)
        return variants.is_variant_on_sight(url) or (plain != url and self._is_known(plain))

    def patterns(self) -> set[str]:
        """The patterns of all alarms that the pages seen so far have set off."""
        detectors = (self._repetition, self._parameters, self._mirrors, self.folders, self.waste)
        return {pattern for detector in detectors for pattern in detector.patterns()}

    def plain(self, url: str) -> str:
        return self._parameters.plain(url, self.released)

    def demoted_sites(self) -> dict[str, Alarm]:
        return {alarm.site: alarm for alarm in self.dominance.alarms() if alarm.pattern not in self.released}
