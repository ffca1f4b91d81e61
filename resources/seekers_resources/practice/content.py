"""Everything that the practice web serves, by site and path."""

import dataclasses
import random

from seekers_resources.practice import markup, plan, traps
from seekers_resources.practice.markup import Served
from seekers_resources.practice.plan import ATLAS, GAZETTE, MIRROR, SITES, TARGET, PlannedArticle, PracticeSite, slug

_SEED = 1
_PER_LIST = 10
_ON_HOME_PAGE = 4
_FEEDS = (GAZETTE, "field-diary")
_ORIGINALS = {MIRROR: ATLAS}
_TITLES = {site.name: site.title for site in SITES} | traps.TITLES | {MIRROR: "A mirror of the Wild Bee Atlas"}
_NOT_FOUND = dataclasses.replace(markup.page("Home", "Not found", "<p>There is no such page.</p>"), status=404)


class Content:
    """Every resource of the practice web. It is the same on every run, but for the port in its links."""

    def __init__(self, port: int) -> None:
        self._port = port
        chance = random.Random(_SEED)
        writer = plan.TextMaker(chance)
        articles = plan.plan_articles(writer, chance)
        themes = writer.themes(TARGET)
        self.examples = [writer.write(TARGET, theme) for theme in (*themes, *themes[:2])]
        self._served: dict[tuple[str, str], Served] = {}
        self._relevant = {(article.site, article.path) for article in articles if article.prose.topic == TARGET}
        for site in SITES:
            self._add_site(site, [article for article in articles if article.site == site.name])
        self._add_atlas_extras([article for article in articles if article.site == ATLAS])

    def url(self, site: str, path: str = "/") -> str:
        return f"http://{site}.localhost:{self._port}{path}"

    def get(self, site: str, target: str) -> Served:
        path, _, query = target.partition("?")
        if site in traps.TRAPS:
            return traps.TRAPS[site](path, query) or _NOT_FOUND
        return self._served.get((_ORIGINALS.get(site, site), path), _NOT_FOUND)

    def is_relevant(self, site: str, path: str) -> bool:
        return (_ORIGINALS.get(site, site), path) in self._relevant

    def _add_site(self, site: PracticeSite, articles: list[PlannedArticle]) -> None:
        sections: dict[str, list[PlannedArticle]] = {}
        for article in articles:
            sections.setdefault(article.prose.theme if len(site.articles) == 1 else "Archive", []).append(article)
        menu = [(f"/{slug(name)}/", name) for name in sections]
        for name, members in sections.items():
            self._add_lists(site, name, members, menu)
        for number, article in enumerate(articles):
            # Now and then a link has rotted.
            dead = [(f"/old/{slug(article.prose.title)}", "An earlier note on this")] if number % 25 == 7 else []
            self._served[site.name, article.path] = self._article(site, article, menu, dead)
        self._add_home(site, articles, menu)

    def _add_home(self, site: PracticeSite, articles: list[PlannedArticle], menu: markup.Links) -> None:
        head = ""
        if site.name in _FEEDS:
            head = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
            latest = [(self.url(site.name, article.path), article.prose.title) for article in articles[:_PER_LIST]]
            self._served[site.name, "/feed.xml"] = markup.feed(site.title, self.url(site.name), latest)
        content = (
            markup.paragraphs([site.welcome])
            + markup.link_list("Latest", self._links(site, articles[:_ON_HOME_PAGE]))
            + markup.link_list("Elsewhere", [(self.url(name), _TITLES[name]) for name in site.friends])
        )
        self._served[site.name, "/"] = markup.page(site.title, site.title, content, menu, head)

    def _add_lists(self, site: PracticeSite, name: str, articles: list[PlannedArticle], menu: markup.Links) -> None:
        """Adds a section's list of articles.

        Its pagination is no trap: each page lists other articles, and the last has no next.
        """
        path = f"/{slug(name)}/"
        for number, start in enumerate(range(0, len(articles), _PER_LIST), 1):
            following = f"/{slug(name)}/page/{number + 1}"
            content = markup.link_list("Articles", self._links(site, articles[start : start + _PER_LIST]))
            if start + _PER_LIST < len(articles):
                content += markup.link(following, "Older articles")
            self._served[site.name, path] = markup.page(site.title, f"{name}, page {number}", content, menu)
            path = following

    def _article(self, site: PracticeSite, article: PlannedArticle, menu: markup.Links, more: markup.Links) -> Served:
        content = f"<article>{markup.paragraphs(article.prose.paragraphs)}</article>\n"
        content += markup.link_list("Read on", [*self._links(site, article.related), *more], "aside")
        head = f'<meta property="article:published_time" content="{article.published}">'
        return markup.page(site.title, article.prose.title, content, menu, head)

    def _add_atlas_extras(self, articles: list[PlannedArticle]) -> None:
        """Adds a robots.txt, a sitemap, a forbidden page, a redirect and a duplicate, a click from the home page."""
        first, second = sorted(articles, key=lambda article: article.cited, reverse=True)[:2]
        rules = f"# {markup.NOTICE}\nUser-agent: *\nDisallow: /members/\n\nSitemap: {self.url(ATLAS, '/sitemap.xml')}\n"
        extras = [
            ("/members/rare-bees", "Where the rarest bees nest (members only)"),
            ("/start-here", f"Start here: {first.prose.title}"),
            ("/print/favourite", f"To print: {second.prose.title}"),
        ]
        home = self._served[ATLAS, "/"]
        added = {
            "/": Served(home.body.replace("</main>", markup.link_list("Also here", extras) + "</main>")),
            "/robots.txt": Served(rules, "text/plain"),
            "/sitemap.xml": markup.sitemap(self.url(ATLAS, article.path) for article in articles),
            "/members/rare-bees": markup.page(_TITLES[ATLAS], "Members", "<p>A polite crawler never sees this.</p>"),
            "/start-here": Served(markup.NOTICE, "text/plain", 301, first.path),
            "/print/favourite": self._served[ATLAS, second.path],
        }
        self._served |= {(ATLAS, path): resource for path, resource in added.items()}
        self._relevant.add((ATLAS, "/print/favourite"))

    def _links(self, site: PracticeSite, articles: list[PlannedArticle]) -> markup.Links:
        return [
            (article.path if article.site == site.name else self.url(article.site, article.path), article.prose.title)
            for article in articles
        ]
