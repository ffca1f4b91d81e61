"""A SearXNG server's JSON API."""

from typing import ClassVar

from seekers_gui.core.urls import origin_of, path_of
from seekers_gui.net.guard import names_private_host
from seekers_gui.net.search.api import Api, plain, web_url
from seekers_gui.net.search.service import SearchRequest, SearchResult, SearchResults, SearchService

PAGES = 3
"""From a server on the user's own network. A public one allows four requests an hour, so it is asked for one."""
_PUBLIC_QUERIES = 2
_ADVICE = {
    401: "it wants a login, so use another server",
    403: "it does not offer JSON, so add json to search.formats in its settings.yml, or use another server",
    429: "it may allow programs only four searches an hour, so try again later, or use a server of your own",
}


def endpoint_at(address: str) -> str:
    """Finds the API's address from a normalized URL of the server's home page or of a search on it."""
    return origin_of(address) + path_of(address).partition("?")[0].rstrip("/").removesuffix("/search") + "/search"


class Searxng(SearchService):
    """Finds whatever the engines behind the user's SearXNG find."""

    name = "SearXNG"
    finds = "Your own search server"
    advice: ClassVar = _ADVICE

    def queries_of(self, request: SearchRequest) -> tuple[str, ...]:
        return request.queries[: self.most_queries if names_private_host(self.endpoint) else _PUBLIC_QUERIES]

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        language = request.language or "all"
        if request.languages:
            language = request.languages[0] if len(request.languages) == 1 else "all"
        for query in self.queries_of(request):
            await self._search_pages(api, query, language, found)

    async def _search_pages(self, api: Api, query: str, language: str, found: SearchResults) -> None:
        seen: set[str] = set()
        for number in range(1, PAGES + 1 if names_private_host(self.endpoint) else 2):
            answer = await api.ask({"q": query, "format": "json", "language": language, "pageno": number})
            before = len(seen)
            for row in api.listed(answer, "results"):
                if (url := web_url(row.get("url"))) and url not in seen:
                    title, snippet = plain(row.get("title")), plain(row.get("content"))
                    found.results.append(SearchResult(url, title, snippet, query, len(seen)))
                    seen.add(url)
            if not found.problems and (silent := _silent_engines(answer.get("unresponsive_engines"))):
                found.problems.append(f"These engines did not answer {api.host}: {silent}.")
            # The API does not say which page is the last.
            if len(seen) == before:
                return


def _silent_engines(pairs: object) -> str:
    listed = pairs if isinstance(pairs, list) else []
    return ", ".join(f"{plain(one[0])} ({plain(one[1])})" for one in listed if isinstance(one, list) and len(one) > 1)
