"""Kills a crawl at random moments while pages are labelled, and checks that nothing is lost."""

import random
import subprocess
import sys
import time
from collections import Counter

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.learning import labels
from tests.engine.helpers import endless, page_paths, wait_until
from tests.support.projects import new_project, run
from tests.support.web import Web

_HOSTS = 6
_BROKEN = {
    "a fetched URL without its page": "SELECT id FROM urls WHERE state = 'fetched' EXCEPT SELECT id FROM pages",
    "a page whose URL still waits": "SELECT id FROM pages EXCEPT SELECT id FROM urls WHERE state = 'fetched'",
    "a page without its version": "SELECT version_id FROM pages EXCEPT SELECT id FROM versions",
    "a page without its response": "SELECT capture_id FROM versions EXCEPT SELECT id FROM captures",
    "a page without its text": "SELECT capture_id FROM versions EXCEPT SELECT capture_id FROM texts",
    "a page without its links": "SELECT id FROM pages WHERE (SELECT count(*) FROM links WHERE source_id = id) != 3",
    "a link to an unknown URL": "SELECT target_id FROM links EXCEPT SELECT id FROM urls",
}


def start(verb, path, *flags):
    command = [sys.executable, "-m", "seekers_gui", verb, str(path), *flags]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def kill_repeatedly(path, kills, seed):
    """Returns the pages fetched, the labels given, and the most pages that one kill had fetched again."""
    chance, given, most_lost = random.Random(seed), {}, 0
    with Web() as web:
        sites = [web.site(f"host{number}") for number in range(_HOSTS)]
        new_project(path, map(endless, sites), delay=0.02, daily_cap=0).close()

        def asked():
            return Counter(site.url(asked_path) for site in sites for asked_path in page_paths(site))

        for _ in range(kills):
            with OpenProject(path) as project:
                stored, before = _urls(project), asked()
                with start("crawl", path, "--max-minutes", "2") as crawl:
                    # One kill in five falls in the start-up.
                    if chance.random() < 0.8:
                        wait_until(lambda before=before: asked().total() > before.total() + 5)
                    _label_for(project, chance.uniform(0, 1), chance, given)
                    crawl.kill()
            with OpenProject(path) as project:
                _check(project, given)
                this_run = set(asked() - before)
                assert not this_run & stored, "a stored page was fetched again"
                most_lost = max(most_lost, len(this_run - _urls(project)))
        with OpenProject(path) as project:
            assert run(project, 10).visited == 10
            _check(project, given)
            return project.counts().fetched, len(given), most_lost


def _urls(project):
    return {page.url for page in pages.each(project.db, PageFilter())}


def _label_for(project, seconds, chance, given):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if ids := project.db.column("SELECT id FROM pages"):
            label = {chance.choice(ids): chance.random() < 0.5}
            label_pages(project, label)
            given |= label
        time.sleep(max(0, min(0.2, deadline - time.monotonic())))


def _check(project, given):
    assert project.db.value("PRAGMA integrity_check") == "ok"
    assert labels.current(project.db) == given
    assert not project.is_crawling()
    for fault, query in _BROKEN.items():
        assert not project.db.rows(query), fault
