"""Wikidata's API: the official websites of the organisations, people and works that a search finds."""

import re
from collections.abc import Iterator
from typing import Any

from seekers_gui.net.search.api import Api, member, plain, records, web_url
from seekers_gui.net.search.service import SearchRequest, SearchResult, SearchResults
from seekers_gui.net.search.wikipedia import ACTION_API, WikimediaService, check_answer

ENDPOINT = "https://www.wikidata.org/w/api.php"
_OFFICIAL_WEBSITE = "P856"
# The API reads 50 items at once, but each comes with all of its statements.
_ITEMS_A_QUERY = 10
_ITEM = re.compile(r"Q\d+")


class Wikidata(WikimediaService):
    """Finds official websites. It makes one request for each query, and one more for all the items."""

    name = "Wikidata"
    finds = "Official sites"
    most_queries = 2

    async def search(self, api: Api, request: SearchRequest, found: SearchResults) -> None:
        places: dict[str, tuple[str, int]] = {}
        for query in self.queries_of(request):
            asked = {"action": "query", "list": "search", "srlimit": _ITEMS_A_QUERY, "srprop": ""}
            answer = await api.ask(ACTION_API | asked | {"srsearch": f"{query} haswbstatement:{_OFFICIAL_WEBSITE}"})
            check_answer(api, answer, "query")
            for place, row in enumerate(records(member(answer, "query", "search"))[:_ITEMS_A_QUERY]):
                if _ITEM.fullmatch(item := plain(row.get("title"))):
                    places.setdefault(item, (query, place))
        if not places:
            return
        languages = list(dict.fromkeys([request.language or "en", "en"]))
        asked = {"action": "wbgetentities", "props": "labels|descriptions|claims", "languages": "|".join(languages)}
        answer = await api.ask(ACTION_API | asked | {"ids": "|".join(places)})
        check_answer(api, answer, "entities")
        for item, (query, place) in places.items():
            entity = member(answer, "entities", item)
            title, about = (_in_first_of(languages, member(entity, part)) for part in ("labels", "descriptions"))
            if url := next(_websites(entity), None):
                found.results.append(SearchResult(url, title, about, query, place))


def _in_first_of(languages: list[str], texts: object) -> str:
    return next(filter(None, (plain(member(texts, language, "value")) for language in languages)), "")


def _websites(entity: Any) -> Iterator[str]:
    """The preferred statements' addresses come first. A deprecated one often names a domain that was given up."""
    statements = records(member(entity, "claims", _OFFICIAL_WEBSITE))
    for rank in ("preferred", "normal"):
        for statement in statements:
            url = web_url(member(statement, "mainsnak", "datavalue", "value"))
            if url and statement.get("rank") == rank:
                yield url
