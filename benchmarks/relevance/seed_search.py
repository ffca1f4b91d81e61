"""Sends each description's queries to a plain keyword search over the wiki, and tells how well the results are rated.

    python benchmarks/relevance/seed_search.py [--suite tuning] [--model none]

The results are rated as `find-seeds` does, and for comparison as if each were a fetched page.
"""

import argparse
import random
import re
from collections import defaultdict

import numpy as np
from ablation import MODELS
from described import described_tasks
from figures import average_precision, report
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits
from webs import RecordedWeb, load_featuriser

from seekers_classifiers.features import Featuriser
from seekers_classifiers.page_training import train_page_model
from seekers_classifiers.queries import topic_queries
from seekers_classifiers.records import PageText, TrainingSet
from seekers_classifiers.search_results import least_good_fit, rate_results, standing_of
from seekers_classifiers.terms import topic_terms

RESULTS = 20
SNIPPET = 400


class KeywordSearch:
    """A search in which every word's stem must occur, ranked by TF-IDF."""

    def __init__(self, web: RecordedWeb) -> None:
        self._vectorizer = TfidfVectorizer(analyzer=self._stems, sublinear_tf=True)
        texts = [f"{title} " * 5 + text[:6000] for title, text in zip(web.titles, web.texts, strict=True)]
        self._weights = self._vectorizer.fit_transform(texts).tocsc()

    def pages(self, query: str) -> list[int]:
        columns = [self._vectorizer.vocabulary_.get(stem) for stem in self._stems(query)]
        if None in columns:
            return []
        weights = self._weights[:, columns].toarray()
        scores = weights.sum(axis=1) * (weights > 0).all(axis=1)
        return [page for page in np.argsort(-scores)[:RESULTS].tolist() if scores[page]]

    @staticmethod
    def _stems(text: str) -> list[str]:
        return [word[:6] for word in re.findall(r"\w+", text.lower())]


def figures(web: RecordedWeb, search: KeywordSearch, featuriser: Featuriser, task, count: int) -> dict[str, float]:
    """The figures of one task with so many examples, or none if the search finds next to nothing."""
    relevant = web.about(task.topic)
    given = random.Random(1).sample(sorted(relevant), count)
    examples = [web.example(page) for page in given]
    terms = topic_terms(examples, [], description=task.description)
    queries, places = topic_queries(task.description, [], terms, lambda _: False), defaultdict(list)
    for query in queries:
        for place, page in enumerate(search.pages(query)):
            if page not in given:
                places[page].append(place)
    if len(places) < 5:
        return {}
    right = np.array([page in relevant for page in places])
    results = [PageText("", web.titles[page], web.texts[page][:SNIPPET]) for page in places]
    training = TrainingSet(list(map(featuriser.example, examples)), [], terms, [], [], task.description)
    fits = np.array(rate_results(featuriser, training, queries, results, list(map(standing_of, places.values()))))
    as_pages = train_page_model(featuriser, training).score(list(map(featuriser.page, results)))
    ticked = fits >= least_good_fit(fits.tolist())
    return {
        "relevant": right.mean(),
        "as-pages": average_precision(as_pages, right),
        "rated": average_precision(fits, right),
        "ticked": ticked.mean(),
        "ticked-relevant": right[ticked].sum() / max(ticked.sum(), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--model", choices=MODELS, default="english")
    options = parser.parse_args()
    featuriser = load_featuriser(MODELS[options.model])
    chosen = [(web, task) for _, web, task in described_tasks(options.suite) if web.name == "wiki"]
    search = KeywordSearch(chosen[0][0])
    for count in (0, 3):
        rows = list(filter(None, (figures(web, search, featuriser, task, count) for web, task in chosen)))
        report(f"{count} examples, {len(rows)} of {len(chosen)} tasks", rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
