"""How long a server asks us to stay away (RFC 9110, 10.2.3)."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime

from seekers_gui.core.fetching import Response

_SECONDS = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
_A_YEAR = 365 * 86400.0


def retry_after(response: Response, now: float) -> float | None:
    """Seconds from `now`, which is a Unix time. A date counts from the server's own Date, as clocks differ."""
    value = response.header("retry-after").strip()
    if _SECONDS.fullmatch(value):
        return min(float(value), _A_YEAR)
    until = timestamp(value)
    if until is None:
        return None
    return min(max(0.0, until - (timestamp(response.header("date")) or now)), _A_YEAR)


def timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
