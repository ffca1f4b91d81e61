"""What a comparison of strategies found."""

from dataclasses import dataclass

MEASURES = {
    "crawl_and_stop": ("Crawl and stop", "Of the K pages visited, the share that are among the K best"),
    "with_threshold": ("With a threshold", "The share of all hot pages that have been visited"),
    "limited_buffer": ("Limited buffer", "The share of the buffer that holds hot pages"),
}
PARTITION_MODES = ("firewall", "crossover", "exchange")


@dataclass(frozen=True, slots=True)
class PartitionResult:
    """How several crawlers fare that have shared out the sites beforehand."""

    mode: str
    crawlers: int
    overlap: float
    """Visits that repeat another crawler's, for each URL visited."""
    coverage: float
    quality: float
    communication: float
    """URLs sent to another crawler, for each visit."""

    @property
    def cells(self) -> tuple[str, ...]:
        return f"{self.overlap:.2f}", f"{self.coverage:.0%}", f"{self.quality:.0%}", f"{self.communication:.1f}"


@dataclass(frozen=True, slots=True)
class StrategyResult:
    """How one strategy has done in a replayed crawl."""

    strategy: str
    at_stop: dict[str, float]
    """By measure."""
    curves: dict[str, list[float]]
    """By measure, after each of the comparison's `steps`."""
    seconds: float
    """On the virtual clock, until the stop."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """The results of several strategies on one project's pages, with the conditions of the replay."""

    project: str
    visits: int
    hot: int
    stop: int
    buffer: int
    steps: list[int]
    results: list[StrategyResult]
    """The best by the threshold measure comes first."""
    notes: list[str]
    partitions: list[PartitionResult]
    """Empty unless several crawlers were asked for."""

    @property
    def summary(self) -> str:
        return (
            f"{self.visits:,} visits, of which {self.hot:,} gave hot pages. "
            f"The crawl stops after {self.stop:,}, and the buffer holds {self.buffer:,}."
        )
