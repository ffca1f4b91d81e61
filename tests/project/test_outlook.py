import pytest

from seekers_gui.core.corpus.audits import Whereabouts
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.forecast import LEAST_VISITS
from seekers_gui.core.errors import UserError
from seekers_gui.project.collect import forecast
from seekers_gui.store import pages
from seekers_gui.store.crawl import spill, urls
from tests.engine.helpers import endless
from tests.support.projects import new_project, run


def test_the_crawl_stops_on_low_yield_but_only_after_a_fair_trial(web, tmp_path):
    with new_project(tmp_path / "p", [endless(web.site())], cutoff_shift=1) as project:
        assert forecast.next_fetches(project) is None
        last = run(project, max_pages=600, min_yield=5)
        assert last.sentence.startswith("The yield has fallen below the 5 in a thousand")
        assert LEAST_VISITS <= last.visited < 400
        assert forecast.next_fetches(project).expected < 5


def test_the_crawl_goes_on_while_the_yield_is_good(web, tmp_path):
    with new_project(tmp_path / "p", [endless(web.site())], cutoff_shift=-1, keep_listings=True) as project:
        assert run(project, max_pages=LEAST_VISITS + 30, min_yield=5).sentence.startswith("Visited the")


def test_known_pages_are_counted_but_never_crawled(crawled, tmp_path):
    fetched = [page for page in pages.each(crawled.db, PageFilter()) if page.depth and not page.duplicate_of]
    kept, left_out = (next(page.url for page in fetched if page.relevant == side) for side in (True, False))
    expected = {
        kept.replace("http://", "https://www.") + "/": Whereabouts.IN_CORPUS,
        left_out: Whereabouts.LEFT_OUT,
        urls.get(crawled.db, int(spill.held(crawled.db)[0])).url: Whereabouts.NOT_FETCHED,
        "http://unheard.localhost/bees": Whereabouts.NEVER_SEEN,
        urls.seeds(crawled.db)[0].url: Whereabouts.GIVEN,
    }
    before = crawled.counts()
    (path := tmp_path / "known.txt").write_text("\n".join(expected))
    assert forecast.hold_back(crawled, path) == []
    known = forecast.known_pages_found(crawled)
    assert (known.whereabouts, known.found, known.held_back, crawled.counts()) == (expected, 1, 4, before)
    assert (known.share.low, known.share.high) == pytest.approx((0.0456, 0.6994), abs=1e-4)

    path.write_text("nothing here\n")
    with pytest.raises(UserError, match=r"known\.txt"):
        forecast.hold_back(crawled, path)
    assert forecast.known_pages_found(crawled) == known
    forecast.forget_known_pages(crawled)
    assert forecast.known_pages_found(crawled) is None
