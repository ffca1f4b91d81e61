import gzip
import io
import random

import pytest

from seekers_gui.importers import warcs
from seekers_gui.importers.warcs import WarcDamage
from tests.support.archive import packed, warc_record


def read(data):
    found = list(warcs.records_in(io.BytesIO(data), lambda *_: True))
    whole = [one for one in found if not isinstance(one, WarcDamage)]
    return {one.header("WARC-Target-URI"): one.block.partition(b"\r\n\r\n")[2] for one in whole}, len(found) - len(
        whole
    )


def bodies_of(draw):
    sizes = (0, 10, 3000, 65_400, 65_536, 200_000)
    return {f"http://a.example/{number}": draw.randbytes(draw.choice(sizes)) for number in range(6)}


@pytest.mark.parametrize("pack", [b"".join, packed, lambda records: gzip.compress(b"".join(records))])
def test_every_record_is_read_whole(pack):
    for seed in range(5):
        bodies = bodies_of(random.Random(seed)) | {"http://a.example/zeros": bytes(500_000)}
        assert read(pack([warc_record(*one) for one in bodies.items()])) == (bodies, 0)


def test_a_wrong_byte_costs_its_own_record_alone_and_is_told():
    for seed in range(60):
        draw = random.Random(seed)
        bodies = bodies_of(draw)
        members = [bytearray(packed([warc_record(*one)])) for one in bodies.items()]
        victim = draw.randrange(len(members))
        # The bytes 4 to 9 of a gzip member are only a time and a system's name.
        members[victim][draw.choice([0, 1, draw.randrange(10, len(members[victim])), -5])] ^= 0xFF
        del bodies[f"http://a.example/{victim}"]
        assert read(b"".join(members)) == (bodies, 1), seed


@pytest.mark.parametrize("pack", [b"".join, packed])
def test_a_cut_record_is_never_taken_for_whole(pack):
    for seed in range(20):
        draw = random.Random(seed)
        bodies = bodies_of(draw)
        parts = [pack([warc_record(*one)]) for one in bodies.items()]
        victim = draw.randrange(len(parts))
        parts[victim] = parts[victim][: draw.randrange(12, len(parts[victim]) - 8)]
        del bodies[f"http://a.example/{victim}"]
        assert read(b"".join(parts)) == (bodies, 1), seed


@pytest.mark.parametrize("length", ["5", "999999999999", "-1", "many"])
def test_a_wrong_length_costs_one_record(length):
    records = [
        warc_record("http://a.example/1", "one", Content_Length=length),
        warc_record("http://a.example/2", "two"),
    ]
    assert read(b"".join(records)) == read(packed(records)) == ({"http://a.example/2": b"two"}, 1)
