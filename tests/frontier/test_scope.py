import pytest

from seekers_gui.core.settings import Settings
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.scope import Scope
from seekers_gui.frontier.traps.shapes import trap_on_sight
from tests.frontier.helpers import known


def rule_for(url, depth=1, pinned=False, **settings):
    scope = Scope(Settings().changed(settings), [known("https://www.example.org/", depth=0)], can_read)
    refusal = scope.refusal(known(url, depth=depth, pinned=pinned))
    return refusal and refusal.hold


@pytest.mark.parametrize(
    ("url", "settings", "rule"),
    [
        ("https://a.example.de/", {"allow_domains": ".de"}, None),
        ("https://example.dev/", {"allow_domains": "de"}, "domain"),
        ("https://a.example.org/", {"block_domains": "https://Example.org/page"}, "domain"),
        ("https://notexample.org/", {"block_domains": "*.example.org"}, None),
        ("https://xn--mller-kva.example/", {"block_domains": "müller.example"}, "domain"),
        ("https://example.org/News/2020", {"allow_patterns": "/news/*20"}, None),
        ("https://example.org/shop", {"allow_patterns": "/news/"}, "pattern"),
        ("https://example.org/a.pdf", {"allow_types": "html"}, "file-type"),
        ("https://example.org/a.pdf?x=1", {"block_types": ".PDF"}, "file-type"),
        ("https://example.org/a.pdf", {}, None),
        ("https://example.org/a.mp4", {}, "file-type"),
        ("https://law.example.org/", {"survey": 5}, None),
        ("https://example.net/", {"survey": 5}, "survey"),
        ("ftp://example.org/", {}, "protocol"),
        ("ftp://example.org/", {"protocols": "http,ftp"}, None),
        ("https://link.springer.com/a", {}, "publisher"),
        ("https://link.springer.com/a", {"allowed_publishers": "springer.com"}, None),
        ("https://www.jhu.edu/", {}, None),
        ("https://example.org/wp-login.php?x=1", {}, "action"),
        ("https://example.org/w?title=A&action=edit", {}, "action"),
        ("https://example.org/Login.aspx", {}, "action"),
        ("https://example.org/Cart/Add?id=3", {}, "action"),
        ("https://example.org/index.php?title=Special:UserLogin&returnto=Owl", {}, "action"),
        ("https://example.org/index.php?topic=3;action=Reply;n=2", {}, "action"),
        ("https://example.org/wiki/Basket", {}, None),
        ("https://example.org/index.php?title=Login", {}, None),
        ("https://example.org/login-security-study", {}, None),
        ("https://example.org/history/cart/origins", {}, None),
    ],
)
def test_rules(url, settings, rule):
    assert rule_for(url, **settings) == rule


@pytest.mark.parametrize("chosen", [{"depth": 0}, {"pinned": True}])
def test_the_users_own_urls_pass_all_but_blocked_domains_and_publishers(chosen):
    assert rule_for("https://example.net/login", **chosen, allow_domains="example.org") is None
    assert rule_for("https://example.net/", **chosen, block_domains="example.net") == "domain"
    assert rule_for("https://www.jstor.org/", **chosen) == "publisher"


@pytest.mark.parametrize(
    "path", ["/2001/01/01/01/post", "/docs/api/docs/v2/docs/index", "/a/a/a/a/file", "/?q=" + "x" * 900]
)
def test_honest_urls_are_no_trap_on_sight(path):
    assert trap_on_sight(f"https://example.org{path}") is None


def test_a_reply_that_is_called_a_zip_file_is_looked_at_since_it_may_be_a_document():
    scope = Scope(Settings(), (), lambda media_type: media_type == "text/html")
    assert scope.accepts("application/zip")
    assert not scope.accepts("application/x-tar")
