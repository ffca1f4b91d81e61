"""Turns what the user names (files, folders, URLs, pasted text) into examples and seeds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from seekers_gui.core.documents import Example
from seekers_gui.core.errors import UserError
from seekers_gui.core.fetching import Failure
from seekers_gui.core.paths import user_path
from seekers_gui.core.settings import Settings
from seekers_gui.core.sites import SeedRow
from seekers_gui.importers import examples as example_files
from seekers_gui.importers import url_lists
from seekers_gui.importers.addresses import typed_url

T = TypeVar("T")

_FILE_ENDINGS = (".txt", ".csv", ".tsv", ".md", ".xlsx", ".html", ".htm", ".json", ".lst", ".list")


@dataclass(slots=True)
class Gathered(Generic[T]):
    """What could be read of the user's inputs, and a message for each that could not."""

    items: list[T] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A sentence for each thing that was passed over."""


@dataclass(slots=True)
class SeedList(Gathered[str]):
    """Gathered seeds, with the rows of the table that they came from."""

    rows: list[SeedRow] = field(default_factory=list)
    """Of the tables that have other columns."""


def gather_examples(sources: Sequence[str], settings: Settings) -> Gathered[Example]:
    """Reads examples. Each source is a file, a folder or a URL."""
    addresses = [source for source in sources if "://" in source]
    reading = example_files.read_examples(user_path(source) for source in sources if "://" not in source)
    gathered = Gathered(list(reading.examples), list(reading.problems))
    if addresses:
        _fetch_typed_examples([_url(address) for address in addresses], settings, gathered)
    gathered.problems += [
        f"{example.source} was read only in part: it is too long, or has damaged pages; split it to use the rest."
        for example in gathered.items
        if example.truncated
    ]
    return gathered


def pasted_example(text: str) -> Example:
    return example_files.example_from_text(text, "Pasted text")


def gather_seeds(sources: Sequence[str]) -> SeedList:
    """Reads seeds. Each source is a file that lists URLs, or a URL."""
    gathered = SeedList()
    for source in sources:
        if "://" in source or not _names_a_file(source):
            gathered.items.append(_url(source))
        else:
            listed = url_lists.read_seed_file(user_path(source))
            gathered.items += listed.urls
            gathered.problems += listed.problems
            gathered.rows += listed.rows
    return SeedList(list(dict.fromkeys(gathered.items)), gathered.problems, gathered.rows)


def pasted_seeds(text: str) -> SeedList:
    listed = url_lists.urls_in_text(text)
    return SeedList(listed.urls, listed.problems, listed.rows)


def _names_a_file(source: str) -> bool:
    """`seeds.txt` would pass for a host's name, but is more likely a file that is missing."""
    return (
        os.path.lexists(user_path(source))
        or source.startswith(("/", ".", "~"))
        or ("/" not in source and source.lower().endswith(_FILE_ENDINGS))
        or typed_url(source) is None
    )


def _url(text: str) -> str:
    url = typed_url(text)
    if url is None:
        raise UserError(f"{text!r} is not a web address; write it like https://example.org/page.")
    return url


def fetched_examples(urls: Sequence[str], settings: Settings) -> Gathered[Example]:
    """Fetches pages and reads them as examples. Private addresses are refused unless the settings allow them."""
    from seekers_gui.net.batch import fetch_pages

    gathered = Gathered[Example]()
    for url, reply in zip(urls, fetch_pages(urls, settings), strict=True):
        if isinstance(reply, Failure):
            gathered.problems.append(f"{url} was not fetched ({reply.detail}); save the page and add the file.")
            continue
        try:
            gathered.items.append(example_files.example_from_response(reply))
        except UserError as error:
            gathered.problems.append(str(error))
    return gathered


def _fetch_typed_examples(urls: list[str], settings: Settings, gathered: Gathered[Example]) -> None:
    from seekers_gui.net.guard import names_private_host

    for private in (False, True):
        # The user typed these. One that plainly names their own network may go there; no other may be led there.
        group = [url for url in urls if names_private_host(url) == private]
        fetched = fetched_examples(group, settings.changed({"allow_private": private or settings.allow_private}))
        gathered.items += fetched.items
        gathered.problems += fetched.problems
