import contextlib

import pytest

from tests.support.projects import new_project


@pytest.fixture
def site(web):
    return web.site("birds")


@pytest.fixture
def project_on(tmp_path):
    """Makes a project from seeds and settings."""
    with contextlib.ExitStack() as stack:
        yield lambda *seeds, **settings: stack.enter_context(new_project(tmp_path / "owls", seeds, **settings))
