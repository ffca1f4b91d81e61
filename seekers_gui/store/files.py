"""Writing a file so that it is whole or absent, and clearing up the drafts of processes that were killed."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock

from seekers_gui.core.errors import UserError
from seekers_gui.store.database import WriteError

T = TypeVar("T")

_PAUSES = (0.01,) * 20 + (0.1,) * 20 if sys.platform == "win32" else ()


def retrying(action: Callable[[], T]) -> T:
    """Windows renames nothing that a virus scanner or another reader has open, and opens nothing while renaming it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def rename(source: Path, target: Path) -> None:
    retrying(lambda: source.replace(target))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft beside `path`, which takes its place if the block ends well."""
    try:
        if not path.parent.is_dir():
            raise UserError(f"The folder {path.parent} does not exist; make it, or choose another place.")
        with drafting(path.parent) as draft:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            rename(draft, path)
    except OSError as error:
        raise WriteError(
            f"{path} cannot be written ({error.strerror}); check that there is space, that you may write there, "
            "and that no other program has it open."
        ) from error


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yields a free name for a file or a folder, which is removed at the end, or after a kill by the next `sweep`."""
    sweep()
    draft = folder.absolute() / f"seekers-{os.urandom(6).hex()}.part"
    note = _notes() / f"{draft.stem}.path"
    with ExitStack() as stack:
        # A cache that takes no writes must not stop an export.
        with suppress(OSError):
            stack.enter_context(_holding(note))
            note.write_bytes(os.fsencode(draft))
        stack.callback(remove, draft)
        yield draft


def sweep() -> None:
    for note in _notes().glob("*.path"):
        # The lock's timeout, which means that the draft is in use, is an OSError too.
        with suppress(OSError), _holding(note):
            draft = Path(os.fsdecode(note.read_bytes()))
            if draft.name == f"{note.stem}.part":
                remove(draft)


def remove(path: Path) -> None:
    """A file or a folder, as far as that can be done."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _holding(note: Path) -> Iterator[None]:
    lock = note.with_suffix(".lock")
    with ExitStack() as stack:
        held = FileLock(lock).acquire(timeout=0)
        stack.callback(remove, lock)
        stack.enter_context(held)
        stack.callback(remove, note)
        yield


def _notes() -> Path:
    return platformdirs.user_cache_path("seekers") / "drafts"
