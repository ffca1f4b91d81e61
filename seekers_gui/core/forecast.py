"""How many relevant pages the next fetches will bring. docs/audit.md gives the method and its record."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

HORIZON = 1000
LEAST_VISITS = 200
"""Before this the model is still learning the topic, and the yield says little."""
MEMORY = 4000
"""No visit further back than this is read."""

_Z = 1.96
_DECAY = 0.7
_LEAST_DRIFT = 0.25
_DRIFT = 0.4


@dataclass(frozen=True, slots=True)
class Forecast:
    """Of the next `HORIZON` fetches, with a 95% prediction interval."""

    expected: int
    low: int
    high: int
    recent_visits: int
    recent_relevant: int

    @property
    def sentence(self) -> str:
        return (
            f"The next {HORIZON:,} fetches should bring about {self.expected:,} relevant pages "
            f"(95% interval {self.low:,} to {self.high:,})."
        )


def forecast(latest: Sequence[bool], visits: int) -> Forecast | None:
    """`latest` says of the last visits, oldest first, whether each gave a page of the corpus; `visits` counts all."""
    if visits < LEAST_VISITS:
        return None
    window = min(max(visits // 3, LEAST_VISITS // 2), MEMORY // 2)
    recent = sum(latest[-window:])
    # Yield falls roughly as a power of the number of visits, so distances are measured in its logarithm.
    reach = math.log((visits + HORIZON / 2) / (visits - window / 2))
    expected = HORIZON * (recent + 0.5) / window * math.exp(-_DECAY * reach)
    spread = _Z * math.sqrt(1 / (recent + 0.5) + 1 / (expected + 0.5) + _LEAST_DRIFT**2 + (_DRIFT * reach) ** 2)
    low, high = math.floor(expected / math.exp(spread)), math.ceil(expected * math.exp(spread))
    return Forecast(round(expected), low, min(high, HORIZON), window, recent)
