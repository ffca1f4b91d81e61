"""The way from all URLs that were found to the corpus, in the manner of a PRISMA diagram."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from seekers_gui.core.causes import cause_in_words
from seekers_gui.core.corpus.filters import REASONS
from seekers_gui.corpus.datasheet.methods import Facts
from seekers_gui.corpus.markup import tag

_JUDGED = ("below-cutoff", "labelled-irrelevant", "llm-irrelevant", "rule")
_STAGES = {
    "found": "URLs found",
    "retrieved": "pages fetched",
    "screened": "pages judged",
    "kept": "pages in the corpus",
}
_OTHERS = {"redirected": "Redirects", "fetched": "Sitemaps and feeds", "erased": "Erased"}
_LOSSES = {
    "not_fetched": "not fetched",
    "failed": "failed",
    "no_page": "gave no page",
    "removed": "removed before judging",
    "rejected": "left out",
}
_FATES = REASONS | {"rule": "Taken out by a rule"}


def flow_of(fates: Mapping[str, int], circumstances: Facts, failures: Mapping[str, int]) -> dict[str, Any]:
    """Counts the pages from discovery to the corpus. Each stage is the one before it, less the losses between them."""
    others = dict(circumstances.get("other_urls", {}))
    waiting = {"queued": circumstances["queued"], "dropped": others.pop("dropped", 0), **circumstances["held"]}
    losses = {
        "not_fetched": {reason: count for reason, count in waiting.items() if count},
        "failed": dict(failures),
        "no_page": others,
        "removed": {fate: count for fate, count in fates.items() if fate not in ("corpus", *_JUDGED)},
        "rejected": {fate: count for fate, count in fates.items() if fate in _JUDGED},
    }
    retrieved, lost = sum(fates.values()), {name: sum(counts.values()) for name, counts in losses.items()}
    return {
        "found": retrieved + lost["not_fetched"] + lost["failed"] + lost["no_page"],
        "retrieved": retrieved,
        "screened": retrieved - lost["removed"],
        "kept": fates.get("corpus", 0),
        **losses,
    }


def diagram(flow: Facts) -> Element:
    """Boxes of text rather than a drawing, so that it can be read aloud, searched and copied."""
    between = (("not_fetched", "failed", "no_page"), ("removed",), ("rejected",), ())
    steps = (
        tag("li", tag("div.stage", tag("strong", f"{flow[stage]:,}"), words), tag("div.losses", *_losses(flow, names)))
        for (stage, words), names in zip(_STAGES.items(), between, strict=True)
    )
    return tag("ol.flow", *steps)


def _losses(flow: Facts, names: tuple[str, ...]) -> Iterator[Element]:
    for name in (name for name in names if flow[name]):
        headings = {"no_page": _OTHERS, "removed": _FATES, "rejected": _FATES}.get(name, {})
        lines = (
            tag("li", tag("span", headings.get(code) or cause_in_words(code)), tag("span", f"{count:,}"))
            for code, count in sorted(flow[name].items(), key=lambda one: -one[1])
        )
        yield tag("div", tag("h3", f"{sum(flow[name].values()):,} {_LOSSES[name]}"), tag("ul", *lines))
