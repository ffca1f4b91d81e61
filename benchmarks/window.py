"""How quickly the window opens a large project, shows its views and pans its graph, and how it answers in a crawl.

It also times a label from the key press, at 10,000 pages and with the embedding model.
Run: xvfb-run -a python benchmarks/window.py [--keep FOLDER] [--only large|corpus|crawl|labels] [--shots FOLDER]
With --keep, the generated project is made once and used again. The window is the real one, in a new process.
"""

import argparse
import asyncio
import contextlib
import math
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

WITH_TABS = ("seeds", "changes", "coding", "publish")
VIEWS = ("overview", "review", "pages", "frontier", "hosts", "traps", "graph", "sites", *WITH_TABS)
TICK = 0.005
ARRIVAL = asyncio.Event()
HOSTS, MOST_PAGES, LABELLED_AT = 64, 20_000, 10_000
# The user first watches for a while, and then reads each page.
SETTLING_SECONDS, READING_SECONDS = 12, 3


def shows_data(name, view):
    if name == "review":
        return view.case is not None and not view.reader.busy
    if name == "graph":
        return view.canvas.stage.shown and view.canvas.is_still and not view.reader.busy
    if name in WITH_TABS:
        return not view.session.jobs.busy
    return not view.reader.busy


async def until(condition):
    """It looks whenever background work has ended, since looking all the time would cost as much as the views."""
    async with asyncio.timeout(600):
        while not condition():
            ARRIVAL.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(ARRIVAL.wait(), 0.25)


@contextlib.contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what:34}{1000 * (time.perf_counter() - wall):7.0f} ms {1000 * (time.process_time() - cpu):7.0f} ms CPU")


async def show(window, name):
    view = window.workbench.show_view(name)
    await until(lambda: shows_data(name, view))
    view.repaint()
    return view


async def rest(window):
    await asyncio.sleep(0.05)
    await until(lambda: not window.session.jobs.busy and not window.jobs.busy)


async def lateness(window, what, seconds_a_view):
    """A timer ticks while each view is shown in turn. The GUI thread's own CPU time tells on a busy machine too."""
    late, own = [], []
    for name in VIEWS:
        end, worst = time.perf_counter() + seconds_a_view, len(late)
        asyncio.get_running_loop().call_soon(window.workbench.show_view, name)
        while (began := time.perf_counter()) < end:
            cpu = time.thread_time()
            await asyncio.sleep(TICK)
            late.append(1000 * (time.perf_counter() - began - TICK))
            own.append(1000 * (time.thread_time() - cpu))
        print(f"  {name:32}{p99(late[worst:]):7.0f} ms {p99(own[worst:]):7.0f} ms CPU")
    print(f"{what:34}{p99(late):7.0f} ms {p99(own):7.0f} ms CPU   (worst {max(late):.0f} ms, {len(late)} ticks)")


def p99(values):
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


async def pan(view, zoom):
    from PySide6.QtCore import QPointF

    stage = view.canvas.stage
    stage.zoom(zoom)
    await until(lambda: view.canvas.is_still)
    frames, began, cpu = 0, time.perf_counter(), time.process_time()
    while (seconds := time.perf_counter() - began) < 2:
        stage.pan(QPointF(math.cos(frames / 25), math.sin(frames / 25)) * 12)
        await asyncio.sleep(0)
        view.canvas.repaint()
        frames += 1
    what = f"pan {len(view.canvas.graph.nodes):,} nodes, zoom {zoom}"
    print(f"{what:34}{frames / seconds:7.0f} fps{1000 * (time.process_time() - cpu) / frames:7.1f} ms CPU a frame")


async def large(window, options):
    await show(window, "overview")
    print(f"{'launch to the overview':34}{1000 * (time.time() - options.began):7.0f} ms", end=" ")
    print(f"{1000 * time.process_time():7.0f} ms CPU")
    await asyncio.sleep(1)
    for turn, names in (("first", VIEWS[1:]), ("again", VIEWS)):
        for name in names:
            await rest(window)
            with timed(f"{name}, {turn}"):
                await show(window, name)
            if options.shots:
                window.grab().save(str(options.shots / f"{name}.png"))
    view = await show(window, "graph")
    with timed("graph, unfolded to pages"):
        view.levels.activated.emit(0)
        await until(lambda: shows_data("graph", view))
    if options.shots:
        window.grab().save(str(options.shots / "unfolded.png"))
    await pan(view, 1)
    await pan(view, 4)
    await act_on_sets(window)
    stirring = asyncio.create_task(stir(window.session))
    await lateness(window, "lateness at p99, large project", 1.2)
    stirring.cancel()


async def act_on_sets(window):
    from seekers_gui.core.corpus.filters import PageFilter
    from seekers_gui.project.check import rules, sets

    project, view = window.session.project, await show(window, "pages")
    for what, choice in (
        ("by language", PageFilter(corpus=True, language="en")),
        ("by reason", PageFilter(exclusion="below-cutoff")),
        ("by date", PageFilter(published_from="2020")),
        ("a sample", PageFilter(corpus=True, sample=100)),
        ("50,000 chosen", sets.corpus_between(project, 0, 50_000)),
    ):
        await rest(window)
        with timed(f"pages, {what}"):
            window.session.show_pages(choice)
            await until(lambda: not view.reader.busy)
    window.session.show_pages(PageFilter())
    await rest(window)
    with timed("list of held URLs"):
        sets.list_urls(project, sets.UrlChoice("held"), 1000)
    with timed("leave out a language"):
        rule = rules.leave_out(project, "English", PageFilter(language="en"))
    with timed(f"undo it, for {rule.pages:,} pages"):
        rules.undo_rule(project, rule.name)


async def corpus(window, options):
    """CPU times are the window's own. Its workers count the words and name the themes."""
    await show(window, "overview")
    # The window loads the views' libraries in its first seconds, and the other views are timed after that too.
    await asyncio.sleep(1)
    await rest(window)
    with timed("corpus, filled with what is kept"):
        view = await show(window, "corpus")
    if not view.themes.list.table.rows:
        late = []
        with timed("  themes and words, made"):
            while window.session.jobs.busy:
                began = time.perf_counter()
                await asyncio.sleep(TICK)
                late.append(1000 * (time.perf_counter() - began - TICK))
        print(f"{'  lateness at p99 meanwhile':34}{p99(late):7.0f} ms")
        return
    print(f"  {view.cards.pages.text()}, {view.cards.words.text()}, {len(view.themes.list.table.rows)} themes")
    await rest(window)
    with timed("  leave a theme out"):
        view.theme.leave_out.click()
        await rest(window)
    view.theme.put_back.click()
    await until(view.theme.leave_out.isVisible)
    await rest(window)
    with timed("  concordance, first lines"):
        view.words.list.table.selectRow(0)
        await until(lambda: view.concordance.found)
    with timed("  concordance, all counted"):
        await until(lambda: view.concordance.found and view.concordance.found.is_whole)
    if options.shots:
        window.grab().save(str(options.shots / "corpus.png"))


async def stir(session):
    """Has the views read the project again as often as a crawl would."""
    while True:
        session.changed.emit()
        await asyncio.sleep(0.7)


async def crawl(window, options):
    from seekers_gui.core.events import RunOptions

    session = window.session
    session.start(RunOptions(max_pages=MOST_PAGES))
    await until(lambda: session.progress.fetched > 200)
    began, fetched = time.perf_counter(), session.progress.fetched
    await lateness(window, "lateness at p99, crawling", 2.5)
    speed = (session.progress.fetched - fetched) / (time.perf_counter() - began)
    print(f"  at {speed:.0f} pages a second; the crawl {'went on throughout' if session.running else 'ENDED EARLY'}")


async def labels(window, options):
    """From a key in Review until the card says what the label did, which it can once every page has a new score."""
    from PySide6.QtTest import QTest

    from seekers_gui.core.events import RunOptions

    session = window.session
    for situation in ("at rest", "crawling"):
        if situation == "crawling":
            session.project.change_settings({"delay": 1})
            session.start(RunOptions(max_pages=MOST_PAGES))
            await until(lambda: session.progress.fetched > LABELLED_AT + 20)
        review = await show(window, "review")
        await asyncio.sleep(SETTLING_SECONDS)
        for turn in range(5):
            await asyncio.sleep(READING_SECONDS)
            card, tally = review.teaching, review.teaching.tally.text()
            with timed(f"label {turn + 1}, {situation}"):
                QTest.keyClick(review.article.text, "ri"[turn % 2])
                await until(lambda card=card, old=tally: card.tally.text() != old and "label" in card.effect.text())
    print(f"  at {session.progress.fetched:,} pages; the crawl {'went on' if session.running else 'ENDED EARLY'}")


def drive(project, scene):
    """Opens the window as `seekers gui` does, and plays a scene in it."""
    from PySide6.QtCore import Qt

    from seekers_gui.ui import app

    attend, preferences = app._run_until_closed, app.Preferences

    async def play(window):
        attending = asyncio.create_task(attend(window))
        window.resize(1366, 768)
        # Keys reach only an active window, and Xvfb has no window manager to make it so.
        window.activateWindow()
        window.session.jobs._arrived.connect(lambda _: ARRIVAL.set(), Qt.ConnectionType.QueuedConnection)
        try:
            await scene(window)
        finally:
            window.close()
            await attending

    with tempfile.TemporaryDirectory() as scratch:
        app._run_until_closed, app.Preferences = play, lambda: preferences(Path(scratch) / "preferences.json")
        app.run_window(project)


class MadeUpPage(BaseHTTPRequestHandler):
    """Any path is a page of 400 words with 20 links. A third of the hosts use the topic's words."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        rng, port = random.Random(self.path), self.server.server_port
        host = int(self.headers["host"].partition(".")[0].removeprefix("site"))
        words = self.server.words[host % 3 == 0]
        hosts = (host if rng.random() < 0.6 else rng.randrange(HOSTS) for _ in range(20))
        targets = (f"http://site{to}.localhost:{port}/page-{to}-{int(600 * rng.random() ** 2)}" for to in hosts)
        links = " ".join(f'<a href="{target}">{rng.choice(words)}</a>' for target in targets)
        body = f"<title>{' '.join(rng.choices(words, k=4))}</title><p>{' '.join(rng.choices(words, k=400))}<p>{links}"
        self.send_response(200 if self.path.startswith("/page-") else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class MadeUpWeb(ThreadingHTTPServer):
    request_queue_size = 2 * HOSTS

    def handle_error(self, *_):
        """The crawl hangs up when it is stopped."""


@contextlib.contextmanager
def project_to_crawl(path):
    import big_project

    from seekers_gui.store.learning import examples

    with MadeUpWeb(("127.0.0.1", 0), MadeUpPage) as server, big_project.PracticeWeb() as practice:
        seeds = [f"http://site{host}.localhost:{server.server_port}/page-{host}-0" for host in range(8)]
        with big_project.new_project(path, practice, seeds) as project:
            topical = " ".join(entry.example.text for entry in examples.every(project.db)).split()
        filler = ["".join(random.Random(number).choices("abcdefghilmnoprstu", k=7)) for number in range(3000)]
        server.words = (filler, topical + filler[:200])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield path
        server.shutdown()


def launch(scene, project, shots):
    flags = ["--only", scene, "--project", project, "--began", str(time.time()), *(["--shots", shots] if shots else [])]
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-u", __file__, *flags], check=True, env=os.environ | threads)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="the generated project's folder")
    parser.add_argument("--pages", type=int, default=100_000, help="its size")
    parser.add_argument("--like", type=Path, help="the project whose pages it repeats, as for big_project.py")
    parser.add_argument("--only", choices=("large", "corpus", "crawl", "labels"))
    parser.add_argument("--shots", type=Path, help="a folder for a picture of each view")
    parser.add_argument("--project", type=Path, help="a project that benchmarks.verbs has kept, to open instead")
    parser.add_argument("--began", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.began:
        scene = {"large": large, "corpus": corpus, "crawl": crawl, "labels": labels}[options.only]
        drive(options.project, lambda window: scene(window, options))
        return
    if options.project:
        if options.only in ("crawl", "labels"):
            parser.error("crawls run only on the benchmark's own server; leave out --project")
        launch(options.only or "large", options.project, options.shots)
        return
    import big_project

    with tempfile.TemporaryDirectory() as scratch:
        path = options.keep or Path(scratch) / "Large"
        if options.only in (None, "large"):
            big_project.provide(path, options.pages, options.like)
            launch("large", path, options.shots)
        if options.only in (None, "corpus"):
            big_project.provide(path, options.pages, options.like)
            big_project.forget_themes_and_words(path)
            for _ in ("never opened", "opened before"):
                launch("corpus", path, options.shots)
        if options.only in (None, "crawl"):
            with project_to_crawl(Path(scratch) / "Crawl") as path:
                launch("crawl", path, options.shots)
        if options.only in (None, "labels"):
            with project_to_crawl(Path(scratch) / "Labels") as path:
                seekers = [sys.executable, "-m", "seekers_gui"]
                subprocess.run([*seekers, "settings", path, "use_embeddings=yes"], check=True, capture_output=True)
                subprocess.run([*seekers, "crawl", path, "--max-pages", str(LABELLED_AT)], check=True)
                launch("labels", path, options.shots)


if __name__ == "__main__":
    main()
