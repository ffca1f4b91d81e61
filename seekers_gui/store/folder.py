"""A project's folder: its files, its format version and its locks."""

import functools
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.store import backup, files, migrations
from seekers_gui.store.config import Config
from seekers_gui.store.database import DamagedError, Database, MovedError, WriteError
from seekers_gui.store.migrations import FORMAT

PACKED = ".seekers"

CONFIG = "project.json"
DATABASE = "crawl.sqlite"
_LOCKS = ".locks"
_UNFINISHED = ".unfinished"
# Windows' paths have up to 259 characters, of which the names inside a project take up to 35.
_LONGEST_WINDOWS_PATH = 220


class Folder:
    """A project's folder, with its database, its settings and its locks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = Config(path / CONFIG)
        self.db = Database(path / DATABASE)
        self.db.before_durable_commit = functools.partial(backup.save_work, self.db)
        self.log_path = path / "seekers.log"
        self.saved_work = path / backup.FOLDER / backup.WORK
        self.saved_annotations = path / backup.FOLDER / backup.ANNOTATIONS
        self.saved_config = Config(path / backup.FOLDER / CONFIG)
        # A crawl has one of these two empty files. A full disk still lets them be renamed and deleted.
        self._running, self._waiting = path / _LOCKS / "running", path / _LOCKS / "waiting"

    @classmethod
    def open(cls, path: Path, report: Report = no_report) -> "Folder":
        """A project of an earlier format is migrated first."""
        folder = cls(path.absolute())
        if path.suffix.lower() == PACKED and path.is_file():
            raise UserError(f"{path} is a packed project.", hint="`seekers unpack` makes a project's folder of it")
        folder.check_is_project()
        files.sweep()
        stated = folder._stated_format()
        if not folder.db.path.is_file():
            raise DamagedError(folder.db.path, "is missing")
        # In this order, so that no connection is made to a file that another process is about to replace.
        if stated < FORMAT or migrations.draft_of(folder.db).exists() or folder.db.format() != FORMAT:
            folder._migrate(report)
        backup.save_file(folder.config.path)
        # An earlier format's copy has no file of annotations, so an upgrade also leads here.
        if not (folder.saved_work.exists() and folder.saved_annotations.exists()):
            backup.save_all(folder.db)
        return folder

    def check_is_project(self) -> None:
        if (self.path / _UNFINISHED).exists():
            raise UserError(f"The making of {self.path} was not finished; create, unpack or repair into it again.")
        if not (self.config.path.is_file() or self.db.path.is_file()):
            problem = "is not a Seekers project" if self.path.exists() else "does not exist"
            raise UserError(f"{self.path} {problem}; check the path.", hint="`seekers new` makes a project")

    def _stated_format(self) -> int:
        """A file that a power cut has emptied is put back. Any other may be the user's own edit, and is left alone."""
        path = self.config.path
        with suppress(OSError):
            if not path.read_bytes().strip(b"\0 \r\n"):
                saved = self.saved_config.path.read_bytes()
                with files.replacing(path) as draft:
                    draft.write_bytes(saved)
        try:
            self.config.section("project")["format"]
        except (UserError, KeyError) as error:
            cause = f" ({error.__cause__})" if error.__cause__ else ""
            raise DamagedError(path, f"cannot be read{cause}" if path.exists() else "is missing") from error
        return check_format(self.config, self.path)

    def _migrate(self, report: Report) -> None:
        self.db.close()
        report(migrations.DOING, 0, 0)
        try:
            with self._lock("migration"), closing(self.db):
                migrations.migrate(self.db, self.config, self.db.format(), report)
        except OSError as error:
            raise UserError(
                f"{self.path} was made by an earlier Seekers, and cannot be upgraded where it is ({error.strerror}); "
                "close it in other programs, or copy it to a folder that you can write to."
            ) from error

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator["Folder"]:
        """Yields a new folder to fill. It is a project only once the block has ended well."""
        with cls.claim(path) as folder:
            folder.db.create(migrations.schema_of(FORMAT))
            yield folder
            folder.config.write_section("project", {"format": FORMAT, "created_at": time.time()})

    @classmethod
    @contextmanager
    def claim(cls, path: Path) -> Iterator["Folder"]:
        """Yields a folder with an empty file for the database, and leaves nothing behind if the block fails."""
        check_free(path)
        existed, folder = path.exists(), cls(path.absolute())
        with ExitStack() as stack:
            try:
                path.mkdir(parents=True, exist_ok=True)
                (path / _UNFINISHED).touch()
                stack.enter_context(folder._lock("making").acquire(timeout=0))
                for left in path.iterdir():
                    if left.name not in (_LOCKS, _UNFINISHED):
                        files.remove(left)
                folder.db.path.touch(exist_ok=False)
            except OSError as error:
                cause = error.strerror or "another Seekers is making it"
                raise UserError(f"{path} cannot be made ({cause}); choose another folder.", "folder") from error
            try:
                with closing(folder.db):
                    yield folder
            except BaseException:
                stack.close()
                files.remove(path)
                if existed:
                    path.mkdir(exist_ok=True)
                raise
            backup.save_file(folder.config.path)
            (path / _UNFINISHED).unlink()

    @contextmanager
    def crawl_lock(self) -> Iterator[None]:
        """Held for the length of a crawl. The system frees it when the process dies."""
        if self.db.obstacle:
            raise WriteError(self.db.obstacle)
        with ExitStack() as stack:
            try:
                # One who sees the lock taken also finds the file by which to stop the crawl.
                with self._lock("look"):
                    stack.enter_context(self._lock("crawl").acquire(timeout=0.5))
                    self._waiting.unlink(missing_ok=True)
                    self._running.touch()
            except Timeout:
                running = f"A crawl is already running in {self.path}; stop it first, or let it go on."
                raise UserError(running) from None
            except OSError as error:
                raise self.unwritable(error) from error
            yield

    def is_crawling(self) -> bool:
        try:
            with self._lock("look"), self._lock("crawl").acquire(timeout=0):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    @contextmanager
    def waiting_for_room(self) -> Iterator[None]:
        """Tells other processes that the crawl waits, while the database takes no write and so cannot."""
        with suppress(OSError):
            self._running.replace(self._waiting)
        try:
            yield
        finally:
            with suppress(OSError):
                self._waiting.replace(self._running)

    def is_waiting_for_room(self) -> bool:
        return self._waiting.exists() and self.is_crawling()

    def ask_to_stop(self) -> None:
        """Reaches the crawl where no command can be stored."""
        try:
            for sign in (self._running, self._waiting, self._running):  # It may be renamed meanwhile.
                sign.unlink(missing_ok=True)
        except OSError as error:
            raise self.unwritable(error) from error

    def must_stop(self) -> bool:
        """Whether the crawl was told to stop. It is quick. Raises if the folder has gone from its place."""
        self.check_in_place()
        return not (self._running.exists() or self._waiting.exists())

    def training_lock(self) -> FileLock:
        """Whoever holds it trains the models and writes the scores. A crawl holds it throughout."""
        return self._lock("training")

    @contextmanager
    def config_lock(self) -> Iterator[None]:
        """Held while the settings or the topic are read, changed and written."""
        try:
            held = self._lock("config").acquire()
        except OSError as error:
            raise self.unwritable(error) from error
        with held:
            try:
                yield
            finally:
                backup.save_file(self.config.path)

    def _lock(self, name: str) -> FileLock:
        # A lock would make the folder again, at its old place.
        self.check_in_place()
        return FileLock(self.path / _LOCKS / name)

    def check_in_place(self) -> None:
        if not self.path.is_dir():
            raise MovedError(self.path)

    def unwritable(self, error: OSError) -> WriteError:
        return WriteError(
            f"{self.path} cannot be written to ({error.strerror}); free some space, or copy the project to a folder "
            "that you can write to."
        )


def check_format(config: Config, source: Path) -> int:
    version = config.section("project").get("format")
    if not isinstance(version, int):
        raise UserError(f"{source} names no format version; restore it from a backup.")
    if version > FORMAT:
        raise UserError(f"{source} was made by a newer Seekers (format {version}); update Seekers to open it.")
    return version


def needs_upgrade(path: Path) -> bool:
    """Whether it is a project of an earlier format, which takes a while to open."""
    try:
        return check_format(Config(path / CONFIG), path) < FORMAT
    except UserError:
        return False  # Opening it says what is wrong.


def check_free(path: Path) -> None:
    """Raises unless a new project can go there without touching anything of the user's."""
    if sys.platform == "win32" and len(str(path.absolute())) > _LONGEST_WINDOWS_PATH:
        raise UserError(
            f"The path {path.absolute()} is too long for Windows; choose one of up to {_LONGEST_WINDOWS_PATH} letters.",
            "folder",
        )
    try:
        own = (CONFIG, DATABASE, _LOCKS, _UNFINISHED, backup.FOLDER)
        if (path / _UNFINISHED).exists() and all(
            left.name.startswith(own) or left.match("seekers-*.part") for left in path.iterdir()
        ):
            return
        if (path / CONFIG).exists():
            raise UserError(f"{path} already holds a project; open it, or choose another folder.", "folder")
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise UserError(f"{path} is in use; choose a new or an empty folder.", "folder")
    except OSError as error:
        raise UserError(f"{path} cannot be used ({error.strerror}); choose another folder.", "folder") from error
