"""The sites of a project: the user's list of them, which one a URL belongs to, and what came of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from seekers_gui.core.urls import host_of, path_of, site_of


@dataclass(frozen=True, slots=True)
class SeedRow:
    """A row of the user's table of seeds."""

    url: str
    """Empty where the row has no web address."""
    cells: Mapping[str, str]
    """The other columns, by their titles."""


class SeedOrigin(NamedTuple):
    """How a seed was found."""

    how: str = "given by the researchers"
    """Words that complete “The seed was”."""
    query: str = ""


class Seed(NamedTuple):
    """A URL that the crawl starts from, and where it redirects."""

    id: int
    url: str
    target: str
    """Where its redirects end, or else its own URL."""


class SiteOutcome(StrEnum):
    """The values are public, in `seekers sites` and in a datasheet's JSON."""

    FOUND = "found"
    BUDGET_SPENT = "budget spent, more waiting"
    UNFINISHED = "not finished"
    ONLY_COPIES = "only copies found"
    NOTHING_FOUND = "nothing found"
    ONE_PAGE = "only one page could be read"
    PARTLY_READ = "partly read"
    NEEDS_JAVASCRIPT = "needs JavaScript"
    BLOCKED = "blocked"
    FORBIDDEN = "forbidden"
    UNREACHABLE = "unreachable"
    NOT_TRIED = "not tried"
    NO_ADDRESS = "no address"

    @property
    def is_obstacle(self) -> bool:
        """Whether something kept the crawl from reading the site, so that a person should look at it."""
        return self in list(SiteOutcome)[list(SiteOutcome).index(SiteOutcome.ONE_PAGE) :]


MEANINGS = {
    SiteOutcome.FOUND: "It has pages in the corpus.",
    SiteOutcome.BUDGET_SPENT: "Its budget ran out before it was read to its end.",
    SiteOutcome.UNFINISHED: "The crawl has yet to fetch some of its URLs.",
    SiteOutcome.ONLY_COPIES: "Its relevant pages are duplicates of pages on another site, which stand for them.",
    SiteOutcome.NOTHING_FOUND: "Its pages could be read, and none is in the corpus.",
    SiteOutcome.ONE_PAGE: "Its only page is not in the corpus, and led to no other that could be read.",
    SiteOutcome.PARTLY_READ: "Nothing was found, but half of its known URLs or more could not be read.",
    SiteOutcome.NEEDS_JAVASCRIPT: "Its pages are empty without a browser.",
    SiteOutcome.BLOCKED: "It refuses the crawler, or hides its pages behind a wall.",
    SiteOutcome.FORBIDDEN: "Its robots.txt forbids the crawl.",
    SiteOutcome.UNREACHABLE: "It does not answer, or every request failed.",
    SiteOutcome.NOT_TRIED: "Nothing has been requested from it.",
    SiteOutcome.NO_ADDRESS: "Its row in the list has no web address.",
}


class BestPage(NamedTuple):
    """The page of a site that scores highest."""

    url: str
    title: str


@dataclass(frozen=True, slots=True)
class Site:
    """One row of the table of sites: a site, and what has come of it."""

    name: str
    """A registered domain, or a folder where the survey keeps to those. Empty for a row without an address."""
    domain: str
    seeds: Sequence[Seed]
    rows: Sequence[SeedRow]
    outcome: SiteOutcome
    detail: str
    fetched: int
    relevant: int
    """Its pages in the corpus."""
    failed: int
    queued: int
    over_budget: int
    """URLs that wait for more budget."""
    best: Sequence[BestPage]

    def cell(self, title: str) -> str:
        """Several rows of the user's table may lead to one site."""
        return "; ".join(dict.fromkeys(row.cells[title] for row in self.rows if row.cells.get(title)))


def column_titles(sites: Iterable[Site]) -> list[str]:
    """The titles of those columns in the user's tables that hold anything."""
    cells = [cell for site in sites for row in site.rows for cell in row.cells.items()]
    filled = {title for title, text in cells if text}
    return [title for title in dict.fromkeys(title for title, _ in cells) if title in filled]


class UrlFolder(NamedTuple):
    """A host with its subdomains, and a path with all that is below it."""

    host: str
    path: tuple[str, ...]

    @classmethod
    def of(cls, url: str) -> "UrlFolder":
        """A last part without an ending is taken for a folder, as people mean `uni.example/physics`."""
        *folders, last = path_of(url).partition("#")[0].partition("?")[0].lower().split("/")
        parts = (*folders, "" if "." in last else last)
        return cls(host_of(url).removeprefix("www."), tuple(filter(None, parts)))

    @property
    def name(self) -> str:
        return "/".join((self.host, *self.path))

    def outwards(self) -> list["UrlFolder"]:
        """Itself and all that hold it, the narrowest first."""
        site, labels = site_of(self.host), self.host.split(".")
        domains = (".".join(labels[at:]) for at in range(1, len(labels) - site.count(".")))
        above = [UrlFolder(self.host, self.path[:length]) for length in range(len(self.path), -1, -1)]
        return above + [UrlFolder(domain, ()) for domain in domains]


class UrlFolders:
    """The seeds' folders, for a survey of departments that share a domain."""

    def __init__(self, seeds: Iterable[Seed]) -> None:
        self._folders = set(map(folder_of_seed, seeds))

    def holding(self, folder: UrlFolder) -> str:
        """The name of the narrowest one that holds it, or an empty text."""
        return next((outer.name for outer in folder.outwards() if outer in self._folders), "")


def folder_of_seed(seed: Seed) -> UrlFolder:
    """A seed that redirects to a start page within its folder keeps the whole folder."""
    given, target = UrlFolder.of(seed.url), UrlFolder.of(seed.target)
    return given if given.host == target.host and given in target.outwards() else target


def share_a_domain(urls: Iterable[str]) -> bool:
    """Whether some of these seeds are different hosts or folders of one domain."""
    folders = set(map(UrlFolder.of, urls))
    return len({site_of(folder.host) for folder in folders}) < len(folders)
