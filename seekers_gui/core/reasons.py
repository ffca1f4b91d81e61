"""Why a queued URL has its place. The store holds the name, and the value is what the user reads."""

from enum import Enum


class Reason(Enum):
    """Why a queued URL has its place."""

    PINNED = "pinned by you"
    RETRY = "to be tried again"
    REDIRECT = "the target of a redirect"
    LATER_SEED = "a seed that waits for its turn"
    SEED = "a seed"
    SITEMAP = "the sitemap of a promising site"
    REVISIT = "due for a revisit"
    DEMOTED = "its site has brought little"
    DOUBTED = "addresses like it have brought nothing"
    JUDGED_RELEVANT = "you judged it relevant"
    JUDGED_IRRELEVANT = "you judged it irrelevant"
    LLM_RELEVANT = "the language model expects it to be relevant"
    LLM_IRRELEVANT = "the language model expects it to be irrelevant"
    EXCLUDED_TERM = "an excluding term in its link"
    ANCHOR_TERM = "a topic term in its link"
    TITLE_TERM = "a topic term in its source's title"
    STRATEGY = "ranked by the strategy that you chose"
    FURTHER_DOWN = "further down its queue"
    # The evidence that speaks most for it, as the link model names it.
    TEXT = "its words are like those of good links"
    PARENTS = "good pages link to it"
    SIBLINGS = "links beside it have proved relevant"
    LINKS = "many pages link to it"
    PLACE = "its part of the site is new or has paid"
    NOTHING = "little speaks for it"


def reason_words(name: str) -> str:
    """Format 1 stored the words themselves."""
    return Reason[name].value if name in Reason.__members__ else name
