"""The verbs that keep a corpus up to date."""

from typing import TYPE_CHECKING

from seekers_gui.cli.crawling import add_crawl_flags, crawl_with_progress, run_options
from seekers_gui.cli.terminal import progress_bar, say, show, show_json, show_table
from seekers_gui.cli.verbs import Options, Verbs, add_json, add_list, add_project_verb, count
from seekers_gui.core.events import Mode
from seekers_gui.core.filters import iso_time
from seekers_gui.core.history import WatchKind

if TYPE_CHECKING:
    from seekers_gui.project.project import Project

_MARKS = {0: "{}", 1: "{{+{}+}}", -1: "[-{}-]"}


def register(verbs: Verbs) -> None:
    more = "New links on them join the frontier, for `seekers crawl` to fetch."
    parser = add_project_verb(verbs, "refresh", _refresh, "revisit the pages that are due", more)
    parser.add_argument("--all", action="store_true", help="the whole corpus, all that you watch, and their hubs")
    add_crawl_flags(parser)

    parser = add_project_verb(verbs, "changes", _changes, "list what is new, changed or gone since you last looked")
    parser.add_argument("--all", action="store_true", help="also what you have seen before")
    add_json(parser)

    more = "The corpus is always watched."
    parser = add_project_verb(verbs, "watch", _watch, "watch pages, sites or searches, or list them", more)
    add_list(parser, "--page", "URL", "fetched pages")
    add_list(parser, "--site", "DOMAIN", "every fetched page of these sites")
    add_list(parser, "--search", "WORDS", "every page that a search finds; quote each search")
    parser.add_argument("--remove", type=count, metavar="NUMBER", help="stop watching one")

    more = "What a version added is marked {+so+}, and what it removed [-so-]."
    parser = add_project_verb(verbs, "versions", _versions, "show a page's versions and their differences", more)
    parser.add_argument("url", metavar="URL")


def _refresh(project: "Project", options: Options) -> None:
    from seekers_gui.project.history import update_searches

    with progress_bar() as report:
        update_searches(project, report)
    mode = Mode.REFRESH_ALL if options.all else Mode.REFRESH
    crawl_with_progress(project, run_options(options, mode))


def _changes(project: "Project", options: Options) -> None:
    from seekers_gui.project import history

    with progress_bar() as report:
        news = history.news(project, report, seen_too=options.all)
    header = ("kind", "at", "url", "title")
    rows = [(change.kind, iso_time(change.at), change.url, change.title) for change in news.changes]
    if options.json:
        show_json([dict(zip(header, row, strict=True)) for row in rows])
    elif rows:
        show_table(header, rows)
    else:
        say("Nothing is new, changed or gone." + ("" if options.all else " --all shows what you have seen before."))
    history.mark_as_seen(project, news)


def _watch(project: "Project", options: Options) -> None:
    from seekers_gui.project import history

    for kind in WatchKind:
        for typed in getattr(options, kind):
            history.watch(project, kind, typed)
    if options.remove:
        history.unwatch(project, options.remove)
    watched = history.all_subscriptions(project)
    if not watched:
        say("Only the corpus is watched.")
    for one in watched:
        show(f"{one.id}. {one.kind}: {one.target}")


def _versions(project: "Project", options: Options) -> None:
    from seekers_gui.project import history, reading

    page = reading.page_at(project, options.url)
    versions = history.versions_of(project, page.id)
    for number, (before, version) in enumerate(zip([None, *versions], versions, strict=False), 1):
        show(f"Version {number}, fetched {iso_time(version.fetched_at)}: {version.title}")
        if before:
            pieces = history.differences(project, before, version)
            show("".join(_MARKS[piece.sign].format(piece.text) for piece in pieces) + "\n")
    if page.gone_at:
        show(f"Gone since {iso_time(page.gone_at)}.")
