"""When to retrain, and how far the crawl may run ahead of what it has learnt."""


def retrain_due(pages_at_last_training: int, pages_now: int) -> bool:
    """After growth by a fifth, and later by a third, so that the cost of training for each page stays level."""
    step = pages_at_last_training // (5 if pages_at_last_training < 1000 else 3)
    return pages_now - pages_at_last_training >= max(10, step)


def lookahead(pages_fetched: int) -> int:
    """How many pages may be under way or unscored at once."""
    return min(4 + pages_fetched // 25, 1000)
