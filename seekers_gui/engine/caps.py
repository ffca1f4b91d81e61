"""Keeps the frontier and the disk within the user's caps. The least promising go first."""

import numpy as np

from seekers_gui.core.states import Rule
from seekers_gui.engine import working_set
from seekers_gui.engine.queues import Queues
from seekers_gui.frontier import selection
from seekers_gui.frontier.arrays import as_ids
from seekers_gui.store import pruning, url_ids, urls
from seekers_gui.store.database import Database

# Each cut goes this far below its cap, so that cuts are rare.
_KEPT = 0.95
_URLS_A_CHORE = 2000
_PAGES_A_CHORE = 200


class Caps:
    def __init__(self, db: Database, queues: Queues) -> None:
        self._db = db
        self._queues = queues

    def trim_frontier(self, now: float) -> None:
        queues, cap = self._queues, self._queues.gate.settings.max_frontier
        if not cap or queues.chores or (length := sum(queues.lengths())) <= cap:
            return
        slots = queues.frontier.queued()
        priorities = queues.frontier.priorities_of(slots)
        # Among equals, the URL that was found last goes first.
        order = np.lexsort((-slots, priorities))
        ids = queues.slots.ids_in(slots[order][priorities[order] < selection.SEEDS])
        if queues.shelved:
            every, merits = working_set.queued_by_merit(self._db, queues.frontier, now)
            worst_first = as_ids(every[np.argsort(merits, kind="stable")])
            ids = np.concatenate([worst_first[queues.slots.of_all(worst_first) == 0], ids])
        ids = ids[~np.isin(ids, url_ids.chosen_by_user(self._db, length))]
        queues.chores.add(self._hold, ids[: length - max(int(_KEPT * cap), 1)], _URLS_A_CHORE)

    def trim_disk(self) -> bool:
        """Returns whether the project is within its cap, or may yet be."""
        if self._queues.chores or self._is_within(1):
            return True
        spare = as_ids(pruning.spare_captures(self._db))
        self._queues.chores.add(self._drop_bodies, spare, _PAGES_A_CHORE)
        return bool(len(spare))

    def _hold(self, ids: list[int]) -> None:
        queues, cap = self._queues, str(self._queues.gate.settings.max_frontier)
        ids = [url_id for url_id in ids if url_id not in queues.leased]
        slots = queues.slots.of_all(ids)
        with self._db.transaction():
            for url_id in ids:
                urls.hold(self._db, url_id, Rule.FRONTIER_CAP, cap)
        queues.shelved = max(0, queues.shelved - int((slots == 0).sum()))
        queues.frontier.remove(slots[slots > 0])

    def _drop_bodies(self, capture_ids: list[int]) -> None:
        with self._db.transaction():
            for capture_id in capture_ids:
                if self._is_within(_KEPT):
                    return
                pruning.drop_body(self._db, capture_id)

    def _is_within(self, share: float) -> bool:
        cap = self._queues.gate.settings.disk_mb * 1_000_000
        return not cap or pruning.bytes_used(self._db) <= share * cap
