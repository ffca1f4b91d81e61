"""ZIP files, read in memory under a cap. Nothing is ever unpacked to disk."""

import io
import struct
import zipfile
import zlib

from seekers_gui.core.documents import Fault, UnreadableError
from seekers_gui.extract import limits

_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
_ENCRYPTED = 0x1


class Archive:
    """A ZIP file in memory, of which only so many bytes may be unpacked."""

    def __init__(self, data: bytes, budget: int) -> None:
        """`budget` is the number of bytes that all reads together may unpack."""
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE as error:
            raise UnreadableError("the file is damaged", Fault.DAMAGED) from error
        self.names = [info.filename for info in self._zip.infolist() if not info.filename.endswith("/")]
        if len(self.names) > limits.ZIP_MEMBERS:
            raise UnreadableError(
                f"the archive is too large: it holds more than {limits.ZIP_MEMBERS:,} files", Fault.TOO_LARGE
            )
        self.budget = budget

    def size_of(self, name: str) -> int:
        """Returns a member's size as the archive states it."""
        return self._zip.getinfo(name).file_size

    def read(self, name: str) -> bytes:
        """Unpacks a member. It returns no bytes if there is no such member."""
        try:
            info = self._zip.getinfo(name)
        except KeyError:
            return b""
        if info.flag_bits & _ENCRYPTED:
            raise UnreadableError("the file is encrypted", Fault.ENCRYPTED)
        # zipfile puts no bound on one step of bzip2 or LZMA.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("the file is packed by an unusual method", Fault.PACKING)
        if info.file_size > self.budget:
            raise UnreadableError("the file is too large when unpacked", Fault.TOO_LARGE)
        self.budget -= info.file_size
        try:
            with self._zip.open(info) as member:
                return member.read(info.file_size + 1)
        except _DAMAGE as error:
            raise UnreadableError("the file is damaged", Fault.DAMAGED) from error
