"""The small things, in TinyDB: a project's format version, settings and topic, and the user's preferences."""

import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Any, TypeVar

from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Document

from seekers_gui.core.errors import UserError
from seekers_gui.core.records import Topic
from seekers_gui.core.settings import FIELDS, JavaScript, Settings
from seekers_gui.store.files import replacing, retrying

_ONLY_ROW = 1
T = TypeVar("T")

_PREFERENCES = "preferences"
# A project that is older than a setting goes on as it did.
_BEFORE_THE_SETTING: dict[str, Any] = {"javascript": JavaScript.NEVER.value}


class AtomicStorage(Storage):
    """TinyDB's own storage rewrites its file in place, so that a kill can leave it unreadable."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, dict[str, Any]] | None:
        try:
            tables = json.loads(retrying(self._path.read_bytes).decode("utf-8-sig"))
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise UserError(f"{self._path} cannot be read ({error}); mend it or restore it from a backup.") from error
        if not isinstance(tables, dict) or not all(map(_is_table, tables.values())):
            raise UserError(f"{self._path} is not a file of Seekers; restore it from a backup.")
        return tables

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        with replacing(self._path) as draft:
            draft.write_text(json.dumps(data, indent=1, ensure_ascii=False), "utf-8", "backslashreplace")


def _is_table(table: object) -> bool:
    return isinstance(table, dict) and all(key.isdecimal() and isinstance(row, dict) for key, row in table.items())


class Config:
    """A project's file of settings. Each section is a table of one row, read from the disk on every call."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def section(self, name: str) -> dict[str, Any]:
        """Reads a section. Of the settings, it gives only those that this version knows."""
        if name != "settings":
            return dict(self._row(name))
        return _BEFORE_THE_SETTING | {key: value for key, value in self._row(name).items() if key in FIELDS}

    def write_section(self, name: str, values: dict[str, Any]) -> None:
        """What else the section holds is kept."""
        self._open().table(name).upsert(Document(values, doc_id=_ONLY_ROW))

    def settings(self) -> Settings:
        stored = self.section("settings")
        try:
            return Settings().changed(stored)
        except UserError as error:
            raise error.within(f"In {self.path}: ") from error

    def unknown_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self._row("settings").items() if name not in FIELDS}

    def write_settings(self, settings: Settings) -> None:
        self.write_section("settings", dataclasses.asdict(settings))

    def withheld(self) -> dict[str, Any]:
        """Settings that came with a packed project, and wait for the user's consent."""
        values = self.section("withheld").get("settings")
        return values if isinstance(values, dict) else {}

    def write_withheld(self, values: dict[str, Any]) -> None:
        self.write_section("withheld", {"settings": values})

    def topic(self) -> Topic:
        stored = {"renews_terms": False} | self.section("topic")
        defaults = dataclasses.asdict(Topic())
        return Topic(**{name: type(default)(stored.get(name, default)) for name, default in defaults.items()})

    def write_topic(self, topic: Topic) -> None:
        self.write_section("topic", dataclasses.asdict(topic))

    def _row(self, name: str) -> dict[str, Any]:
        return next(iter(self._open().table(name)), {})

    def _open(self) -> TinyDB:
        return TinyDB(self.path, storage=AtomicStorage)


class PreferenceFile:
    """The file of the user's preferences. They are conveniences, so a damaged or read-only file stops nothing."""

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
            self._config.write_section(_PREFERENCES, {name: value})

    def _read(self) -> dict[str, Any]:
        try:
            return self._config.section(_PREFERENCES)
        except UserError:
            return {}
