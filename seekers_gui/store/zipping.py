"""Writing large ZIP archives quickly."""

import os
import zipfile
import zlib
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, Literal

# Each block starts without a history, which at this size costs a thousandth. The cores do not change the bytes.
_BLOCK_BYTES = 1 << 20
_THREADS = min(os.cpu_count() or 1, 8)


class QuickZipFile(zipfile.ZipFile):
    """A ZIP archive to write, whose members are deflated at the quickest level and on several cores."""

    def __init__(self, file: Path | IO[bytes], mode: Literal["w"], **options: Any) -> None:
        self._threads = ThreadPoolExecutor(_THREADS)
        options["compression"] = zipfile.ZIP_DEFLATED
        super().__init__(file, mode, **options)

    def open(
        self, name: str | zipfile.ZipInfo, mode: Literal["r", "w"] = "r", pwd: bytes | None = None, **options: Any
    ) -> IO[bytes]:
        member = super().open(name, mode, pwd, **options)
        # zipfile has no public way to be given a compressor.
        if getattr(member, "_compressor", None):
            vars(member)["_compressor"] = _Deflater(self._threads)
        return member

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._threads.shutdown(wait=False)


class _Deflater:
    """Deflates blocks side by side. Each ends on a whole byte without being the last, so they form one stream."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self._threads = threads
        self._rest = bytearray()
        self._under_way: deque[Future[bytes]] = deque()

    def compress(self, data: bytes) -> bytes:
        self._rest += data
        while len(self._rest) >= _BLOCK_BYTES:
            self._under_way.append(self._threads.submit(_deflated, self._rest[:_BLOCK_BYTES], zlib.Z_SYNC_FLUSH))
            del self._rest[:_BLOCK_BYTES]
        return self._collect(len(self._under_way) - 2 * _THREADS)

    def flush(self) -> bytes:
        return self._collect(len(self._under_way)) + _deflated(self._rest, zlib.Z_FINISH)

    def _collect(self, blocks: int) -> bytes:
        return b"".join([self._under_way.popleft().result() for _ in range(blocks)])


def _deflated(block: bytearray, ending: int) -> bytes:
    deflater = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=-zlib.MAX_WBITS)
    return deflater.compress(block) + deflater.flush(ending)
