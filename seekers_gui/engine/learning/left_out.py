"""Recognises the pages of themes that the user has left out, so that their rules take later pages too."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

from seekers_gui.core.corpus.themes import Member
from seekers_gui.core.events import Report
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, themes

if TYPE_CHECKING:
    from seekers_gui.engine.learning.themes import ThemeMatcher

_BATCH = 2000


class LeftOutThemes:
    """Tests pages against the themes that a rule leaves out. It follows the store, so a crawl needs no command."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._matcher: ThemeMatcher | None = None
        self._made_for: tuple[list[int], int] = ([], 0)

    def among(self, features: Mapping[int, bytes]) -> dict[int, Member]:
        """The pages among these that belong to such a theme, each as a member of it."""
        db = self._db
        if not (ruled := themes.ruled(db)):
            return {}
        if self._matcher is None or self._made_for != (ruled, themes.next_id(db)):
            from seekers_gui.engine.learning.themes import ThemeMatcher

            with db.reading():
                members = {
                    one: member
                    for one, member in themes.corpus_members(db).items()
                    if member and member.fit is not None
                }
                read = functools.partial(evidence.page_features, db)
                self._matcher = ThemeMatcher(read, members | themes.ruled_members(db), ruled)
                self._made_for = ruled, themes.next_id(db)
        return {page_id: Member(theme, None) for page_id, theme in self._matcher.matches(features).items()}


def find_left_out(db: Database, report: Report) -> None:
    """Gives each theme that a rule leaves out the fetched pages that belong to it, whatever they score."""
    left_out, ids = LeftOutThemes(db), themes.unplaced(db)
    for start in range(0, len(ids), _BATCH):
        report("Looking for more pages of the theme", start, len(ids))
        if found := left_out.among(evidence.page_features(db, ids[start : start + _BATCH])):
            with db.transaction():
                themes.add_members(db, found)
