"""A project on the practice web."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from seekers_gui.core.settings import Settings
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.collect.inputs import gather_examples
from seekers_gui.project.project import OpenProject
from seekers_resources.practice.server import PracticeWeb

NOTICE = "The practice web is made up, and is served by this computer. The demo needs no network."
PAGES = 300

_DELAY = 0.1


@contextlib.contextmanager
def demo_project() -> Iterator[OpenProject]:
    """Serves the practice web for as long as the block lasts, and yields a new project on it, which stays."""
    settings = Settings(contact="the Seekers demo", delay=_DELAY, allow_private=True, proxy="none")
    with PracticeWeb() as web, tempfile.TemporaryDirectory() as scratch:
        examples = gather_examples([str(file) for file in web.write_examples(Path(scratch))], settings).items
        with create_project(_new_path(), Draft(examples, seeds=web.seeds, settings=settings)) as project:
            yield project


def _new_path() -> Path:
    demos = Path(platformdirs.user_cache_dir("seekers")) / "demos"
    demos.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=demos)) / "Demo"
