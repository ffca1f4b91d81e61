"""The practice web's pages as HTML."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

NOTICE = "This page is made up, for practice with Seekers. Nothing on it is a fact."

Links = Iterable[tuple[str, str]]
"""Pairs of URL and anchor text."""


@dataclass(frozen=True, slots=True)
class Served:
    """What the practice web answers to one request."""

    body: str
    media_type: str = "text/html"
    status: int = 200
    location: str = ""


def page(site_title: str, title: str, content: str, menu: Links = (), head: str = "") -> Served:
    hue = zlib.crc32(site_title.encode()) % 360
    style = (
        "body{font:18px/1.6 Georgia,serif;max-width:40em;margin:2em auto;padding:0 1em}"
        f"a,h1{{color:hsl({hue},55%,30%)}}nav a{{margin-right:1em}}footer{{margin-top:3em;color:#666}}"
    )
    navigation = " ".join(link(url, anchor) for url, anchor in (("/", site_title), *menu))
    return Served(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>\n'
        f"<style>{style}</style>{head}</head>\n<body><nav>{navigation}</nav>\n"
        f"<main><h1>{escape(title)}</h1>\n{content}</main>\n<footer>{NOTICE}</footer></body></html>\n"
    )


def link(url: str, anchor: str) -> str:
    return f'<a href="{escape(url)}">{escape(anchor)}</a>'


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>\n" for text in texts)


def link_list(heading: str, links: Links, element: str = "section") -> str:
    items = "".join(f"<li>{link(url, anchor)}</li>\n" for url, anchor in links)
    return f"<{element}><h2>{escape(heading)}</h2><ul>\n{items}</ul></{element}>\n" if items else ""


def sitemap(urls: Iterable[str]) -> Served:
    entries = "".join(f"<url><loc>{escape(url)}</loc></url>\n" for url in urls)
    body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n<!-- {NOTICE} -->\n{entries}</urlset>\n'
    return Served(body, "application/xml")


def feed(title: str, home: str, links: Links) -> Served:
    items = "".join(f"<item><title>{escape(name)}</title><link>{escape(url)}</link></item>\n" for url, name in links)
    about = f"<title>{escape(title)}</title><link>{home}</link><description>{NOTICE}</description>"
    return Served(f'<rss version="2.0"><channel>{about}\n{items}</channel></rss>\n', "application/rss+xml")
