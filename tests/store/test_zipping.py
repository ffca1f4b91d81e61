import io
import random
import zipfile

import pytest

from seekers_gui.store import zipping

BLOCK = 1000


def zipped(data, step):
    file = io.BytesIO()
    with zipping.QuickZipFile(file, "w") as archive, archive.open("member", "w") as member:
        for start in range(0, len(data), step):
            member.write(data[start : start + step])
    return file.getvalue()


@pytest.mark.parametrize("size", [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 50 * BLOCK, 50 * BLOCK + 7])
def test_a_member_is_read_back_whole_and_its_bytes_depend_on_nothing_else(monkeypatch, size):
    monkeypatch.setattr(zipping, "_BLOCK_BYTES", BLOCK)
    data = random.Random(size).randbytes(size).hex().encode()[:size]
    packed = zipped(data, 333)
    assert zipfile.ZipFile(io.BytesIO(packed)).read("member") == data
    assert packed.count(b"\0\0\xff\xff") == size // BLOCK
    monkeypatch.setattr(zipping, "_THREADS", 1)
    assert zipped(data, 7 * BLOCK) == packed
