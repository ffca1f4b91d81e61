"""A site's reservation of text and data mining rights (the TDM Reservation Protocol)."""

import json

from seekers_gui.net.robots import PathPattern

PATH = "/.well-known/tdmrep.json"
MAX_BYTES = 256 << 10
_MAX_RULES = 1000


class TdmRules:
    """Anything but the protocol's list of rules, such as an error page, reserves nothing."""

    def __init__(self, body: bytes) -> None:
        try:
            rules = json.loads(body)
        except (ValueError, RecursionError):
            rules = []
        self._rules = [
            (PathPattern(_rooted(rule["location"])), rule.get("tdm-reservation") in (1, "1"))
            for rule in (rules[:_MAX_RULES] if isinstance(rules, list) else [])
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def opt_outs(self, url: str) -> tuple[str, ...]:
        """The first rule that matches decides."""
        reserved = next((reserved for pattern, reserved in self._rules if pattern.matches(url)), False)
        return ("tdm-reservation",) if reserved else ()


def _rooted(location: str) -> str:
    return location if location.startswith("/") else f"/{location}"
