"""GDELT's DOC API: news from many countries, which it searches in English translation."""

import re
from datetime import UTC, datetime
from typing import ClassVar

from seekers_gui.core.settings import Settings
from seekers_gui.net.search.api import Api, plain, records, web_url
from seekers_gui.net.search.request_limits import RequestLimit
from seekers_gui.net.search.service import SearchRequest, SearchResult, SearchResults, SearchService

ENDPOINT = "https://api.gdeltproject.org/api/v2/doc/doc"
FIRST_YEAR = 2017
_ARTICLES = 50
_SHORTEST_WORD = 3


class Gdelt(SearchService):
    """Finds news articles in the wanted languages and years."""

    name = "GDELT"
    finds = "News"
    most_queries = 3
    advice: ClassVar = {429: "it often turns everyone away for a while, so try again later"}

    def limit(self, settings: Settings) -> RequestLimit:
        # It asks for five seconds, and requests do not all take equally long to reach it.
        return RequestLimit("gdelt", 1, 5.5)

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        if 0 < request.last_year < FIRST_YEAR:
            found.problems.append(f"{self.name} was not asked, since it has no news from before {FIRST_YEAR}.")
            return
        asked = {"mode": "artlist", "format": "json", "maxrecords": _ARTICLES, "sort": "hybridrel"} | _period(request)
        for query in self.queries_of(request):
            if not (words := _words(query)):
                continue
            answer = await api.ask(asked | {"query": f"{words} {_languages(request)}".strip()})
            # Where it finds nothing, the answer is an empty object.
            for place, article in enumerate(records(answer.get("articles"))):
                if url := web_url(article.get("url")):
                    found.results.append(SearchResult(url, plain(article.get("title")), "", query, place))


def _words(query: str) -> str:
    """The query's plain words, since GDELT refuses short words, short phrases and most signs."""
    return " ".join(word for word in re.findall(r"\w+", query) if len(word) >= _SHORTEST_WORD)


def _languages(request: SearchRequest) -> str:
    import langcodes

    known = (langcodes.Language.get(code) for code in request.languages if langcodes.tag_is_valid(code))
    operators = [f"sourcelang:{language.to_alpha3()}" for language in known]
    # It allows brackets only around alternatives.
    return f"({' OR '.join(operators)})" if len(operators) > 1 else "".join(operators)


def _period(request: SearchRequest) -> dict[str, str]:
    """The period to search. Without one, GDELT would look at the last three months alone."""
    period = {"startdatetime": f"{max(request.first_year, FIRST_YEAR)}0101000000"}
    now = datetime.now(UTC)
    if 0 < request.last_year < now.year:
        return period | {"enddatetime": f"{request.last_year}1231235959"}
    return period | {"enddatetime": now.strftime("%Y%m%d000000")}
