import io
import json
import sys

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.documents import Example
from seekers_gui.core.errors import UserError
from seekers_gui.core.records import Topic
from seekers_gui.core.settings import Settings
from seekers_gui.project.collect import seeds
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.collect.steering import add_seeds
from seekers_gui.store.crawl import urls
from tests.support import search_services as services

OWLS = (
    "The barn owl is a bird that hunts voles at night. Owls have soft feathers, and they find their prey by ear. "
    "An owl swallows its prey whole, and the pellets that it leaves in the barn show what the owls have been eating."
)
CITING = f"""{OWLS}
We thank our bank, https://money.test/loans, for the mortgage.
On the pellets and the prey of the barn owl, see doi:10.1234/abc.
Owls hunting voles: https://seeded.test/
"""
CITED = ("https://money.test/loans", "https://doi.org/10.1234/abc", "https://seeded.test/")
RESULTS = [
    ("https://a.test/1", "Cheap loans", "Compare interest rates."),
    ("https://b.test/2", "Barn owls", "How the owl hunts its prey at night."),
    ("https://seeded.test/", "Owls", "Owls and more owls."),
]
SETTINGS = Settings(use_embeddings=False, delay=0, proxy="none")


@pytest.fixture
def project(tmp_path):
    draft = Draft(
        [Example("a.txt", "Owl diet", CITING, CITED), Example("b.txt", "Owls", OWLS)],
        [Example("c.txt", "Banks", "Interest on loans and mortgages.", ("https://counter.test/",))],
        topic=Topic(("barn owl",)),
        seeds=["https://seeded.test/"],
        settings=SETTINGS,
    )
    with create_project(tmp_path / "owls", draft) as project:
        yield project


@pytest.fixture
def site(web):
    return web.site("search")


def urls_of(found):
    return [candidate.url for candidate in found.candidates]


def test_citations_are_ranked_by_the_words_around_them(project):
    found = seeds.cited(project)
    assert urls_of(found) == ["https://doi.org/10.1234/abc", "https://money.test/loans"]
    assert found.candidates[0].source == "cited in Owl diet"
    add_seeds(project, urls_of(found))
    assert not seeds.cited(project).candidates


@pytest.mark.parametrize(
    "results",
    [
        "".join(f"{title}\n{url}\n{snippet}\n\n" for url, title, snippet in RESULTS),
        "".join(f"{title} {url}\r\n" for url, title, _ in RESULTS).encode("utf-16"),
        "".join(f'<p><a href="https://duckduckgo.com/l/?uddg={url}">{title}</a></p>' for url, title, _ in RESULTS),
    ],
    ids=["text", "utf-16", "html"],
)
def test_pasted_results_are_ranked(project, results):
    assert urls_of(seeds.pasted(project, results)) == ["https://b.test/2", "https://a.test/1"]


def test_a_search_is_planned_without_sending_anything(project):
    search = seeds.plan_wikipedia(project)
    assert (search.host, search.query, search.typed_by_user) == ("en.wikipedia.org", '"barn owl"', False)
    assert seeds.plan_wikipedia(project, edition="DE").host == "de.wikipedia.org"
    with pytest.raises(UserError, match="language code"):
        seeds.plan_wikipedia(project, edition="German")
    with pytest.raises(UserError, match="not a web address"):
        seeds.plan_searxng(project, "my server")


def test_an_articles_links_share_in_its_rank(project, site):
    articles = {"Bank": ("Loans and interest.", ["https://x.test/1"]), "Barn owl": (OWLS, ["https://x.test/2"])}
    search = seeds.plan_wikipedia(project, edition=services.mediawiki(site, articles))
    found = seeds.run_search(project, search)
    assert urls_of(found)[:2] == [site.url("/wiki/Barn_owl"), "https://x.test/2"]
    assert found.candidates[1].source == "cited in Barn owl"


def test_queries_are_short_and_safe_in_a_link(project):
    proposed = seeds.topic_queries(project)
    assert proposed[0] == '"barn owl"'
    assert len(set(proposed)) == 5
    assert all(len(query.split()) == 3 for query in proposed[1:])
    assert seeds.corpus_queries(project) == []
    assert seeds.browser_links('"a b" & ü')["DuckDuckGo"].endswith("?q=%22a+b%22+%26+%C3%BC")


def test_new_queries_come_from_the_corpus(tmp_path, site):
    pages = [
        site.page(f"/owl{number}", "Barn owls", f"{OWLS} {'Fit a nestbox. ' * 3} {remark} Subscribe today.")
        for number, remark in enumerate(["It was in a tall oak by the river.", "Two young flew from it in July."])
    ]
    pages.append(site.page("/bank", "Loans", "Interest on loans and mortgages is rising again. Subscribe today."))
    draft = Draft([Example("b.txt", "Owls", OWLS)], topic=Topic(("barn owl",)), seeds=pages, settings=SETTINGS)
    with create_project(tmp_path / "crawled", draft) as crawled:
        assert main(["crawl", str(crawled.path), "--max-pages", "3", "--allow-private"]) == 0
        proposed = seeds.corpus_queries(crawled)
    assert proposed[0] == '"barn owl" nestbox'
    assert not any("subscribe" in query for query in proposed)


def test_the_verb_sends_the_topic_only_when_told_to(project, site, capsys, monkeypatch):
    services.searxng(site, RESULTS)
    command = ["find-seeds", str(project.path), "--searxng", site.origin]
    assert main(command) == 2
    assert 'search.localhost is: "barn owl"' in capsys.readouterr().err
    assert not site.requests

    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert main([*command, "-n", "1", "--add", "--json"]) == 0
    assert [row["url"] for row in json.loads(capsys.readouterr().out)["seeds"]] == ["https://b.test/2"]
    assert [seed.url for seed in urls.seeds(project.db)] == ["https://seeded.test/", "https://b.test/2"]
    sent = services.asked(site.requests[0])
    assert (sent["q"], sent["language"]) == ('"barn owl"', "en")


def test_the_verb_offline(project, tmp_path, capsys):
    command = ["find-seeds", str(project.path)]
    assert main(command) == 0
    shown = capsys.readouterr().out
    assert "doi.org/10.1234/abc" in shown
    assert "duckduckgo.com/?q=%22barn+owl%22" in shown
    saved = tmp_path / "results.txt"
    assert main([*command, "--results", str(saved)]) == 2
    saved.write_text("Owls https://b.test/2")
    assert main([*command, "--results", str(saved)]) == 0
    assert "https://b.test/2" in capsys.readouterr().out
    assert len(urls.seeds(project.db)) == 1
