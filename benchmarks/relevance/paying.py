"""Whether labels have really stopped paying when Seekers says so: python benchmarks/relevance/paying.py

After each held-out crawl a simulated user labels 120 suggested pages, ten at a time. F1 is among the fetched pages.
"""

import statistics

from threadpoolctl import threadpool_limits
from trials import Trial
from webs import RecordedWeb, load_featuriser, tasks

from seekers_gui.core.corpus.teaching import RECENT_LABELS, has_settled
from seekers_gui.net.hub import DEFAULT_MODEL

ROUNDS, BATCH = 12, 10
SPAN = RECENT_LABELS // BATCH


def corpora(trial):
    """The corpus before the first round of labels, and after each."""
    yield trial.corpus()
    for _ in range(ROUNDS):
        trial.label_pages(BATCH)
        yield trial.corpus()


def main():
    featuriser, gains = load_featuriser(DEFAULT_MODEL), {True: [], False: []}
    for web in map(RecordedWeb, ("wiki", "webkb")):
        for task in tasks(web, "held-out"):
            trial = Trial(web, featuriser, task)
            trial.crawl(2)
            trial.crawler.retrain()
            kept, relevant = list(corpora(trial)), trial.relevant.intersection(trial.fetched)
            f1 = [2 * len(corpus & relevant) / max(len(corpus) + len(relevant), 1) for corpus in kept]
            for at in range(SPAN, len(kept) - SPAN):
                gains[has_settled(len(kept[at] ^ kept[at - SPAN]), len(kept[at]))].append(f1[at + SPAN] - f1[at])
    for settled, title in ((False, "still pay"), (True, "stopped paying")):
        gain = statistics.fmean(gains[settled])
        print(f"Said {len(gains[settled])} times that labels {title}; the next {RECENT_LABELS} added {gain:.3f} to F1")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
