import random
import threading

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import Settings
from seekers_gui.net.search import searxng, service, wikipedia
from seekers_gui.net.search.gdelt import Gdelt
from seekers_gui.net.search.openalex import OpenAlex
from seekers_gui.net.search.request_limits import RequestLimit
from seekers_gui.net.search.searxng import Searxng
from seekers_gui.net.search.service import SearchRequest, SearchResult, search_all
from seekers_gui.net.search.web_indexes import Marginalia, Mwmbl
from seekers_gui.net.search.wikidata import Wikidata
from seekers_gui.net.search.wikipedia import Wikipedia
from tests.support import search_services as services
from tests.support.search_services import as_json, asked
from tests.support.web import Reply, redirect

QUICK = Settings(allow_private=True, delay=0)
OWLS = {
    "Barn owl": ("A pale\nowl.", ["http://owls.test/barn", "//owls.test/nest", "https://web.archive.org/web/1/x"]),
    "Tawny owl": ("A brown owl.", ["mailto:owl@owls.test", "http://owls.test/barn"]),
}


def search(kind, endpoint, *queries, key="", **wanted):
    """Asks one service, and raises its failure unless there are results."""
    [found] = search_all([kind(endpoint, key=key)], SearchRequest(queries, **wanted), QUICK)
    if found.failure and not found.results:
        raise found.failure
    return found


def test_wikipedia_continues_until_the_batch_is_complete(site):
    found = search(Wikipedia, services.mediawiki(site, OWLS), "Käuze & owls")
    barn, tawny = site.url("/wiki/Barn_owl"), site.url("/wiki/Tawny_owl")
    assert [(one.url, one.title, one.snippet, one.place, one.cited_by) for one in found.results] == [
        (barn, "Barn owl", "A pale owl.", 0, ""),
        ("http://owls.test/barn", "", "", 0, barn),
        ("http://owls.test/nest", "", "", 0, barn),
        (tawny, "Tawny owl", "A brown owl.", 1, ""),
        ("http://owls.test/barn", "", "", 1, tawny),
    ]
    assert [asked(request)["gsrsearch"] for request in site.requests] == ["Käuze & owls"] * 3
    assert not found.problems


def test_wikipedia_may_find_nothing_or_too_much(site):
    assert search(Wikipedia, services.mediawiki(site, {}), "owls").results == []
    many = {"Owl": ("", [f"http://owls.test/{number}" for number in range(99)])}
    found = search(Wikipedia, services.mediawiki(site, many), "owls")
    assert (len(found.results), len(found.problems)) == (21, 1)


def test_wikipedias_lag_is_waited_out(site):
    endpoint = services.mediawiki(site, OWLS, links_a_reply=9)
    lagged = as_json({"error": {"code": "maxlag", "info": "Waiting"}}, headers={"Retry-After": "0.1"})
    working = site.routes["/w/api.php"]
    site.route("/w/api.php", lambda request: lagged if len(site.requests) == 1 else working(request))
    assert len(search(Wikipedia, endpoint, "owls").results) == 5
    assert site.requests[1].start - site.requests[0].end > 0.099


def test_wikipedias_limits_and_errors_are_passed_on(site):
    endpoint = site.route("/w/api.php", as_json({"error": {"code": "x", "info": "Search is \x1b[1mtoo busy."}}))
    with pytest.raises(UserError, match="300 characters"):
        search(Wikipedia, endpoint, "owl " * 80)
    assert not site.requests
    with pytest.raises(UserError, match=r"refused the search: Search is \[1mtoo busy"):
        search(Wikipedia, endpoint, "owls")


def test_endpoints():
    assert wikipedia.endpoint_for("nb") == "https://no.wikipedia.org/w/api.php"
    assert wikipedia.endpoint_for("evil.test/") is None
    spellings = ("http://a.test/sx", "http://a.test/sx/", "http://a.test/sx/search?q=old")
    assert set(map(searxng.endpoint_at, spellings)) == {"http://a.test/sx/search"}
    assert searxng.endpoint_at("http://search/") == "http://search/search"


def test_searxng_is_paged_until_nothing_is_new(site):
    rows = [("http://a.test/?utm_source=x", "A", "a"), ("javascript:x", "", ""), ("http://a.test/", "Again", None)]
    found = search(Searxng, services.searxng(site, rows, silent=[("bing", "timeout")]), "owls", language="de")
    assert found.results == [SearchResult("http://a.test/", "A", "a", "owls")]
    assert "bing (timeout)" in found.problems[0]
    assert [(query["pageno"], query["language"]) for query in map(asked, site.requests)] == [("1", "de"), ("2", "de")]


def test_a_public_searxng_is_asked_once_and_in_a_language(site, monkeypatch):
    monkeypatch.setattr(searxng, "names_private_host", lambda _: False)
    rows = [(f"http://a.test/{number}", "", "") for number in range(6)]
    assert len(search(Searxng, services.searxng(site, rows), "owls").results) == 2
    assert [request.headers["accept-language"] for request in site.requests] == ["*"]


@pytest.mark.parametrize("reply", [Reply(status=403), Reply(status=429, headers={"Retry-After": "39"})])
def test_wikipedias_refusal_asks_for_a_contact(site, reply):
    with pytest.raises(UserError, match="setting contact"):
        search(Wikipedia, site.route("/w/api.php", reply), "owls")


def test_results_survive_a_later_refusal(site):
    first = as_json({"results": [{"url": "http://a.test/"}]})
    endpoint = site.route("/search", lambda _: first if len(site.requests) == 1 else Reply(status=429))
    found = search(Searxng, endpoint, "owls")
    assert (len(found.results), len(site.requests)) == (1, 2)
    assert "limits how often" in found.failure.message


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply(status=403), "search.formats", 1),
        (Reply(status=429, headers={"Retry-After": "3600"}), "four searches an hour", 1),
        (redirect("/"), "four searches an hour", 1),
        (Reply(status=503, headers={"Retry-After": "0"}), "is busy", 4),
        (Reply("<html>"), "check the address", 1),
        (as_json([1]), "check the address", 1),
        (as_json({}), "check the address", 1),
        (Reply(raw=b""), "hung up", 1),
        (redirect("http://elsewhere.localhost/"), "on to elsewhere.localhost", 1),
    ],
)
def test_a_failed_search_says_what_to_do(site, reply, message, requests):
    with pytest.raises(UserError, match=message):
        search(Searxng, site.route("/search", reply), "owls")
    assert len(site.requests) == requests


def test_wikipedia_gives_the_articles_in_the_wanted_languages(site):
    endpoint = services.mediawiki(site, {"Owl": ("A bird.", [])})
    for languages in (("de",), ("de", "fr"), ("en", "fr")):
        found = search(Wikipedia, endpoint, "owls", language="en", languages=languages)
        paths = {"en": "/wiki/Owl", "de": "/de/Owl", "fr": "/fr/Owl"}
        assert [one.url for one in found.results if one.is_wanted] == [site.url(paths[one]) for one in languages]


def test_without_a_contact_a_round_stays_within_wikimedias_ten_requests(site, monkeypatch):
    monkeypatch.setattr(service, "names_private_host", lambda _: False)
    many = {"Owl": ("", [f"http://owls.test/{number}" for number in range(99)])}
    both = [Wikipedia(services.mediawiki(site, many)), Wikidata(services.wikidata(site, {"Owl Trust": ("", {})}))]
    answers = search_all(both, SearchRequest(tuple("abcdef")), QUICK)
    assert not any(answer.failure for answer in answers)
    assert {one.query for one in answers[0].results} == set("abcdef")
    assert len(site.requests) == 9
    limit = both[0].limit(QUICK)
    assert limit.take_turn() == 0
    assert limit.take_turn() > 0, "both services' requests were counted"
    assert both[0].limit(QUICK.changed({"contact": "a@example.org"})).requests == 200


@pytest.mark.parametrize("seed", range(10))
def test_no_stretch_of_time_has_more_turns_than_the_limit(seed):
    draw = random.Random(seed)
    limit, turns, now = RequestLimit("any", draw.randint(1, 10), 60), [], 0
    for _ in range(100):
        now += draw.choice([0, 0, 1, 30, 200])
        turns.append(limit.next_turn(turns, now))
        assert turns[-1] >= now
    assert all(later - earlier >= 60 for earlier, later in zip(turns, turns[limit.requests :], strict=False))


def test_wikidata_gives_the_best_website_of_each_item(site):
    items = {
        "Owl Trust": ("a charity", {"normal": "http://old.test/", "preferred": "http://trust.test/"}),
        "Owl Club": ("a former club", {"deprecated": "http://squatted.test/"}),
    }
    found = search(Wikidata, services.wikidata(site, items), "owls", "owl trust", "not sent", language="de")
    assert found.results == [SearchResult("http://trust.test/", "Owl Trust", "a charity", "owls")]
    assert len(site.requests) == 3


def test_openalex_is_asked_for_open_papers_of_the_languages_and_years(site):
    endpoint = services.openalex(site, [("http://a.test/1.pdf", "Owls", "the owl and the vole")])
    found = search(OpenAlex, endpoint, "owls?", languages=("de", "fr"), first_year=2015, last_year=2020)
    assert found.results == [SearchResult("http://a.test/1.pdf", "Owls", "the owl and the vole", "owls?")]
    sent = asked(site.requests[0])
    assert sent["search"].strip() == "owls"
    assert sent["filter"] == "is_oa:true,language:de|fr,from_publication_date:2015-01-01,to_publication_date:2020-12-31"


def test_gdelt_is_asked_in_its_own_syntax_and_years(site):
    endpoint = services.gdelt(site, [("http://news.test/1", "Owls return", "")])
    found = search(Gdelt, endpoint, '"barn owl" in (EU)', languages=("de", "fr"), first_year=2015, last_year=2020)
    assert [one.url for one in found.results] == ["http://news.test/1"]
    sent = asked(site.requests[0])
    assert sent["query"] == "barn owl (sourcelang:deu OR sourcelang:fra)"
    assert (sent["startdatetime"], sent["enddatetime"]) == ("20170101000000", "20201231235959")
    assert "no news from before 2017" in search(Gdelt, endpoint, "owls", last_year=2010).problems[0]
    assert len(site.requests) == 1
    assert search(Gdelt, services.gdelt(site, []), "owls").results == []
    with pytest.raises(UserError, match="refused the search: The specified phrase is too short"):
        search(Gdelt, site.route("/doc", Reply("The specified phrase is too short.\n")), "owls")


def test_marginalias_key_goes_in_a_header(site):
    endpoint = services.marginalia(site, [("http://a.test/", "A", "a")], "secret")
    assert search(Marginalia, endpoint, "owls", key="secret").results == [
        SearchResult("http://a.test/", "A", "a", "owls")
    ]
    assert "secret" not in site.requests[0].path + repr(Marginalia(endpoint, key="secret"))
    with pytest.raises(UserError, match="check your key"):
        search(Marginalia, endpoint, "owls", key="wrong")


def test_services_are_asked_side_by_side_and_fail_alone(web):
    both_asked = threading.Barrier(2, timeout=30)

    def meeting(reply):
        return lambda _: (both_asked.wait(), reply)[1]

    working = web.site("a").route("/", meeting(as_json({"results": [{"url": "http://a.test/"}]})))
    failing = web.site("b").route("/", meeting(Reply(status=500)))
    good, bad = search_all([Mwmbl(working), OpenAlex(failing)], SearchRequest(("owls",)), QUICK)
    assert ([one.url for one in good.results], good.failure) == (["http://a.test/"], None)
    assert "status 500" in bad.failure.message


@pytest.mark.parametrize("seed", range(4))
def test_an_answer_of_any_shape_gives_results_or_a_message(site, seed):
    names = ["results", "articles", "query", "entities", "pages", "search", "Q1", "title", "url", "fullurl", "index"]
    names += ["extlinks", "langlinks", "lang", "claims", "P856", "best_oa_location", "abstract_inverted_index"]
    draw = random.Random(seed)

    def anything(depth):
        if depth == 0 or draw.random() < 0.2:
            return draw.choice([None, -1, True, "Q1", "http://a.test/", "javascript:x", [], {}])
        if draw.random() < 0.4:
            return [anything(depth - 1) for _ in range(2)]
        return {name: anything(depth - 1) for name in draw.sample(names, 6)}

    endpoint = site.route("/", lambda _: as_json({name: anything(4) for name in names[:4]}))
    every = [kind(endpoint, key="k") for kind in (Wikipedia, Wikidata, OpenAlex, Gdelt, Mwmbl, Marginalia, Searxng)]
    answers = search_all(every, SearchRequest(("owls", "voles", "mice"), languages=("de",)), QUICK)
    assert {one.url for answer in answers for one in answer.results} <= {"http://a.test/"}
