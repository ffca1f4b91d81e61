"""Which fetched pages to ask a language model about: those that its answer is likeliest to move.

Pages are sorted by their score and by the label of the link to them. How often the model moves each sort is learnt from
its answers. So criteria that the classifier cannot follow soon have the model read every likely page.
"""

from collections.abc import Mapping, Sequence

from seekers_gui.store.learning.llm import Candidate

WORTH_ASKING = 0.12
"""A page with a smaller chance of being moved is plain."""
PRESSING = 0.3

# The chances before any answer, for scores far below the cut-off, below it, above it and far above it.
_FIRST_CHANCES = {
    "relevant": (0.6, 0.6, 0.2, 0.15),
    "": (0.05, 0.35, 0.4, 0.3),
    "irrelevant": (0.02, 0.15, 0.6, 0.6),
    "outdated": (0.2, 0.4, 0.6, 0.6),
}
_WEIGHT_OF_FIRST_CHANCES = 4
# This share of even the plain pages is asked about, so that a wrong estimate is found out.
_SPOT_CHECKS = 0.03


def sort_of(page: Candidate) -> str:
    return f"{page.hint} {page.band}"


def chance_of_moving(page: Candidate, overturned: Mapping[str, tuple[int, int]]) -> float:
    asked, moved = overturned.get(sort_of(page), (0, 0))
    first = _FIRST_CHANCES[page.hint][page.band]
    chance = (moved + _WEIGHT_OF_FIRST_CHANCES * first) / (asked + _WEIGHT_OF_FIRST_CHANCES)
    if asked + 1 <= _SPOT_CHECKS * page.alike:
        return max(chance, WORTH_ASKING)
    return chance


def likeliest(pages: Sequence[Candidate], overturned: Mapping[str, tuple[int, int]], least: float) -> Candidate | None:
    """Returns the page that is likeliest to be moved, if its chance is at least this."""
    best = max(pages, key=lambda page: chance_of_moving(page, overturned), default=None)
    if best is None or chance_of_moving(best, overturned) < least:
        return None
    return best
