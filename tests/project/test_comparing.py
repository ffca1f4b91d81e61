import dataclasses
import json
from xml.etree import ElementTree

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import STRATEGIES
from seekers_gui.core.urls import authority_of
from seekers_gui.engine.simulate import replay
from seekers_gui.project.collect import comparisons
from seekers_gui.store.learning import recording
from tests.support.projects import embedding_of, new_project


def replayed(project, web, **settings):
    topic = comparisons._topic(project, embedding_of(project).featuriser)
    return replay(web, topic, embedding_of(project), project.settings().changed(settings), 10)


def dump(project):
    return list(project.db.execute("SELECT 1").connection.iterdump())


def test_every_strategy_visits_each_url_once_and_only_after_a_link_to_it(crawled):
    web = recording.read(crawled.db, 60)
    counted = sorted(url_id for url_id, visit in web.visits.items() if visit.counted)
    by_index = {target for visit in web.visits.values() if not visit.counted for target in visit.targets}
    orders = set()
    for strategy in STRATEGIES:
        visited = replayed(crawled, web, strategy=strategy).visited
        assert sorted(visited) == counted
        found = {*web.seeds, *by_index}
        for url_id in visited:
            assert url_id in found
            found.update(web.visits[url_id].targets, web.visits[url_id].found)
        orders.add(tuple(visited))
    assert len(orders) > len(STRATEGIES) / 2


def test_a_replay_knows_nothing_of_pages_before_it_fetches_them(crawled):
    web = recording.read(crawled.db, 100)
    first = replayed(crawled, web).visited[:40]
    decoy = next(web.visits[url_id].page for url_id in first if web.visits[url_id].page)
    for url_id, visit in web.visits.items():
        if visit.page and url_id not in first:
            visit.page = dataclasses.replace(visit.page, features=decoy.features, label=True)
        elif visit.page:
            visit.page = dataclasses.replace(visit.page, importance=0.0, hot=False)
    assert replayed(crawled, web).visited[:40] == first


def test_the_virtual_clock_paces_each_host(crawled):
    web = recording.read(crawled.db, 60)
    trace = replayed(crawled, web, strategy="bfs", delay=600)
    last = {}
    for url_id, seconds in zip(trace.visited, trace.seconds, strict=True):
        assert seconds - last.get(authority_of(web.urls[url_id]), -600) >= 600
        last[authority_of(web.urls[url_id])] = seconds
    assert trace.seconds[-1] > 600


def test_compare_reports_and_plots_in_parallel_and_changes_nothing(crawled, tmp_path, capsys):
    with crawled.db.transaction():
        crawled.db.execute(
            "UPDATE evidence SET space = 'another model', page = x'00' WHERE page NOT NULL AND id % 9 = 0"
        )
    before, plot = dump(crawled), tmp_path / "plot.svg"
    flags = ["--strategies", "bfs", "learned", "--jobs", "2", "--json", "--plot", str(plot)]
    assert main(["compare", str(crawled.path), *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    learned, bfs = report["results"]
    assert (learned["strategy"], report["hot"]) == ("learned", crawled.counts().relevant)
    assert learned["at_stop"]["with_threshold"] > bfs["at_stop"]["with_threshold"]
    assert bfs["curves"]["with_threshold"][-1] == bfs["curves"]["crawl_and_stop"][-1] == 1
    assert all(0 <= share <= 1 for share in learned["curves"]["limited_buffer"])
    assert "sees only what was fetched" in " ".join(ElementTree.parse(plot).getroot().itertext())
    assert dump(crawled) == before


def test_the_table_says_what_was_left_out(crawled, capsys):
    assert main(["compare", str(crawled.path), "--strategies", "random", "--max-pages", "40"]) == 0
    table = capsys.readouterr().out
    assert "limited buffer" in table
    assert "Only the first 40 visits" in table


def test_a_project_name_stays_text_in_the_plot(crawled):
    comparison = comparisons.compare(crawled, ["bfs"], most_visits=40)
    plot = comparisons.plot(dataclasses.replace(comparison, project="<b>Bees & \x01wasps"))
    assert "<b>Bees & wasps" in " ".join(ElementTree.fromstring(plot).itertext())


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [(["--strategies", "best"], "one of learned"), (["--stop", "9999"], "or fewer"), (["--plot", "a.png"], ".svg")],
)
def test_mistakes_name_the_remedy(crawled, capsys, flags, remedy):
    assert main(["compare", str(crawled.path), *flags]) == 2
    assert remedy in capsys.readouterr().err


def test_a_project_without_pages_is_told_to_crawl(tmp_path):
    with new_project(tmp_path / "Owls", []) as project, pytest.raises(UserError, match="crawl some more"):
        comparisons.compare(project)


def test_the_partitions_trade_coverage_for_overlap_or_communication(crawled, capsys):
    arguments = ["compare", str(crawled.path), "--strategies", "bfs", "--crawlers", "3", "--jobs", "1"]
    assert main([*arguments, "--json"]) == 0
    firewall, crossover, exchange = json.loads(capsys.readouterr().out)["partitions"]
    assert (firewall["overlap"], firewall["communication"]) == (0, 0)
    assert 0 < firewall["coverage"] < 1
    assert (crossover["coverage"], crossover["communication"]) == (1, 0)
    assert (exchange["coverage"], exchange["overlap"]) == (1, 0)
    assert exchange["communication"] > 0
    assert all(0 < result["quality"] <= 1 for result in (firewall, crossover, exchange))
    assert main([*arguments, "--max-pages", "30"]) == 0
    assert "firewall" in capsys.readouterr().out
