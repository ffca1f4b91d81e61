from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.check.labelling import label_pages, undo_labels
from seekers_gui.project.collect import steering
from seekers_gui.store import pages
from tests.engine.helpers import fetched, hub, leaves, page_paths
from tests.support.projects import run
from tests.support.prose import prose
from tests.support.web import html

TEXT = prose("article", 300)


def corpus(project):
    return [page.url for page in pages.each(project.db, PageFilter(corpus=True, label="relevant"))]


def test_spellings_of_one_url_are_fetched_once(site, project_on):
    (url,) = leaves(site, 1)
    spellings = [f"{url}#top", f"{url}?utm_source=x", "/a/../leaf0", url.replace("birds", "BIRDS"), "/%6Ceaf0"]
    run(project_on(hub(site, spellings)))
    assert page_paths(site) == ["/", "/leaf0"]


def test_equal_and_nearly_equal_pages_stay_stored_under_one(site, project_on):
    urls = [site.page(f"/{n}", "A", text) for n, text in enumerate((TEXT, TEXT, f"{TEXT} Printed today.", prose(1)))]
    project = project_on(*urls)
    run(project)
    stored = [fetched(project)[url] for url in urls]
    assert len({page.duplicate_of or page.id for page in stored[:3]}) == 1
    assert project.counts().duplicates == 2


def test_a_label_on_a_duplicate_decides_its_group(site, project_on):
    project = project_on(*(site.page(f"/{number}", "A", TEXT) for number in range(3)))
    run(project)
    original, copy, _ = fetched(project).values()
    label_pages(project, {copy.id: True})
    assert corpus(project) == [copy.url]
    label_pages(project, {original.id: False})
    assert corpus(project) == [copy.url]
    label_pages(project, {copy.id: None})
    assert project.counts().relevant == 0
    undo_labels(project)
    assert corpus(project) == [copy.url]


def test_a_canonical_counts_only_where_the_text_bears_it_out(site, project_on):
    head = '<link rel="canonical" href="/full">'
    full = site.page("/full", "A", TEXT)
    printed = site.page("/print", "A", f"{TEXT} {prose('footer', 60)}", head=head)
    mistaken = site.page("/other", "B", prose("other"), head=head)
    project = project_on(printed, mistaken)
    run(project)
    stored = fetched(project)
    assert [stored[url].duplicate_of for url in (full, printed, mistaken)] == [None, stored[full].id, None]


def test_a_mirror_is_noticed_and_only_its_own_pages_are_fetched(web, site, project_on):
    mirror = web.site("mirror")
    paths = [f"/{word}" for word in prose("paths", 40).lower().replace(".", "").split()]
    for host in (site, mirror):
        for path in paths:
            host.page(path, path, prose(path))
    project = project_on(hub(site, paths))
    run(project)
    own = mirror.page("/own", "Own", prose("own"))
    steering.add_seeds(project, [hub(mirror, [*paths, own])])
    run(project)
    assert len(page_paths(mirror)) < 20
    assert own in fetched(project)
    assert [warning.alarm.kind for warning in steering.all_warnings(project)] == ["mirror"]


def test_a_parameter_that_changes_nothing_is_learnt(site, project_on):
    for number in range(20):
        site.page(f"/p{number}", "A", prose(number))
    links = [f"/p{number}?from={origin}" for number in range(20) for origin in ("menu", "footer", "list")]
    project = project_on(hub(site, links), strategy="bfs")
    run(project)
    counts = project.counts()
    assert counts.fetched - counts.duplicates == 21
    assert len(page_paths(site)) < 35


def test_an_error_page_that_says_200_is_found_by_a_probe(site, project_on):
    site.fallback = html("Welcome", prose("anything"))
    missing = [site.url(f"/gone{number}") for number in range(6)]
    project = project_on(hub(site, [*missing, *leaves(site, 8)]), strategy="bfs")
    run(project)
    assert {url for url, page in fetched(project).items() if page.excluded == "soft-404"} == set(missing)


def test_walls_are_no_evidence_of_duplicates(site, project_on):
    shell = (
        '<title>App</title><script src="/app.js"></script><div id="root"></div>'
        "<noscript>You need to enable JavaScript to run this app. Please enable JavaScript in your browser's "
        "settings and load this page again.</noscript>"
    )
    project = project_on(
        hub(site, [site.route(f"/app?id={number}a7f3b9c2d1", shell) for number in range(30)]), javascript="never"
    )
    assert run(project).fetched == 31
    assert project.counts().duplicates == 0
    assert sum(page.excluded == "needs-javascript" for page in fetched(project).values()) == 30
    assert not steering.all_warnings(project)


def test_notices_that_share_their_small_print_are_both_kept(site, project_on):
    terms = prose("terms", 1500)
    notices = [site.page(f"/{name}", f"{name} closed", f"{prose(name, 10)}\n\n{terms}") for name in ("Hide", "Path")]
    copy = site.page("/copy", "Hide closed", f"{prose('Hide', 10)}\n\n{terms}\n\n{prose('footer', 10)}")
    project = project_on(*notices, copy)
    run(project)
    groups = [page.duplicate_of or page.id for page in map(fetched(project).get, (*notices, copy))]
    assert groups[0] == groups[2] != groups[1]
