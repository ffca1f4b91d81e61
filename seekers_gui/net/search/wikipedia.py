"""The action API of Wikipedia, or of any MediaWiki: the articles that a search finds, and their external links."""

import re
from collections.abc import Iterator
from typing import Any

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import host_of
from seekers_gui.net.search.api import Api, SearchResult, SearchResults, plain, records, run_search, web_url

ARTICLES = 20
"""The most for which the API gives the opening text in one batch."""
MAX_QUERY = 300
_MAX_REQUESTS = 10
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]{2,10}){0,2}|simple")
_EDITION_OF = {"nb": "no", "yue": "zh-yue", "fil": "tl"}
_ADVICE = dict.fromkeys(
    (403, 429),
    "Wikipedia wants to know who asks, so put an email or web address in the setting contact, and try again later",
)
_PARAMETERS = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 0,
    "gsrlimit": ARTICLES,
    "prop": "info|extracts|extlinks",
    "inprop": "url",
    "exintro": 1,
    "explaintext": 1,
    "exlimit": ARTICLES,
    "ellimit": "max",
}
# Templates put these under articles on any subject.
_CATALOGUES = re.compile(
    r"(?:^|\.)(?:archive\.(?:org|today|is|ph)|webcitation\.org|wiki(?:data|media|pedia)\.org|toolforge\.org|viaf\.org"
    r"|worldcat\.org|isni\.org|d-nb\.info|id\.loc\.gov|bnf\.fr|idref\.fr|nli\.org\.il|id\.ndl\.go\.jp|aleph\.nkp\.cz"
    r"|books\.google\.[a-z.]+|api\.semanticscholar\.org|adsabs\.harvard\.edu|lux\.collections\.yale\.edu)$"
)


def endpoint_for(language: str) -> str | None:
    """The API's address for a language, or None if this is no language code."""
    if not _LANGUAGE.fullmatch(language):
        return None
    return f"https://{_EDITION_OF.get(language, language)}.wikipedia.org/w/api.php"


def search(endpoint: str, query: str, settings: Settings) -> SearchResults:
    """A link that several articles cite comes once for each."""
    if len(query) > MAX_QUERY:
        raise UserError(f"Wikipedia takes at most {MAX_QUERY} characters; shorten the query.", "query")

    async def batch(api: Api, found: SearchResults) -> None:
        articles: dict[str, dict[str, Any]] = {}
        onward: dict[str, object] = {}
        for _ in range(_MAX_REQUESTS):
            answer = await api.ask({**onward, **_PARAMETERS, "gsrsearch": query})
            _merge(_pages(api, answer), articles)
            found.results = list(_results(articles, endpoint))
            # Once the batch is complete, going on would bring further articles, not more about these.
            if "batchcomplete" in answer or not isinstance(answer.get("continue"), dict):
                return
            onward = answer["continue"]
        found.problems.append("The articles have more external links than were asked for.")

    return run_search(endpoint, settings, _ADVICE, batch)


def _pages(api: Api, answer: dict[str, Any]) -> list[dict[str, Any]]:
    match answer:
        case {"error": {"info": reason}}:
            raise UserError(f"{api.host} refused the search: {plain(reason)}")
        case {"query": {"pages": pages}}:
            return records(pages)
        case {"batchcomplete": _}:
            return []
    raise api.not_understood()


def _merge(pages: list[dict[str, Any]], articles: dict[str, dict[str, Any]]) -> None:
    """Merges a reply into what is known.

    Each reply names the batch's articles again, with another share of what is known about them.
    """
    for page in pages:
        known = articles.setdefault(plain(page.get("title")), {"extlinks": []})
        known |= page | {"extlinks": known["extlinks"] + records(page.get("extlinks"))}


def _results(articles: dict[str, dict[str, Any]], endpoint: str) -> Iterator[SearchResult]:
    for title, article in articles.items():
        if url := web_url(article.get("fullurl"), endpoint):
            yield SearchResult(url, title, plain(article.get("extract")))
            # A link may lack its scheme.
            links = dict.fromkeys(web_url(link.get("url"), endpoint) for link in article["extlinks"])
            yield from (SearchResult(link, cited_by=url) for link in links if link and not _is_catalogue(link))


def _is_catalogue(url: str) -> bool:
    return _CATALOGUES.search(host_of(url)) is not None
