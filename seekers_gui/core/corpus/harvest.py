"""The harvest rate: the share of the pages fetched last that are in the corpus now."""

_POOR_RATE = 0.1
_SHORTEST_WINDOW = 50
_LONGEST_WINDOW = 1000


def harvest_window(fetched: int) -> int:
    """Returns how many of the latest pages the rate is taken over: about a twentieth of those fetched."""
    return min(max(round(fetched // 20, -2), _SHORTEST_WINDOW), _LONGEST_WINDOW)


def is_poor_harvest(rate: float, fetched: int) -> bool:
    """Tells whether the user should be advised to steer. The first few pages are too few to judge by."""
    return fetched >= _SHORTEST_WINDOW and rate < _POOR_RATE
