"""Finds the embedding model that a project should use, or settles for words."""

import functools
import hashlib
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock

from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import ModelError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.paths import user_path
from seekers_gui.core.records import Topic
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import Message, Status
from seekers_gui.net import hub

_featurisers: dict[Path | None, Featuriser] = {}


def _cache_root() -> Path:
    return Path(platformdirs.user_cache_dir("seekers")) / "token-vectors"


@dataclass(frozen=True, slots=True)
class EmbeddingModel:
    """Says which embedding model a project uses, if any, and loads it on demand.

    It holds only names and paths, so it is small enough to send to a worker with each job.
    """

    name: str | None = None
    folder: Path | None = None
    notice: Status = field(default_factory=Status)
    """Why words alone are used, where that was not the user's choice."""
    cache_root: Path = field(default_factory=_cache_root)
    """The folder of the cached token vectors. It is sent along, so that a worker looks in the same place."""

    @property
    def featuriser(self) -> Featuriser:
        """The featuriser for this model, which each process loads once.

        Raises `ModelError` if the model has gone or is damaged. `find_embedding_model` mends that.
        """
        if self.folder not in _featurisers:
            cache = _cache_of(self.folder, self.cache_root)
            try:
                # A worker has no time to make the vectors again.
                if self.folder and not _is_intact(cache):
                    raise ModelError("its token vectors are missing or damaged")
                _featurisers[self.folder] = Featuriser(self.folder, cache)
            except (ModelError, OSError) as error:
                raise ModelError(f"The embedding model in {self.folder} cannot be loaded: {error}.") from error
        return _featurisers[self.folder]


def find_embedding_model(settings: Settings, topic: Topic, report: Report, *, download: bool) -> EmbeddingModel:
    """Chooses and loads the model that the settings and the topic ask for. If that fails, words alone are used."""
    if not settings.use_embeddings:
        return EmbeddingModel()
    name = topic.embedding_model or hub.DEFAULT_MODEL
    try:
        if settings.embedding_folder:
            folder = user_path(settings.embedding_folder)
            if download or folder not in _featurisers:
                _load(folder, report)
            return EmbeddingModel(folder.name, folder)
        cached = hub.cached_model(name)
        if download or (cached and cached not in _featurisers):
            return install_model(name, report, settings.proxy)
        if cached:
            return EmbeddingModel(name, cached)
        problem = Message.NO_MODEL()
    except UserError as error:
        problem = Message.TEXT(text=error.message)
    return EmbeddingModel(notice=Message.WORDS_ONLY() + problem)


def install_model(name: str, report: Report, proxy: str = "") -> EmbeddingModel:
    """Checks a model's files and token vectors, and fetches or makes what is missing or damaged."""
    folder = hub.download_model(name, functools.partial(report, "Downloading the embedding model"), proxy)
    _load(folder, report)
    return EmbeddingModel(name, folder)


def _load(folder: Path, report: Report) -> None:
    report("Loading the embedding model", 0, 0)
    cache = _cache_of(folder, _cache_root())
    try:
        with FileLock(cache / "lock"):
            if not _is_intact(cache):
                _featurisers.pop(folder, None)
                for table in cache.glob("*.npy"):
                    table.unlink()
            loaded = Featuriser(folder, cache)
            # Caches of words keep alive each one that has been used, so a crawl must not take a new one every hour.
            if folder not in _featurisers or _featurisers[folder].space != loaded.space:
                _featurisers[folder] = loaded
            if not _is_intact(cache):
                (cache / "checksums").write_bytes(_checksums(cache))
    except (ModelError, OSError) as error:
        raise UserError(f"The embedding model in {folder} cannot be used: {error}") from error


def _cache_of(folder: Path | None, root: Path) -> Path:
    return root / f"{zlib.crc32(bytes(folder.absolute())):08x}" if folder else root


def _is_intact(cache: Path) -> bool:
    noted = cache / "checksums"
    return noted.exists() and noted.read_bytes() == _checksums(cache) != b""


def _checksums(cache: Path) -> bytes:
    sums = []
    for table in sorted(cache.glob("*.npy")):
        with table.open("rb") as file:
            sums.append(hashlib.file_digest(file, "sha256").digest())
    return b"".join(sums)
