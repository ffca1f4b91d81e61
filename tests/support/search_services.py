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
        for title, link in links[start : start + links_a_reply]:
            pages[title].setdefault("extlinks", []).append({"url": link})
        reply = {"query": {"pages": list(pages.values())}} if pages else {}
        if start + links_a_reply < len(links):
            return as_json(reply | {"continue": {"elcontinue": start + links_a_reply, "continue": "||info|extracts"}})
        return as_json(reply | {"batchcomplete": True, "continue": {"gsroffset": 20, "continue": "gsroffset||"}})

    return site.route("/w/api.php", answer)


def searxng(site, results, per_page=2, silent=()):
    """`results` are triples of URL, title and snippet. Returns the API's address."""

    def answer(request):
        query = asked(request)
        assert query["format"] == "json"
        start = (int(query["pageno"]) - 1) * per_page
        rows = [{"url": url, "title": title, "content": text} for url, title, text in results[start : start + per_page]]
        return as_json({"query": query["q"], "results": rows, "unresponsive_engines": list(silent)})

    return site.route("/search", answer)
