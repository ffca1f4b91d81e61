"""What each part earns: simulated crawls of held-out tasks without it.

python benchmarks/relevance/ablation.py wiki|webkb [PART ...]
"""

import sys
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

from figures import report
from simulate import Crawl
from threadpoolctl import threadpool_limits
from webs import Web, load_featuriser, tasks

from seekers_classifiers import page_model
from seekers_classifiers.link_model import WITH_MEANING
from seekers_gui.net.hub import DEFAULT_MODEL

LINK_PARTS = {
    "anchors": ("anchor_meaning",),
    "titles": ("title_meaning", "title_words"),
    "context": ("context",),
    "learnt-text": ("learnt_meaning", "learnt_words"),
    "tunnelling": ("learnt_hubs", "folder_page"),
    "pooling": ("links", "crowding"),
    "parents": ("parent", "hub", "siblings"),
    "places": ("host", "section", "novelty", "fatigue"),
}
PAGE_PARTS = {
    "unlabelled": patch.object(page_model, "votes", lambda *_: 0),
    "cut-off": patch.object(page_model, "_even_odds", lambda _: page_model._EVEN_ODDS),
}


def main(web: Web, parts: list[str]) -> None:
    featuriser = load_featuriser(DEFAULT_MODEL)
    features = web.features(featuriser)
    for part in parts:
        weights = replace(WITH_MEANING, **dict.fromkeys(LINK_PARTS.get(part, ()), 0.0))
        with PAGE_PARTS.get(part, nullcontext()):
            rows = [Crawl(web, features, featuriser, task, weights).run() for task in tasks(web, "held-out")]
        report(f"{web.name} without {part}", rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Web(sys.argv[1]), sys.argv[2:] or ["nothing", *LINK_PARTS, *PAGE_PARTS])
