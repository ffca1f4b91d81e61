"""Whether the corpus stays clean while a crawl goes on long after the relevant pages have run out."""

from figures import report
from threadpoolctl import threadpool_limits
from trials import Trial
from webs import RecordedWeb, load_featuriser, tasks

from seekers_gui.net.hub import DEFAULT_MODEL

LENGTHS = (2, 8, 32)


def main() -> None:
    web, featuriser = RecordedWeb("wiki"), load_featuriser(DEFAULT_MODEL)
    rows = {length: [] for length in LENGTHS}
    for task in tasks(web, "held-out")[::3]:
        trial = Trial(web, featuriser, task)
        for length in LENGTHS:
            trial.crawl(length)
            trial.catch_up()
            rows[length].append(trial.corpus_figures())
    for length, figures in rows.items():
        report(f"{len(figures)} tasks after {length}R pages", figures)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
