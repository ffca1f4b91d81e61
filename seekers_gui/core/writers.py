"""Finds writers' names in posts, to erase a writer or to give all of them pseudonyms."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from seekers_gui.core.threads import Part, Passage, Post, is_taken_from, plain_words

ERASED_NAME = "[erased]"

_MENTION = re.compile(r"(?<![\w.])@([\w.-]*\w)")
_MOST_NAME_WORDS = 5
_LONGEST_CREDIT = 200


def names_in(posts: Iterable[Post], is_known: Callable[[str], bool]) -> set[str]:
    """Returns the known names that write these posts, are credited with a quote in them, or follow an @."""
    names = set()
    for post in posts:
        names.add(post.writer)
        for passage in post.passages:
            names.update(_MENTION.findall(passage.text), _credited(passage))
    return set(filter(is_known, names - {""}))


def renamed(text: str, new_names: Mapping[str, str]) -> str:
    """Replaces names where they stand as whole words."""
    names = sorted((name for name in new_names if name in text), key=len, reverse=True)
    if not names:
        return text
    return re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", lambda found: new_names[found[0]], text)


def with_new_names(post: Post, new_names: Mapping[str, str]) -> Post:
    passages = tuple(passage._replace(text=renamed(passage.text, new_names)) for passage in post.passages)
    return Post(new_names.get(post.writer, post.writer), post.time, passages)


def without_writers(part: Part, names: Collection[str], their_words: Sequence[str] = ()) -> Part:
    """Takes out these writers' posts, the quotes of them, and their names.

    `their_words` are their posts on other pages, as `plain_words`.
    """
    sources = [*their_words, *(plain_words(post.own_text) for post in part.posts if post.writer in names)]

    def is_theirs(passage: Passage) -> bool:
        return passage.is_quote and (not _credited(passage).isdisjoint(names) or is_taken_from(passage.text, sources))

    others = (post for post in part.posts if post.writer not in names)
    cut = (replace(post, passages=tuple(one for one in post.passages if not is_theirs(one))) for post in others)
    return replace(part, posts=tuple(with_new_names(post, dict.fromkeys(names, ERASED_NAME)) for post in cut))


def _credited(passage: Passage) -> set[str]:
    """Returns each run of words that may be a name in the lines that say whose a quote is."""
    runs: set[str] = set()
    for place, line in enumerate(passage.text.split("\n") if passage.is_quote else ()):
        if len(line) <= _LONGEST_CREDIT and (line.endswith(":") or (place == 0 and "posted by" in line.lower())):
            words = line.split()
            for start in range(len(words)):
                ends = range(start + 1, start + _MOST_NAME_WORDS + 1)
                runs.update(" ".join(words[start:end]).strip('",:@') for end in ends)
    return runs
