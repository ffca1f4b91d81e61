"""Two independent indexes of the open web, whose licences let their results be stored."""

from typing import ClassVar

from seekers_gui.core.fetching import Headers
from seekers_gui.core.settings import Settings
from seekers_gui.net.search.api import Api, plain, web_url
from seekers_gui.net.search.request_limits import RequestLimit
from seekers_gui.net.search.service import SearchRequest, SearchResult, SearchResults, SearchService

MWMBL = "https://api.mwmbl.org/api/v2/search/"
MARGINALIA = "https://api2.marginalia-search.com/search"
_RESULTS = 30


class Mwmbl(SearchService):
    """Finds pages in Mwmbl's index, which needs no key."""

    name = "Mwmbl"
    finds = "The open web"

    def limit(self, settings: Settings) -> RequestLimit:
        return RequestLimit("mwmbl", 1, 1)

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        for query in self.queries_of(request):
            # It has no search for phrases.
            answer = await api.ask({"q": query.replace('"', "")})
            for place, row in enumerate(api.listed(answer, "results")[:_RESULTS]):
                if url := web_url(row.get("url")):
                    title, snippet = plain(row.get("title")), plain(row.get("content"))
                    found.results.append(SearchResult(url, title, snippet, query, place))


class Marginalia(SearchService):
    """Finds pages in Marginalia's index of small sites, with the user's own key."""

    name = "Marginalia"
    finds = "Small and personal sites"
    advice: ClassVar = dict.fromkeys((401, 403), "check your key")

    def limit(self, settings: Settings) -> RequestLimit:
        return RequestLimit("marginalia", 1, 1)

    def headers(self) -> Headers:
        return (("API-Key", self.key),)

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        for query in self.queries_of(request):
            answer = await api.ask({"query": query, "count": _RESULTS})
            for place, row in enumerate(api.listed(answer, "results")):
                if url := web_url(row.get("url")):
                    title, snippet = plain(row.get("title")), plain(row.get("description"))
                    found.results.append(SearchResult(url, title, snippet, query, place))
