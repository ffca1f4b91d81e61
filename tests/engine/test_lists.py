"""Lists that only a script goes on with, in the Chromium of this computer."""

import pytest

from seekers_gui.core.status import Message
from seekers_gui.net.browser import page_load
from seekers_gui.store.crawl import shells
from tests.engine.helpers import fate, fetched, leaves
from tests.engine.test_javascript import needs_browser, shell
from tests.support.projects import run

# Like many apps, it keeps only the latest entries in the page.
MORE = """
let part = 0;
const more = async method => {
    const entries = await (await fetch(`/part/${++part}`, { method })).text();
    if (entries) list.innerHTML = entries;
};
"""
BUTTON = "<button onclick='more()'>Vis flere</button>"
SCROLLING = '<div class="infinite-scroll" style="height: 3000px"></div>'
ON_SCROLL = "let busy; onscroll = () => { if (scrollY && !busy) busy = more().then(() => busy = null); };"


@pytest.fixture(autouse=True)
def _quick_to_settle(monkeypatch):
    monkeypatch.setattr(page_load, "SETTLE_SECONDS", 0.3)


def list_of(site, ending, code="", is_shell=False):
    """Serves a list of three parts. Returns its URL and those of its entries."""
    entries = leaves(site, 12)
    items = [f'<li><a href="{url}">Entry {url}</a></li>' for url in entries]
    for part in range(1, 9):
        site.route(f"/part/{part}", "".join(items[4 * part : 4 * part + 4]))
    body = f'<ul id="list">{"".join(items[:4])}</ul>{ending}'
    if is_shell:
        return site.route("/", shell(f"root.innerHTML = `{body}`; {MORE}")), entries
    return site.route("/", f"<!doctype html><title>News</title>{body}<script>{MORE}{code}</script>"), entries


@needs_browser
def test_a_list_is_followed_behind_a_button_and_by_scrolling(web, project_on):
    ways = ((BUTTON,), (SCROLLING, ON_SCROLL), (BUTTON, "", True))
    lists = dict(list_of(web.site(f"s{number}"), *way) for number, way in enumerate(ways))
    project = project_on(*lists)
    assert "Every URL" in run(project).sentence
    pages = fetched(project)
    for url, entries in lists.items():
        assert set(entries) <= set(pages)
        assert not pages[url].truncated


@needs_browser
def test_what_a_limit_or_a_post_has_cut_is_not_called_complete(web, project_on, monkeypatch):
    monkeypatch.setattr(page_load, "MOST_PARTS", 1)
    monkeypatch.setattr(page_load, "MOST_DATA", 2)
    long, posting, greedy = (web.site(name) for name in ("long", "posting", "greedy"))
    greedy.fallback = lambda request: request.path * 50
    code = "for (const n of 'abc') fetch(`/${n}`).then(reply => reply.text()).then(text => root.append(text));"
    cut = [list_of(long, BUTTON)[0], list_of(posting, BUTTON.replace("()", '("POST")'))[0]]
    cut.append(greedy.route("/", shell(code)))
    project = project_on(*cut)
    assert run(project).sentence.startswith((Message.NONE_LEFT() + Message.PARTLY_LOADED(count=3)).words())
    assert [url for url in cut if fetched(project)[url].truncated] == cut
    assert not [path for path in posting.paths if "/part/" in path]


def test_a_list_with_a_button_waits_for_a_browser(site, project_on):
    url, entries = list_of(site, BUTTON)
    project = project_on(url, javascript="never")
    sentence = run(project).sentence
    assert ("One page needs JavaScript" in sentence, "Every URL" in sentence) == (True, False)
    assert set(fetched(project)) == {url, *entries[:4]}
    shells.requeue_waiting(project.db)
    assert fate(project, url) == ("queued", "")
