"""What rules outlast, and what they do to a crawl."""

import json

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.events import Mode
from seekers_gui.core.history import WatchKind
from seekers_gui.project.check import rules
from seekers_gui.project.collect import history
from seekers_gui.project.publish import exporting, snapshots
from seekers_gui.project.publish.datasheets import datasheet_of
from seekers_gui.project.upkeep import erasing, rereading
from seekers_gui.store import pages
from tests.support.projects import OWLS, corpus_ids, new_project, run


def test_a_rule_holds_through_a_crawl_a_refresh_a_rereading_and_in_a_snapshot(web, tmp_path):
    kept, unwanted = web.site("kept"), web.site("unwanted")
    later = unwanted.page("/later", "Owls later", OWLS[1])
    seeds = [kept.page("/", "Owls", OWLS[0]), unwanted.page("/", "Owls too", OWLS[2], [later])]
    with new_project(tmp_path / "Owls", seeds, use_embeddings=False) as project:
        run(project, max_pages=2)
        first, site = sorted(pages.each(project.db, PageFilter(corpus=True)), key=lambda page: page.url != seeds[0])
        rules.leave_out(project, f"Not {site.site}", PageFilter(site=site.site))
        run(project)
        unwanted.page("/", "Owls anew", f"{OWLS[2]} Owls hunt voles in the snow as well, say those who watch them.")
        history.watch(project, WatchKind.SITE, site.site)
        run(project, mode=Mode.REFRESH_ALL)
        rereading.reread(project)
        assert pages.get(project.db, site.id).title == "Owls anew"
        assert (corpus_ids(project), rules.all_rules(project)[0].removed) == ({first.id}, 2)

        snapshots.take_snapshot(project, "Paper")
        before = rules.all_rules(project)
        rules.undo_rule(project, before[0].name)
        assert (len(corpus_ids(project)), rules.all_rules(project), rules.all_rules(project, "Paper")) == (
            3,
            [],
            before,
        )
        exporting.export(project, exporting.Target(out := tmp_path / "a.jsonl"), PageFilter(), snapshot="Paper")
        assert sorted(json.loads(line)["excluded"] or "" for line in out.read_bytes().splitlines()) == [
            "",
            "rule",
            "rule",
        ]

        erasing.erase(project, site.site, site=True)
        assert site.site not in str(project.db.rows("SELECT * FROM rules"))


def test_every_count_of_a_rule_is_the_pages_that_it_took_out(crawled):
    every = list(pages.each(crawled.db, PageFilter()))
    below = [page.id for page in every if not (page.relevant or page.excluded or page.duplicate_of)]
    before = corpus_ids(crawled)
    choice = PageFilter(ids=(*sorted(before)[:3], *below))
    assert below

    promised, _ = rules.preview(crawled, choice)
    assert (corpus_ids(crawled), rules.all_rules(crawled)) == (before, [])
    rule = rules.leave_out(crawled, "Some", choice)
    snapshots.take_snapshot(crawled, "paper")

    assert len(before - corpus_ids(crawled)) == promised == rule.removed == 3
    assert pages.count(crawled.db, PageFilter(rule=rule.id, exclusion="rule")) == 3
    for facts in (datasheet_of(crawled), datasheet_of(crawled, "paper")):
        assert facts["flow"]["rejected"]["rule"] == facts["excluded"]["fetched"]["rule"] == 3
        assert facts["excluded"]["rules"][0]["removed"] == 3
        assert "took out 3 pages" in facts["methods"]
