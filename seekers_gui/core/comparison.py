"""What a comparison of strategies found."""

from dataclasses import dataclass

MEASURES = {
    "crawl_and_stop": ("Crawl and stop", "Of the K pages visited, the share that are among the K best"),
    "with_threshold": ("With a threshold", "The share of all hot pages that have been visited"),
    "limited_buffer": ("Limited buffer", "The share of the buffer that holds hot pages"),
}


@dataclass(frozen=True, slots=True)
class StrategyResult:
    strategy: str
    at_stop: dict[str, float]
    """By measure."""
    curves: dict[str, list[float]]
    """By measure, after each of the comparison's `steps`."""
    seconds: float
    """On the virtual clock, until the stop."""


@dataclass(frozen=True, slots=True)
class Comparison:
    project: str
    visits: int
    hot: int
    stop: int
    buffer: int
    steps: list[int]
    results: list[StrategyResult]
    """The best by the threshold measure comes first."""
    notes: list[str]

    @property
    def summary(self) -> str:
        return (
            f"{self.visits:,} visits, of which {self.hot:,} gave hot pages. "
            f"The crawl stops after {self.stop:,}, and the buffer holds {self.buffer:,}."
        )
