"""Pages and links as a language model is given them."""

import functools
import tomllib
from collections.abc import Sequence
from importlib import resources
from typing import Any
from urllib.parse import unquote

from seekers_classifiers.terms import term_matcher
from seekers_classifiers.words import path_text, split_words, url_path
from seekers_gui.core.llm import excerpt
from seekers_gui.core.records import Page, Topic
from seekers_gui.store import captures, pages
from seekers_gui.store.crawl import links, urls
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, llm

Item = dict[str, str]

PAGE_CHARACTERS = 1400
_URL_CHARACTERS = 200
_LINE_CHARACTERS = 120
_TELLING_WORDS = 4
_SHORTEST_TOPIC_WORD = 5


def text_item(title: str, text: str) -> Item:
    return {"title": excerpt(title, _LINE_CHARACTERS), "text": excerpt(text, PAGE_CHARACTERS)}


def page_item(db: Database, page: Page) -> Item:
    item = {"url": excerpt(page.url, _URL_CHARACTERS), "published": page.published}
    return _filled(item | text_item(page.title, captures.text(db, page.capture_id)))


def link_items(db: Database, url_ids: Sequence[int], topic: Topic, *, with_opt_outs: bool) -> dict[int, Item]:
    """Returns each link with its context. Left out are plain ones, and those from a page that may not be sent."""
    names_the_topic = term_matcher([*topic.keywords, *_long_words(topic.description)])
    contexts_on = functools.cache(lambda page_id: {one.url: one.context for one in evidence.links_of(db, page_id)})
    items = {}
    for known in urls.get_many(db, url_ids):
        anchor, source_url = links.best_link(db, known.id)
        source = urls.find(db, source_url)
        page = pages.get(db, source.id) if source else None
        if page and not with_opt_outs and llm.opts_out(db, page.id):
            continue
        if anchor.strip().lower() in _word_lists()["service_anchors"] and not names_the_topic(anchor):
            continue
        item = {"url": excerpt(unquote(known.url), _URL_CHARACTERS), "anchor": excerpt(anchor, _LINE_CHARACTERS)}
        if page and not _speaks_for_itself(anchor, known.url):
            item["around"] = excerpt(contexts_on(page.id).get(known.url, ""), _LINE_CHARACTERS)
            item["on"] = excerpt(page.headline, _LINE_CHARACTERS // 2)
        items[known.id] = _filled(item)
    return items


def decoys(topic: Topic) -> list[tuple[str, str]]:
    """Returns the titles and texts of made-up pages, with those last that share a word with the topic."""
    touches_the_topic = term_matcher([*topic.keywords, *_long_words(topic.description)])
    has_drawn_term = term_matcher(topic.drawn_terms)

    def nearness(decoy: tuple[str, str]) -> tuple[bool, bool]:
        return touches_the_topic(" ".join(decoy)), has_drawn_term(" ".join(decoy))

    return sorted(_word_lists()["decoys"].items(), key=nearness)


def titled_link(title: str) -> Item:
    """Returns a link that leads nowhere, for a question whose answer is known."""
    title = excerpt(title, _LINE_CHARACTERS)
    return {"title": title, "anchor": title}


def _speaks_for_itself(anchor: str, url: str) -> bool:
    """Tells whether an anchor is a headline, or the name that the address also has."""
    words = set(split_words(anchor))
    return len(words) >= _TELLING_WORDS or bool(words and words <= set(split_words(path_text(url_path(url)))))


def _long_words(text: str) -> list[str]:
    return [word for word in split_words(text) if len(word) >= _SHORTEST_TOPIC_WORD]


def _filled(item: Item) -> Item:
    return {name: value for name, value in item.items() if value}


@functools.cache
def _word_lists() -> dict[str, Any]:
    return tomllib.loads((resources.files("seekers_resources") / "wordlists" / "teacher.toml").read_text("utf-8"))
