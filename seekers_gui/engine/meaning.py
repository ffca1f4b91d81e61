"""Finds the embedding model that a project should use, or settles for words."""

import functools
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import ModelError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.records import Topic
from seekers_gui.core.settings import Settings
from seekers_gui.net import hub


@dataclass(frozen=True, slots=True)
class Meaning:
    """Small enough to send to a worker with each job."""

    name: str | None = None
    folder: Path | None = None
    notice: str = ""
    """Why words alone are used, where that was not the user's choice."""

    @property
    def featuriser(self) -> Featuriser:
        return _featuriser(self.folder)


def find_meaning(settings: Settings, topic: Topic, report: Report, *, download: bool) -> Meaning:
    if not settings.use_embeddings:
        return Meaning()
    name = topic.embedding_model or hub.DEFAULT_MODEL
    try:
        if settings.embedding_folder:
            folder = Path(settings.embedding_folder).expanduser()
            return _loaded(Meaning(folder.name, folder), report)
        if download or hub.cached_model(name):
            return install_model(name, report)
        problem = "The embedding model is not on this computer; `seekers model download` fetches it."
    except UserError as error:
        problem = str(error)
    return Meaning(notice=f"Pages are judged by their words alone, which finds fewer of them. {problem}")


def install_model(name: str, report: Report) -> Meaning:
    progress = functools.partial(report, "Downloading the embedding model")
    return _loaded(Meaning(name, hub.cached_model(name) or hub.download_model(name, progress)), report)


def _loaded(meaning: Meaning, report: Report) -> Meaning:
    report("Loading the embedding model", 0, 0)
    try:
        _featuriser(meaning.folder)
    except ModelError as error:
        raise UserError(f"The embedding model in {meaning.folder} cannot be used: {error}") from error
    return meaning


@functools.lru_cache(maxsize=2)
def _featuriser(folder: Path | None) -> Featuriser:
    return Featuriser(folder, Path(platformdirs.user_cache_dir("seekers")))
