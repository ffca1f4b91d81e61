"""A project as one file: a ZIP archive of its settings and its database."""

import dataclasses
import os
import shutil
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.privacy import shareable_settings
from seekers_gui.core.settings import Settings, needing_consent
from seekers_gui.store import migrations
from seekers_gui.store.config import Config
from seekers_gui.store.database import DamagedError, Database
from seekers_gui.store.files import drafting, rename, replacing
from seekers_gui.store.folder import CONFIG, DATABASE, Folder, check_format
from seekers_gui.store.privacy import remove_private
from seekers_gui.store.zipping import QuickZipFile

_CHUNK = 4 << 20
_MOST_CONFIG_BYTES = 16 << 20


def pack(folder: Folder, out: Path, report: Report) -> None:
    with replacing(out) as draft, drafting(out.parent) as scratch:
        scratch.mkdir()
        config, database = Config(scratch / CONFIG), scratch / DATABASE
        report("Copying the project", 0, 0)
        _copy_without_private(folder.db, database)
        config.write_section("project", folder.config.section("project"))
        config.write_section("settings", shareable_settings(dataclasses.asdict(folder.config.settings())))
        config.write_topic(folder.config.topic())
        with QuickZipFile(draft, "w") as archive:
            archive.write(config.path, CONFIG)
            with database.open("rb") as source, archive.open(DATABASE, "w", force_zip64=True) as target:
                _copy(source, target, database.stat().st_size, "Packing", report)


def _copy_without_private(db: Database, path: Path) -> None:
    """Copies twice, since only a fresh copy lacks the bytes of rows that were changed or deleted."""
    rough = path.with_suffix(".rough")
    db.copy_to(rough)
    with closing(Database(rough)) as copy:
        with copy.transaction():
            remove_private(copy)
        copy.copy_to(path)
    rough.unlink()


def unpack(packed: Path, path: Path, report: Report) -> None:
    """Reads two members by their names, so no name in the archive decides where anything is written."""
    try:
        with zipfile.ZipFile(packed) as archive, Folder.claim(path) as folder:
            config = Config(folder.path / f"{CONFIG}.packed")
            size = archive.getinfo(DATABASE).file_size
            if archive.getinfo(CONFIG).file_size > _MOST_CONFIG_BYTES:
                raise zipfile.BadZipFile
            config.path.write_bytes(archive.read(CONFIG))
            stated = check_format(config, packed)
            if size > shutil.disk_usage(path).free:
                raise UserError(f"The project needs {size / 1e6:,.0f} MB; free some space, or choose another disk.")
            with archive.open(DATABASE) as source, folder.db.path.open("wb") as target:
                _copy(source, target, size, "Unpacking", report)
                target.flush()
                os.fsync(target.fileno())
            report("Checking the project", 0, 0)
            if not migrations.is_genuine(folder.db, stated):
                raise zipfile.BadZipFile
            migrations.migrate(folder.db, config, stated, report)
            folder.db.execute("PRAGMA journal_mode = WAL")
            folder.db.execute("DELETE FROM commands")
            _withhold(config)
            rename(config.path, folder.config.path)
    except (
        zipfile.BadZipFile,
        DamagedError,
        KeyError,
        EOFError,
        zlib.error,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise UserError(
            f"{packed} is damaged, altered, or no packed project; ask for it to be packed again."
        ) from error
    except OSError as error:
        raise UserError(
            f"{packed} cannot be unpacked ({error.strerror}); check the path and the free space."
        ) from error


def _withhold(config: Config) -> None:
    theirs, usual = config.settings(), Settings()
    config.write_withheld(withheld := needing_consent(theirs))
    # Nobody should crawl under a colleague's name.
    config.write_settings(theirs.changed({name: getattr(usual, name) for name in (*withheld, "contact")}))


def _copy(source: IO[bytes], target: IO[bytes], size: int, doing: str, report: Report) -> None:
    done = 0
    while chunk := source.read(_CHUNK):
        done += target.write(chunk)
        report(doing, done >> 20, size >> 20)
