"""Fetch an embedding model from the model hub into the user's cache."""

import hashlib
import os
import re
import ssl
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from seekers_gui.core.errors import UserError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, slots=True)
class ModelFile:
    path: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Release:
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


def cached_model(name: str) -> Path | None:
    """The model's folder, if all of it has been downloaded."""
    folder = _folder(name)
    whole = name in RELEASES and all(_is_whole(folder, file) for file in RELEASES[name].files)
    return folder if whole else None


def download_model(name: str, progress: Callable[[int, int], None]) -> Path:
    """Fetch what is missing of the model. `progress` gets the bytes done and the bytes in all."""
    if name not in RELEASES:
        raise UserError(f"There is no model {name!r} to download; choose one of {', '.join(RELEASES)}.")
    release, folder = RELEASES[name], _folder(name)
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    done, total = 0, sum(file.size for file in release.files)

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(done, total)

    for file in release.files:
        if _is_whole(folder, file):
            advance(file.size)
        else:
            _download(f"{hub}/{name}/resolve/{release.revision}/{file.path}", folder / file.path, file, advance)
    return folder


def _folder(name: str) -> Path:
    return Path(platformdirs.user_cache_dir("seekers")) / "models" / name.replace("/", "--")


def _is_whole(folder: Path, file: ModelFile) -> bool:
    return (folder / file.path).is_file() and (folder / file.path).stat().st_size == file.size


def _download(url: str, target: Path, file: ModelFile, advance: Callable[[int], None]) -> None:
    import httpx
    import truststore

    draft = target.with_name(f"{target.name}.{os.getpid()}.part")
    digest = hashlib.sha256()
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            httpx.stream(
                "GET", url, follow_redirects=True, verify=trust, timeout=httpx.Timeout(60, connect=4)
            ) as reply,
            draft.open("wb") as out,
        ):
            for chunk in reply.raise_for_status().iter_bytes(1 << 18):
                digest.update(chunk)
                advance(out.write(chunk))
                if out.tell() > file.size:
                    break
        if digest.hexdigest() != file.sha256:
            raise UserError(f"The embedding model's {file.path} arrived damaged. Run `seekers model download` again.")
        draft.replace(target)
    except httpx.HTTPStatusError as error:
        raise _failure(f"the model hub answered {error.response.status_code}") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _failure("the model hub cannot be reached") from error
    except OSError as error:
        raise _failure(f"{target.parent} cannot be written ({error.strerror})") from error
    finally:
        if draft.exists():
            draft.unlink()


def _failure(cause: str) -> UserError:
    return UserError(
        f"The embedding model was not downloaded: {cause}. Run `seekers model download` once that is mended, "
        "or name a folder that holds a model in the setting embedding_folder."
    )
