"""An open project. The other modules here take one and do something with it."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Command, Report, no_report
from seekers_gui.core.records import Counts
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import Status
from seekers_gui.store import pages, salvage, state
from seekers_gui.store.crawl import stats
from seekers_gui.store.database import DamagedError, MovedError, WriteError
from seekers_gui.store.folder import Folder, needs_upgrade
from seekers_gui.store.learning import llm, models

if TYPE_CHECKING:
    from seekers_gui.engine.workers.pool import Workers

__all__ = ["DamagedError", "OpenProject", "needs_upgrade"]


class OpenProject:
    """A project that has been opened. Any thread may use it, and other processes may have it open too."""

    def __init__(self, path: Path, report: Report = no_report) -> None:
        """`report` hears of a migration, and may raise to cancel it."""
        self.folder = Folder.open(path, report)
        self.db = self.folder.db
        self.path = self.folder.path
        self.name = self.path.resolve().name
        self._resources = ExitStack()
        self._resources.callback(self.db.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        """Damaged data can fail in any way, so an error that nobody expected has the file checked."""
        self.close()
        if isinstance(error, Exception) and not isinstance(error, UserError | OSError):
            if not self.path.is_dir():
                raise MovedError(self.path) from error
            if salvage.is_damaged(self.db.path):
                raise DamagedError(self.db.path) from error

    def close(self) -> None:
        self._resources.close()

    @functools.cached_property
    def workers(self) -> "Workers":
        from seekers_gui.engine.workers.pool import Workers

        return self._resources.enter_context(Workers())

    def is_crawling(self) -> bool:
        """Whether a crawl is running, in any process."""
        return self.folder.is_crawling()

    def tell_crawl(self, command: Command, arguments: Sequence[int | str] = ()) -> None:
        """Tells a running crawl, and has idle queues ranked anew. A crawl that starts later reads everything."""
        if not self.is_crawling():
            # The decision itself is stored, and a disk that takes no more would not take new queues either.
            with suppress(WriteError):
                stats.note_decision(self.db)
            return
        if command == Command.STOP and self.folder.is_waiting_for_room():
            # So small a write may still fit, but the crawl could not take it out again.
            self.folder.ask_to_stop()
        try:
            with self.db.transaction():
                state.send(self.db, command, arguments)
                stats.note_decision(self.db)
        except WriteError:
            if command != Command.STOP:
                raise
            self.folder.ask_to_stop()

    def counts(self) -> Counts:
        return pages.counts(self.db)

    def cutoff(self) -> float:
        return models.cutoff(self.db)

    def settings(self) -> Settings:
        return self.folder.config.settings()

    def change_settings(self, values: Mapping[str, object]) -> Settings:
        """Takes effect at once, also on a running crawl."""
        with self.folder.config_lock():
            # Going from the stored values lets a change mend a setting that was mistyped in the file.
            settings = Settings().changed(self.folder.config.section("settings") | dict(values))
            self.folder.config.write_settings(settings)
            if withheld := self.folder.config.withheld():
                self.folder.config.write_withheld({name: withheld[name] for name in withheld.keys() - values.keys()})
            with self.db.transaction():
                pages.apply_exclusions(self.db, settings)
                if any(name.startswith("llm_") for name in values):
                    llm.set_trouble(self.db, Status())
                if model := models.latest(self.db):
                    models.set_cutoff(self.db, model.cutoff, settings.cutoff_shift)
        self.tell_crawl(Command.SETTINGS, list(values))
        return settings

    def move_cutoff(self, cutoff: float) -> None:
        """Kept as a shift from the model's own cut-off, so that it carries over to later models."""
        model = models.latest(self.db)
        chosen = model.cutoff if model else 0.5
        room = 1 - chosen if cutoff > chosen else chosen
        self.change_settings({"cutoff_shift": max(-1.0, min(1.0, (cutoff - chosen) / room)) if room else 0.0})
