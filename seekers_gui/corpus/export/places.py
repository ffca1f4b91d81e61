"""Where an export may go, and putting it there whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seekers_gui.core.errors import UserError
from seekers_gui.store.files import drafting, rename
from seekers_gui.store.folder import Folder


def check_place(out: Path, project: Folder, *, is_folder: bool = False) -> None:
    """Raises before any long work is done."""
    try:
        if not out.parent.is_dir():
            raise UserError(f"The folder {out.parent} does not exist; make it, or choose another place.", "out")
        if _belongs_to(project, out):
            raise UserError(f"{out} is one of the project's own names; choose another name.", "out")
        if is_folder and os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
            raise UserError(f"{out} is in use; choose a new or an empty folder.", "out")
        # The draft takes the folder's place, which would leave the user's shell in one that is gone.
        if is_folder and out.resolve() == Path.cwd():
            raise UserError("An export cannot fill the folder that you are in; name a new folder.", "out")
        if not is_folder and out.exists() and not out.is_file():
            raise UserError(f"{out} is a folder or a device; choose another name for the file.", "out")
    except OSError as error:
        raise _unwritable(out, error) from error
    except ValueError as error:
        raise UserError(f"{out} is no name that a file can have; choose another name.", "out") from error


@contextmanager
def making_folder(path: Path) -> Iterator[Path]:
    """Yields a draft beside `path`, which takes its place if the block ends well. `path` is absent or empty."""
    place = path.resolve()
    try:
        with drafting(place.parent) as draft:
            draft.mkdir()
            yield draft
            if place.is_dir():
                place.rmdir()
            rename(draft, place)
    except OSError as error:
        raise _unwritable(path, error) from error


def _belongs_to(project: Folder, out: Path) -> bool:
    inside, place = project.path.resolve(), out.resolve()
    if not place.is_relative_to(inside):
        return False
    first = next(iter(place.relative_to(inside).parts), ".").lower()
    return first.startswith((".", project.db.path.name, project.config.path.name, project.log_path.name))


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(
        f"{path} cannot be written ({error.strerror}); check that there is space and that you may write there.", "out"
    )
