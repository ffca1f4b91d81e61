"""A crawl that may reach a part of the user's own network."""

import functools
import sys

import pytest

from seekers_gui.core.settings import needing_consent
from seekers_gui.engine.download import downloader
from seekers_gui.net.fetcher import Fetcher
from seekers_gui.project.collect.why import fate_of
from tests.engine.helpers import fate
from tests.support.projects import run
from tests.support.prose import prose


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
@pytest.mark.parametrize("allowed", ["campus.test", "127.0.0.2/32"])
def test_a_held_site_is_let_in_alone(web, project_on, monkeypatch, allowed):
    addresses = {"campus.test": ("127.0.0.2",), "other.test": ("127.0.0.1",)}
    monkeypatch.setattr(downloader, "Fetcher", functools.partial(Fetcher, lookup=addresses.__getitem__))
    campus, other = web.site(address="127.0.0.2"), web.site(address="127.0.0.1")
    seed, links = f"http://campus.test:{campus.port}/", [f"http://other.test:{other.port}/", other.url("/")]
    campus.page("/", "Owls", prose(1), links)
    project = project_on(seed, allow_private=False)
    assert "Allowed private addresses" in run(project).sentence
    assert "add campus.test to “Allowed private addresses”" in fate_of(project, seed).sentences[0]

    project.folder.config.write_settings(project.settings().changed({"allowed_private": allowed}))
    run(project)
    assert [fate(project, url)[0] for url in (seed, *links)] == ["fetched", "held", "held"]
    assert other.requests == []
    assert needing_consent(project.settings())["allowed_private"] == (allowed,)
