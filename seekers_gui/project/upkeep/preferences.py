"""The user's recent projects, saved filters and other habits."""

import contextlib
import dataclasses
import time
import traceback
from pathlib import Path

import platformdirs

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.store.config import PreferenceFile

_RECENT = 8
_LOG_BYTES = 1_000_000


class Preferences(PreferenceFile):
    """The user's own habits, which hold for all projects."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or platformdirs.user_config_path("seekers") / "preferences.json")

    def recent_projects(self) -> list[Path]:
        """The latest first, without those that have gone."""
        return [path for path in map(Path, self._recent()) if path.is_dir()]

    def note_project(self, path: Path) -> None:
        self.put("recent", list(dict.fromkeys([str(path), *self._recent()]))[:_RECENT])

    def filters(self) -> dict[str, PageFilter]:
        saved = {}
        for name, values in self.get("filters", dict[str, dict[str, object]]()).items():
            # It may come from another version of Seekers.
            with contextlib.suppress(TypeError):
                saved[name] = PageFilter(**values)  # type: ignore[arg-type]
        return saved

    def save_filter(self, name: str, choice: PageFilter | None) -> None:
        """Saves a filter under a name, or forgets it if it is None."""
        saved = self.filters() | {name: choice}
        self.put("filters", {key: dataclasses.asdict(value) for key, value in saved.items() if value})

    def _recent(self) -> list[str]:
        return [str(name) for name in self.get("recent", list[str]())]


def log_problem(error: BaseException) -> None:
    """A window that was started from a menu has nowhere else to write."""
    with contextlib.suppress(OSError):
        path = platformdirs.user_log_path("seekers", ensure_exists=True) / "window.log"
        is_full = path.exists() and path.stat().st_size > _LOG_BYTES
        with path.open("w" if is_full else "a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {''.join(traceback.format_exception(error))}")
