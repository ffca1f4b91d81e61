from collections import Counter

import pytest

from seekers_gui.core.states import Hold, UrlState
from seekers_gui.project.collect import steering
from seekers_gui.project.upkeep import erasing
from seekers_gui.store import pages
from seekers_gui.store.crawl import urls
from tests.engine.helpers import hub, leaves
from tests.support.projects import run

SORT = "state, host_id, cause, kind"


def assert_exact(db):
    tallied = db.rows(f"SELECT {SORT}, sum(count) FROM url_counts GROUP BY {SORT}")
    assert tallied == db.rows(f"SELECT {SORT}, count(*) FROM urls GROUP BY {SORT}")
    states, counts = Counter(db.column("SELECT state FROM urls")), pages.counts(db)
    assert (counts.queued, counts.held, counts.failed) == (states["queued"], states["held"], states["failed"])


@pytest.mark.parametrize("untallied", [1, 10**6])
def test_counts_of_urls_are_exact_whether_or_not_they_are_tallied(site, project_on, monkeypatch, untallied):
    monkeypatch.setattr(urls, "_UNTALLIED", untallied)
    project = project_on(hub(site, [*leaves(site, 6), site.url("/missing")]))
    db = project.db
    run(project, max_pages=1)
    assert db.value("SELECT total(count) FROM url_tallies") == (8 if untallied == 1 else 0)
    first, second, third = db.column("SELECT id FROM urls WHERE state = 'queued' LIMIT 3")
    urls.hold(db, first, Hold.NOFOLLOW, "")
    steering.drop_urls(project, [second])
    assert_exact(db)
    run(project)
    urls.set_state(db, urls.add(db, site.url("/late"), "page", 1, None), UrlState.HELD, Hold.NOFOLLOW)
    erasing.erase(project, urls.get(db, third).url, site=False)
    assert_exact(db)
    assert (urls.held_by_cause(db), urls.failed_by_cause(db)) == ({"nofollow": 2}, {"http-404": 1})
