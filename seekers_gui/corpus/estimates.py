"""What a coded sample says of the whole. docs/audit.md gives the methods and their record."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import signal, stats

from seekers_gui.core.audits import Estimate, Findings, Stratum, Tally

Chances = NDArray[np.float64]
"""The probability of each count from 0 up."""

_TAILS = (0.025, 0.975)
_JEFFREYS = 0.5
_GRID = (np.arange(200) + 0.5) / 200


def findings(tallies: Sequence[Tally]) -> Findings | None:
    """None if a stratum has pages, but none of them is in the sample."""
    if any(tally.pages and not tally.sampled for tally in tallies):
        return None
    corpus = next(tally for tally in tallies if tally.stratum == Stratum.CORPUS)
    others = [tally for tally in tallies if tally is not corpus]
    kept, kept_chances = _total(corpus), _chances(corpus)
    missed, missed_chances = sum(map(_total, others)), functools.reduce(signal.convolve, map(_chances, others))
    return Findings(
        tallies=list(tallies),
        precision=_estimate(kept / corpus.pages, _quantiles(kept_chances, _TAILS) / corpus.pages),
        left_out=_estimate(missed, _quantiles(missed_chances, _TAILS)),
        recall=_estimate(kept / (kept + missed), _share_limits(kept_chances, missed_chances))
        if kept + missed
        else None,
    )


def share(hits: int, trials: int) -> Estimate:
    """With Wilson's interval."""
    return _estimate(hits / trials, stats.binomtest(hits, trials).proportion_ci(method="wilson"))


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's. None where chance alone gives full agreement."""
    first, second = (sum(codes) / len(pairs) for codes in zip(*pairs, strict=True))
    by_chance = first * second + (1 - first) * (1 - second)
    observed = sum(one == other for one, other in pairs) / len(pairs)
    return None if by_chance == 1 else (observed - by_chance) / (1 - by_chance)


def _total(tally: Tally) -> float:
    return tally.pages * tally.relevant / tally.sampled if tally.pages else 0.0


def _chances(tally: Tally) -> Chances:
    """Of the stratum's number of relevant pages: those that were seen, and a beta-binomial count of the unseen."""
    unseen = tally.pages - tally.sampled
    shape = (tally.relevant + _JEFFREYS, tally.sampled - tally.relevant + _JEFFREYS)
    return np.concatenate([np.zeros(tally.relevant), stats.betabinom.pmf(np.arange(unseen + 1), unseen, *shape)])


def _quantiles(chances: Chances, levels: Sequence[float] | Chances) -> Chances:
    return np.searchsorted(np.cumsum(chances), levels).astype(np.float64)


def _share_limits(part: Chances, rest: Chances) -> Chances:
    """Pairs evenly spaced quantiles, which stand in for random draws and give the same answer every time."""
    parts, rests = _quantiles(part, _GRID)[:, None], _quantiles(rest, _GRID)[None, :]
    return np.asarray(np.quantile(parts / np.maximum(parts + rests, 1), _TAILS), np.float64)


def _estimate(value: float, limits: Sequence[float] | Chances) -> Estimate:
    """After a sample with no hit, or no miss, the limits would stop just short of the value."""
    return Estimate(value, min(float(limits[0]), value), max(float(limits[1]), value))
