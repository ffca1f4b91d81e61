"""OpenAlex's API: research papers that anyone may read."""

from typing import Any, ClassVar

from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import host_of
from seekers_gui.net.search.api import Api, member, plain, web_url
from seekers_gui.net.search.request_limits import RequestLimit
from seekers_gui.net.search.service import SearchRequest, SearchResult, SearchResults, SearchService

ENDPOINT = "https://api.openalex.org/works"
_WORKS = 25
_FIELDS = "title,abstract_inverted_index,best_oa_location"
# A question mark and an asterisk would be taken for wildcards.
_OPERATORS = str.maketrans("?*|!", "    ")


class OpenAlex(SearchService):
    """Finds open-access papers in the wanted languages and years."""

    name = "OpenAlex"
    finds = "Open research papers"
    most_queries = 4
    advice: ClassVar = {429: "it allows about a hundred searches a day, so try again tomorrow"}

    def limit(self, settings: Settings) -> RequestLimit:
        return RequestLimit("openalex", 1, 1)

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        asked = {"filter": _filter(request), "per-page": _WORKS, "select": _FIELDS}
        for query in self.queries_of(request):
            answer = await api.ask(asked | {"search": query.translate(_OPERATORS)})
            for place, work in enumerate(api.listed(answer, "results")):
                if url := _address(work):
                    found.results.append(SearchResult(url, plain(work.get("title")), _abstract(work), query, place))


def _filter(request: SearchRequest) -> str:
    parts = ["is_oa:true"]
    if request.languages:
        parts.append(f"language:{'|'.join(request.languages)}")
    if request.first_year:
        parts.append(f"from_publication_date:{request.first_year}-01-01")
    if request.last_year:
        parts.append(f"to_publication_date:{request.last_year}-12-31")
    return ",".join(parts)


def _address(work: dict[str, Any]) -> str | None:
    """The paper's page, unless that is only a DOI. That leads to a publisher, whose pages the crawl holds back."""
    page, pdf = (web_url(member(work, "best_oa_location", name)) for name in ("landing_page_url", "pdf_url"))
    if page and host_of(page) != "doi.org":
        return page
    return pdf or page


def _abstract(work: dict[str, Any]) -> str:
    """Puts the abstract together from the positions of its words."""
    index = work.get("abstract_inverted_index")
    words: dict[int, str] = {}
    for word, positions in index.items() if isinstance(index, dict) else ():
        if isinstance(positions, list):
            words |= {position: word for position in positions if isinstance(position, int)}
    return plain(" ".join(words[position] for position in sorted(words)))
