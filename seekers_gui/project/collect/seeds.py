"""Finding places to start from. Only `run_search` sends anything, and nothing here changes the seeds."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote_plus, unquote

from seekers_classifiers.records import PageText
from seekers_classifiers.terms import topic_terms
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.fetching import Response
from seekers_gui.core.records import Page
from seekers_gui.core.states import UrlState
from seekers_gui.core.urls import host_of, is_web_url
from seekers_gui.extract import limits
from seekers_gui.extract.decoding import decode_text
from seekers_gui.extract.links import text_links
from seekers_gui.extract.metadata import language_of
from seekers_gui.extract.reading import read_document
from seekers_gui.extract.text import one_line
from seekers_gui.importers.addresses import dois_in, typed_url, with_escaped_dois, without_redirector
from seekers_gui.net.search import searxng, wikipedia
from seekers_gui.net.search.api import SearchResult
from seekers_gui.project.check import learning
from seekers_gui.project.check.reading import best_pages
from seekers_gui.project.collect import inputs
from seekers_gui.project.collect.topic import examples_of, language_of_words, topic_of
from seekers_gui.project.project import OpenProject
from seekers_gui.store import captures, pages
from seekers_gui.store.crawl import urls

_CONTEXT_CHARACTERS = 300
_MOST_RANKED = 5000
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_QUERIES = 5
_PAGES_READ = 100
_CHARACTERS_READ = 20_000
_ENGINES = {
    "DuckDuckGo": "https://duckduckgo.com/?q=",
    "Google": "https://www.google.com/search?q=",
    "Bing": "https://www.bing.com/search?q=",
    "Google Scholar": "https://scholar.google.com/scholar?q=",
}


@dataclass(frozen=True, slots=True)
class SeedCandidate:
    url: str
    title: str
    snippet: str
    source: str
    """Where it was found, for the user."""
    score: float = 0.0
    """Orders the candidates. It comes from a few words, so it is not to be held against the cut-off."""


@dataclass(frozen=True, slots=True)
class FoundSeeds:
    candidates: list[SeedCandidate]
    """The best first, without the URLs that are seeds or have been visited."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Search:
    """All that a search sends, to be shown to the user before `run_search`."""

    is_wiki: bool
    endpoint: str
    query: str
    language: str
    typed_by_user: bool
    """An address that the user gave may be on their own network."""

    @property
    def host(self) -> str:
        return host_of(self.endpoint)


def cited(project: OpenProject, report: Report = no_report) -> FoundSeeds:
    """The URLs and DOIs that the examples cite."""
    candidates = []
    for example in (entry.example for entry in examples_of(project) if entry.relevant and entry.example.cited_urls):
        contexts, source = _contexts(example.text), f"cited in {one_line(example.title or example.source, 80)}"
        candidates += [SeedCandidate(url, "", contexts.get(url, ""), source) for url in example.cited_urls]
    return _best_new(project, _scored(project, candidates, report), [])


def cites_new_pages(project: OpenProject) -> bool:
    """Whether `cited` is worth showing."""
    found = (url for entry in examples_of(project) if entry.relevant for url in entry.example.cited_urls)
    return any(_is_new(project, url) for url in found)


def pasted(project: OpenProject, results: str | bytes, report: Report = no_report) -> FoundSeeds:
    """The links in search results that the user has copied or saved, as text or as HTML."""
    text = decode_text(results) if isinstance(results, bytes) else results
    listed = inputs.pasted_seeds(text)
    described = _anchors(text) if "href" in text else {url: ("", words) for url, words in _contexts(text).items()}
    candidates = [SeedCandidate(url, *described.get(url, ("", "")), "pasted") for url in listed.items]
    return _best_new(project, _scored(project, candidates, report), listed.problems)


def plan_wikipedia(project: OpenProject, query: str = "", edition: str = "") -> Search:
    """`edition` is a language code, by default the examples', or the address of any MediaWiki's api.php."""
    edition = edition.strip() or _language_of_examples(project) or "en"
    if endpoint := wikipedia.endpoint_for(edition.lower()):
        return Search(True, endpoint, _query(project, query), edition.lower(), typed_by_user=False)
    address = (typed_url(edition) or "").partition("?")[0]
    if not is_web_url(address) or not address.endswith("/api.php"):
        raise UserError(f"{edition!r} names no Wikipedia; give a language code such as de.", "edition")
    return Search(True, address, _query(project, query), "", typed_by_user=True)


def plan_searxng(project: OpenProject, address: str, query: str = "") -> Search:
    url = typed_url(address)
    if url is None or not is_web_url(url):
        raise UserError(f"{address!r} is not a web address; write it like https://searx.example.org.", "address")
    language = _language_of_examples(project)
    return Search(False, searxng.endpoint_at(url), _query(project, query), language, typed_by_user=True)


def run_search(project: OpenProject, search: Search, report: Report = no_report) -> FoundSeeds:
    """Blocks for some seconds, so it is not for a thread that runs an event loop."""
    settings = project.settings()
    if search.typed_by_user:
        settings = settings.changed({"allow_private": True})
    report(f"Searching at {search.host}", 0, 0)
    if search.is_wiki:
        findings = wikipedia.search(search.endpoint, search.query, settings)
    else:
        findings = searxng.search(search.endpoint, search.query, search.language, settings)
    if not findings.results:
        findings.problems.append(f"{search.host} found nothing; try fewer or more common words.")
    return _best_new(project, _scored_results(project, findings.results, search.host, report), findings.problems)


def _query(project: OpenProject, typed: str) -> str:
    query = " ".join(typed.encode(errors="replace").decode().split()) or next(iter(topic_queries(project)), "")
    if not query:
        raise UserError("The topic has no terms to search with; type a query.", "query")
    return query


def _scored_results(
    project: OpenProject, results: Sequence[SearchResult], host: str, report: Report
) -> list[SeedCandidate]:
    """An article's link has no words but its address, so it shares in the article's score."""
    pages = [SeedCandidate(one.url, one.title, one.snippet, f"found by {host}") for one in results if not one.cited_by]
    articles = {page.url: page for page in _scored(project, pages, report)}
    citations = [(one.url, articles[one.cited_by]) for one in results if one.cited_by]
    links = _scored(project, [SeedCandidate(url, "", "", f"cited in {by.title}") for url, by in citations], report)
    shared = (replace(link, score=(link.score + by.score) / 2) for link, (_, by) in zip(links, citations, strict=False))
    return [*articles.values(), *shared]


def _scored(project: OpenProject, candidates: Sequence[SeedCandidate], report: Report) -> list[SeedCandidate]:
    candidates = candidates[:_MOST_RANKED]
    if not candidates:
        return []
    texts = [PageText(one.url, one.title, f"{one.snippet} {_words_of(one.url)}") for one in candidates]
    scores = learning.score_texts(project, texts, report)
    return [replace(one, score=score) for one, score in zip(candidates, scores, strict=True)]


def _best_new(project: OpenProject, candidates: Iterable[SeedCandidate], problems: list[str]) -> FoundSeeds:
    best: dict[str, SeedCandidate] = {}
    for candidate in sorted(candidates, key=lambda one: -one.score):
        best.setdefault(candidate.url, candidate)
    return FoundSeeds([candidate for url, candidate in best.items() if _is_new(project, url)], problems)


def _is_new(project: OpenProject, url: str) -> bool:
    known = urls.find(project.db, url)
    return known is None or (known.state == UrlState.QUEUED and known.depth > 0)


def _words_of(url: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]{3,}", unquote(url.partition("://")[2].removeprefix("www."))))


def _contexts(text: str) -> dict[str, str]:
    """For each address in a text, the words of its line; or of the lines around it, where it stands alone."""
    lines = ["", *text.splitlines(), ""]
    contexts: dict[str, str] = {}
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        if found := [*(without_redirector(link.url) for link in text_links(with_escaped_dois(line))), *dois_in(line)]:
            words = _ADDRESS.sub("", line).strip() or _ADDRESS.sub("", f"{before} {after}")
            contexts |= dict.fromkeys(found, one_line(words, _CONTEXT_CHARACTERS))
    return contexts


def _anchors(markup: str) -> dict[str, tuple[str, str]]:
    headers = (("content-type", "text/html; charset=utf-8"),)
    try:
        page = read_document(Response("", 200, headers, markup.encode(errors="replace")), limits.LIST_BYTES)
    except UnreadableError:
        return {}
    return {without_redirector(link.url): (link.anchor, link.context) for link in page.links}


def topic_queries(project: OpenProject) -> list[str]:
    """The broadest first. Queries are short, since a search wants every word to occur."""
    core, others = _split_terms(project)
    return [_joined(core), *(_joined([*core, term]) for term in others)][:_QUERIES] if core else []


def corpus_queries(project: OpenProject) -> list[str]:
    """With words that mark the best pages found and that the topic does not have yet: for when the yield falls."""
    best = best_pages(project, _PAGES_READ)
    rest = heapq.nlargest(_PAGES_READ, pages.each(project.db, PageFilter(relevant=False)), key=lambda page: page.id)
    known = {_stem(word) for term in topic_of(project).terms for word in term.split()}
    wanted, unwanted = ([_text_of(project, page) for page in side] for side in (best, rest))
    terms = [term for term in topic_terms(wanted, unwanted, len(known) + _QUERIES) if _stem(term) not in known]
    core = _split_terms(project)[0]
    return [_joined([*core, term]) for term in terms[:_QUERIES]]


def browser_links(query: str) -> dict[str, str]:
    """By search engine, the address that runs a query in the user's own browser."""
    return {name: start + quote_plus(query, errors="replace") for name, start in _ENGINES.items()}


def _language_of_examples(project: OpenProject) -> str:
    """The commonest, or an empty string where it cannot be told. Without examples, that of the user's own words."""
    texts = [entry.example.text for entry in examples_of(project) if entry.relevant][:_PAGES_READ]
    if not texts:
        return language_of_words(topic_of(project))
    languages = Counter(filter(None, map(language_of, texts)))
    return languages.most_common(1)[0][0] if languages else ""


def _split_terms(project: OpenProject) -> tuple[Sequence[str], Sequence[str]]:
    """What every query has, and the rest. The user's first keyword is taken to name the topic."""
    topic = topic_of(project)
    size = 1 if topic.keywords else 2
    core = topic.terms[:size]
    covered = {_stem(word) for term in core for word in term.split()}
    return core, [term for term in topic.terms[size:] if not covered.issuperset(map(_stem, term.split()))]


def _joined(terms: Iterable[str]) -> str:
    bare = (term.replace('"', "") for term in terms)
    return " ".join(f'"{term}"' if " " in term else term for term in bare)


def _stem(word: str) -> str:
    return word.casefold()[:5]


def _text_of(project: OpenProject, page: Page) -> PageText:
    return PageText(page.url, page.title, captures.text(project.db, page.capture_id)[:_CHARACTERS_READ])
