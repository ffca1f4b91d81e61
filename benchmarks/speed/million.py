"""The store and the frontier at a million pages, ten million URLs and ten million links.

Run: python -m benchmarks.speed.million FOLDER [store] [status] [crawl] [label] [rerank]
With PAGES=100000 in the environment, all is a tenth of the size.
The first run fills FOLDER with 10 GB, as a breadth-first crawl of the generated web would have. Its pages repeat the
features of a short real crawl, and have no responses of their own.
"""

import asyncio
import dataclasses
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.speed.generated import NEW_LINKS, Web, address_of
from benchmarks.speed.measuring import SEEKERS, measure, seekers, seekers_with_room
from seekers_gui.core.corpus.pagerank import pagerank
from seekers_gui.core.events import no_report
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import find_embedding_model
from seekers_gui.engine.loading import load
from seekers_gui.engine.phases import DiscoveryPhase
from seekers_gui.engine.scheduler import working_set
from seekers_gui.project.collect import crawling, dashboard
from seekers_gui.project.project import OpenProject
from seekers_gui.store.corpus import graph
from seekers_gui.store.crawl import links, spill, urls
from seekers_gui.store.folder import Folder

PAGES = int(os.environ.get("PAGES", 1_000_000))
HOSTS, URLS, PORT = 1000, 10 * PAGES, 28758 + len(str(PAGES))
OF_A_PAGE = ("versions", "pages", "evidence")
OF_URLS = ("urls", "links", "url_tallies", "last_tallied_url")
LOADED = "Loaded a working set"

draw = np.random.default_rng(0)


def build(path, web):
    """A URL's id is 1 + its host + 1,000 times its number."""
    web.new_project(path)
    seekers("crawl", path, "--max-pages", 300, "--delay", 0, "--allow-private")
    seekers("settings", path, "allow_private=yes", "delay=0")
    db = Folder.open(path).db
    db.execute("PRAGMA journal_mode = OFF")
    db.execute("PRAGMA cache_size = -4000000")
    db.execute(
        """CREATE TEMP TABLE sample AS SELECT * FROM pages p JOIN evidence USING (id) JOIN fingerprints USING (id)
        JOIN versions v ON v.id = p.version_id ORDER BY visit_id LIMIT 256"""
    )
    connection = db.execute("SELECT 1").connection
    connection.create_function("address", 1, address_of)
    connection.create_function("targets", 2, targets_of)
    numbers = "WITH RECURSIVE counting (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counting WHERE i + 1 < {})".format
    with db.transaction():
        for table in (*OF_A_PAGE, *OF_URLS, "hosts", "visits", "fingerprints", "bands", "robots"):
            db.execute(f"DELETE FROM {table}")
        db.execute(
            f"{numbers(HOSTS)} INSERT INTO hosts (id, name, site) "
            f"SELECT i + 1, address(i) || ':{PORT}', address(i) FROM counting"
        )
        db.execute(
            f"""{numbers(URLS)} INSERT INTO urls (id, url, host_id, kind, state, depth, parent_id, seed_id)
            SELECT i + 1, 'http://' || name || '/articles/' || (i / 1000), h.id, 'page',
                iif(i < {PAGES}, 'fetched', 'queued'), iif(i < 1000, 0, length(i / 1000)),
                iif(i < 1000, NULL, (i / 1000 - 1) / 10 * 1000 + h.id), iif(i < 1000, NULL, h.id)
            FROM counting CROSS JOIN hosts h ON h.id = i % 1000 + 1"""
        )
        db.execute("INSERT INTO links SELECT parent_id, id, 'three anchor words' FROM urls WHERE depth ORDER BY 1, 2")
        db.execute(
            f"{numbers(PAGES)} INSERT INTO visits SELECT i + 1, i + 1, 1, {time.time()}, 'page', 200, 1 FROM counting"
        )
        own = dict.fromkeys(("id", "visit_id", "version_id"), "i + 1")
        own |= {"site": "address(i % 1000)", "duplicate_of": "NULL"}
        own |= {"targets": "targets(i, length(targets) / 4)", "link_texts": "x''"}
        for table in OF_A_PAGE:
            columns = ", ".join(own.get(column[1], column[1]) for column in db.rows(f"PRAGMA table_info({table})"))
            db.execute(
                f"{numbers(PAGES)} INSERT INTO {table} SELECT {columns} FROM counting "
                "CROSS JOIN sample ON sample.rowid = i % 251 + 1"
            )
        # The trap detectors read those of the latest pages.
        db.execute(
            f"{numbers(working_set.ROOM.latest_visits)} INSERT INTO fingerprints (id, exact, sketch, phrases, stale) "
            f"SELECT {PAGES} - i, randomblob(length(exact)), sketch, phrases, 0 FROM counting "
            "CROSS JOIN sample ON sample.rowid = i % 251 + 1"
        )
        urls.tally(db)
        db.execute(f"UPDATE models SET pages = {PAGES}")
        queued = np.arange(PAGES, URLS)
        of_parents = draw.random(PAGES)[(queued // 1000 - 1) // 10 * 1000 + queued % 1000]
        spill.save_priorities(db, queued + 1, 0.8 * of_parents + 0.2 * draw.random(len(queued)))
    db.execute("PRAGMA journal_mode = WAL")
    db.close()


def targets_of(index, count):
    number, host = divmod(index, HOSTS)
    new = (number * NEW_LINKS + np.arange(1, NEW_LINKS + 1)) * HOSTS + host + 1
    return (
        np.concatenate([np.minimum(new, URLS), draw.integers(1, 20 * HOSTS, count - NEW_LINKS)]).astype("<u4").tobytes()
    )


def timed(name, work, items):
    times = []
    for item in items:
        started = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name}: {np.median(times):.3f} ms, {np.quantile(times, 0.99):.3f} at p99")


def store(path, _):
    db = Folder.open(path).db
    some = draw.integers(1001, PAGES, 2000).tolist()
    timed("Where a page links to", lambda url_id: links.targets_of(db, url_id), some)
    timed("Who links to a URL, with the anchors", lambda url_id: links.incoming_anchors(db, 9 * url_id), some)
    lists = [[f"http://{address_of(at % HOSTS)}:{PORT}/articles/{at // 100 + n}" for n in range(40)] for at in some]
    timed("The seen-URL test for 40 links to one host", lambda links: urls.lookup(db, links), lists)
    started = time.perf_counter()
    sources, targets = graph.links_from(db, range(1, PAGES + 1))
    read = time.perf_counter()
    pagerank(sources, targets, int(targets.max()) + 1)
    print(
        f"PageRank on {len(sources):,} links: {read - started:.1f} s to read, {time.perf_counter() - read:.1f} s to run"
    )
    sizes = "SELECT pgsize FROM dbstat WHERE aggregate = 1 AND name = ?"
    forward, backward = (8 * db.value(sizes, (name,)) / len(sources) for name in ("links", "links_by_target"))
    print(f"Bits a link: {forward:.0f} with an anchor of 144, and {backward:.0f} for the way back")


def status(path, _):
    for _ in range(5):
        started, cpu = time.perf_counter(), sum(os.times()[2:4])
        seekers("status", path)
        print(f"seekers status: {time.perf_counter() - started:.2f} s, {sum(os.times()[2:4]) - cpu:.2f} s of CPU")


def logged(path, text, since):
    """When the crawl's log said this."""
    lines = (line for line in (path / "seekers.log").read_text().splitlines() if text in line)
    times = (datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f").astimezone().timestamp() for line in lines)
    return [at for at in times if at > since]


def wait_until(condition):
    deadline = time.monotonic() + 1800
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.5)


def crawl_during(scene, path, web, **room):
    """Crawls with no delay until `scene` returns. It is given the time of the start."""

    def play():
        try:
            scene(started)
        finally:
            with OpenProject(path) as project:
                crawling.stop(project)

    web.log()
    started = time.time()
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        run = measure(*seekers_with_room(**room), "crawl", path)
        playing.result()
    served, _ = web.log()
    own, every = (1000 * seconds / len(served) for seconds in run.cpu_between(served[0], served[-1]))
    first, cpu = served[0] - started, run.cpu_between(0, served[0] + 0.25)[0]
    print(f"The first page came after {first:.1f} s, and {cpu:.1f} s of CPU in the main process")
    speed = len(served) / (served[-1] - served[0])
    print(f"{speed:.0f} pages/s, {every:.1f} ms of CPU each, {own:.1f} in the main process; {run.megabytes:.0f} MB")
    pause = int(np.diff(served).argmax())
    cpu = run.cpu_between(served[pause] - 0.25, served[pause + 1] + 0.25)[0]
    print(f"The longest pause in fetching: {served[pause + 1] - served[pause]:.1f} s, and at most {cpu:.1f} s of CPU")


def crawl(path, web):
    """The working set is changed after a minute, where a crawl would wait for an hour."""

    def scene(started):
        wait_until(lambda: len(logged(path, LOADED, started)) == 2)
        print(f"The working set was loaded after {logged(path, LOADED, started)[0] - started:.0f} s")
        time.sleep(5)

    crawl_during(scene, path, web, seconds=60)


def label(path, web):
    """A label has all the pages scored again."""

    def scene(started):
        wait_until(lambda: logged(path, LOADED, started))
        time.sleep(5)
        url = f"http://{address_of(draw.integers(HOSTS))}:{PORT}/articles/{time.time_ns() % (PAGES // HOSTS)}"
        began = time.time()
        with subprocess.Popen([*SEEKERS, "label", path, "--irrelevant", url], stderr=subprocess.PIPE) as labelling:
            print(
                f"{labelling.stderr.readline().decode().strip()} That came after {time.time() - began:.1f} s,", end=" "
            )
            labelling.communicate()
        print(f"and `seekers label` ended with {labelling.returncode} after {time.time() - began:.1f} s")
        with OpenProject(path) as project:
            wait_until(lambda: not dashboard.project_state(project).behind)
        for what in ("follow the new model", "follow the new scores"):
            print(f"The queues {what} after {logged(path, what, began)[0] - began:.1f} s")
        print(f"All scores are stored after {time.time() - began:.0f} s")

    crawl_during(scene, path, web)


def rerank(path, _):
    async def rank():
        folder = Folder.open(path)
        settings = folder.config.settings()
        embedding = find_embedding_model(settings, folder.config.topic(), no_report, download=False)
        clock = Clock()
        scheduler = (
            await load(folder, settings, embedding, DiscoveryPhase(folder.db, clock), clock, no_report)
        ).scheduler
        model = training.stored_model(folder.db, embedding).model
        started, longest = time.perf_counter(), 0
        ranking = asyncio.create_task(scheduler.rerank(model, folder.config.topic()))
        while not ranking.done():
            tick = time.perf_counter()
            await asyncio.sleep(0.001)
            longest = max(longest, time.perf_counter() - tick)
        print(f"Refitting the link model and ranking {scheduler.outlook.stats().queued:,} URLs:", end=" ")
        print(f"{time.perf_counter() - started:.1f} s, holding the crawl's loop for {longest:.2f} s at most")

    working_set.ROOM = dataclasses.replace(working_set.ROOM, urls=1_000_000, parents=PAGES)
    asyncio.run(rank())


if __name__ == "__main__":
    project = Path(sys.argv[1]) / "million"
    with Web(HOSTS, port=PORT) as generated:
        if not project.exists():
            project.parent.mkdir(parents=True, exist_ok=True)
            build(project, generated)
        for part in sys.argv[2:] or ("store", "status", "crawl", "label", "rerank"):
            {"store": store, "status": status, "crawl": crawl, "label": label, "rerank": rerank}[part](
                project, generated
            )
