import asyncio
import hashlib
import socket

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.net import hub
from tests.support.web import Reply

FILES = {"tokenizer.json": b"{}", "onnx/model.onnx": bytes(range(100)) * 7}
WEIGHTS = FILES["onnx/model.onnx"]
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
    monkeypatch.setattr(hub, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(hub, "RANGE_BYTES", 200)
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
    assert not list(tmp_path.rglob("*.onnx"))
    site.route("/files/onnx/model.onnx", Reply(body=FILES["onnx/model.onnx"]))
    assert download() == hub.cached_model("tiny/model")
    assert site.paths.count("/files/tokenizer.json") == 1


def in_ranges(site, faults):
    """`faults` replaces the replies with these numbers. Returns the list of the starts that are asked for."""
    starts = []

    def answer(request):
        first, last = map(int, request.headers["range"].removeprefix("bytes=").split("-"))
        starts.append(first)
        return faults.get(len(starts)) or Reply(WEIGHTS[first : last + 1], status=206)

    site.route("/files/onnx/model.onnx", answer)
    return starts


def test_passing_trouble_is_retried_from_where_it_struck(site):
    broken = Reply(raw=b"HTTP/1.1 206 Partial\r\nContent-Length: 200\r\n\r\nshort")
    starts = in_ranges(site, {1: Reply(status=503), 3: broken, 5: Reply(status=403)})
    assert (download() / "onnx/model.onnx").read_bytes() == WEIGHTS
    assert starts == [0, 0, 200, 200, 400, 400, 600]


def test_a_signed_address_may_hold_for_one_range(site, monkeypatch):
    def sign(request):
        signed = request.headers["range"]
        first, last = map(int, signed.removeprefix("bytes=").split("-"))
        piece = Reply(WEIGHTS[first : last + 1], status=206)
        url = site.route(f"/signed/{first}", lambda ask: piece if ask.headers["range"] == signed else Reply(status=403))
        return Reply(status=302, headers={"Location": url})

    monkeypatch.setattr(hub, "RETRY_PAUSES", ())
    site.route("/tiny/model/resolve/v1/onnx/model.onnx", sign)
    assert (download() / "onnx/model.onnx").read_bytes() == WEIGHTS


def test_a_later_download_resumes(site):
    starts = in_ranges(site, dict.fromkeys((3, 4, 5), Reply(raw=b"")))
    with pytest.raises(UserError, match="hung up"):
        download()
    assert (download() / "onnx/model.onnx").read_bytes() == WEIGHTS
    assert starts[5:] == [400, 600]


def test_a_stopped_download_resumes_even_from_a_server_without_ranges(site):
    def stop(done, total):
        if done > 200:
            raise KeyboardInterrupt

    in_ranges(site, {2: Reply(WEIGHTS)})
    with pytest.raises(KeyboardInterrupt):
        hub.download_model("tiny/model", stop)
    assert (download() / "onnx/model.onnx").read_bytes() == WEIGHTS


def test_a_damaged_file_is_found_and_fetched_again(site):
    weights = download() / "onnx/model.onnx"
    weights.write_bytes(bytes(len(WEIGHTS)))
    assert hub.cached_model("tiny/model", verify=True) is None
    download()
    assert (weights.read_bytes(), site.paths.count("/files/tokenizer.json")) == (WEIGHTS, 1)


def test_the_projects_proxy_is_used_also_from_a_running_loop(site, monkeypatch):
    async def crawl():
        return hub.download_model("tiny/model", lambda done, total: None, site.origin)

    monkeypatch.setenv("HF_ENDPOINT", endpoint := f"http://hub.localhost:{site.port}")
    for path, body in FILES.items():
        site.route(f"{endpoint}/tiny/model/resolve/v1/{path}", body)
    assert asyncio.run(crawl()) == hub.cached_model("tiny/model", verify=True)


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
