import hashlib
import json
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.project.check import audits, labelling, rules
from seekers_gui.project.collect import queued_links, topic
from seekers_gui.project.publish import snapshots
from seekers_gui.project.publish.datasheets import datasheet_of, write_datasheet
from seekers_gui.project.publish.exporting import Target, export
from tests.support.projects import corpus_ids, new_project

HOSTILE = '</style><script>alert(1)</script><img src="http://x.localhost/">'


def written(project, folder):
    write_datasheet(project, [page := folder / "sheet.html", data := folder / "sheet.json"])
    return page.read_text(encoding="utf-8"), json.loads(data.read_text())


def test_its_figures_add_up(crawled):
    facts, counts = datasheet_of(crawled), crawled.counts()
    corpus, statistics = facts["corpus"], facts["statistics"]
    assert (corpus["pages"], corpus["fetched"], corpus["visited"]) == (counts.relevant, counts.fetched, counts.visited)
    assert sum(facts["excluded"]["fetched"].values()) == counts.fetched - counts.relevant
    assert sum(facts["excluded"]["held"].values()) == counts.held
    for name in ("sites", "languages", "types", "licences", "depths", "scores", "characters", "bytes"):
        totals = [sum(row[series] for row in statistics[name]) for series in ("fetched", "corpus")]
        assert totals == [counts.fetched, counts.relevant], name
    assert [statistics["growth"][-1][name] for name in ("corpus", "corpus_sites")] == [counts.relevant, corpus["sites"]]
    assert sum(row["corpus"] for row in statistics["in_degrees"]) == counts.relevant
    assert statistics["dead_links"] == crawled.db.value("SELECT count(*) FROM visits WHERE counted AND status = 404")


def test_an_audit_is_claimed_only_for_the_corpus_that_it_sampled(crawled, tmp_path):
    assert "has not been audited" in datasheet_of(crawled)["methods"]
    audits.draw_audit(crawled, 20)
    audit = audits.draw_audit(crawled, 20)
    for coder in ("Ana", "Ben"):
        audits.code(crawled, audit, coder, {place: place > 1 for place in range(1, 21)})
    page, facts = written(crawled, tmp_path)
    precision = audits.report_on(crawled, audit).findings.precision
    for claim in ("To audit the corpus, 2 coders", precision.as_share, "κ = 1.00", "1 other audit sample"):
        assert claim in facts["methods"]
    assert "not finished" in page
    assert "precision not audited" not in page
    write_datasheet(crawled, outs := [tmp_path / "blind.html", tmp_path / "blind.json"], anonymous=True)
    for text in (out.read_text(encoding="utf-8") for out in outs):
        assert "Coder 2" in text
        assert not re.search(r"\b(Ana|Ben)\b|tests@example", text)

    labelling.label_pages(crawled, {min(corpus_ids(crawled)): False})
    page, facts = written(crawled, tmp_path)
    assert "To audit the corpus in another state" in facts["methods"]
    assert "precision not audited" in page


def test_the_page_stands_alone_and_gives_nothing_away(crawled, tmp_path):
    crawled.change_settings({"proxy": "http://ana:hunter2@proxy.localhost:3128", "contact": HOSTILE})
    crawled.change_settings({"embedding_folder": str(tmp_path / "model")})
    topic.change_topic(crawled, keywords=[HOSTILE + "\x1b"], drawn_terms=[])
    page, facts = written(crawled, tmp_path)
    tree = LexborHTMLParser(page)
    assert tree.css("script, img, link, iframe, object, [src], [style]") == []
    assert all(tree.css_first(link.attributes["href"]) for link in tree.css("[href]"))
    assert len(tree.css("svg")) > 10
    assert HOSTILE in tree.body.text()
    for unwanted in ("url(", "@import", "hunter2", "proxy.localhost", str(tmp_path.parent), "Element"):
        assert unwanted not in page + json.dumps(facts)


def test_it_tells_how_the_topic_and_the_corpus_were_shaped(crawled, tmp_path):
    fetched = crawled.counts().fetched
    topic.change_topic(crawled, description="Wild bees", criteria="Only wild ones.")
    rule = rules.leave_out(crawled, "A few", PageFilter(corpus=True, sample=3))
    crawled.change_settings({"max_depth": 2})
    labelling.label_pages(crawled, {min(corpus_ids(crawled)): False}, reason="A shop")
    queued_links.judge(crawled, {crawled.db.value("SELECT id FROM urls WHERE state = 'queued'"): True})
    page, facts = written(crawled, tmp_path)
    for claim in (
        "We described the topic as “Wild bees”.",
        f"After {fetched} pages had been fetched, we wrote the description; wrote the inclusion criteria",
        f"The rule “A few” took out {rule.removed} pages",
        "Our reasons for excluding pages were “A shop” (1).",
        "our labels on 1 link.",
        "The scope was changed after the last run began",
    ):
        assert claim in facts["methods"]
    assert "links from a seed" not in facts["methods"]
    assert "Only wild ones." in page
    assert "you asked for" not in page


def test_an_export_is_claimed_only_for_the_corpus_that_it_holds(crawled, tmp_path):
    def claimed(snapshot=""):
        return {one["name"]: one["of_this_corpus"] for one in datasheet_of(crawled, snapshot)["exports"]}

    export(crawled, Target(tmp_path / "early.jsonl"), PageFilter(corpus=True))
    labelling.label_pages(crawled, {min(corpus_ids(crawled)): False})
    snapshots.take_snapshot(crawled, "paper")
    labelling.label_pages(crawled, {min(corpus_ids(crawled)): False})
    export(crawled, Target(out := tmp_path / "paper.jsonl"), PageFilter(corpus=True), snapshot="paper")
    assert claimed("paper") == {"early.jsonl": False, "paper.jsonl": True}
    assert not any(claimed().values())
    write_datasheet(crawled, [sheet := tmp_path / "sheet.html"], "paper")
    assert hashlib.sha256(out.read_bytes()).hexdigest() in sheet.read_text(encoding="utf-8")
    assert "early.jsonl" not in sheet.read_text(encoding="utf-8")


def test_a_project_that_has_not_crawled_has_one_too(tmp_path):
    with new_project(tmp_path / "p", []) as project:
        assert written(project, tmp_path)[1]["methods"] == "No page has been fetched yet."
        for out, cause in (
            (tmp_path / "sheet.pdf", "end in .html or .json"),
            (project.path / "project.json", "own names"),
        ):
            with pytest.raises(UserError, match=cause):
                write_datasheet(project, [out])


def test_it_says_what_a_setting_of_zero_means(crawled, tmp_path):
    crawled.change_settings({"max_depth": 0, "pages_per_site": 7})
    page, facts = written(crawled, tmp_path)
    rows = [[cell.text() for cell in row.css("td, th")] for row in LexborHTMLParser(page).css("tr")]
    values = {row[0]: row[1] for row in rows if len(row) == 3}
    shown = [values[name] for name in ("max_depth", "survey", "pages_per_site", "delay")]
    assert shown == ["0 (no limit)", "0 (no survey)", "7", "0"]
    assert facts["settings"]["max_depth"] == 0
