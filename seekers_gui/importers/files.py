"""Opening users' files, which are only ever read, and telling them what is wrong with one."""

from pathlib import Path

from seekers_gui.core.documents import Fault, UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.extract import limits

_REMEDIES: dict[Fault | None, str] = {
    Fault.SCANNED: "run it through text recognition (OCR), or paste its text",
    Fault.ENCRYPTED: "save a copy without the password or protection",
    Fault.DAMAGED: "download or save it again",
    Fault.TOO_LARGE: "split it into smaller files",
    Fault.OLD_OFFICE: "save it as DOCX, XLSX or PDF",
    Fault.PACKING: "unpack it and add the folder",
    Fault.EMPTY: "check that it was saved in full",
}


class FileError(UnreadableError):
    """A user's file cannot be read. The message names the cause and the remedy."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


def unopened(error: OSError) -> FileError:
    remedy = "close it in other programs, and check that you may read it"
    return FileError(f"it could not be opened ({error.strerror})", remedy)


def too_large(most: int) -> UnreadableError:
    return UnreadableError(f"it is too large (over {most // limits.MEGABYTE} MB)", Fault.TOO_LARGE)


def read_bytes(path: Path, most: int) -> bytes:
    try:
        if path.is_dir():
            raise UnreadableError("it is a folder")
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise unopened(error) from error
    if len(data) > most:
        raise too_large(most)
    return data


def require(path: Path) -> None:
    try:
        path.stat()
    except PermissionError:
        return  # Reading it will say so.
    except (OSError, ValueError) as error:
        raise UserError(f"There is no file or folder {shown(path)}; check the name and the place.") from error


def shown(path: Path | str) -> str:
    """A name that can be printed and stored, even where the file system's bytes are not valid text."""
    return "".join(one if one.isprintable() or (one.isspace() and one > "\x7f") else "\ufffd" for one in str(path))


def problem(source: str, cause: UnreadableError, remedy: str = "save it as PDF, DOCX or plain text") -> str:
    """One sentence with the file, the cause and the remedy. `remedy` serves where the cause has none of its own."""
    remedy = cause.remedy if isinstance(cause, FileError) else _REMEDIES.get(cause.fault, remedy)
    return f"{source} was not read: {cause}; {remedy}."
