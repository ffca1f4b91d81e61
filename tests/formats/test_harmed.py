"""A project in which format 2 took sites' bad spells for their pages."""

import zipfile

import pytest

from seekers_gui.core.states import WarningState
from seekers_gui.project.check.reading import text_of
from seekers_gui.project.collect import history, steering
from seekers_gui.project.collect.why import fate_of
from seekers_gui.project.project import OpenProject
from seekers_gui.store.crawl import urls
from tests.engine.helpers import fetched, hub
from tests.formats.make_harmed import ARCHIVE, ARTICLES, article
from tests.support.projects import corpus_ids, run


@pytest.fixture
def harmed(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path / "p")
    with OpenProject(tmp_path / "p") as project:
        yield project


def page_at(project, name, path):
    (page,) = (one for url, one in fetched(project).items() if f"//{name}." in url and url.endswith(path))
    return page


def test_pages_get_their_earlier_texts_back_and_keep_them_in_training(harmed, web):
    for _ in range(2):
        for path in ARTICLES:
            page = page_at(harmed, "replaced", path)
            assert article("replaced", path)[-60:] in text_of(harmed, page).text
            assert (page.title, page.duplicate_of, len(history.versions_of(harmed, page.id))) == ("Owls", None, 1)
            assert page.score > page_at(harmed, "unlucky", "/barn").score
        assert page_at(harmed, "replaced", "/barn").id in corpus_ids(harmed)
        # The hosts that it once crawled are gone, and their port may be someone else's now.
        harmed.change_settings({"block_domains": "localhost"})
        steering.add_seeds(harmed, [hub(web.site(address="127.0.0.2"), [])])
        run(harmed)


def test_only_the_true_change_is_still_news(harmed):
    rewritten = page_at(harmed, "rewritten", "/barn")
    assert [change.page_id for change in history.news(harmed).changes] == [rewritten.id]
    assert article("rewritten", "/barn", edition=2)[-60:] in text_of(harmed, rewritten).text
    assert not any(page.gone_at for page in fetched(harmed).values())


def test_notices_that_a_crawl_stored_get_a_second_look(harmed):
    for path in ARTICLES:
        assert "asked for again" in " ".join(fate_of(harmed, page_at(harmed, "unlucky", path).url).sentences)


def test_warnings_get_codes_and_still_hold_their_urls(harmed):
    warning = next(one for one in steering.all_warnings(harmed) if one.alarm.site == "replaced.localhost")
    code, host = warning.alarm.pattern.split()
    assert (code, warning.alarm.subject, warning.held) == ("REPEATING_PATHS", f"{host}: repeating paths", 1)
    steering.decide_warning(harmed, warning.id, WarningState.RELEASED)
    assert urls.count_queued(harmed.db) == 1
