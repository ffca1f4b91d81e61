"""Runs a task in the simulator of `seekers compare`, with a simulated user, and gives the figures of score.py."""

import random
from dataclasses import replace

import numpy as np
from figures import average_precision
from webs import RecordedWeb, Task

from seekers_classifiers import parameters
from seekers_classifiers.active import suggest
from seekers_classifiers.features import Featuriser
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.records import TrainingSet
from seekers_classifiers.serialization import has_opening
from seekers_classifiers.terms import topic_terms
from seekers_gui.core.settings import Settings
from seekers_gui.engine.simulate import Crawler
from seekers_gui.store.learning.recording import RecordedPage, RecordedVisit, Recording

REPLY_SECONDS = 0.2


class Trial:
    """One simulated crawl of a task, from its examples and its description, under the default settings.

    A URL's id is its page's number in the web.
    """

    def __init__(self, web: RecordedWeb, featuriser: Featuriser, task: Task) -> None:
        self.web, self.featuriser, self.task = web, featuriser, task
        self.relevant = web.about(task.topic)
        self.wanted = (self.relevant & web.reachable(task.seeds)) - set(task.seeds)
        self.examples = [web.example(page) for page in task.examples]
        recording = _recording(web, featuriser, task.seeds)
        self._pages = {url_id: visit.page for url_id, visit in recording.visits.items()}
        features = [featuriser.example(text) for text in self.examples]
        terms = topic_terms(self.examples, [], description=task.description)
        topic = TrainingSet(features, [], terms, [], [], task.description)
        self.crawler = Crawler(recording, topic, featuriser, Settings())
        self.crawler.start()

    @property
    def fetched(self) -> list[int]:
        """The pages beyond the seeds, in the order of fetching."""
        return [page for page in self.crawler.trace.visited if page not in self.task.seeds]

    def crawl(self, times: float) -> None:
        """Goes on until so many times R pages have been fetched beyond the seeds."""
        self.crawler.crawl(round(times * len(self.wanted)) + len(self.task.seeds))

    def catch_up(self) -> None:
        """Has the transformer read the likely pages, and retrains, as happens at the end of a crawl."""
        visited = self.crawler.trace.visited
        if self.featuriser.reads_openings and len(visited) >= parameters.LEAST_FOR_OPENINGS:
            for url_id, score in zip(visited, self.scores(visited), strict=True):
                page = self._pages[url_id]
                if score >= parameters.LEAST_OPENING_SCORE or page.label is not None:
                    page.features = self.web.with_opening(self.featuriser, url_id, page.features)
            topic = self.crawler.topic
            if not has_opening(topic.examples).all():
                pairs = zip(topic.examples, self.examples, strict=True)
                read = [self.featuriser.add_opening(features, text.title, text.body) for features, text in pairs]
                self.crawler.topic = replace(topic, examples=read)
        self.crawler.retrain()

    def label_pages(self, count: int) -> None:
        """Gives true labels to the pages that Seekers suggests."""
        visited = self.crawler.trace.visited
        unlabelled = [url_id for url_id in visited if self._pages[url_id].label is None]
        labelled = [url_id for url_id in visited if self._pages[url_id].label is not None]
        for place in suggest(self.scores(unlabelled), self._features(unlabelled), self._features(labelled), count):
            page = self._pages[unlabelled[place]]
            page.label = unlabelled[place] in self.relevant
            page.fixed_worth = float(page.label)
        self.crawler.retrain()

    def label_links(self, count: int, mistakes: float) -> None:
        """Labels the queued links that Seekers suggests, and gets this share of them wrong."""
        labels = {}
        for url_id in self.crawler.links_to_label(count):
            is_wrong = random.Random(f"{self.task.seeds} {url_id}").random() < mistakes
            labels[url_id] = (url_id in self.relevant) != is_wrong
        self.crawler.label_links(labels)
        self.crawler.retrain()

    def scores(self, ids: list[int], model: PageModel | None = None) -> np.ndarray:
        """The pages' scores by the crawl's model or by this one. A label takes the place of a score."""
        scores = (model or self.crawler.model).score(self._features(ids))
        for place, url_id in enumerate(ids):
            if self._pages[url_id].label is not None:
                scores[place] = self._pages[url_id].label
        return scores

    def corpus(self) -> set[int]:
        """The fetched pages that count as relevant now."""
        fetched = np.array(self.fetched)
        return set(fetched[self.scores(self.fetched) >= self.crawler.model.cutoff].tolist())

    def crawl_figures(self) -> dict[str, float]:
        """How well the order of fetching has done."""
        size, fetched = len(self.wanted), self.fetched
        return {
            "harvest": len(self.wanted.intersection(fetched[:size])) / size,
            "recall": len(self.wanted.intersection(fetched[: 2 * size])) / size,
        }

    def corpus_figures(self, model: PageModel | None = None) -> dict[str, float]:
        """How well the crawl's page model, or this one, ranks and divides the fetched pages."""
        model = model or self.crawler.model
        scores = self.scores(self.fetched, model)
        right = np.array([page in self.wanted for page in self.fetched])
        kept = scores >= model.cutoff
        return {
            "precision": right[kept].sum() / max(kept.sum(), 1),
            "f1": 2 * right[kept].sum() / (kept.sum() + len(self.wanted)),
            "average-precision": average_precision(scores, right),
        }

    def _features(self, ids: list[int]) -> list[bytes]:
        return [self._pages[url_id].features for url_id in ids]


def _recording(web: RecordedWeb, featuriser: Featuriser, seeds: list[int]) -> Recording:
    """The whole web, as if a project had fetched every page of it."""
    page_features, link_features = web.features(featuriser)
    visits = {}
    for url_id in range(len(web.urls)):
        page = RecordedPage(web.titles[url_id], page_features[url_id], url_id, "", None, importance=0, hot=False)
        links, targets, anchors = link_features[url_id], web.targets[url_id], web.anchors[url_id]
        visits[url_id] = RecordedVisit(REPLY_SECONDS, False, True, page, links, targets, anchors)
    return Recording(seeds, visits, dict(enumerate(web.urls)))
