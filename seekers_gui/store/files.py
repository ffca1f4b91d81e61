"""Writing a file so that it is whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seekers_gui.core.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft beside `path`, which takes its place if the block ends well."""
    draft = path.parent / f".{os.urandom(6).hex()}.part"
    try:
        if not path.parent.is_dir():
            raise UserError(f"The folder {path.parent} does not exist; make it, or choose another place.")
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(
            f"{path} cannot be written ({error.strerror}); check that there is space, that you may write there, "
            "and that no other program has it open."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
