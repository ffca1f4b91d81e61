"""Titles and paragraphs, drawn from phrases.toml."""

import random
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class Prose:
    topic: str
    theme: str
    title: str
    paragraphs: tuple[str, ...]


class Writer:
    """No two of one writer's texts have the same title."""

    def __init__(self, chance: random.Random) -> None:
        phrases = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
        self._common, self._topics = phrases["common"], phrases["topics"]
        self._chance = chance
        self._titles: set[str] = set()

    def themes(self, topic: str) -> list[str]:
        return list(self._topics[topic]["themes"])

    def write(self, topic: str, theme: str) -> Prose:
        words = self._common | self._topics[topic]
        section = words["themes"][theme]
        title, chosen = self._new_title(section["titles"], words)
        opening, *general = words["sentences"]
        pool = general + section.get("sentences", [])
        body = self._chance.sample(pool, self._chance.randint(6, 10))
        body += self._chance.sample(words["asides"], self._chance.randint(3, 5))
        self._chance.shuffle(body)
        sentences = [self._filled(sentence, words, chosen) for sentence in (opening, *body)]
        paragraphs = tuple(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))
        return Prose(topic, theme, title, paragraphs)

    def _new_title(self, patterns: list[str], words: dict[str, list[str]]) -> tuple[str, dict[str, str]]:
        """The title, and the words that the text must keep to."""
        while True:
            pattern = self._chance.choice(patterns)
            chosen = {slot: self._chance.choice(words[slot]) for slot in ("subject", "place", *_SLOT.findall(pattern))}
            title = self._filled(pattern, words, chosen)
            if title not in self._titles:
                self._titles.add(title)
                return title, chosen

    def _filled(self, pattern: str, words: dict[str, list[str]], chosen: dict[str, str]) -> str:
        return _SLOT.sub(lambda slot: chosen.get(slot[1]) or self._chance.choice(words[slot[1]]), pattern)
