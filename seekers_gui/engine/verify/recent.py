"""What each host has answered lately, which is the evidence that makes an answer suspect."""

import asyncio
from collections import OrderedDict, deque
from dataclasses import dataclass, field

from seekers_gui.core.doubts import Gist
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.engine.verify import gists
from seekers_gui.engine.verify.gists import KnownAnswer
from seekers_gui.frontier.traps.novelty import mostly_shared

_HOSTS = 2000
_ANSWERS = 16
_BELIEFS = 16
_FIRST_SHORT_PAGES = 2
_ANSWERS_A_SHORT_PAGE = 200


@dataclass(slots=True)
class Belief:
    """An answer that several of a host's URLs truly give."""

    gist: Gist
    streak: int
    """How many in a row had given it when it was last believed."""
    is_confirmed: bool
    """Whether a witness was well then."""


@dataclass(slots=True)
class HostAnswers:
    """One host's latest answers, and what inquiries have said of them."""

    answers: deque[KnownAnswer] = field(default_factory=lambda: deque(maxlen=_ANSWERS))
    good_pages: deque[KnownAnswer] = field(default_factory=lambda: deque(maxlen=_ANSWERS))
    """Those that were let through without a doubt, the latest first."""
    streak: int = 0
    """How many answers in a row were alike, with the last."""
    beliefs: deque[Belief] = field(default_factory=lambda: deque(maxlen=_BELIEFS))
    stand_in: Gist | None = None
    """What it gave in its last bad spell."""
    stand_in_found_at: float = 0.0
    has_moved_pages: bool = False
    """Whether an inquiry has borne out a redirect to a page's new address."""
    count: int = 0
    """How many answers it has given in all."""
    short_pages: list[Gist] = field(default_factory=list)
    """The different texts that were doubted only for being short."""
    inquiry: asyncio.Lock = field(default_factory=asyncio.Lock)

    def add(self, answer: KnownAnswer) -> None:
        self.forget([answer.url_id])
        is_repeated = self.answers and gists.are_alike(self.answers[-1].gist, answer.gist)
        self.streak = self.streak + 1 if is_repeated else 1
        self.answers.append(answer)
        self.count += 1

    def doubt_short_page(self, gist: Gist) -> bool:
        """Returns whether one more is worth a second look. On a host with many different ones, they are usual."""
        if any(mostly_shared(one.sample, gist.sample) for one in self.short_pages):
            return True
        if len(self.short_pages) >= _FIRST_SHORT_PAGES + self.count // _ANSWERS_A_SHORT_PAGE:
            return False
        self.short_pages.append(gist)
        return True

    def forget(self, url_ids: list[int]) -> None:
        for answers in (self.answers, self.good_pages):
            for answer in [one for one in answers if one.url_id in url_ids]:
                answers.remove(answer)

    def alike(self, gist: Gist) -> list[KnownAnswer]:
        return [one for one in self.answers if gists.are_alike(one.gist, gist)]

    def belief_in(self, gist: Gist) -> Belief | None:
        return next((one for one in self.beliefs if gists.are_alike(one.gist, gist)), None)

    def believe(self, gist: Gist, *, is_confirmed: bool) -> None:
        if earlier := self.belief_in(gist):
            self.beliefs.remove(earlier)
        self.beliefs.append(Belief(gist, self.streak, is_confirmed))
        if self.is_stand_in(gist):
            self.stand_in = None

    def is_stand_in(self, gist: Gist) -> bool:
        return self.stand_in is not None and gists.are_alike(self.stand_in, gist)


class RecentAnswers:
    """The latest answers of the hosts that were asked last."""

    def __init__(self) -> None:
        self._hosts = OrderedDict[str, HostAnswers]()
        self._latest: deque[KnownAnswer] = deque(maxlen=_ANSWERS)

    def of(self, host: str) -> HostAnswers:
        if host in self._hosts:
            self._hosts.move_to_end(host)
        else:
            self._hosts[host] = HostAnswers()
            if len(self._hosts) > _HOSTS:
                self._hosts.popitem(last=False)
        return self._hosts[host]

    def add(self, host: str, answer: KnownAnswer) -> None:
        self.of(host).add(answer)
        self._latest.append(answer)

    def sites_in_a_row(self, gist: Gist) -> int:
        """How many sites have given this text, with no other answer from anywhere in between."""
        sites = set()
        for answer in reversed(self._latest):
            if not (gist.characters and gists.is_short(gist) and gists.are_alike(answer.gist, gist)):
                break
            sites.add(site_of(host_of(answer.url)))
        return len(sites)
