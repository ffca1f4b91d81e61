"""Themes that stay as a corpus grows. A theme is defined by its pages alone, so no model of it outlives them."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from seekers_classifiers.clustering import Floats, Indexes, Space
from seekers_gui.core.corpus.themes import Member

Features = Callable[[Iterable[int]], Mapping[int, bytes]]
"""Reads the features of the pages with these ids. It leaves out pages that have none."""

_SAMPLE = 2000
_OF_EACH_THEME = 15
_BATCH = 2000
_SAME_THEME = 0.6
_PAGES_TO_NAME = 40


class _Sample:
    """A sample of the pages in which every theme has some members."""

    def __init__(self, features: Features, page_ids: Collection[int], members: Mapping[int, Member]) -> None:
        founders: dict[int, list[int]] = defaultdict(list)
        ordered = sorted(page_ids, key=lambda page_id: zlib.crc32(b"%d" % page_id))
        for page_id in sorted(members, key=lambda page_id: (not members[page_id].founder, page_id)):
            founders[members[page_id].theme].append(page_id)
        found = features({*ordered[:_SAMPLE], *(one for ids in founders.values() for one in ids[:_OF_EACH_THEME])})
        self.ids = sorted(found)
        self.space = Space([found[page_id] for page_id in self.ids]) if found else None
        self.themes = np.array([members[one].theme if one in members else 0 for one in self.ids])
        self.founders = np.array([one in members and members[one].founder for one in self.ids])

    def groups(self) -> dict[int, Indexes]:
        return {theme: np.flatnonzero(self.themes == theme) for theme in sorted(set(self.themes.tolist()) - {0})}


def place(
    features: Features,
    corpus: Collection[int],
    members: Mapping[int, Member],
    *,
    next_id: int | None,
    count: int = 0,
) -> dict[int, Member]:
    """Gives each page of the corpus a theme, and returns what is new. `members` are those in the corpus.

    With `next_id` it also looks for new themes, and numbers them from there. A page moves only to a new theme.
    """
    sample = _Sample(features, corpus, members)
    if (space := sample.space) is None:
        return {}
    fresh = dict(enumerate(_new_clusters(space, sample, count), next_id)) if next_id else {}
    for theme, cluster in fresh.items():
        sample.themes[cluster] = theme
    groups = sample.groups()
    if not groups:
        return {}
    columns = {theme: column for column, theme in enumerate(groups)}
    themes, placed = list(groups), {}
    waiting = [one for one in corpus if fresh or one not in members or members[one].fit is None]
    for page_id, fits in _similarities(features, waiting, space, space.centres(list(groups.values()))):
        old, best = members.get(page_id), themes[fits.argmax()]
        if old is None or best in fresh or old.theme not in columns:
            placed[page_id] = Member(best, float(fits.max()), founder=best in fresh)
        else:
            placed[page_id] = old._replace(fit=float(fits[columns[old.theme]]))
    return placed


def _new_clusters(space: Space, sample: _Sample, count: int) -> list[Indexes]:
    """The clusters that match no known theme. A theme matches one at most, so a theme that has drifted is split."""
    found = space.clusters(count)
    known = [
        group[sample.founders[group]] if sample.founders[group].any() else group for group in sample.groups().values()
    ]
    if not known:
        return found
    shares = np.array([[np.isin(founders, cluster).mean() for founders in known] for cluster in found])
    taken = {at for at, theme in zip(*linear_sum_assignment(-shares), strict=True) if shares[at, theme]}
    likeness = space.centres(found) @ space.centres(known).T
    return [cluster for at, cluster in enumerate(found) if at not in taken and likeness[at].max() < _SAME_THEME]


def _similarities(
    features: Features, ids: Sequence[int], space: Space, centres: Floats
) -> Iterator[tuple[int, Floats]]:
    for start in range(0, len(ids), _BATCH):
        if batch := features(ids[start : start + _BATCH]):
            yield from zip(batch, space.similarities(space.rows(list(batch.values())), centres), strict=True)


def pages_to_name(ids: Sequence[int]) -> Sequence[int]:
    """Picks pages from all over a theme, since its most typical pages alone may share a narrower subject."""
    return ids[:: len(ids) // _PAGES_TO_NAME + 1]


class ThemeMatcher:
    """Recognises the pages of some themes. It is not enough that no other theme is nearer: a page must fit as well."""

    def __init__(self, features: Features, members: Mapping[int, Member], wanted: Collection[int]) -> None:
        sample = _Sample(features, members, members)
        groups = sample.groups()
        self._themes = list(groups)
        # One theme alone differs from the whole in nothing.
        self._space = space = sample.space if len(groups) > 1 else None
        if space:
            self._centres = space.centres(list(groups.values()))
            self._floors = [space.floor(group) if theme in wanted else np.inf for theme, group in groups.items()]

    def matches(self, pages: Mapping[int, bytes]) -> dict[int, int]:
        """The theme of each page that belongs to a wanted one."""
        if not (self._space and pages):
            return {}
        fits = self._space.similarities(self._space.rows(list(pages.values())), self._centres)
        best = zip(pages, fits.argmax(axis=1), fits.max(axis=1), strict=True)
        return {page_id: self._themes[at] for page_id, at, fit in best if fit > self._floors[at]}
