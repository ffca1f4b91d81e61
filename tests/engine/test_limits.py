"""How a run counts, ends and goes on."""

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import STRATEGIES
from seekers_gui.project.collect import crawling as control
from tests.engine.helpers import crawling, endless, fetched, hub, leaves, page_paths, wait_until
from tests.support.projects import practice_project, run
from tests.support.prose import about_owls
from tests.support.web import Reply, redirect


def test_each_run_visits_exactly_its_pages_and_none_twice(web, project_on):
    sites = [web.site(name) for name in "abcdef"]
    project = project_on(*map(endless, sites))
    for pages, total in ((7, 7), (1, 8), (33, 41)):
        last = run(project, pages)
        asked = [(site.host, path) for site in sites for path in page_paths(site)]
        assert len(asked) == len(set(asked)) == total == last.fetched
        assert last.visited == pages
        assert "that you asked for" in last.sentence


def test_failures_count_as_visits_and_redirect_hops_do_not(site, project_on):
    site.route("/old", redirect("/older"))
    site.route("/older", redirect(leaves(site, 1)[0]))
    project = project_on(site.url("/old"), site.url("/missing"), endless(site, fan=1))
    site.route("/missing", Reply(status=404))
    assert run(project, 3).visited == 3
    assert sorted(page_paths(site)) == ["/leaf0", "/missing", "/n0", "/old", "/older"]


def test_the_last_visit_still_gets_its_retry(site, project_on):
    answers = iter([Reply(status=503), about_owls(1)])
    project = project_on(site.route("/", lambda _: next(answers)))
    assert run(project, 1).fetched == 1


def test_a_low_score_never_ends_the_crawl(site, project_on):
    project = project_on(hub(site, leaves(site, 30)))
    last = run(project)
    assert last.fetched == 31
    assert "Every URL that was found has been visited" in last.sentence


def test_without_seeds_it_says_so(project_on):
    assert "no seeds" in run(project_on()).sentence


def test_stops_at_a_number_of_relevant_pages(tmp_path, practice_web):
    with practice_project(tmp_path / "bees", practice_web) as project:
        last = run(project, max_relevant=8)
        assert "8 relevant pages" in last.sentence
        assert 8 <= project.counts().relevant < 40


def test_stops_after_a_time(site, project_on):
    assert "minutes" in run(project_on(endless(site), delay=0.1), 10_000, max_minutes=0.005).sentence


def test_stops_at_the_download_cap_and_stays_stopped(site, project_on):
    project = project_on(*(site.route(f"/{n}", Reply(b"x" * 400_000, status=404)) for n in range(20)), download_mb=1)
    assert "1 MB" in run(project).sentence
    asked = len(site.requests)
    assert "1 MB" in run(project).sentence
    assert len(site.requests) == asked < 12


def test_pause_holds_requests_and_a_second_crawl_is_refused(site, project_on):
    project = project_on(endless(site), delay=0.02)
    with crawling(project) as told:
        wait_until(lambda: told[-1].fetched >= 3)
        control.pause(project)
        wait_until(lambda: told[-1].phase == "paused" and not told[-1].under_way)
        asked = len(site.requests)
        with pytest.raises(UserError, match="already running"):
            run(project)
        assert len(site.requests) == asked
        control.resume(project)
        wait_until(lambda: len(site.requests) > asked)
        control.stop(project)
        wait_until(lambda: told[-1].phase == "ended")
    assert "You stopped" in control.last_progress(project).sentence


def test_every_strategy_can_take_over_a_crawl(crawled):
    for strategy in STRATEGIES:
        assert run(crawled, 3, strategy=strategy).visited == 3


def test_the_learned_order_beats_breadth_first(tmp_path, practice_web):
    found = {}
    for strategy in ("learned", "bfs"):
        with practice_project(tmp_path / strategy, practice_web, strategy=strategy) as project:
            run(project, 120)
            found[strategy] = sum(map(practice_web.is_relevant, fetched(project)))
    assert found["learned"] > 1.3 * found["bfs"]
