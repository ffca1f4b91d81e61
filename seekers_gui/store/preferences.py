"""What is remembered for the user across projects, in TinyDB."""

import contextlib
from pathlib import Path
from typing import Any, TypeVar

from seekers_gui.core.errors import UserError
from seekers_gui.store.config import Config

T = TypeVar("T")

_SECTION = "preferences"


class PreferenceFile:
    """These are conveniences, so a file that is damaged or cannot be written stops nothing."""

    def __init__(self, path: Path) -> None:
        self._config = Config(path)

    def get(self, name: str, default: T) -> T:
        value = self._read().get(name)
        return value if isinstance(value, type(default)) else default

    def put(self, name: str, value: object) -> None:
        with contextlib.suppress(OSError, UserError):
            self._config.path.parent.mkdir(parents=True, exist_ok=True)
            if not self._read():
                self._config.path.unlink(missing_ok=True)
            self._config.write_section(_SECTION, {name: value})

    def _read(self) -> dict[str, Any]:
        try:
            return self._config.section(_SECTION)
        except UserError:
            return {}
