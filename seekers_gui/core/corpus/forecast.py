"""How many relevant pages the next fetches will bring. docs/reference/audit.md gives the method and its record."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from seekers_gui.core.wording import counted

HORIZON = 1000
LEAST_VISITS = 200
"""Before this the model is still learning the topic, and the yield says little."""
MEMORY = 4000
"""No visit further back than this is read."""
TOO_EARLY = f"It is too early to tell what more crawling will bring; that takes {LEAST_VISITS} visits."

_Z = 1.96
_WINDOW_SHARE = 0.4
# Yield is taken to fall as a power of the number of visits. Before any evidence it is as likely to hold steady as to
# dry up; these are the exponent and its variance for each.
_COURSES = ((0.0, 0.0), (1.5, 1.0))
_LEAST_CHANCE = 0.1
# What no trend foretells, such as a rich site just found, as a standard deviation of the count's logarithm.
_SURPRISE = 0.4


@dataclass(frozen=True, slots=True)
class Forecast:
    """The relevant pages to expect from the next `HORIZON` fetches, with a 95% prediction interval."""

    expected: int
    low: int
    high: int
    recent_visits: int
    recent_relevant: int

    @property
    def sentence(self) -> str:
        return (
            f"The next {HORIZON:,} fetches should bring about {counted(self.expected, 'relevant page')} "
            f"(95% interval {self.low:,} to {self.high:,})."
        )

    @property
    def explanation(self) -> str:
        return f"The last {self.recent_visits:,} fetches brought {self.recent_relevant:,}, as the model judges them."


def obstacle_to_forecast(*, survey: int, follow_links: bool, queued: bool) -> str:
    """A forecast takes for granted that the crawl can go on as it has. Empty where it can."""
    if not follow_links:
        return "The crawl fetches your list and follows no link, so there is no forecast."
    if survey:
        return "A survey ends when each site has had its pages, so there is no forecast. The sites show what waits."
    return "" if queued else "No URL is left to fetch, so more crawling would bring nothing."


def forecast(latest: Sequence[bool], visits: int) -> Forecast | None:
    """`latest` says of the last visits, oldest first, whether each gave a page of the corpus; `visits` counts all."""
    if visits < LEAST_VISITS:
        return None
    window = min(int(_WINDOW_SHARE * visits), MEMORY // 2)
    found = sum(latest[-window:])
    # Half a page is added to each count, since finding none does not show that there are none.
    recent, earlier = found + 0.5, sum(latest[-2 * window : -window]) + 0.5
    middle = visits - window / 2
    distance, reach = math.log(middle / (middle - window)), math.log((visits + HORIZON / 2) / middle)
    expected, limits = 0.0, []
    for chance, decay, decay_variance in _courses(earlier, recent, distance):
        count = recent / window * sum(((visits + ahead) / middle) ** -decay for ahead in range(HORIZON))
        expected += chance * count
        if chance >= _LEAST_CHANCE:
            factor = math.exp(_Z * math.sqrt(1 / recent + 1 / (count + 1) + decay_variance * reach**2 + _SURPRISE**2))
            limits += [math.floor((count + 0.5) / factor - 0.5), math.ceil((count + 0.5) * factor - 0.5)]
    low, middling, high = (min(max(count, 0), HORIZON) for count in (min(limits), round(expected), max(limits)))
    return Forecast(middling, low, max(high, middling), window, found)


def _courses(earlier: float, recent: float, distance: float) -> Iterator[tuple[float, float, float]]:
    """Gives each course's chance, given two windows, and its exponent with a variance, drawn toward what they show."""
    seen, noise = max(math.log(earlier / recent) / distance, 0.0), (1 / earlier + 1 / recent) / distance**2
    likelihoods = [NormalDist(usual, math.sqrt(variance + noise)).pdf(seen) for usual, variance in _COURSES]
    for likelihood, (usual, variance) in zip(likelihoods, _COURSES, strict=True):
        trust = variance / (variance + noise)
        yield likelihood / sum(likelihoods), usual + trust * (seen - usual), trust * noise
