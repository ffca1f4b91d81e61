"""Draws an audit's sample: at random, within three strata."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

from seekers_gui.core.audits import Stratum

T = TypeVar("T")

_SHARES = {Stratum.CORPUS: 0.45, Stratum.NEAR: 0.25, Stratum.FAR: 0.3}
_NEAR_SHARE = 0.2


def stratify(corpus: Sequence[T], left_out: Sequence[T]) -> dict[Stratum, Sequence[T]]:
    """`left_out` has the best score first. Most of the relevant pages among them are there, so they get more looks."""
    near = math.ceil(_NEAR_SHARE * len(left_out))
    return {Stratum.CORPUS: corpus, Stratum.NEAR: left_out[:near], Stratum.FAR: left_out[near:]}


def draw(strata: Mapping[Stratum, Sequence[T]], size: int, chance: random.Random) -> list[tuple[Stratum, T]]:
    """In random order, so that a page's place says nothing of its stratum."""
    quotas = _quotas({stratum: len(pages) for stratum, pages in strata.items()}, size)
    sample = [(stratum, page) for stratum, quota in quotas.items() for page in chance.sample(strata[stratum], quota)]
    chance.shuffle(sample)
    return sample


def _quotas(pages: Mapping[Stratum, int], size: int) -> dict[Stratum, int]:
    """What a small stratum cannot use goes to the others."""
    quotas = dict.fromkeys(pages, 0)
    for _ in range(min(size, sum(pages.values()))):
        with_room = (stratum for stratum in pages if quotas[stratum] < pages[stratum])
        quotas[min(with_room, key=lambda stratum: quotas[stratum] / _SHARES[stratum])] += 1
    return quotas
