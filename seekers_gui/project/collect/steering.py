"""Decisions about URLs, hosts and warnings. They hold whether or not a crawl runs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from seekers_gui.core.corpus.filters import typed_site, typed_time
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Command
from seekers_gui.core.records import StoredWarning
from seekers_gui.core.sites import SeedOrigin, SeedRow
from seekers_gui.core.states import HostMode, UrlState, WarningKind, WarningState
from seekers_gui.project.check.reading import known_url
from seekers_gui.project.project import OpenProject
from seekers_gui.store.crawl import doubts, hosts, retrying, seed_origins, sites, urls, warnings

_WAITING = (UrlState.QUEUED, UrlState.HELD, UrlState.DROPPED)
ABOUT_A_SITE = (WarningKind.DOMINANT_SITE, WarningKind.REFUSING_SITE, WarningKind.PUBLISHER)


def add_seeds(
    project: OpenProject,
    seeds: Sequence[str],
    rows: Sequence[SeedRow] = (),
    origins: Mapping[str, SeedOrigin] | None = None,
) -> int:
    """Adds normalized URLs, as `inputs` gives them, and returns how many have not been fetched before.

    A seed without an entry in `origins` is recorded as the user's own.
    """
    with project.db.transaction(durable=True):
        ids = urls.add_seeds(project.db, seeds)
        seed_origins.add(project.db, dict.fromkeys(seeds, SeedOrigin()) | dict(origins or {}))
        sites.add_rows(project.db, rows)
        sites.note_seeds(project.db, seeds)
    project.tell_crawl(Command.URLS, ids)
    return len(ids)


def waiting_ids(project: OpenProject, typed: Iterable[str]) -> list[int]:
    ids = []
    for url in typed:
        known = known_url(project, url)
        if known is None or known.state not in _WAITING:
            raise UserError(f"{url} is not waiting to be fetched.", hint="`seekers why` tells what became of it")
        ids.append(known.id)
    return ids


def pin_urls(project: OpenProject, ids: Sequence[int], *, pinned: bool = True) -> None:
    """A pinned URL goes first, whatever the scope and the traps say. robots.txt still holds."""
    with project.db.transaction():
        for known in urls.get_many(project.db, ids):
            if known.state in _WAITING:
                urls.set_pinned(project.db, known.id, pinned)
                if pinned:
                    urls.requeue(project.db, known.id)
    project.tell_crawl(Command.URLS, ids)


def drop_urls(project: OpenProject, ids: Sequence[int]) -> None:
    with project.db.transaction():
        for known in urls.get_many(project.db, ids):
            if known.state in _WAITING:
                urls.set_pinned(project.db, known.id, False)
                urls.set_state(project.db, known.id, UrlState.DROPPED)
    project.tell_crawl(Command.URLS, ids)


def retriable(project: OpenProject, site: str = "", since: str = "") -> dict[str, int]:
    """How many URLs `retry` would take for each cause, the most first."""
    found = retrying.candidates(project.db, typed_site(site), typed_time(since, "since"))
    return dict(Counter(cause for _, cause in found).most_common())


def retry(project: OpenProject, causes: Collection[str] = (), site: str = "", since: str = "") -> int:
    """Has URLs asked for again, and returns how many. Without causes it takes all that failed or are in doubt.

    A doubtful answer stays stored until its URL has given a better one.
    """
    db = project.db
    with db.transaction():
        found = retrying.candidates(db, typed_site(site), typed_time(since, "since"))
        present = {cause for _, cause in found}
        if causes and present.isdisjoint(causes) and present:
            raise UserError(
                f"No such URL has the cause {', '.join(causes)}; the causes are {', '.join(sorted(present))}."
            )
        chosen = {url_id: cause for url_id, cause in found if cause in (causes or present - {retrying.REDIRECTED})}
        queued = [url_id for url_id, cause in chosen.items() if cause != retrying.DOUBTFUL]
        for url_id in queued:
            urls.requeue(db, url_id)
        doubts.make_due(db, chosen)
        resting = [] if causes else retrying.hosts_in_a_spell(db, typed_site(site))
        hosts.unpark(db, resting)
    project.tell_crawl(Command.URLS, queued)
    if resting:
        project.tell_crawl(Command.WARNINGS, resting)
    return len(chosen)


def queue_again(project: OpenProject, ids: Sequence[int]) -> int:
    """Queues URLs again.

    Those that failed go back into the queue, and those that are held or dropped are pinned. Returns how many.
    """
    with project.db.transaction():
        known = urls.get_many(project.db, ids)
        failed = [one.id for one in known if one.state == UrlState.FAILED]
        for url_id in failed:
            urls.requeue(project.db, url_id)
    project.tell_crawl(Command.URLS, failed)
    pin_urls(project, held := [one.id for one in known if one.state in (UrlState.HELD, UrlState.DROPPED)])
    return len(failed) + len(held)


def set_host_mode(project: OpenProject, names: Sequence[str], mode: HostMode) -> None:
    with project.db.transaction():
        for name in _known_hosts(project, names):
            hosts.set_mode(project.db, name, mode)
    project.tell_crawl(Command.HOSTS, names)


def slow_hosts(project: OpenProject, names: Sequence[str], delay: float | str) -> None:
    """The least seconds between requests to these hosts, also as typed; 0 goes back to the project's delay."""
    seconds = project.settings().changed({"delay": delay}).delay
    with project.db.transaction():
        for name in _known_hosts(project, names):
            hosts.set_delay(project.db, name, seconds)
    project.tell_crawl(Command.HOSTS, names)


def block_site(project: OpenProject, site: str) -> None:
    """Nothing more is fetched from it or its subdomains. Its pages stay."""
    project.change_settings({"block_domains": (*project.settings().block_domains, site)})


def all_warnings(project: OpenProject) -> list[StoredWarning]:
    """Lists the warnings, newest first."""
    return warnings.every(project.db)


def decide_warning(project: OpenProject, warning_id: int, decision: WarningState) -> None:
    """Releasing undoes what the crawl did about it. Blocking keeps its URLs, or its site, out for good."""
    warning = next((warning for warning in all_warnings(project) if warning.id == warning_id), None)
    if warning is None:
        raise UserError(f"There is no warning {warning_id}.", hint="`seekers warnings` lists them")
    kind, site = warning.alarm.kind, warning.alarm.site
    unparked = hosts.of_site(project.db, site) if kind == WarningKind.REFUSING_SITE else []
    with project.db.transaction():
        warnings.decide(project.db, warning, decision)
        if decision == WarningState.RELEASED:
            hosts.unpark(project.db, unparked)
    if kind in ABOUT_A_SITE:
        _decide_site(project, warning, decision)
    project.tell_crawl(Command.WARNINGS, unparked if decision == WarningState.RELEASED else [])


def _decide_site(project: OpenProject, warning: StoredWarning, decision: WarningState) -> None:
    site, settings = warning.alarm.site, project.settings()
    if decision == WarningState.BLOCKED:
        block_site(project, site)
        return
    changes = {"block_domains": tuple(domain for domain in settings.block_domains if domain != site)}
    if warning.alarm.kind == WarningKind.PUBLISHER:
        changes["allowed_publishers"] = (*settings.allowed_publishers, site)
    project.change_settings(changes)


def _known_hosts(project: OpenProject, names: Sequence[str]) -> Sequence[str]:
    for name in names:
        if hosts.get(project.db, name) is None:
            raise UserError(f"The crawl knows no host {name}.", hint="`seekers hosts` lists those that it knows")
    return names
