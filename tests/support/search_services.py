"""Loopback stand-ins for the search services, after their documentation."""

import json
from urllib.parse import parse_qsl, urlsplit

from tests.support.web import Reply


def asked(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def as_json(value, **options):
    return Reply(json.dumps(value), content_type="application/json", **options)


def mediawiki(site, articles, links_a_reply=2):
    """`articles` maps each title to its opening text and its external links. Returns the API's address."""
    links = [(title, link) for title, (_, cited) in articles.items() for link in cited]

    def answer(request):
        query = asked(request)
        assert (query["generator"], query["formatversion"]) == ("search", "2")
        assert "gsroffset" not in query
        start = int(query.get("elcontinue", 0))
        pages = {title: {"pageid": at, "title": title, "index": at} for at, title in enumerate(articles, 1)}
        if "info" not in query.get("continue", ""):
            for title, (text, _) in articles.items():
                pages[title] |= {"fullurl": site.url(f"/wiki/{title.replace(' ', '_')}"), "extract": text}
                if "langlinks" in query["prop"]:
                    editions = [query["lllang"]] if "lllang" in query else ["de", "fr", "it"]
                    pages[title]["langlinks"] = [{"lang": one, "url": site.url(f"/{one}/{title}")} for one in editions]
        for title, link in links[start : start + links_a_reply]:
            pages[title].setdefault("extlinks", []).append({"url": link})
        reply = {"query": {"pages": list(pages.values())}} if pages else {}
        if start + links_a_reply < len(links):
            return as_json(reply | {"continue": {"elcontinue": start + links_a_reply, "continue": "||info|extracts"}})
        return as_json(reply | {"batchcomplete": True, "continue": {"gsroffset": 20, "continue": "gsroffset||"}})

    return site.route("/w/api.php", answer)


def wikidata(site, items):
    """`items` maps each label to its description and its websites by rank. Returns the API's address."""
    entities = {
        f"Q{number}": {
            "labels": {"en": {"language": "en", "value": name}},
            "descriptions": {"en": {"language": "en", "value": about}},
            "claims": {
                "P856": [{"rank": rank, "mainsnak": {"datavalue": {"value": url}}} for rank, url in urls.items()]
            },
        }
        for number, (name, (about, urls)) in enumerate(items.items(), 1)
    }

    def answer(request):
        query = asked(request)
        if query["action"] == "wbgetentities":
            return as_json({"entities": {item: entities[item] for item in query["ids"].split("|")}, "success": 1})
        assert query["srsearch"].endswith(" haswbstatement:P856")
        return as_json({"batchcomplete": True, "query": {"search": [{"ns": 0, "title": item} for item in entities]}})

    return site.route("/wikidata/api.php", answer)


def openalex(site, results):
    """`results` are triples of URL, title and abstract, as for the functions below. Each returns the API's address."""
    works = []
    for url, title, abstract in results:
        index = {}
        for position, word in enumerate(abstract.split()):
            index.setdefault(word, []).append(position)
        location = {"landing_page_url": "https://doi.org/10.1234/x", "pdf_url": url}
        works.append({"title": title, "abstract_inverted_index": index or None, "best_oa_location": location})
    return site.route("/works", as_json({"meta": {"count": len(works)}, "results": works}))


def gdelt(site, results):
    articles = [{"url": url, "title": title, "seendate": "20240101T000000Z"} for url, title, _ in results]
    return site.route("/api/v2/doc/doc", as_json({"articles": articles} if articles else {}))


def mwmbl(site, results):
    rows = [{"url": url, "title": title, "content": text} for url, title, text in results]
    return site.route("/api/v2/search/", as_json({"results": rows}))


def marginalia(site, results, key):
    reply = as_json({"results": [{"url": url, "title": title, "description": text} for url, title, text in results]})
    return site.route("/m/search", lambda request: reply if request.headers["api-key"] == key else Reply(status=401))


def searxng(site, results, per_page=2, silent=()):
    """`results` are triples of URL, title and snippet. Returns the API's address."""

    def answer(request):
        query = asked(request)
        assert query["format"] == "json"
        start = (int(query["pageno"]) - 1) * per_page
        rows = [{"url": url, "title": title, "content": text} for url, title, text in results[start : start + per_page]]
        return as_json({"query": query["q"], "results": rows, "unresponsive_engines": list(silent)})

    return site.route("/search", answer)
