"""Three sites without end, of kinds that real crawls meet."""

import re
import zlib
from collections.abc import Callable
from urllib.parse import parse_qsl, urlencode

from seekers_resources.practice.markup import Served, link_list, page, paragraphs
from seekers_resources.practice.plan import CALENDAR, FORUM, SHOP

TITLES = {CALENDAR: "The Town Hall", SHOP: "The Seed Shop", FORUM: "The Nature Forum"}

_MONTH = re.compile(r"/calendar/(\d{1,6})/(0[1-9]|1[0-2])")
_FACETS = {
    "colour": ("blue", "yellow", "white", "red", "purple"),
    "attracts": ("wild bees", "bumblebees", "butterflies", "birds"),
    "soil": ("clay", "sand", "chalk", "loam"),
    "sort": ("price", "name", "newest"),
}
_BOARDS = ("Bee sightings", "Help with naming a bee", "Moths", "Garden ponds", "Swaps and sales")


def _calendar(path: str, _query: str) -> Served | None:
    """Serves a calendar in which every month links to the next."""
    month = _MONTH.fullmatch("/calendar/2025/06" if path == "/" else path)
    if month is None:
        return None
    now = int(month[1]) * 12 + int(month[2]) - 1
    steps = ((-1, "Previous month"), (1, "Next month: bee walks, talks and fairs"), (12, "Next year"))
    links = [(f"/calendar/{(now + step) // 12}/{(now + step) % 12 + 1:02}", anchor) for step, anchor in steps]
    text = (
        "No events have been entered for this month. The hall may be hired for talks, fairs and dances, and guided "
        "walks start from its steps. Please ask at the desk, which is open on weekday mornings, and book early."
    )
    return page(TITLES[CALENDAR], f"Events in {month[2]}/{month[1]}", paragraphs([text]) + link_list("Browse", links))


def _shop(path: str, query: str) -> Served | None:
    """Serves a shop in which every choice of filters, in every order, is another URL for the same goods."""
    if path not in ("/", "/seeds"):
        return None
    chosen = dict(parse_qsl(query))
    filters = [
        (f"/seeds?{urlencode(chosen | {name: value})}", f"{name.title()}: {value}")
        for name, values in _FACETS.items()
        for value in values
        if chosen.get(name) != value
    ]
    text = (
        "Our meadow mixture comes in small, large and very large packets. Sow it thinly on raked ground in autumn "
        "or spring. Orders are posted within the week, and unopened packets may be returned for a full refund."
    )
    return page(TITLES[SHOP], "Flower seeds", paragraphs([text]) + link_list("Narrow your choice", filters))


def _forum(path: str, query: str) -> Served | None:
    """Serves a forum in which every page hands out a new session in its links."""
    boards = {f"/board/{number}": name for number, name in enumerate(_BOARDS, 1)}
    if path != "/" and path not in boards:
        return None
    session = "".join(f"{zlib.crc32(f'{salt}{path}{query}'.encode()):08x}" for salt in "ab")
    links = [(f"{board}?visit={session}", name) for board, name in boards.items()]
    name = boards.get(path, "All boards")
    text = (
        f"{name}: nothing has been posted here since the forum moved. Be kind to beginners, say where and when "
        "you saw what you saw, and keep each thread to one subject. Old threads will return once they are sorted."
    )
    return page(TITLES[FORUM], name, paragraphs([text]) + link_list("Boards", links))


TRAPS: dict[str, Callable[[str, str], Served | None]] = {CALENDAR: _calendar, SHOP: _shop, FORUM: _forum}
