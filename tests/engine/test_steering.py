"""What the user does to a crawl while it runs."""

import threading

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.events import Command, Phase
from seekers_gui.core.states import HostMode
from seekers_gui.engine.learning import training
from seekers_gui.project.check import learning
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.collect import steering
from seekers_gui.project.collect.crawling import host_queues, pause, queue_heads, rerank, resume
from tests.engine.helpers import crawling, endless, fate, fetched, hub, page_paths, wait_until
from tests.support.projects import run
from tests.support.prose import prose

SUBJECTS = {"ships": "ship hull sail mast keel harbour ", "cakes": "cake flour sugar oven icing butter "}


def queued(project):
    return [entry for queue in queue_heads(project) for entry in queue]


def ships_and_cakes(site, project_on):
    """Four pages of each are fetched, and the link of each is queued on a paused host."""
    seeds = [
        site.page(f"/{name}{n}", name, words * 8 + prose((name, n), 10), [(f"/more/{name}{n}", words)])
        for name, words in SUBJECTS.items()
        for n in range(4)
    ]
    project = project_on(*seeds)
    run(project, len(seeds))
    steering.set_host_mode(project, [f"{site.host}:{site.port}"], HostMode.PAUSED)
    return project


def test_labels_retrain_and_rank_the_running_frontier_again(site, project_on):
    project = ships_and_cakes(site, project_on)
    with crawling(project):
        for wanted in SUBJECTS:
            label_pages(project, {page.id: wanted in url for url, page in fetched(project).items()})
            model = learning.catch_up(project)
            assert {page.model_version for page in fetched(project).values()} == {model.version}
            wait_until(lambda wanted=wanted: all(wanted in entry.url for entry in queued(project)[:4]))


def test_a_large_frontier_follows_labels_before_the_scores_are_stored(site, project_on, monkeypatch, capsys):
    project, may_store, store = ships_and_cakes(site, project_on), threading.Event(), training.score_and_store
    monkeypatch.setattr(training, "_SCORES_A_COMMIT", 7)
    monkeypatch.setattr(training, "score_and_store", lambda *given: may_store.wait(60) and store(*given))
    before = {url: page.score for url, page in fetched(project).items()}
    label_pages(project, {page.id: "ships" in url for url, page in fetched(project).items() if url[-1] in "01"})
    with crawling(project):
        wait_until(lambda: all("ships" in entry.url for entry in queued(project)[:4]))
        ships, cakes = ([site.url(f"/{name}{n}") for n in (0, 1)] for name in SUBJECTS)
        assert main(["label", str(project.path), "--relevant", *cakes, "--irrelevant", *ships]) == 0
        assert "scores its pages again" in capsys.readouterr().err
        wait_until(lambda: all("cakes" in entry.url for entry in queued(project)[:4]))
        assert {url: page.score for url, page in fetched(project).items()} == before
        may_store.set()
        learning.catch_up(project)
    assert fetched(project)[site.url("/cakes3")].score > fetched(project)[site.url("/ships3")].score


def test_pinned_added_and_dropped_urls(web, site, project_on):
    project = project_on(endless(site, fan=30), delay=0.05)
    with crawling(project) as told:
        wait_until(lambda: told[-1].fetched)
        pause(project)
        wait_until(lambda: told[-1].phase == "paused" and not told[-1].under_way)
        dropped, *_, pinned = (one for one in wait_until(lambda: queued(project)) if one.url not in fetched(project))
        steering.pin_urls(project, [pinned.id])
        steering.drop_urls(project, [dropped.id])
        wait_until(lambda: queued(project)[0].reason == "PINNED")
        asked = len(page_paths(site))
        added = hub(web.site("added"), [])
        steering.add_seeds(project, [added])
        resume(project)
        wait_until(lambda: added in fetched(project) and len(page_paths(site)) > asked + 3)
    assert site.url(page_paths(site)[asked]) == pinned.url
    assert fate(project, dropped.url)[0] == "dropped"


def test_hosts_and_scope_change_mid_crawl(web, project_on):
    sites = [web.site(name) for name in ("paused", "blocked", "slowed", "unwanted")]
    names = [f"{site.host}:{site.port}" for site in sites]
    project = project_on(*map(endless, sites), delay=0.05, strategy="bfs")
    with crawling(project) as told:
        wait_until(lambda: told[-1].fetched >= 8)
        steering.set_host_mode(project, names[:1], HostMode.PAUSED)
        steering.set_host_mode(project, names[1:2], HostMode.BLOCKED)
        steering.slow_hosts(project, names[2:3], 500)
        steering.block_site(project, sites[3].host)
        wait_until(lambda: told[-1].phase == "waiting")
        states = {host.name: host.state for host in wait_until(lambda: host_queues(project))}
        assert [states[name] for name in names] == ["paused", "blocked", "waiting", "empty"]
        asked = [len(site.requests) for site in sites]
        steering.set_host_mode(project, names[:2], HostMode.OPEN)
        wait_until(lambda: all(len(site.requests) > before for site, before in zip(sites[:2], asked, strict=False)))
        assert [len(site.requests) for site in sites[2:]] == asked[2:]


def test_a_setting_that_needs_a_reload_keeps_the_run_and_its_count(site, project_on):
    project = project_on(endless(site), delay=0.05)
    with crawling(project, max_pages=30) as told:
        wait_until(lambda: told[-1].fetched)
        project.change_settings({"preferred_domains": "example.org"})
        wait_until(lambda: told[-1].phase == "ended")
    assert told[-1].visited == len(set(page_paths(site))) == 30


def test_the_queues_can_be_shown_before_any_crawl(site, project_on):
    project = project_on(site.url("/"))
    rerank(project)
    assert [(entry.url, entry.reason) for entry in queue_heads(project)[0]] == [(site.url("/"), "SEED")]
    assert not site.requests


DECISIONS = {
    "a label": lambda project: label_pages(project, {next(iter(fetched(project).values())).id: False}),
    "a setting": lambda project: project.change_settings({"strategy": "bfs"}),
    "a pin": lambda project: steering.pin_urls(project, [queued(project)[-1].url]),
    "a paused host": lambda project: steering.set_host_mode(project, [host_queues(project)[0].name], HostMode.PAUSED),
}


def was_ranked(project):
    doings = []
    rerank(project, lambda doing, *_: doings.append(doing))
    return "Ranking the frontier" in doings


@pytest.mark.parametrize("decision", DECISIONS)
def test_idle_queues_are_ranked_again_only_after_a_decision(site, project_on, decision):
    project = project_on(endless(site))
    run(project, 8)
    assert not was_ranked(project)
    DECISIONS[decision](project)
    learning.catch_up(project)
    assert [was_ranked(project), was_ranked(project)] == [True, False]


def test_a_host_waits_no_longer_than_its_time_when_no_crawl_runs(site, project_on):
    project = project_on(endless(site), delay=0.5)
    run(project, 2)
    wait_until(lambda: [host.state for host in host_queues(project)] == ["ready"])


@pytest.mark.parametrize("command", [Command.STOP, Command.PAUSE])
def test_a_command_outlasts_a_reload_that_comes_just_before_it(site, project_on, command):
    project = project_on(endless(site), delay=0.05)
    with crawling(project) as told:
        # In one transaction, so that the crawl takes both together.
        with project.db.transaction():
            project.change_settings({"preferred_domains": "birds.example"})
            project.tell_crawl(command)
        wait_until(lambda: told[-1].phase == (Phase.ENDED if command == Command.STOP else Phase.PAUSED))


def test_labels_lift_a_sites_demotion_in_a_run_as_after_a_restart(site, project_on):
    def demoted():
        return {entry.reason == "DEMOTED" for entry in queued(project)}

    project = project_on(endless(site))
    run(project, 110)
    steering.set_host_mode(project, [f"{site.host}:{site.port}"], HostMode.PAUSED)
    with crawling(project):
        wait_until(lambda: demoted() == {True})
        label_pages(project, {page.id: True for page in list(fetched(project).values())[:5]})
        wait_until(lambda: demoted() == {False})
    rerank(project)
    assert demoted() == {False}
