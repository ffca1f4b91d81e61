import hashlib
import socket

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.net import hub
from tests.support.web import Reply

FILES = {"tokenizer.json": b"{}", "onnx/model.onnx": b"weights" * 100}
ENGLISH = "The heron stands in the shallows and waits for the fish that swim by, which it takes with a sudden stab. "
GERMAN = (
    "Der Reiher steht im flachen Wasser und wartet auf Fische, die er mit einem raschen Stoß seines Schnabels fängt. "
)


@pytest.fixture
def site(web, tmp_path, monkeypatch):
    site = web.site(address="127.0.0.1")
    files = tuple(hub.ModelFile(path, len(body), hashlib.sha256(body).hexdigest()) for path, body in FILES.items())
    monkeypatch.setitem(hub.RELEASES, "tiny/model", hub.Release("v1", files))
    monkeypatch.setattr(hub.platformdirs, "user_cache_dir", lambda name: str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", site.url("/"))
    monkeypatch.setenv("no_proxy", "*")
    for path, body in FILES.items():
        site.route(f"/tiny/model/resolve/v1/{path}", Reply(status=302, headers={"Location": f"/files/{path}"}))
        site.route(f"/files/{path}", Reply(body=body))
    return site


def download():
    return hub.download_model("tiny/model", lambda done, total: None)


def test_a_model_is_downloaded_once_with_progress(site):
    assert hub.cached_model("tiny/model") is None
    steps = []
    folder = hub.download_model("tiny/model", lambda done, total: steps.append((done, total)))
    assert {path: (folder / path).read_bytes() for path in FILES} == FILES
    assert steps == [(2, 702), (702, 702)]
    assert hub.cached_model("tiny/model") == download() == folder
    assert len(site.paths) == 4


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(body=b"WEIGHTS" * 100), "damaged"), (Reply(status=503), "answered 503")]
)
def test_a_failed_download_leaves_no_model_and_can_be_taken_up_again(site, tmp_path, reply, cause):
    site.route("/files/onnx/model.onnx", reply)
    with pytest.raises(UserError, match=cause):
        download()
    assert hub.cached_model("tiny/model") is None
    assert [path.name for path in tmp_path.rglob("*.*")] == ["tokenizer.json"]
    site.route("/files/onnx/model.onnx", Reply(body=FILES["onnx/model.onnx"]))
    assert download() == hub.cached_model("tiny/model")
    assert site.paths.count("/files/tokenizer.json") == 1


def test_an_unreachable_hub_is_reported_with_the_remedy(site, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UserError, match=r"cannot be reached.*embedding_folder"):
            download()


def test_a_cache_that_cannot_be_written_is_named(site, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(UserError, match="cannot be written"):
        download()


def test_an_unknown_model_is_refused():
    assert hub.cached_model("../elsewhere") is None
    with pytest.raises(UserError, match="no model"):
        hub.download_model("../elsewhere", lambda done, total: None)


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        ([], hub.DEFAULT_MODEL),
        ([ENGLISH * 3] * 4 + [GERMAN * 3], hub.DEFAULT_MODEL),
        (["Syllabus\nHomework\nOffice hours\n" * 20], hub.DEFAULT_MODEL),
        ([ENGLISH * 3, GERMAN * 3], hub.MULTILINGUAL_MODEL),
        (["サギは浅瀬で魚を待つ。"], hub.MULTILINGUAL_MODEL),
    ],
)
def test_the_examples_choose_the_model(texts, model):
    assert hub.choose_model(texts) == model
