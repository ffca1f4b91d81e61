"""The named states of URLs, hosts and warnings."""

from enum import StrEnum


class UrlState(StrEnum):
    QUEUED = "queued"
    HELD = "held"
    """A rule keeps it back. It returns to the queue when the rule no longer applies."""
    DROPPED = "dropped"
    FETCHED = "fetched"
    REDIRECTED = "redirected"
    FAILED = "failed"


class Rule(StrEnum):
    """What keeps a URL back."""

    ROBOTS = "robots"
    PRIVATE = "private-address"
    PROTOCOL = "protocol"
    DOMAIN = "domain"
    PATTERN = "pattern"
    FILE_TYPE = "file-type"
    LANGUAGE = "language"
    DEPTH = "depth"
    SITE_BUDGET = "site-budget"
    SURVEY = "survey"
    PUBLISHER = "publisher"
    ACTION = "action"
    NOFOLLOW = "nofollow"
    BLOCKED_HOST = "blocked-host"
    INDEX_BUDGET = "index-budget"
    TRAP = "trap"


class Outcome(StrEnum):
    """How a visit ended, where it did not fail."""

    PAGE = "page"
    INDEX = "index"
    REDIRECT = "redirect"


class HostMode(StrEnum):
    """What the user has decided about a host."""

    OPEN = "open"
    PAUSED = "paused"
    BLOCKED = "blocked"


class WarningKind(StrEnum):
    CALENDAR = "calendar"
    REPEATING_PATH = "repeating-path"
    SESSION_ID = "session-id"
    PARAMETERS = "parameters"
    OVERLONG_URL = "overlong-url"
    REDIRECT_LOOP = "redirect-loop"
    LINK_FARM = "link-farm"
    REPEATED_CONTENT = "repeated-content"
    MIRROR = "mirror"
    DOMINANT_SITE = "dominant-site"
    REFUSING_SITE = "refusing-site"
    PUBLISHER = "publisher"


class WarningState(StrEnum):
    OPEN = "open"
    RELEASED = "released"
    BLOCKED = "blocked"
