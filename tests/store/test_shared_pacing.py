import platformdirs
import pytest

from seekers_gui.store.crawl.shared_pacing import Rest, SharedPacing

HOUR = Rest(4600.0, "http-429", "too many")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: tmp_path)


def test_the_longest_rest_outlasts_a_restart_and_then_ends():
    first = SharedPacing("a", 500.0, 1000.0)
    first.share_rest("host", HOUR, 1000.0)
    first.share_rest("host", HOUR._replace(until=1010.0), 1001.0)
    later = SharedPacing("b", 5.0, 2000.0)
    assert [later.rest_of("host", now) for now in (2000.0, 4601.0)] == [HOUR, None]


def test_a_rest_from_a_fast_clock_keeps_only_its_length():
    SharedPacing("a", 0.0, 1000.0).share_rest("host", HOUR, 1000.0)
    assert SharedPacing("b", 0.0, 100.0).rest_of("host", 100.0).until == 3700.0


def test_a_damaged_file_is_made_anew(tmp_path):
    (tmp_path / "pacing.sqlite").write_bytes(b"junk" * 2000)
    SharedPacing("a", 0.0, 1000.0).share_rest("host", HOUR, 1000.0)
    assert SharedPacing("b", 0.0, 1000.0).rest_of("host", 1000.0) == HOUR
