"""What a publisher asks of robots and of text mining, in headers and in tags."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from seekers_gui.core.fetching import PRODUCT_TOKEN, Response

_OUR_NAME = PRODUCT_TOKEN.lower()
# These take a value after a colon; any other word before a colon names a robot.
_RULES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_ADDRESSED = re.compile(r"\s*([\w.-]+)\s*:(.*)", re.DOTALL)
_REFUSED_USE = re.compile(r"\b(search|ai-input|ai-train)\s*=\s*no\b")

Tags = Mapping[str, list[str]]
"""The contents of a page's <meta> elements, by their lower-case names."""


@dataclass(frozen=True, slots=True)
class Directives:
    """What a page asks of robots, and which uses of its text it refuses."""

    noindex: bool
    nofollow: bool
    opt_outs: tuple[str, ...]
    tdm_reservation: str


def directives_of(response: Response, tags: Tags) -> Directives:
    rules = {rule for value in response.header_values("x-robots-tag") for rule in _rules_for_us(value)}
    for value in (*tags.get("robots", ()), *tags.get(_OUR_NAME, ())):
        rules.update(_words(value))
    # TDMRep: the tag overrules the header.
    stated = map(str.strip, (*tags.get("tdm-reservation", ()), response.header("tdm-reservation")))
    reservation = next((value for value in stated if value in ("0", "1")), "")
    signals = ",".join(response.header_values("content-signal")).lower()
    opt_outs = ["tdm-reservation"] if reservation == "1" else []
    opt_outs += sorted(rules & {"noai", "noimageai"})
    opt_outs += [f"content-signal:{use}=no" for use in sorted(set(_REFUSED_USE.findall(signals)))]
    return Directives(
        bool(rules & {"noindex", "none"}), bool(rules & {"nofollow", "none"}), tuple(opt_outs), reservation
    )


def _rules_for_us(header: str) -> Iterable[str]:
    """Yields the rules in an X-Robots-Tag header that apply to Seekers.

    In `noarchive, otherbot: noindex, nofollow`, the robot's name governs all that follows it.
    """
    applies = True
    for part in header.lower().split(","):
        addressed = _ADDRESSED.match(part)
        if addressed and addressed[1] not in _RULES_WITH_VALUES:
            applies, part = addressed[1] == _OUR_NAME, addressed[2]
        if applies:
            yield from _words(part)


def _words(rules: str) -> list[str]:
    # `max-image-preview: none` is not the rule `none`.
    return re.split(r"[\s,;]+", re.sub(r":\s+", ":", rules.lower()))
