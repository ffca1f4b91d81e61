"""Sites without end, and honest ones that look like them."""

import calendar
import datetime
import hashlib
import itertools
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from seekers_gui.core.states import WarningState
from seekers_gui.project.collect import steering
from tests.engine.helpers import endless, fetched, hub, leaves, page_paths
from tests.support.projects import run
from tests.support.prose import about_owls, prose
from tests.support.web import html


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def token(request):
    return hashlib.sha256(f"{request.path}{request.start}".encode()).hexdigest()[:20]


def month_calendar(request):
    year, month = (int(query_of(request).get(name, 2026 if name == "year" else 1)) for name in ("year", "month"))
    links = [
        f"/trap?year={(year * 12 + month - 1 + step) // 12}&month={(month - 1 + step) % 12 + 1}" for step in (1, -1)
    ]
    return html(f"Events in {calendar.month_name[month]} {year}", calendar.month(year, month) + "No events.", links)


def day_calendar(request):
    day = datetime.date.fromisoformat(request.path[6:].replace("/", "-") or "2026-03-01")
    links = [f"/trap/{day + datetime.timedelta(step):%Y/%m/%d}" for step in (1, -1, 31, -31)]
    return html(f"{day:%A %d %B %Y}", f"Nothing is planned for {day:%A %d %B %Y}. {about_owls(0)}", links)


def deeper_path(request):
    return html("Shop", prose(request.path), [f"{request.path}/more/items"])


def session(request):
    return html("Owls", about_owls(0), [f"/trap?visitor={token(request)}{suffix}" for suffix in "ab"])


def session_in_path(request):
    return html("Owls", f"Your visit is {token(request)}. {about_owls(0)}", [f"/trap/{token(request)}/home"])


def facets(request):
    chosen = query_of(request)
    options = itertools.product(("colour", "size", "brand", "price", "sort", "stock"), ("red", "small", "cheap", "new"))
    links = [f"/trap?{urlencode(sorted((chosen | {name: value}).items()))}" for name, value in options]
    return html("Shop", f"Filtered by {' '.join(chosen.values())}. {about_owls(0)}", links)


def longer_url(request):
    return html("More", prose(request.path), [f"/trap?back={query_of(request).get('back', '')}{'x' * 300}"])


def word_farm(request):
    links = [f"/{word}/{word[::-1]}" for word in prose(request.path, 9).lower().rstrip(".").split()]
    return html("Links", about_owls(0), links)


@pytest.mark.parametrize(
    ("trap", "kind"),
    [
        (month_calendar, "calendar"),
        (day_calendar, "calendar"),
        (deeper_path, "repeating-path"),
        (session, "session-id"),
        (session_in_path, "session-id"),
        (facets, "parameters"),
        (longer_url, "overlong-url"),
        (word_farm, "link-farm"),
    ],
)
def test_a_trap_is_cheap_and_named_and_costs_no_honest_page(site, project_on, trap, kind):
    honest = leaves(site, 5)
    site.route("/robots.txt", "")
    site.route("/.well-known/tdmrep.json", "[]")
    site.fallback = lambda request: "" if request.path.startswith("/seekers") else trap(request)
    project = project_on(hub(site, ["/trap", *honest]))
    run(project, 15)
    run(project, 100)
    assert len(set(page_paths(site))) - 6 <= 40
    # The pages of a trap may all be alike, which is checked.
    assert len(page_paths(site)) - len(set(page_paths(site))) <= 12
    assert set(honest) <= set(fetched(project))
    assert kind in [warning.alarm.kind for warning in steering.all_warnings(project)]


def test_a_released_trap_is_crawled_and_a_blocked_one_is_not(site, project_on):
    site.route("/trap", month_calendar)
    project = project_on(hub(site, ["/trap"]))
    run(project, 100)
    warnings = steering.all_warnings(project)
    held = next(warning for warning in warnings if warning.held)
    assert held.alarm.samples
    assert "no new text" in held.alarm.evidence
    steering.decide_warning(project, held.id, WarningState.RELEASED)
    assert run(project, 30).visited == 30
    steering.decide_warning(project, held.id, WarningState.BLOCKED)
    assert run(project, 30).visited == 0


def test_honest_pagination_beside_a_trap_on_the_same_script(site, project_on):
    def script(request):
        query = query_of(request)
        if "page" not in query:
            return html("Calendar", f"No events on day {query['day']}.", [f"/index?day={int(query['day']) + 1}"])
        number = int(query["page"])
        links = [f"/index?page={number + 1}"] if number < 70 else []
        return html(f"News, page {number}", f"{prose('banner', 80)}\n\n{prose(number, 10)}", links)

    site.route("/index", script)
    project = project_on(hub(site, ["/index?page=1", "/index?day=1"]))
    run(project, 200)
    assert sum("page=" in path for path in set(site.paths)) == 70
    assert sum("day=" in path for path in site.paths) <= 40


def test_a_dominant_irrelevant_site_is_warned_of_but_not_held(site, project_on):
    project = project_on(endless(site))
    assert run(project, 130).visited == 130
    assert [warning.alarm.kind for warning in steering.all_warnings(project)] == ["dominant-site"]
    assert project.counts().held == 0
