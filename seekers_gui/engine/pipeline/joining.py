"""Joins the pages of a thread or an article into one document, and scores it as a whole."""

import datetime
import math
from collections.abc import Iterable

from seekers_classifiers.serialization import with_structure_of
from seekers_gui.core.documents import MainText
from seekers_gui.core.threads import Part, Post, thread_text
from seekers_gui.engine.learning.scorer import Scorer
from seekers_gui.engine.learning.training import page_text, text_without_parsing
from seekers_gui.store import fingerprints, pages, parts
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence, models
from seekers_gui.store.parts import DocumentPage, Joined

# Shorter lines, such as headings and cells, may well come twice in one article.
_SENTENCE = 40


class Joiner:
    """The pipeline's stage for documents of several pages."""

    def __init__(self, db: Database, scorer: Scorer) -> None:
        self._db = db
        self._scorer = scorer

    def add(self, page_id: int, capture_id: int, part: Part, keys: Iterable[str], at: float) -> None:
        """Puts a page that has just been stored with the other pages of its document."""
        if groups := parts.add(self._db, page_id, capture_id, part, keys):
            own = fingerprints.group_of(self._db, page_id)[0].id
            fingerprints.merge(self._db, own, groups)
        self.join(page_id, at)

    def join(self, page_id: int, at: float) -> None:
        """Makes the text of a page's document anew from the pages that it has now."""
        members = sorted(parts.members(self._db, page_id), key=_order)
        usable = [one for one in members if one.is_usable]
        # Another site's copy of the document is a duplicate like any other.
        used, joined = _joined([one for one in usable if one.site == usable[0].site])
        used_ids = [one.id for one in used]
        parts.set_places(self._db, used_ids, [one.id for one in members if one.id not in used_ids])
        for member in members:
            if joined and member is used[0]:
                self._set_text(member, joined, at)
            elif member.is_joined:
                self._set_text(member, None, at)

    def features_of(self, page_id: int) -> bytes:
        """Returns the features of the text that a page has now."""
        page = pages.get(self._db, page_id)
        assert page is not None
        return self._scorer.featuriser.page(page_text(self._db, page))

    def rescore(self, page_id: int) -> None:
        """Makes a page's features and its score anew, from the text that it has now."""
        page, earlier = pages.get(self._db, page_id), evidence.page_features(self._db, [page_id])
        if page and earlier:
            # Its structure is as it was, which spares the crawl's own process the parsing.
            of_text = self._scorer.featuriser.page(text_without_parsing(self._db, page))
            features = with_structure_of(earlier[page_id], of_text)
        else:
            features = self.features_of(page_id)
        evidence.set_page(self._db, page_id, features)
        models.set_scores(self._db, self._scorer.version, [(page_id, self._scorer.score([features])[0])])

    def _set_text(self, member: DocumentPage, joined: Joined | None, at: float) -> None:
        parts.set_text(self._db, member, joined, at)
        self.rescore(member.id)


def _order(member: DocumentPage) -> tuple[float, float, bool, bool, int, str]:
    """Sorts pages by their number or their first post. Of two views of one page, the plainer address comes first."""
    posts, url = member.part.posts, member.url
    start = _minute(posts[0]) if posts else 0
    return min(member.part.numbers, default=math.inf), start, len(posts) == 1, "?" in url, len(url), url


def _minute(post: Post) -> float:
    if not post.time:
        return math.inf
    time = datetime.datetime.fromisoformat(post.time)
    return time.replace(tzinfo=time.tzinfo or datetime.UTC).timestamp() // 60


def _joined(members: list[DocumentPage]) -> tuple[list[DocumentPage], Joined | None]:
    """Returns the pages that add something to those before them, and their text if they are several."""
    if all(one.part.posts for one in members):
        used, posts = _distinct_posts(members)
        main = MainText(thread_text(posts))
    else:
        used, main = _distinct_lines(members)
        posts = [post for one in used for post in one.part.posts]
    if len(used) < 2:
        return used, None
    numbers = sorted({number for one in members for number in one.part.numbers})
    part = Part(tuple(numbers), max(one.part.last for one in members), tuple(posts))
    return used, Joined(main, part, [one.capture_id for one in used])


def _distinct_posts(members: list[DocumentPage]) -> tuple[list[DocumentPage], list[Post]]:
    used: list[DocumentPage] = []
    posts: list[Post] = []
    seen: set[object] = set()
    for member in members:
        # Two views of one page differ in a post that was edited between their fetches.
        numbers = member.part.numbers
        signs = [{post.identity} for post in member.part.posts]
        for post, own in zip(member.part.posts, signs, strict=True):
            if numbers and "T" in post.time:
                own.add(f"{numbers} {post.writer} {post.time}")
        if new := [post for post, own in zip(member.part.posts, signs, strict=True) if seen.isdisjoint(own)]:
            used.append(member)
            posts += new
        seen.update(*signs)
    if not all(one.part.numbers for one in used) and all(post.time for post in posts):
        posts.sort(key=_minute)
    return used, posts


def _distinct_lines(members: list[DocumentPage]) -> tuple[list[DocumentPage], MainText]:
    """Joins an article's pages, without the headline, the summary and the comments that each repeats."""
    used: list[DocumentPage] = []
    lines: list[str] = []
    numbers: set[int] = set()
    for member in members:
        seen, own = set(lines), member.own.text.split("\n")
        start = next((place for place, line in enumerate(own) if line not in seen), None)
        if start is not None and numbers.isdisjoint(member.part.numbers):
            used.append(member)
            lines += (line for line in own[start:] if len(line) < _SENTENCE or line not in seen)
            numbers.update(member.part.numbers)
    comments = dict.fromkeys(one.own.comments for one in used if one.own.comments)
    return used, MainText("\n".join(lines), "\n".join(comments))
