"""Which sites and articles there are, what each article says, and which links to which."""

import random
import re
import tomllib
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib.resources import files

TARGET = "wild-bees"


@dataclass(frozen=True, slots=True)
class PracticeSite:
    """A site of the practice web, with the topics that it writes on."""

    name: str
    title: str
    welcome: str
    articles: dict[str, int] = field(default_factory=dict)
    """How many it has on each topic."""
    friends: tuple[str, ...] = ()
    """The sites that its home page links to."""


PORTAL, GAZETTE, ATLAS, MIRROR = "valley-links", "gazette", "bee-atlas", "atlas-mirror"
CALENDAR, SHOP, FORUM = "town-hall", "seed-shop", "forum"
SEEDS = (PORTAL, GAZETTE, "allotments")

SITES = (
    PracticeSite(
        PORTAL,
        "Valley Links",
        "A directory of the clubs, shops and societies of the valley.",
        friends=(GAZETTE, CALENDAR, "stargazers", "bread-oven", "branch-line", "sailing-club", "honey-club", FORUM),
    ),
    PracticeSite(
        GAZETTE,
        "The Valley Gazette",
        "News from every village, a little late.",
        {TARGET: 9, "railways": 14, "sailing": 12, "baking": 10, "astronomy": 9, "gardening": 10, "beekeeping": 6},
        (PORTAL, CALENDAR),
    ),
    PracticeSite(
        ATLAS,
        "The Wild Bee Atlas",
        "Where the valley's wild bees live, how they nest, and what they feed on.",
        {TARGET: 44},
        ("pollinator-lab", "meadow-trust", MIRROR),
    ),
    PracticeSite(
        "pollinator-lab",
        "The Pollinator Lab",
        "Field studies of bumblebees, solitary bees and other pollinating insects.",
        {TARGET: 34, "butterflies": 5},
        (ATLAS, "field-diary"),
    ),
    PracticeSite(
        "field-diary",
        "A Field Diary",
        "Walks with a net and a notebook, mostly in search of bees.",
        {TARGET: 26, "baking": 4, "butterflies": 6},
        (ATLAS, "moth-night", FORUM),
    ),
    PracticeSite(
        "meadow-trust",
        "The Meadow Trust",
        "We look after flower-rich grassland and the insects that depend on it.",
        {TARGET: 22, "butterflies": 12, "gardening": 4},
        ("pollinator-lab", SHOP, CALENDAR),
    ),
    PracticeSite(
        "honey-club", "The Honey Club", "For all who keep hives.", {"beekeeping": 48, TARGET: 3}, (SHOP, FORUM)
    ),
    PracticeSite(
        "moth-night", "Moth Night", "Butterflies by day, moths after dark.", {"butterflies": 44}, ("meadow-trust",)
    ),
    PracticeSite(
        "allotments", "The Allotment Society", "Advice over the fence.", {"gardening": 54, TARGET: 4}, (SHOP, PORTAL)
    ),
    PracticeSite("stargazers", "The Stargazers", "We meet whenever the sky is clear.", {"astronomy": 56}, (PORTAL,)),
    PracticeSite(
        "bread-oven", "The Bread Oven", "Recipes from the village bakehouse.", {"baking": 56}, ("honey-club",)
    ),
    PracticeSite(
        "branch-line", "The Branch Line", "Keeping the valley's railway in steam.", {"railways": 56}, (GAZETTE,)
    ),
    PracticeSite(
        "sailing-club", "The Sailing Club", "Racing and cruising on the estuary.", {"sailing": 52}, (CALENDAR,)
    ),
)

_SLOT = re.compile(r"\{(\w+)\}")
_NEIGHBOURS = {
    TARGET: ("butterflies", "beekeeping", "gardening"),
    "beekeeping": (TARGET, "baking"),
    "butterflies": (TARGET, "gardening"),
    "gardening": (TARGET, "baking", "beekeeping"),
    "baking": ("gardening", "beekeeping"),
    "astronomy": ("sailing",),
    "sailing": ("astronomy", "railways"),
    "railways": ("sailing",),
}


@dataclass(frozen=True, slots=True)
class Prose:
    """The title and paragraphs of one made-up text."""

    topic: str
    theme: str
    title: str
    paragraphs: tuple[str, ...]


class TextMaker:
    """Makes up texts from the phrases in phrases.toml. No two of one writer's texts have the same title."""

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
        """Returns an unused title, and the words in it that the text must keep to."""
        while True:
            pattern = self._chance.choice(patterns)
            chosen = {slot: self._chance.choice(words[slot]) for slot in ("subject", "place", *_SLOT.findall(pattern))}
            title = self._filled(pattern, words, chosen)
            if title not in self._titles:
                self._titles.add(title)
                return title, chosen

    def _filled(self, pattern: str, words: dict[str, list[str]], chosen: dict[str, str]) -> str:
        return _SLOT.sub(lambda slot: chosen.get(slot[1]) or self._chance.choice(words[slot[1]]), pattern)


@dataclass(eq=False, slots=True)
class PlannedArticle:
    """An article of the practice web, with its site, its date and the articles that it links to."""

    site: str
    prose: Prose
    published: date
    related: list["PlannedArticle"] = field(default_factory=list)
    cited: int = 0

    @property
    def path(self) -> str:
        return f"/{slug(self.prose.theme)}/{slug(self.prose.title)}"


def slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower().replace("'", "")))


def plan_articles(writer: TextMaker, chance: random.Random) -> list[PlannedArticle]:
    """Writes and links every site's articles, and returns them newest first."""
    articles = []
    for site in SITES:
        for topic, count in site.articles.items():
            themes = writer.themes(topic)
            for number in range(count):
                published = date(2024, 1, 1) + timedelta(days=chance.randrange(700))
                articles.append(PlannedArticle(site.name, writer.write(topic, themes[number % len(themes)]), published))
    on_topic = {topic: [article for article in articles if article.prose.topic == topic] for topic in _NEIGHBOURS}
    for article in articles:
        _link(article, on_topic, chance)
    return sorted(articles, key=lambda article: article.published, reverse=True)


def _link(article: PlannedArticle, on_topic: dict[str, list[PlannedArticle]], chance: random.Random) -> None:
    """Gives an article its links.

    Most stay within the site and the topic, and go to what is already cited, so that communities and hubs form.
    """
    kin = on_topic[article.prose.topic]
    at_home = [other for other in kin if other.site == article.site]
    elsewhere = [other for other in kin if other.site != article.site]
    nearby = on_topic[chance.choice(_NEIGHBOURS[article.prose.topic])]
    for pool, odds in ((at_home, 1), (at_home, 1), (at_home, 0.6), (elsewhere, 0.55), (nearby, 0.2)):
        candidates = [other for other in pool if other is not article and other not in article.related]
        if candidates and chance.random() < odds:
            [target] = chance.choices(candidates, [1 + other.cited for other in candidates])
            target.cited += 1
            article.related.append(target)
