"""What each part earns: held-out tasks with examples and a description, and the change without the part.

python benchmarks/relevance/ablation.py wiki|webkb|office [PART ...] [--suite tuning]

A part of the link model is judged by crawling again, and one of the page model on the pages of the same crawl.
"""

import argparse
from collections.abc import Iterator
from contextlib import AbstractContextManager
from unittest.mock import patch

from figures import fixed_cutoff, report, report_change
from simulate import Simulation
from threadpoolctl import threadpool_limits
from webs import WEBS, RecordedWeb, load_featuriser, tasks

from seekers_classifiers import page_training, parameters
from seekers_classifiers.terms import topic_terms
from seekers_gui.net.hub import DEFAULT_MODEL

LINK_PARTS = {
    "anchors": ("anchor_embedding", "context"),
    "titles": ("title_embedding", "title_words"),
    "learnt-text": ("learnt_embedding", "learnt_words"),
    "tunnelling": ("learnt_hubs",),
    "pooling": ("links", "fan_out"),
    "parents": ("parent", "hub", "siblings"),
    "places": ("host", "section", "novelty", "host_decay"),
}
PAGE_PARTS = {
    "description": lambda crawl: patch.multiple(crawl, description="", terms=topic_terms(crawl.texts, [])),
    "unlabelled": lambda _: patch.object(page_training, "pseudo_label_weights", lambda *_: 0),
    "cut-off": lambda _: fixed_cutoff(),
    "structure": lambda _: patch.multiple(parameters, STRUCTURE_SAY=0),
    "transformer": lambda _: patch.multiple(parameters, LEAD_SAY=0, DESCRIPTION_SAY=0),
    "neighbours": lambda _: patch.multiple(parameters, NEIGHBOURS_SAY=0),
    "yield": lambda _: patch.multiple(parameters, YIELD_RANGE=(1, 1)),
}


def judged_again(crawl: Simulation, change: AbstractContextManager) -> dict[str, float]:
    with change:
        crawl.model = crawl.train()
        return {name: value for name, value in crawl.figures().items() if name in ("average-precision", "f1")}


def crawled_again(crawl: Simulation) -> dict[str, float]:
    crawl.crawl_to(2 * len(crawl.wanted) + len(crawl.task.seeds))
    return {name: value for name, value in crawl.figures().items() if name in ("harvest", "recall")}


def main(web: RecordedWeb, parts: list[str], suite: str) -> None:
    featuriser = load_featuriser(DEFAULT_MODEL)
    features = web.features(featuriser)

    def crawls(without: tuple[str, ...] = ()) -> Iterator[Simulation]:
        weights = parameters.LinkWeights(**dict.fromkeys(without, 0.0))
        return (Simulation(web, features, featuriser, task, weights, "both") for task in tasks(web, suite))

    whole = list(crawls())
    before = [crawl.run() for crawl in whole]
    report(f"{web.name}, {len(whole)} tasks", before)
    for part in parts:
        if part in PAGE_PARTS:
            after = [judged_again(crawl, PAGE_PARTS[part](crawl)) for crawl in whole]
        else:
            after = [crawled_again(crawl) for crawl in crawls(LINK_PARTS[part])]
        report_change(f"without {part}", before, after)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("web", choices=WEBS)
    parser.add_argument("parts", nargs="*", default=[*PAGE_PARTS, *LINK_PARTS])
    parser.add_argument("--suite", choices=("held-out", "tuning"), default="held-out")
    options = parser.parse_args()
    with threadpool_limits(1):
        main(RecordedWeb(options.web), options.parts, options.suite)
