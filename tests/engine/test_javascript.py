"""With the Chromium of this computer. Every address here is a listener or a file that the test has made."""

import contextlib
import gzip
import json
import os
import select
import socket
import subprocess
import sys

import psutil
import pytest

from seekers_gui.core.events import Mode
from seekers_gui.core.status import Message
from seekers_gui.engine.rendering import payoff
from seekers_gui.net.browser import chromium, installed, page_load
from seekers_gui.project import api
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.upkeep.rereading import reread
from seekers_gui.store import captures, pages
from tests.engine.helpers import fate, fetched, gaps, hub, leaves, page_paths, wait_until
from tests.support.projects import run
from tests.support.prose import prose
from tests.support.web import Reply, html, redirect

needs_browser = pytest.mark.skipif(
    not installed.find_browsers() and "CI" not in os.environ, reason="no Chrome, Edge or Chromium is installed"
)
ROUTER = """
const name = (location.hash || location.pathname).split("/").pop() || "home";
fetch(`/api/${name}`).then(reply => reply.text()).then(text => root.innerHTML = text);
"""


@pytest.fixture(autouse=True)
def _quick_to_settle(monkeypatch):
    monkeypatch.setattr(page_load, "SETTLE_SECONDS", 1.0)


def shell(code="", src=""):
    outer = f'<script src="{src}"></script>' if src else ""
    return f'<!doctype html><title>App</title><div id="root"></div>{outer}<script>{code}</script>'


def script(code):
    return Reply(gzip.compress(code.encode()), content_type="text/javascript", headers={"Content-Encoding": "gzip"})


def article(name, links=()):
    return f"<article><h1>Über {name}</h1><p>{prose(name)}</p></article>" + "".join(
        f'<a href="{link}">more</a>' for link in links
    )


def showing(name):
    return f"root.innerHTML = {json.dumps(article(name))};"


def app(site, prefix, names=("barn", "tawny"), src="/app.js"):
    for path in ("/", *(prefix + name for name in names)):
        site.route(path, shell(src=src))
    site.route("/app.js", script(ROUTER))
    site.route("/api/home", article("home", [prefix + name for name in names]))
    for name in names:
        site.route(f"/api/{name}", article(name))
    return site.url("/")


def records(project):
    return {record.url: record for record in api.open_project(project.path).pages(corpus=False)}


def has_text(record, name):
    return prose(name).split("\n")[0][:80] in record.text


@needs_browser
def test_an_app_is_read_stored_read_again_and_refreshed(site, project_on):
    project = project_on(app(site, "/owl/", ["barn"]), hub(site, [], "/plain"))
    last = run(project)
    assert (Message.NO_SANDBOX in last.notice) == (not installed.can_have_sandbox())
    barn, found = site.url("/owl/barn"), records(project)
    assert has_text(found[barn], "barn")
    assert ("Über barn" in found[barn].text, found[barn].excluded, found[barn].depth) == (True, None, 1)
    assert [url for url, record in found.items() if not record.rendered] == [site.url("/plain")]
    assert site.paths.count("/app.js") == 1
    assert len({request.headers["user-agent"] for request in site.requests}) == 1
    capture_id = fetched(project)[barn].capture_id
    assert captures.response(project.db, capture_id).body.decode() == shell(src="/app.js")
    assert "Über barn" in captures.rendered(project.db, capture_id).decode()

    assert reread(project).renewed == 3
    assert (records(project)[barn].text, records(project)[barn].rendered) == (found[barn].text, True)

    label_pages(project, {page.id: True for page in fetched(project).values()})
    site.route("/api/barn", article("barn").replace("</p>", f"</p><p>{prose('news')}</p>"))
    assert "1 changed, 0 gone, 0 without" in run(project, mode=Mode.REFRESH_ALL).sentence
    assert has_text(records(project)[barn], "news")


@needs_browser
def test_routes_wait_for_a_browser_and_then_share_one_shell(site, project_on, monkeypatch, tmp_path):
    site.route("/robots.txt", "User-agent: *\nDisallow: /*owl")
    home = app(site, "#/owl/")
    routes = [f"{home}#/owl/barn", f"{home}#/owl/tawny"]
    project = project_on(routes[0], home)
    with monkeypatch.context() as patch:
        patch.setenv(installed.VARIABLE, str(tmp_path / "no browser"))
        last = run(project)
    assert last.sentence == (
        "No URL is left to fetch. One page needs JavaScript and could not be read: 1 on birds.localhost. "
        "Install Chrome, Edge or Chromium, and crawl again."
    )
    assert (last.visited, page_paths(site)) == (1, ["/"])

    site.requests.clear()
    assert Message.ALL_VISITED in run(project).status
    assert sorted(page_paths(site)) == ["/", "/api/barn", "/api/home", "/api/tawny", "/app.js"]
    found = records(project)
    assert set(found) == {home, *routes}
    assert has_text(found[routes[0]], "barn")
    assert has_text(found[routes[1]], "tawny")


def test_a_project_from_before_the_setting_runs_no_scripts(site, project_on):
    project = project_on(app(site, "/owl/"))
    assert project.settings().javascript == "auto"
    path = project.folder.config.path
    path.write_text(path.read_text().replace('"javascript": "auto",', ""))
    assert project.change_settings({"timeout": 5}).javascript == "never"
    assert Message.ALLOW_JAVASCRIPT in run(project).status
    assert page_paths(site) == ["/"]


@pytest.mark.parametrize("broken", [installed.VARIABLE, "PLAYWRIGHT_NODEJS_PATH"])
def test_a_browser_that_does_not_start_is_named(site, project_on, monkeypatch, broken):
    for variable in (installed.VARIABLE, broken):
        monkeypatch.setenv(variable, sys.executable)
    last = run(project_on(app(site, "/owl/"), *leaves(site, 2)))
    assert last.fetched == 3
    assert f"The browser {sys.executable} did not start" in last.sentence


def test_plain_pages_do_without_playwright(site, project_on):
    project = project_on(hub(site, leaves(site, 2)))
    code = (
        "import sys; from seekers_gui.cli.main import main; main(sys.argv[1:]); sys.exit('playwright' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, "crawl", project.path, "--max-pages", "9"], check=True)
    assert len(fetched(project)) == 3


@needs_browser
def test_scripts_keep_the_rules_of_every_host(web, site, project_on):
    store, blocked = web.site("store"), web.site("blocked")
    store.route("/robots.txt", "User-agent: *\nDisallow: /secret\nCrawl-delay: 0.2")
    site.route("/robots.txt", "User-agent: *\nDisallow: /secret")
    site.route("/hop", redirect(store.url("/secret")))
    store.route("/old.js", redirect("/app.js"))
    urls = ["/secret", "/hop", "/logout", "/spam", blocked.url(), *map(store.url, ("/secret", "/a", "/b"))]
    store.route("/app.js", script(f"{json.dumps(urls)}.forEach(url => fetch(url)); {ROUTER}"))
    seed = app(site, "/owl/", ["barn"], src=store.url("/old.js"))
    project = project_on(seed, delay=0.05, block_domains=blocked.host, block_patterns="spam", allow_domains=site.host)
    run(project)
    assert has_text(records(project)[site.url("/owl/barn")], "barn")
    assert set(page_paths(site)) == {"/", "/owl/barn", "/api/home", "/api/barn", "/hop"}
    assert sorted(store.paths) == ["/a", "/a", "/app.js", "/b", "/b", "/old.js", "/robots.txt"]
    assert not blocked.requests
    assert min(gaps(site.requests)) >= 0.05
    assert min(gaps(store.requests)) >= 0.2


@needs_browser
def test_scripts_use_the_proxy_and_stay_off_private_addresses(web, project_on, monkeypatch):
    """The guard is told that one loopback address is public. The proxy stands there."""
    from seekers_gui.net import guard

    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.2")
    public, private = web.site(address="127.0.0.2"), web.site(address="127.0.0.3")
    public.route(public.url("/hop"), redirect(private.url()))
    public.route(public.url("/data"), article("barn"))
    code = f"fetch('{private.url()}'); fetch('/hop'); fetch('/data').then(r => r.text()).then(t => root.innerHTML = t)"
    public.route(public.url(), shell(code))
    project = project_on(public.url(), allow_private=False, proxy=public.origin)
    run(project)
    assert has_text(records(project)[public.url()], "barn")
    assert all(path.startswith(public.origin) for path in public.paths)
    assert not private.requests


@needs_browser
def test_a_page_waits_where_its_scripts_meet_the_daily_cap_or_a_busy_server(site, project_on):
    project = project_on(app(site, "/owl/", []), delay=0.01, daily_cap=4)
    run(project)
    assert (len(site.requests), fate(project, site.url())) == (4, ("queued", ""))
    answers = [article("home"), Reply(status=503)]
    site.route("/api/home", lambda _: answers.pop())
    project.change_settings({"daily_cap": 0})
    run(project)
    assert has_text(records(project)[site.url()], "home")


@needs_browser
def test_nothing_but_scripts_and_data_leaves_the_browser(web, site, project_on, tmp_path, monkeypatch):
    # WebRTC would pass over loopback by itself, and so prove nothing.
    monkeypatch.setattr(chromium, "_NO_NETWORK", (*chromium._NO_NETWORK, "--allow-loopback-in-peer-connection"))
    other, secret = web.site("other"), tmp_path / "secret.js"
    secret.write_text("document.title = 'leaked'")
    other.route("/data", "leaked")
    site.route("/hop", redirect(other.url("/data")))
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        stream, datagrams = (f"127.0.0.1:{one.getsockname()[1]}" for one in (tcp, udp))
        away = f"http://{stream}/"
        anywhere = [
            f"fetch('{away}', {{method: 'POST', body: 'x'}})",
            f"new WebSocket('ws://{stream}')",
            f"new EventSource('{away}')",
            f"new WebTransport('https://{datagrams}')",
            f"fetch('{secret.as_uri()}').then(() => fetch('/leaked'))",
        ]
        in_the_page = [
            f"navigator.sendBeacon('{away}', 'x')",
            "new Worker('/worker.js')",
            "new SharedWorker('/shared.js')",
            "navigator.serviceWorker.register('/service.js')",
            f"window.open('{away}')",
            f"add('a', {{href: '{away}', target: '_blank'}}).click()",
            f"add('a', {{href: '{away}', download: 'x'}}).click()",
            "add('a', {href: '/download', download: 'x'}).click()",
            f"add('form', {{action: '{away}', method: 'post'}}).submit()",
            *(f"add('{tag}', {{src: '{away}'}})" for tag in ("img", "video", "iframe", "embed")),
            *(f"add('link', {{rel: '{rel}', href: '{away}'}})" for rel in ("preconnect", "prefetch", "stylesheet")),
            f"add('script', {{type: 'speculationrules', text: JSON.stringify({{prefetch: [{{urls: ['{away}']}}]}})}})",
            f"new FontFace('x', 'url({away})').load()",
            f"add('script', {{src: '{secret.as_uri()}'}})",
            *(
                f"fetch('{url}').then(r => r.text()).then(t => document.title = t)"
                for url in ("/hop", other.url("/data"))
            ),
            f"""const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{datagrams}'}},
                {{urls: 'turn:{stream}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription().then(() => fetch('/offered'))""",
            "document.cookie = 'consent=yes'; fetch('/cookie')",
        ]

        def attempts(lines):
            return "".join(f"try {{ {line} }} catch {{}}\n" for line in lines)

        site.route("/worker.js", script(attempts([*anywhere, "fetch('/from-worker')"])))
        site.route("/shared.js", script(attempts([*anywhere, f"fetch('{away}')"])))
        add = "const add = (tag, more) => document.body.appendChild(Object.assign(document.createElement(tag), more));"
        code = add + attempts([*anywhere, *in_the_page]) + f"setTimeout(() => {{ {showing('barn')} }}, 900);"
        project = project_on(site.route("/", shell(code)), timeout=2)
        run(project, max_pages=1)
        assert select.select([tcp, udp], [], [], 0)[0] == []
    record = records(project)[site.url()]
    assert (has_text(record, "barn"), record.title) == (True, "App")
    assert set(page_paths(site)) - {"/shared.js"} == {"/", "/worker.js", "/from-worker", "/offered", "/cookie", "/hop"}
    assert not any("cookie" in request.headers for request in site.requests)


@needs_browser
def test_a_script_that_eats_memory_or_asks_without_end_costs_its_own_page(site, project_on, monkeypatch, caplog):
    monkeypatch.setattr(page_load, "MOST_DATA", 5)
    monkeypatch.setattr(chromium, "MEMORY_MB", 300)
    code = "const kept = []; for (let n = 0; n < 20; n++) kept.push(new Uint8Array(2e7).fill(1)); for (;;);"
    eats = site.route("/eats", shell(code))
    polls = site.route("/polls", shell(showing("polls") + "(function poll() { fetch('/news').then(poll) })()"))
    project = project_on(eats, polls)
    run(project)
    assert fetched(project)[eats].excluded == "needs-javascript"
    assert has_text(records(project)[polls], "polls")
    assert site.paths.count("/news") == 5 * site.paths.count("/polls")
    assert "more than 300 MB" in caplog.text


@needs_browser
def test_a_script_that_loops_costs_its_own_page(site, project_on, monkeypatch, caplog):
    """Also one that begins only as its tab goes on to the next page."""
    monkeypatch.setattr(page_load, "SCRIPT_SECONDS", 5.0)
    loops, second = site.route("/loops", shell("for (;;);")), site.route("/second", shell(showing("second")))
    code = f"root.innerHTML = {json.dumps(article('first', [second]))}; onpagehide = () => {{ for (;;); }}"
    project = project_on(loops, site.route("/", shell(code)))
    run(project)
    assert has_text(records(project)[second], "second")
    assert [url for url, page in fetched(project).items() if page.excluded] == [loops]
    assert caplog.text.count("ran for more than 5 seconds") == site.paths.count("/loops") == 2


@needs_browser
def test_always_renders_whole_pages_but_no_challenge(site, project_on):
    more = f"<script>onload = () => document.querySelector('main').append({json.dumps(prose('more'))})</script>"
    whole = site.page("/whole", "Owls", prose("whole"), head=more)
    wall = site.route("/wall", html("Just a moment...", "", head="<script>_cf_chl_opt = fetch('/solved')</script>"))
    moves = site.route("/moves", shell("location = ['', 'whole'].join('/')"))
    project = project_on(wall, moves, javascript="always")
    run(project)
    assert has_text(records(project)[whole], "more")
    assert fate(project, moves)[0] == "redirected"
    assert fetched(project)[wall].excluded == "challenge"
    assert not pages.is_rendered(project.db, fetched(project)[wall])
    assert "/solved" not in site.paths


@needs_browser
def test_no_browser_outlives_a_killed_crawl(site, project_on):
    project = project_on(site.route("/", shell("fetch('/running'); setTimeout(() => { for (;;); }, 100)")))
    with psutil.Popen([sys.executable, "-m", "seekers_gui", "crawl", project.path], stdout=subprocess.DEVNULL) as crawl:
        try:
            wait_until(lambda: "/running" in site.paths)
            children = crawl.children(recursive=True)
            commands = ""
            for child in children:
                with contextlib.suppress(psutil.NoSuchProcess):
                    commands += " ".join(child.cmdline())
            assert "--type=renderer" in commands
            assert ("--no-sandbox" in commands) == (os.name == "posix" and os.geteuid() == 0)
        finally:
            crawl.kill()

    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(lives, children)))


def test_rendering_is_given_up_where_it_adds_nothing():
    learnt = payoff.Payoff()
    learnt.note("http://a.org/news/owls", gained=True)
    for number in range(payoff.TRIES_A_SITE):
        for url in (f"http://a.org/news/{number}", f"http://a.org/maps/map-{'x' * number}"):
            learnt.note(url, gained=False)
        learnt.note(f"http://www.b.org/{'x' * number}y/z", gained=False)
    assert all(map(learnt.is_worth_trying, ("http://a.org/news/voles", "http://a.org/new/one", "http://c.org/")))
    assert not learnt.is_worth_trying("http://shop.b.org/new/one")
    assert sum(learnt.is_worth_trying("http://a.org/maps/other") for _ in range(2 * payoff.RETRY_EVERY)) == 2


FALLIBLE = """
const place = document.querySelector("#root, main");
fetch(`/api${location.pathname}`).then(reply => reply.ok ? reply.text() : Promise.reject())
    .then(text => place.innerHTML = text, () => place.innerHTML = "<p>Ups! Da ist etwas schiefgegangen, tut uns leid.");
"""


def fallible_app(site, names, markup=None):
    site.route("/app.js", script(FALLIBLE))
    for name in names:
        site.route(f"/api/app/{name}", f"<article><h1>Über {name}</h1><p>{prose(name)} {prose(name * 2)}</article>")
    return [site.route(f"/app/{name}", markup or shell(src="/app.js")) for name in names]


@needs_browser
@pytest.mark.parametrize("path", ["/app.js", "/api/app/barn"])
def test_an_app_whose_script_or_data_fails_for_a_while_loses_no_page(site, project_on, path):
    (url,) = fallible_app(site, ["barn"])
    whole, failures = site.routes[path], iter([Reply(status=500, headers={"Cache-Control": "max-age=999"})] * 3)
    site.route(path, lambda _: next(failures, whole))
    project = project_on(hub(site, [url]))
    run(project)
    assert has_text(records(project)[url], "barn")


@needs_browser
def test_a_refresh_keeps_the_text_of_an_app_whose_data_fails(site, project_on):
    (url,) = fallible_app(site, ["barn"])
    project = project_on(url)
    run(project)
    label_pages(project, {fetched(project)[url].id: True})
    site.route("/api/app/barn", Reply(status=500))
    assert "1 without an answer" in run(project, mode=Mode.REFRESH_ALL).sentence
    assert has_text(records(project)[url], "barn")


@needs_browser
@pytest.mark.parametrize("inside", ["Chargement en cours...", ""])
def test_a_shell_in_a_full_template_is_rendered(site, project_on, inside):
    template = f"<header>{prose('motto', 30)}</header><main>{inside}</main><div>{prose('address', 30)}</div>"
    (url,) = fallible_app(site, ["barn"], f'<title>Owls</title>{template}<script src="/app.js"></script>')
    project = project_on(url)
    run(project)
    assert has_text(records(project)[url], "barn")


@needs_browser
def test_empty_pages_do_not_condemn_their_folder(site, project_on, monkeypatch):
    monkeypatch.setattr(payoff, "TRIES_A_TEMPLATE", 1)
    empty, *full = fallible_app(site, ["empty", "barn", "tawny"])
    site.route("/api/app/empty", " ")
    later = site.route("/later", Reply(html("More", prose("more"), full), delay=3))
    project = project_on(empty, later, strategy="bfs")
    run(project)
    assert [has_text(records(project)[url], url.rpartition("/")[2]) for url in full] == [True, True]
