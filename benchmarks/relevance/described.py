"""Simulates crawls that have a description and two seeds but no example, and tells how much of them is kept.

    python benchmarks/relevance/described.py [--suite tuning] [--model none]

The narrow topics are subjects of the wiki with fewer than 40 pages, of which every second one is held out. A model
wrote their descriptions, knowing the labels' names and none of the pages. F1 is counted among the fetched pages.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from ablation import MODELS
from figures import report
from threadpoolctl import threadpool_limits
from trials import Trial
from webs import DESCRIPTIONS, RecordedWeb, Task, load_featuriser, tasks

NARROW = json.loads(Path(__file__).with_name("narrow_topics.json").read_text())
SIZES = (15, 40, 150)
SEEDS = 2


def described_tasks(suite: str) -> Iterator[tuple[str, RecordedWeb, Task]]:
    """Each task of a suite with the name of its group, and its web."""
    DESCRIPTIONS.update(NARROW)
    wiki = RecordedWeb("wiki")
    for topic in list(NARROW)[suite == "held-out" :: 2]:
        seeds = random.Random(topic).sample(sorted(wiki.about(topic)), SEEDS)
        yield "wiki, narrow", wiki, Task("wiki", topic, [], seeds)
    for web in (wiki, RecordedWeb("office"), RecordedWeb("webkb")):
        for task in {task.topic: task for task in tasks(web, suite)}.values():
            yield web.name, web, replace(task, examples=[], seeds=task.seeds[:SEEDS])


def figures(scores: np.ndarray, cutoff: float, right: np.ndarray) -> dict[str, float]:
    kept = scores >= cutoff
    return {
        "relevant": right.mean(),
        "kept": kept.mean(),
        "precision": right[kept].sum() / max(kept.sum(), 1),
        "f1": 2 * right[kept].sum() / max(kept.sum() + right.sum(), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--model", choices=MODELS, default="english")
    options = parser.parse_args()
    featuriser = load_featuriser(MODELS[options.model])
    rows = defaultdict(list)
    for group, web, task in described_tasks(options.suite):
        trial = Trial(web, featuriser, task)
        for size in SIZES:
            trial.crawler.crawl(size)
            trial.catch_up()
            visited = trial.crawler.trace.visited
            right = np.array([page in trial.relevant for page in visited])
            rows[group, size].append(figures(trial.scores(visited), trial.crawler.model.cutoff, right))
    for (group, size), each in rows.items():
        report(f"{group}, {len(each)} tasks, {size} pages", each)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
