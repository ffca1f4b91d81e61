"""The Python API, which `seekers_gui` hands on. It is public: add, but never change."""

import os
from collections.abc import Iterator
from pathlib import Path

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.paths import user_path
from seekers_gui.corpus.export.record import Record
from seekers_gui.project import project
from seekers_gui.project.publish import records

__all__ = ["Project", "Record", "UserError", "open_project"]


class Project:
    """A project to read from. It keeps no file open between loops, so it need not be closed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __repr__(self) -> str:
        return f"<Seekers project {self._path}>"

    def pages(self, *, corpus: bool = True) -> Iterator[Record]:
        """The corpus, or with `corpus=False` every page fetched with success, in the order of fetching.

        A loop sees the project as it stood at its first step, also while a crawl runs.
        """
        with (
            project.OpenProject(self._path) as opened,
            records.selecting(opened, PageFilter(corpus=corpus)) as selection,
        ):
            yield from selection.records


def open_project(path: str | os.PathLike[str]) -> Project:
    """Raises `UserError` unless the folder holds a project that this version of Seekers can read."""
    with project.OpenProject(user_path(path)) as opened:
        return Project(opened.path)
