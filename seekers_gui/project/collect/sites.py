"""The table of sites: what came of each, its pages, more budget for it, and the table as a file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Command
from seekers_gui.core.sites import MEANINGS, Site, SiteOutcome, column_titles
from seekers_gui.core.urls import url_of_typed_site
from seekers_gui.core.wording import counted
from seekers_gui.corpus.export import tables
from seekers_gui.corpus.sites import BEST_PAGES, SiteTable
from seekers_gui.project.project import OpenProject
from seekers_gui.project.publish.tables import check_table, write_table
from seekers_gui.store.crawl import sites, urls

_MOST_PAGES = 10**9
_FIELDS = {
    "site": "The registered domain, or the host and folder where the survey keeps to each seed's folder",
    "outcome": "What came of it",
    "relevant": "Its pages in the corpus",
    "fetched": "Its pages that were fetched",
    "failed": "Its URLs that could not be fetched, without sitemaps",
    "queued": "Its URLs that the crawl has yet to fetch",
    "over_budget": "Its URLs that wait for more budget",
    "detail": "What was not read, and why",
    "seeds": "The addresses in your list that lead to it",
}


def sites_of(project: OpenProject) -> list[Site]:
    """The seeds' sites in the order given, then all others that gave a page, and the rows without an address."""
    with project.db.reading():
        table = _table(project)
        return table.sites(table.waiting(), sites.seed_rows(project.db))


def summary(table: Sequence[Site]) -> str:
    """How many sites had each outcome."""
    counts = Counter(site.outcome for site in table)
    return " · ".join(f"{counts[outcome]:,} {outcome}" for outcome in SiteOutcome if counts[outcome])


def pages_of(project: OpenProject, site: Site, *, corpus: bool) -> PageFilter:
    table = _table(project)
    if not table.has_folders:
        return PageFilter(corpus=corpus, site=site.name)
    ids = (page_id for page_id, url in sites.pages_on(project.db, site.domain) if table.name_of(url) == site.name)
    return PageFilter(corpus=corpus, ids=tuple(ids), name=f"on {site.name}")


def budget_of(project: OpenProject) -> int:
    """The pages that each site may have, or 0 for any number."""
    settings = project.settings()
    return min(filter(None, (settings.survey, settings.pages_per_site)), default=0)


def give_budget(project: OpenProject, names: Sequence[str], pages: int) -> list[str]:
    """Gives sites more pages.

    Without names, it gives them to every site that has URLs waiting for it. Returns the sites. A running crawl goes on
    there.
    """
    if not budget_of(project):
        raise UserError("The project gives its sites no budget, so each may already have any number of pages.")
    if not 0 < pages <= _MOST_PAGES:
        raise UserError(f"Give a number of pages from 1 to {_MOST_PAGES:,}.", "pages")
    db, table, known = project.db, _table(project), {site.name: site for site in sites_of(project) if site.name}
    chosen = {_name(table, typed, known) for typed in names} or {name for name in known if known[name].over_budget}
    if not chosen:
        raise UserError("No site has URLs that wait for more budget.")
    with db.transaction(durable=True):
        sites.add_budget(db, chosen, pages)
        held = (one for domain in {known[name].domain for name in chosen} for one in sites.over_budget(db, domain))
        ids = [url_id for url_id, url in held if table.name_of(url) in chosen]
        for url_id in ids:
            urls.release(db, url_id)
    project.tell_crawl(Command.URLS, ids)
    return sorted(chosen)


def as_json(site: Site) -> dict[str, Any]:
    return {"site": site.name} | {
        **{name: getattr(site, name) for name in _FIELDS if name != "site"},
        "seeds": [seed.url for seed in site.seeds],
        "columns": {title: site.cell(title) for title in column_titles([site])},
        "best": [page._asdict() for page in site.best],
    }


def write_sites(project: OpenProject, out: Path) -> str:
    """Writes the table of sites as a workbook or as CSV, by the name's ending. Returns what it holds, in words."""
    check_table(project, out)
    table = sites_of(project)
    titles = column_titles(table)
    best = [f"best_{place}_{part}" for place in range(1, BEST_PAGES + 1) for part in ("title", "url")]
    own = [f"{title} (yours)" if title.lower() in (*_FIELDS, *best) else title for title in titles]
    header = ["site", *own, *list(_FIELDS)[1:], *best]
    about = [*_FIELDS.items(), (), *((outcome.value, meaning) for outcome, meaning in MEANINGS.items())]
    write_table(out, header, (_cells(site, titles) for site in table), tables.Aids(best[1::2], "Sites", about))
    return counted(len(table), "row")


def _cells(site: Site, titles: Sequence[str]) -> list[tables.Cell]:
    facts = as_json(site) | {"seeds": " ".join(seed.url for seed in site.seeds), "outcome": str(site.outcome)}
    name, *rest = (facts[field] for field in _FIELDS)
    best = [part for page in site.best for part in (page.title, page.url)]
    return [name, *map(site.cell, titles), *rest, *best, *[""] * (2 * BEST_PAGES - len(best))]


def _table(project: OpenProject) -> SiteTable:
    settings = project.settings()
    return SiteTable(project.db, sites.seeds(project.db), survey=bool(settings.survey), folders=settings.survey_folders)


def _name(table: SiteTable, typed: str, known: dict[str, Site]) -> str:
    """A site's name, a seed of it, or any address on it."""
    url = url_of_typed_site(typed)
    by_seed = (name for name, site in known.items() if any(seed.url == url for seed in site.seeds))
    name = typed if typed in known else next(by_seed, url and table.name_of(url))
    if not name or name not in known:
        raise UserError(f"The project has no site {typed!r}.", hint="`seekers sites` lists them")
    return name
