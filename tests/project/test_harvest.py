import pytest

from seekers_gui.core.corpus.harvest import harvest_window
from seekers_gui.core.events import Phase, RunOptions
from seekers_gui.core.status import Message
from seekers_gui.project.check import labelling
from seekers_gui.project.collect import dashboard
from seekers_gui.project.collect.crawling import crawl
from seekers_gui.store.corpus import listing


@pytest.mark.parametrize(("fetched", "window"), [(0, 50), (900, 50), (4000, 200), (20_000, 1000), (10**6, 1000)])
def test_the_rate_is_taken_over_the_latest_twentieth_within_bounds(fetched, window):
    assert harvest_window(fetched) == window


def test_labels_move_the_rate_and_the_chart_alike(crawled):
    latest = crawled.db.column("SELECT id FROM pages WHERE duplicate_of IS NULL ORDER BY visit_id DESC LIMIT 50")
    labelling.label_pages(crawled, dict.fromkeys(latest, False) | dict.fromkeys(latest[:10], True))
    overview = dashboard.overview(crawled)
    assert listing.harvest_rate(crawled.db, overview.window) == overview.harvest[-1][1] == 10 / 50


def test_the_crawl_tells_the_rate_at_which_the_chart_ends(crawled):
    told = []

    def compare(progress):
        if progress.phase == Phase.CRAWLING:
            charted = dashboard.overview(crawled).harvest[-1][1]
            told.append((progress.status.parts[0], Message.HARVEST(share=charted).parts[0]))

    crawl(crawled, RunOptions(max_pages=30), compare)
    assert told
    assert [said for said, _ in told] == [charted for _, charted in told]
