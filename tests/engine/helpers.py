import contextlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.events import RunOptions
from seekers_gui.project.check.reading import known_url
from seekers_gui.project.collect.crawling import crawl
from seekers_gui.store import pages
from tests.support.prose import prose
from tests.support.web import html


def fetched(project):
    return {page.url: page for page in pages.each(project.db, PageFilter())}


def page_paths(site):
    """What was asked for, without robots.txt and the other requests that are no visits."""
    return [path for path in site.paths if not path.startswith(("/robots.txt", "/.well-known/", "/seekers-checks"))]


def fate(project, url):
    known = known_url(project, url)
    return known.state, known.cause


def gaps(requests):
    """From the end of each reply to the start of the next request."""
    ordered = sorted(requests, key=lambda request: request.start)
    return [later.start - earlier.end for earlier, later in itertools.pairwise(ordered)]


def hub(site, links, path="/"):
    return site.page(path, "Start", prose((site.host, path)), links)


def leaves(site, count, prefix="/leaf"):
    return [
        site.page(f"{prefix}{number}", f"Leaf {number}", prose((site.host, prefix, number))) for number in range(count)
    ]


def endless(site, fan=3):
    """Honest pages without end. Returns the first."""

    def answer(request):
        if not request.path.startswith("/n"):
            return ""
        number = int(request.path[2:])
        links = [f"/n{number * fan + step}" for step in range(1, fan + 1)]
        return html(f"Page {number}", prose((site.host, number)), links)

    site.fallback = answer
    return site.url("/n0")


def wait_until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def crawling(project, **options):
    """Crawls in a thread while the block lasts. Yields the list of progress so far."""
    stop, told = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(crawl, project, RunOptions(**options), told.append, stop)
        try:
            wait_until(lambda: running.done() or any(progress.phase != "starting" for progress in told))
            yield told
        finally:
            stop.set()
            running.result()
