"""Follows redirects a hop at a time, so that each hop is paced and goes through the URL filter."""

from dataclasses import dataclass

from seekers_gui.core.patterns import Pattern
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.states import LIFTED_BY_A_LINK, UrlState, WarningKind
from seekers_gui.core.urls import host_of, origin_of, path_of, resolve, site_of
from seekers_gui.engine.messages import Redirected
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import Database

MOST_HOPS = 10


@dataclass(frozen=True, slots=True)
class _Chain:
    hops: int = 0
    cookie_set: bool = False
    went_back: bool = False


class Redirects:
    """Stores each hop, and remembers the chains that are under way."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._chains: dict[int, _Chain] = {}

    def follow(self, hop: Redirected) -> int | None:
        """Stores the hop and returns the id of where it leads, or None if its chain is a loop or too long."""
        db, known = self._db, hop.known
        before = self._chains.pop(known.id, _Chain())
        cookie_set = before.cookie_set or bool(hop.response and hop.response.head.header("set-cookie"))
        # A site that knows no cookies may insist on the session parameter that we leave out.
        insists = hop.target == known.url and (before.went_back or not cookie_set)
        target_url = _as_sent(hop) if insists else hop.target
        target = urls.find(db, target_url)
        goes_back = target is not None and known.id in (target.id, target.redirect_id)
        # A site may send us back once, to see whether we keep its cookie.
        if before.hops >= MOST_HOPS or (goes_back and (before.went_back or not cookie_set)):
            return None
        if target is None:
            target_id = urls.add(db, target_url, known.kind, known.depth, known)
        elif goes_back:
            target_id = target.id
            urls.requeue(db, target_id)
        else:
            target_id = target.redirect_id or target.id
            urls.adopt(db, target_id, known.depth, known)
            if target.cause in LIFTED_BY_A_LINK:
                urls.release(db, target_id)
        if target_id != known.id:
            urls.redirect(db, known.id, target_id)
        if urls.get(db, target_id).state in (UrlState.QUEUED, UrlState.HELD):
            self._chains[target_id] = _Chain(before.hops + 1, cookie_set, before.went_back or goes_back)
            if known.pinned:
                urls.set_pinned(db, target_id, True)
        return target_id

    def arrived(self, url_id: int) -> None:
        self._chains.pop(url_id, None)


def _as_sent(hop: Redirected) -> str:
    location = hop.response.head.header("location") if hop.response else ""
    sent = resolve(location, hop.known.url) if location else None
    return origin_of(hop.target) + path_of(sent).partition("#")[0] if sent else hop.target


def loop_alarm(known: KnownUrl) -> Alarm:
    return Alarm(
        WarningKind.REDIRECT_LOOP,
        Pattern.REDIRECT_LOOPS.of(known.host),
        site_of(host_of(known.url)),
        f"A redirect led back to itself, or on for more than {MOST_HOPS} hops.",
        "Such a URL counts as failed. The host's other URLs are fetched as usual.",
        (known.url,),
    )
