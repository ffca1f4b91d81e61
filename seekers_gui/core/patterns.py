"""What a warning is about. It is stored as a code with its subjects, and becomes English only here."""

from enum import Enum


class Pattern(Enum):
    """A member's name is the code that is stored, so it never changes. A URL template or a domain needs no code."""

    WASTE = "{0}: nothing for the corpus"
    REFUSING_SITE = "{0}: refuses us"
    DOMINANT_SITE = "{0}: many pages, few relevant"
    REDIRECT_LOOPS = "{0}: redirect loops"
    LONG_URLS = "{0}: very long URLs"
    MANY_PARAMETERS = "{0}: very many parameters"
    REPEATING_PATHS = "{0}: repeating paths"
    VARIANTS = "{0}: old versions, diffs and source views"
    IDLE_PARAMETER = "{0}: the parameter {1}"
    MIRRORED_HOST = "{0} copies {1}"
    MIRRORED_FOLDER = "{0} copies another folder"
    BRANCH = "links from {0}"

    def of(self, *subjects: str) -> str:
        """The pattern as it is stored. Its subjects are parts of URLs, and so have no spaces."""
        return " ".join((self.name, *subjects))


def pattern_in_words(pattern: str) -> str:
    """Puts a stored pattern into English. Any other text comes back as it is."""
    code, *subjects = pattern.split(" ", 2)
    if code not in Pattern.__members__ or len(subjects) < Pattern[code].value.count("{"):
        return pattern
    return Pattern[code].value.format(*subjects)
