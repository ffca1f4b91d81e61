import csv
import json

import openpyxl
import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.core.sites import Seed, SeedRow, UrlFolder, UrlFolders
from seekers_gui.core.status import Message
from seekers_gui.project.check import labelling, sets
from seekers_gui.project.collect import forecast, sites, status, steering
from seekers_gui.project.upkeep import erasing
from seekers_gui.store import pages
from tests.engine.helpers import fetched
from tests.support.projects import new_project, run
from tests.support.prose import about_owls, prose
from tests.support.web import Reply, redirect

APP = '<title>App</title><div id="root"></div><noscript>You need to enable JavaScript.</noscript><script></script>'
PLAIN = {"javascript": "never", "use_embeddings": False, "keep_listings": True}


def fill(site, folder, count):
    """Returns the folder's index, which links to so many pages."""
    links = [site.page(f"{folder}{n}.html", "Page", prose(f"{site.host}{folder}{n}")) for n in range(count)]
    return site.page(folder, "Index", prose(site.host + folder), links)


def keep_only(project, *urls):
    labelling.label_pages(project, {page.id: url in urls for url, page in fetched(project).items()})


def by_name(project):
    return {site.name: site for site in sites.sites_of(project)}


def test_every_row_of_the_list_gets_an_honest_outcome(web, tmp_path, capsys):
    names = "found large dull single partly app blocked forbidden dead banned moved".split()  # noqa: SIM905
    site = {name: web.site(name) for name in names}
    fill(site["large"], "/", 9)
    fill(site["dull"], "/", 2)
    fill(site["single"], "/", 0)
    owls = site["found"].page("/", "=Owls", about_owls(0))
    fill(site["partly"], "/", 1)
    site["partly"].page("/", "Index", prose("partly"), ["/0.html", "/in/a", "/in/b"])
    site["partly"].route("/robots.txt", Reply("User-agent: *\nDisallow: /in", content_type="text/plain"))
    site["forbidden"].route("/robots.txt", Reply("User-agent: *\nDisallow: /", content_type="text/plain"))
    site["app"].route("/", APP)
    site["blocked"].route("/", Reply("No", status=403))
    site["moved"].route("/", redirect(owls))
    rows = [SeedRow(one.url(), {"Site": name}) for name, one in site.items()] + [SeedRow("", {"Site": "=none"})]
    with new_project(tmp_path / "p", [], survey=4, block_domains="banned.localhost", **PLAIN) as project:
        steering.add_seeds(project, [one.url() for one in site.values()], rows)
        assert Message.SURVEY_DONE in run(project).status
        keep_only(project, owls)
        assert {one.cell("Site"): one.outcome for one in sites.sites_of(project)} == {
            "found; moved": "found",
            "large": "budget spent, more waiting",
            "dull": "nothing found",
            "single": "only one page could be read",
            "partly": "partly read",
            "app": "needs JavaScript",
            "blocked": "blocked",
            "forbidden": "forbidden",
            "dead": "unreachable",
            "banned": "not tried",
            "=none": "no address",
        }
        assert f"{site['moved'].url()} leads here" in by_name(project)["found.localhost"].detail
        assert "survey" in forecast.why_no_forecast(project)

        for name in ("t.xlsx", "t.csv"):
            assert main(["sites", str(project.path), str(tmp_path / name), "--json"]) == 0
            printed = json.loads(capsys.readouterr().out)
        with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
            table = list(csv.DictReader(file))
        assert [(row["site"], int(row["relevant"]), row["outcome"]) for row in table] == [
            (row["site"], row["relevant"], row["outcome"]) for row in printed
        ]
        assert (table[0]["best_1_title"], table[-1]["Site (yours)"]) == ("'=Owls", "'=none")
        header, first, *_ = openpyxl.load_workbook(tmp_path / "t.xlsx")["Sites"].rows
        assert first[[cell.value for cell in header].index("best_1_url")].hyperlink.target == owls

        assert main(["sites", str(project.path), "--more", "2"]) == 0
        assert by_name(project)["large.localhost"].outcome == "not finished"
        run(project)
        large = by_name(project)["large.localhost"]
        assert (large.fetched, large.over_budget) == (6, 4)
        for mistake in (["t.pdf"], ["--more", "1", "--site", "other.localhost"], ["--site", "large.localhost"]):
            assert main(["sites", str(project.path), *mistake]) == 2

        erasing.erase(project, "large.localhost", site=True)
        assert not project.db.value("SELECT count(*) FROM extra_budgets")
        assert not project.db.value("SELECT count(*) FROM seed_rows WHERE cells LIKE '%large%'")


def test_a_seed_that_shares_its_site_is_accounted_for(web, tmp_path):
    uni = web.site("uni")
    seeds = [uni.url("/closed/"), fill(uni, "/law/", 0), fill(uni, "/art/", 0)]
    with new_project(tmp_path / "p", seeds, survey=2, **PLAIN) as project:
        assert any("share one budget" in advice for advice in status.advice_for(project))
        run(project)
        [site] = sites.sites_of(project)
        assert site.detail.startswith(f"{seeds[0]} failed: Not Found (404). {seeds[2]} was not fetched.")


def test_a_survey_does_not_wait_for_a_site_that_is_away(web, tmp_path):
    away = web.site("away").route("/", Reply(status=503, headers={"Retry-After": "3600"}))
    with new_project(tmp_path / "p", [away, fill(web.site("here"), "/", 1)], survey=4, **PLAIN) as project:
        assert "does not answer, or refuses: 1 on away.localhost" in run(project, max_pages=0).sentence
        site = by_name(project)["away.localhost"]
        assert (site.outcome, site.queued) == ("unreachable", 1)
        assert "(503)" in site.detail


def test_departments_of_one_domain_each_get_their_budget(web, tmp_path):
    uni, law, art = web.site("uni"), web.site("law.uni"), web.site("art.uni")
    outside = uni.page("/shop.html", "Shop", prose("shop"))
    seeds = [
        fill(uni, "/physics/", 5),
        fill(uni, "/music/", 1),
        fill(law, "/", 5),
        uni.route("/art", redirect(art.url())),
    ]
    uni.page("/music/0.html", "Page", prose("music"), [outside])
    fill(art, "/", 5)
    with new_project(tmp_path / "p", seeds, survey=3, survey_folders=True, **PLAIN) as project:
        run(project)
        counts = {"uni.localhost/physics": 3, "uni.localhost/music": 2, "law.uni.localhost": 3, "art.uni.localhost": 3}
        assert {name: site.fetched for name, site in by_name(project).items()} == counts
        assert sites.give_budget(project, [seeds[3]], 2) == ["art.uni.localhost"]
        run(project)
        for name, site in by_name(project).items():
            count = counts[name] + 2 * name.startswith("art")
            assert pages.count(project.db, sites.pages_of(project, site, corpus=False)) == site.fetched == count
        assert "/shop.html" not in uni.paths

        project.change_settings({"survey": 0})
        assert [len(site.seeds) for site in sites.sites_of(project)] == [4]
        with pytest.raises(UserError, match="no budget"):
            sites.give_budget(project, [], 5)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://uni.example/Physics/staff/a.html", "uni.example/physics"),
        ("https://www.uni.example/physics", "uni.example/physics"),
        ("https://www.uni.example/physics-club/", "uni.example"),
        ("https://lab.law.uni.example/physics/", "law.uni.example"),
        ("https://www.uni.example/de/", "uni.example"),
        ("https://old.example/a", ""),
    ],
)
def test_a_url_belongs_to_the_narrowest_folder(url, name):
    seeds = {
        "https://www.uni.example/": "https://www.uni.example/en/home.html",
        "https://uni.example/physics/index.html": "https://uni.example/physics/index.html",
        "https://old.example/": "https://law.uni.example/",
    }
    assert UrlFolders(Seed(0, *seed) for seed in seeds.items()).holding(UrlFolder.of(url)) == name


def test_a_page_that_was_fetched_before_it_was_listed_brings_its_site_into_a_survey(web, tmp_path):
    late = fill(web.site("late"), "/", 3)
    with new_project(tmp_path / "p", [web.site("first").page("/", "Start", prose(0), [late])], **PLAIN) as project:
        run(project, max_pages=2)
        project.change_settings({"survey": 9})
        steering.add_seeds(project, [late])
        run(project)
        site = by_name(project)["late.localhost"]
        assert ([seed.url for seed in site.seeds], site.fetched) == ([late], 4)
        assert [row.url for row in sets.list_urls(project, sets.UrlChoice("seeds")).rows][1:] == [late]
