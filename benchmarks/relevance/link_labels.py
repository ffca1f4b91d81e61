"""What twenty labels on queued links earn in simulated crawls of held-out tasks, given as score.py gives them."""

from unittest.mock import patch

from figures import report, report_change
from threadpoolctl import threadpool_limits
from trials import Trial
from webs import WEBS, RecordedWeb, load_featuriser, tasks

from seekers_classifiers import link_labels
from seekers_classifiers.features import Featuriser
from seekers_gui.net.hub import DEFAULT_MODEL

LABEL_AT = (0.05, 0.15, 0.3, 0.6)
LABELS = 20
MISTAKES = 0.1


def harvests(webs: list[RecordedWeb], featuriser: Featuriser, labels: int) -> list[dict[str, float]]:
    """A crawl without labels stops and retrains at the same moments, so that only they make a difference."""
    rows = []
    for web in webs:
        for task in tasks(web, "held-out"):
            trial = Trial(web, featuriser, task)
            for times in LABEL_AT:
                trial.crawl(times)
                trial.label_links(labels // len(LABEL_AT), MISTAKES)
            trial.crawl(1)
            rows.append({"harvest": trial.crawl_figures()["harvest"]})
    return rows


def main() -> None:
    webs, featuriser = list(map(RecordedWeb, WEBS)), load_featuriser(DEFAULT_MODEL)
    before = harvests(webs, featuriser, 0)
    report(f"{len(before)} tasks without link labels", before)
    report_change(f"with {LABELS}", before, harvests(webs, featuriser, LABELS))
    with patch.object(link_labels, "GAIN", 0):
        report_change(f"with {LABELS} that move only their own links", before, harvests(webs, featuriser, LABELS))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
