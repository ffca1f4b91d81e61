"""A SearXNG server's JSON API."""

from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import origin_of, path_of
from seekers_gui.net.guard import names_private_host
from seekers_gui.net.search.api import Api, SearchResult, SearchResults, plain, records, run_search, web_url

PAGES = 3
"""From a server on the user's own network. A public one allows four requests an hour, so it is asked for one."""
_ADVICE = {
    401: "it wants a login, so use another server",
    403: "it does not offer JSON, so add json to search.formats in its settings.yml, or use another server",
    429: "it may allow programs only four searches an hour, so try again later, or use a server of your own",
}


def endpoint_at(address: str) -> str:
    """Finds the API's address from a normalized URL of the server's home page or of a search on it."""
    return origin_of(address) + path_of(address).partition("?")[0].rstrip("/").removesuffix("/search") + "/search"


def search(endpoint: str, query: str, language: str, settings: Settings) -> SearchResults:
    async def pages(api: Api, found: SearchResults) -> None:
        seen: set[str] = set()
        for number in range(1, PAGES + 1 if names_private_host(endpoint) else 2):
            answer = await api.ask({"q": query, "format": "json", "language": language or "all", "pageno": number})
            if "results" not in answer:
                raise api.not_understood()
            before = len(seen)
            for row in records(answer["results"]):
                if (url := web_url(row.get("url"))) and url not in seen:
                    seen.add(url)
                    found.results.append(SearchResult(url, plain(row.get("title")), plain(row.get("content"))))
            if number == 1 and (silent := _silent_engines(answer.get("unresponsive_engines"))):
                found.problems.append(f"These engines did not answer {api.host}: {silent}.")
            # The API does not say which page is the last.
            if len(seen) == before:
                return

    return run_search(endpoint, settings, _ADVICE, pages)


def _silent_engines(pairs: object) -> str:
    listed = pairs if isinstance(pairs, list) else []
    return ", ".join(f"{plain(one[0])} ({plain(one[1])})" for one in listed if isinstance(one, list) and len(one) > 1)
