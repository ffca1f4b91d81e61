"""When to retrain, and how far the crawl may run ahead of what it has learnt."""

_FEW_RIVALS = 32


def retrain_due(pages_at_last_training: int, pages_now: int) -> bool:
    """Whether the crawl has grown by a fifth, or later by a third. That keeps the cost of training a page level."""
    step = pages_at_last_training // (5 if pages_at_last_training < 1000 else 3)
    return pages_now - pages_at_last_training >= max(10, step)


def lookahead(pages_fetched: int, rivals: int = 0) -> int:
    """How many pages may be under way or unscored at once.

    `rivals` are the free hosts that are about as promising as the best. If they are many, haste costs little.
    """
    return min(4 + max(pages_fetched // 25, min(rivals - _FEW_RIVALS, pages_fetched // 2)), 1000)
