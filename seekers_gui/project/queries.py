"""What to ask a search engine for, to find more seeds."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import quote_plus

from seekers_classifiers.records import PageText
from seekers_classifiers.terms import topic_terms
from seekers_gui.core.filters import PageFilter
from seekers_gui.core.records import Page
from seekers_gui.extract.metadata import language_of
from seekers_gui.project.project import Project
from seekers_gui.project.topic import examples_of, topic_of
from seekers_gui.store import captures, pages

_QUERIES = 5
_PAGES_READ = 100
_CHARACTERS_READ = 20_000
_ENGINES = {
    "DuckDuckGo": "https://duckduckgo.com/?q=",
    "Google": "https://www.google.com/search?q=",
    "Bing": "https://www.bing.com/search?q=",
    "Google Scholar": "https://scholar.google.com/scholar?q=",
}


def from_topic(project: Project) -> list[str]:
    """The broadest first. Queries are short, since a search wants every word to occur."""
    core, others = _split_terms(project)
    return [_joined(core), *(_joined([*core, term]) for term in others)][:_QUERIES] if core else []


def from_relevant_pages(project: Project) -> list[str]:
    """With words that mark the best pages found and that the topic does not have yet: for when the yield falls."""
    best = heapq.nlargest(_PAGES_READ, pages.each(project.db, PageFilter(corpus=True)), key=lambda page: page.score)
    rest = heapq.nlargest(_PAGES_READ, pages.each(project.db, PageFilter(relevant=False)), key=lambda page: page.id)
    known = {_stem(word) for term in topic_of(project).terms for word in term.split()}
    wanted, unwanted = ([_text_of(project, page) for page in side] for side in (best, rest))
    terms = [term for term in topic_terms(wanted, unwanted, len(known) + _QUERIES) if _stem(term) not in known]
    core = _split_terms(project)[0]
    return [_joined([*core, term]) for term in terms[:_QUERIES]]


def browser_links(query: str) -> dict[str, str]:
    """By search engine, the address that runs a query in the user's own browser."""
    return {name: start + quote_plus(query, errors="replace") for name, start in _ENGINES.items()}


def language_of_examples(project: Project) -> str:
    """The commonest, or an empty string where it cannot be told."""
    texts = [entry.example.text for entry in examples_of(project) if entry.relevant][:_PAGES_READ]
    languages = Counter(filter(None, map(language_of, texts)))
    return languages.most_common(1)[0][0] if languages else ""


def _split_terms(project: Project) -> tuple[Sequence[str], Sequence[str]]:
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


def _text_of(project: Project, page: Page) -> PageText:
    return PageText(page.url, page.title, captures.fast_text(project.db, page.capture_id)[:_CHARACTERS_READ])
