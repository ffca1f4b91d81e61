"""Finds the traps that show only by fetching: ever more URLs, and nothing new on them."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from seekers_gui.core.patterns import Pattern
from seekers_gui.core.records import Alarm, KnownUrl
from seekers_gui.core.states import WarningKind
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier.traps import shapes

_PATIENCE = 20
_FOLDER_PATIENCE = 30
_NEW_PAGE_CREDIT = 4
_SAMPLES = 5


@dataclass(slots=True)
class _Tally:
    fresh: int = 0
    stale: int = 0
    debt: int = 0
    samples: list[str] = field(default_factory=list)

    def add(self, url: str, stale: bool) -> None:
        self.stale += stale
        self.fresh += not stale
        self.debt = self.debt + 1 if stale else max(0, self.debt - _NEW_PAGE_CREDIT)
        if stale:
            self.samples = [*self.samples[1 - _SAMPLES :], url]

    def redeem(self) -> None:
        """One of its stale pages was worth fetching after all."""
        self.stale -= 1
        self.fresh += 1
        self.debt = max(0, self.debt - 1 - _NEW_PAGE_CREDIT)

    @property
    def exhausted(self) -> bool:
        """What has brought much gets a little more time."""
        return self.debt >= _PATIENCE + min(self.fresh // 10, 10)


class Repetition:
    """Counts stale pages by template, by the template's set of parameters, by folder, and by branch.

    A branch is all that is reached from one page through stale pages alone, on whatever host.
    """

    def __init__(self) -> None:
        self._templates = defaultdict[str, _Tally](_Tally)
        self._variants = defaultdict[tuple[str, frozenset[str]], _Tally](_Tally)
        self._folders = defaultdict[str, _Tally](_Tally)
        self._branches = defaultdict[str, _Tally](_Tally)
        self._branch_of: dict[int | None, str] = {}
        self._unredeemed: dict[int | None, str] = {}
        self._entries: dict[int | None, str] = {}
        self._alarms: dict[str, Alarm] = {}
        self._spent_templates: set[str] = set()
        self._spent_variants: set[tuple[str, frozenset[str]]] = set()
        self._suspect_hosts: set[str] = set()

    def observe(self, known: KnownUrl, stale: bool) -> list[Alarm]:
        """Returns the alarms that this page sets off."""
        url, before = known.url, len(self._alarms)
        template, folder = shapes.template(url), shapes.folder(url)
        variant = (template, _names(url))
        if branch := self._branch_of.get(known.parent_id):
            self._count_branch(branch, known, stale)
        if stale and len(variant[1]) > 1 and variant not in self._variants:
            # Ever new sets of parameters are what an explosion looks like.
            self._templates[template].debt += 1
        if stale:
            self._unredeemed[known.id] = url
            self._branch_of[known.id] = branch or self._entries.setdefault(known.parent_id, Pattern.BRANCH.of(url))
        if self._count(self._templates[template], template, known, stale):
            self._spent_templates.add(template)
        if variant[1] and self._count(self._variants[variant], template, known, stale):
            self._spent_variants.add(variant)
        tally = self._folders[folder]
        tally.add(url, stale)
        if tally.stale >= _FOLDER_PATIENCE and tally.fresh <= 3:
            self._raise(folder, known, tally)
        return list(self._alarms.values())[before:] if len(self._alarms) > before else []

    def patterns(self) -> set[str]:
        return set(self._alarms)

    def is_stale(self, url_id: int | None) -> bool:
        return url_id in self._branch_of

    def redeem_source(self, fresh: KnownUrl, blocked: Container[str]) -> list[Alarm]:
        """A list says little itself, but leads to new pages of another kind. Returns the alarms that this lifts."""
        url = self._unredeemed.get(fresh.parent_id)
        if url is None or (template := shapes.template(url)) == shapes.template(fresh.url):
            return []
        del self._unredeemed[fresh.parent_id]
        variant = (template, _names(url))
        self._folders[shapes.folder(url)].redeem()
        self._templates[template].redeem()
        if variant[1]:
            self._variants[variant].redeem()
        if template not in self._alarms or template in blocked:
            return []
        if not self._variants.get(variant, _Tally()).exhausted:
            self._spent_variants.discard(variant)
        if not self._templates[template].exhausted:
            self._spent_templates.discard(template)
        if template in self._spent_templates or any(spent == template for spent, _ in self._spent_variants):
            return []
        return [self._alarms.pop(template)]

    def alarms_for(self, known: KnownUrl) -> list[Alarm]:
        patterns = [self._branch_of.get(known.parent_id, "")]
        if known.host in self._suspect_hosts:
            patterns.append(shapes.folder(known.url))
            if self._is_spent(template := shapes.template(known.url), _names(known.url)):
                patterns.insert(0, template)
        return [self._alarms[pattern] for pattern in patterns if pattern in self._alarms]

    def _is_spent(self, template: str, names: frozenset[str]) -> bool:
        """One script often serves honest pages and a trap, which differ in their parameters."""
        if (template, names) in self._spent_variants:
            return True
        if template not in self._spent_templates:
            return False
        tally = self._variants.get((template, names), _Tally())
        untried = len(names) == 1 and not tally.stale
        return not (untried or tally.fresh > tally.stale)

    def _count_branch(self, branch: str, known: KnownUrl, stale: bool) -> None:
        """A branch of one template is left to that template's alarm, which lets its links to other pages be tried."""
        tally = self._branches[branch]
        tally.add(known.url, stale)
        if tally.exhausted and (tally.debt > _FOLDER_PATIENCE or len(set(map(shapes.template, tally.samples))) > 1):
            self._raise(branch, known, tally)

    def _count(self, tally: _Tally, pattern: str, known: KnownUrl, stale: bool) -> bool:
        tally.add(known.url, stale)
        if tally.exhausted:
            self._raise(pattern, known, tally)
        return tally.exhausted

    def _raise(self, pattern: str, known: KnownUrl, tally: _Tally) -> None:
        if pattern in self._alarms:
            return
        kind = shapes.kind_of_repetition(tally.samples)
        if kind == WarningKind.REPEATED_CONTENT and pattern in self._branches:
            kind = WarningKind.LINK_FARM
        evidence = f"{tally.stale} of its {tally.stale + tally.fresh} pages had no new text."
        site = site_of(host_of(known.url))
        self._alarms[pattern] = Alarm(kind, pattern, site, evidence, shapes.HELD, tuple(tally.samples))
        self._suspect_hosts.add(known.host)


def _names(url: str) -> frozenset[str]:
    return frozenset(name for name, _ in shapes.parameters(url))
