"""How many pages each site may have. A survey may count by the seeds' folders, and then keeps within them."""

from collections import Counter

from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.sites import UrlFolder, UrlFolders
from seekers_gui.core.states import Hold
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier.scope import Refusal
from seekers_gui.store import captures
from seekers_gui.store.crawl import doubts, hosts, sites
from seekers_gui.store.database import Database


class SiteBudgets:
    """Counts the visits to each site, and holds the URLs of those that have had their share."""

    def __init__(self, db: Database, settings: Settings, site_visits: Counter[str]) -> None:
        """Counts nothing yet: call `configure` before asking it."""
        self._db, self._site_visits = db, site_visits
        self._last_uncounted = captures.newest_visit(db)
        # By each URL's own folder, since a new seed or a redirect changes which seed's folder holds it.
        self._visits = Counter(map(UrlFolder.of, sites.visited_urls(db))) if settings.survey_folders else None

    def configure(self, settings: Settings) -> None:
        """Takes new settings, and reads the seeds and the added budgets again."""
        self._settings, self._extra = settings, Counter(sites.extra_budgets(self._db))
        # Counting the earlier visits takes seconds in a large project, so it waits until there is a budget.
        if self._last_uncounted and (settings.survey or settings.pages_per_site):
            self._site_visits.update(hosts.visits_by_site(self._db, self._last_uncounted))
            self._last_uncounted = 0
        self._extra_by_domain, self._folder_visits = Counter[str](), Counter[str]()
        for name, pages in self._extra.items():
            self._extra_by_domain[site_of(name.partition("/")[0])] += pages
        self._folders = UrlFolders(sites.seeds(self._db)) if settings.survey and self._visits is not None else None
        if self._folders and self._visits:
            for folder, count in self._visits.items():
                self._folder_visits[self._folders.holding(folder)] += count

    def count(self, known: KnownUrl, step: int) -> None:
        self._site_visits[site_of(host_of(known.url))] += step
        if self._visits is not None:
            self._visits[folder := UrlFolder.of(known.url)] += step
            if self._folders:
                self._folder_visits[self._folders.holding(folder)] += step

    def refusal(self, known: KnownUrl) -> Refusal | None:
        """Says what holds a URL. One that is asked for again has had its place in the budget already."""
        refusal = self._refusal_of_new(known)
        if refusal and refusal.hold == Hold.SITE_BUDGET and known.id and doubts.count_visits(self._db, known.id):
            return None
        return refusal

    def _refusal_of_new(self, known: KnownUrl) -> Refusal | None:
        survey = self._settings.survey
        # A site's sitemaps and feeds lie outside its departments' folders, and list their pages.
        if self._folders and known.kind == LinkKind.PAGE:
            if not (name := self._folders.holding(UrlFolder.of(known.url))):
                return Refusal(Hold.SURVEY) if known.depth else None
            if self._folder_visits[name] >= survey + self._extra[name]:
                return Refusal(Hold.SITE_BUDGET, str(survey + self._extra[name]))
        if budget := min(filter(None, (self._settings.pages_per_site, 0 if self._folders else survey)), default=0):
            site = site_of(host_of(known.url))
            if self._site_visits[site] >= (budget := budget + self._extra_by_domain[site]):
                return Refusal(Hold.SITE_BUDGET, str(budget))
        return None
