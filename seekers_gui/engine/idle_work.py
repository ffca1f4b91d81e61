"""The chores of the models, and those that use the time in which a polite crawl waits for its hosts."""

import asyncio
from collections.abc import Callable

from seekers_gui.engine.budget import Budget
from seekers_gui.engine.chores import TaskChore, Turn, Work
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.learning.terms import prepare_for_labels
from seekers_gui.engine.workers.pool import Pool

# A shorter crawl is over before anyone labels.
_BEFORE_LABELS = 10.0


def reading_openings(learner: Learner, pool: Pool, may_read: Callable[[], bool]) -> TaskChore:
    """Has the transformer read the likeliest pages."""

    def next_work(turn: Turn) -> Work | None:
        return learner.idle_work(pool) if _has_spare_workers(turn) and may_read() else None

    return TaskChore(next_work)


def preparing_for_labels(budget: Budget) -> TaskChore:
    """Loads, once, what the first label would otherwise wait for."""
    is_prepared = False

    def next_work(turn: Turn) -> Work | None:
        nonlocal is_prepared
        if is_prepared or not turn.waits_for_hosts or budget.seconds <= _BEFORE_LABELS:
            return None
        is_prepared = True
        return asyncio.to_thread(prepare_for_labels)

    return TaskChore(next_work)


def _has_spare_workers(turn: Turn) -> bool:
    return turn.waits_for_hosts or bool(turn.settings.cluster)
