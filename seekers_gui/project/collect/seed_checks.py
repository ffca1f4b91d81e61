"""Which seeds a crawl would refuse, as far as that shows without asking anyone. This must stay quick to import."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import Hold, UrlState
from seekers_gui.core.urls import host_of
from seekers_gui.frontier.scope import Scope
from seekers_gui.net.guard import Guard

# What one seed is, what several are, and the condition.
_WORDS = {
    Hold.PRIVATE: (
        "is a private address",
        "are private addresses",
        "you name the site under “Allowed private addresses” in the settings",
    ),
    Hold.PUBLISHER: (
        "is on a scholarly publisher's site",
        "are on scholarly publishers' sites",
        "you have leave, and name the site under “Allowed publishers” in the settings",
    ),
    Hold.PROTOCOL: (
        "has a protocol that is not in use",
        "have protocols that are not in use",
        "you add it under “Protocols” in the settings",
    ),
    Hold.DOMAIN: ("is on a blocked domain", "are on blocked domains", "you lift the block in the settings"),
}


@dataclass(frozen=True, slots=True)
class RefusedSeeds:
    """The seeds that one hold would keep back."""

    hold: Hold
    urls: list[str]

    @property
    def sentence(self) -> str:
        one, several, condition = _WORDS[self.hold]
        if len(self.urls) == 1:
            return f"The seed {self.urls[0]} {one}; it is fetched only if {condition}."
        return (
            f"{len(self.urls):,} of the seeds, such as {self.urls[0]}, {several}; they are fetched only if {condition}."
        )


def refused_seeds(urls: Iterable[str], settings: Settings) -> list[RefusedSeeds]:
    scope, refused = Scope(settings, (), lambda _: True), defaultdict[Hold, list[str]](list)
    guard = Guard(settings)
    for url in urls:
        seed = KnownUrl(0, url, "", LinkKind.PAGE, UrlState.QUEUED, "", "", 0, None, 0, False, 0, None)
        if refusal := scope.refusal(seed):
            refused[refusal.hold].append(url)
        elif not guard.permits(host_of(url), ""):
            refused[Hold.PRIVATE].append(url)
    return [RefusedSeeds(*group) for group in refused.items()]
