"""Fetch an embedding model from the model hub into the user's cache."""

import contextlib
import functools
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from seekers_gui.core.errors import UserError
from seekers_gui.core.fetching import Failure, Response
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import normalize, resolve

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RANGE_BYTES = 2 << 20
RETRY_PAUSES = (1.0, 2.0, 4.0, 8.0, 8.0, 8.0)
_MAX_REDIRECTS = 10

_Fetch = Callable[..., Response | Failure]


@dataclass(frozen=True, slots=True)
class ModelFile:
    """One file of a model on the hub."""

    path: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Release:
    """One revision of a model on the hub, with its files."""

    revision: str
    files: tuple[ModelFile, ...]


RELEASES = {
    DEFAULT_MODEL: Release(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        (
            ModelFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
            ModelFile(
                "onnx/model_quantized.onnx",
                22_972_370,
                "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            ),
        ),
    ),
    MULTILINGUAL_MODEL: Release(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        (
            ModelFile("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
            ModelFile(
                "model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
            ),
        ),
    ),
}

# Common in English and rare in other languages, which rules out "a", "in", "is", "to" and "for".
_ENGLISH = frozenset({"the", "and", "of", "with", "that", "this", "from", "are", "which", "you", "your", "be", "by"})
_LETTERS = re.compile(r"[^\W\d_]+")


def choose_model(example_texts: Sequence[str]) -> str:
    """The English model, unless a quarter of the examples are in another language."""
    foreign = sum(map(_is_foreign, example_texts))
    return MULTILINGUAL_MODEL if foreign and 4 * foreign >= len(example_texts) else DEFAULT_MODEL


def _is_foreign(text: str) -> bool:
    words = _LETTERS.findall(text[:20_000].lower())
    letters = "".join(words)
    if sum(letter > "\u024f" for letter in letters) > 0.2 * len(letters):
        return True
    # A list or a form has few such words in any language, so only running text counts.
    prose = [word for line in text[:20_000].lower().splitlines() if len(line) > 60 for word in _LETTERS.findall(line)]
    return len(prose) >= 20 and sum(word in _ENGLISH for word in prose) < 0.04 * len(prose)


def cached_model(name: str, *, verify: bool = False) -> Path | None:
    """The model's folder, if all of it has been downloaded. `verify` reads every byte, to find damage."""
    folder = _folder(name)
    whole = name in RELEASES and all(
        _is_whole(folder / file.path, file, verify=verify) for file in RELEASES[name].files
    )
    return folder if whole else None


def download_model(name: str, progress: Callable[[int, int], None], proxy: str = "") -> Path:
    """Fetch what is missing or damaged, through the setting `proxy`. `progress` gets the bytes done and in all."""
    if name not in RELEASES:
        raise UserError(f"There is no model {name!r} to download; choose one of {', '.join(RELEASES)}.")
    if folder := cached_model(name, verify=True):
        return folder
    if (hub := normalize(os.environ.get("HF_ENDPOINT") or "https://huggingface.co")) is None:
        raise _failure("HF_ENDPOINT is not a web address")
    release, folder = RELEASES[name], _folder(name)
    done, total = 0, sum(file.size for file in release.files)
    try:
        with FileLock(folder / "download.lock"), _blocking_fetch(proxy) as fetch:
            for file in release.files:
                if not _is_whole(folder / file.path, file):
                    url = f"{hub.rstrip('/')}/{name}/resolve/{release.revision}/{file.path}"
                    for size in _download(fetch, url, folder / file.path, file):
                        progress(done + size, total)
                done += file.size
    except OSError as error:
        raise _failure(f"{folder} cannot be written ({error.strerror})") from error
    return folder


def _folder(name: str) -> Path:
    return Path(platformdirs.user_cache_dir("seekers")) / "models" / name.replace("/", "--")


def _is_whole(path: Path, file: ModelFile, *, verify: bool = True) -> bool:
    try:
        with path.open("rb") as stream:
            sized = path.stat().st_size == file.size
            return sized and (not verify or hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256)
    except OSError:
        return False


@contextlib.contextmanager
def _blocking_fetch(proxy: str) -> Iterator[_Fetch]:
    """The fetcher gets a thread of its own, since the caller's may be running a loop."""
    # These are slow to import, and most callers only look at the cache.
    from anyio.from_thread import start_blocking_portal

    from seekers_gui.net.fetcher import Fetcher

    # The hub may be a mirror on the user's own network.
    fetcher = Fetcher(Settings(proxy=proxy, allow_private=True))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(fetcher):
        yield lambda url, **options: portal.call(functools.partial(fetcher.fetch, url, **options))


def _download(fetch: _Fetch, source: str, target: Path, file: ModelFile) -> Iterator[int]:
    """Downloads a file in ranges, which go to a draft that outlives a failure. Yields the draft's size after each try.

    Each range is asked of the hub, since the signed address that it redirects to may hold for that range alone.
    """
    draft = target.with_name(f"{target.name}.part")
    draft.parent.mkdir(exist_ok=True)
    failures, answered = 0, False
    with draft.open("ab") as out:
        while out.tell() < file.size:
            reply = _get_range(fetch, source, out.tell(), file.size)
            # A computer that is offline is told so at once.
            answered |= isinstance(reply, Response) or reply.received > 0
            if isinstance(reply, Response) and (piece := _piece(reply, out.tell())):
                out.write(piece)
                failures = 0
            elif answered and failures < len(RETRY_PAUSES) and (reply.url != source or _may_pass(reply)):
                time.sleep(RETRY_PAUSES[failures])
                failures += 1
            elif isinstance(reply, Failure):
                raise _failure(f"the model hub cannot be reached ({reply.detail})")
            else:
                raise _failure(f"the model hub answered {reply.status} without the file")
            yield out.tell()
    if not _is_whole(draft, file):
        draft.unlink()
        raise UserError(f"The embedding model's {file.path} arrived damaged. Try again.")
    draft.replace(target)


def _get_range(fetch: _Fetch, url: str, start: int, size: int) -> Response | Failure:
    headers = (("Range", f"bytes={start}-{min(start + RANGE_BYTES, size) - 1}"), ("Accept-Encoding", "identity"))
    for _ in range(_MAX_REDIRECTS):
        reply = fetch(url, limit=size, headers=headers)
        if isinstance(reply, Failure) or not 300 <= reply.status < 400:
            break
        url = resolve(reply.header("location"), url) or url  # Not normalized, since it is signed.
    return reply


def _piece(reply: Response, start: int) -> bytes:
    """What it holds of the file from `start` on. A server that knows no ranges sends the whole."""
    if reply.status == 206:
        return reply.body
    return reply.body[start:] if reply.status == 200 else b""


def _may_pass(trouble: Response | Failure) -> bool:
    return isinstance(trouble, Failure) or trouble.status >= 500 or trouble.status == 429


def _failure(cause: str) -> UserError:
    return UserError(
        f"The embedding model was not downloaded: {cause}. Try again once that is mended, "
        "or name a folder that holds a model under “Your own embedding model” (embedding_folder) in the settings."
    )
