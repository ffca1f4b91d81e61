"""What the models cost, in CPU time: a page, a retrain at 10,000 pages, and a refit at a million URLs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits
from webs import RecordedWeb, load_featuriser

from seekers_classifiers.active import suggest
from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.page_training import train_page_model
from seekers_classifiers.records import FetchedPage, LinkText, PageText, TrainingSet
from seekers_gui.net.hub import DEFAULT_MODEL

PAGES, LINKS, NEW_LINKS, BATCH = 20_000, 100, 50, 20


@contextmanager
def timed(name: str, times: int = 1) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{name:56}{1000 * (time.process_time() - started) / times:9.2f} ms", flush=True)


def pages(featuriser: Featuriser, web: RecordedWeb) -> PageModel:
    numbers = range(0, len(web.urls), 5)
    with timed("features of a page", len(numbers)):
        features = [featuriser.page(PageText(web.urls[at], web.titles[at], web.texts[at])) for at in numbers]
    with timed("the transformer on a page", 300):
        for at in range(300):
            features[at] = featuriser.add_opening(features[at], web.titles[numbers[at]], web.texts[numbers[at]])
    links = [[LinkText(web.urls[to], anchor) for to, anchor in web.links[at]] for at in numbers]
    with timed("features of 100 links", sum(map(len, links)) // 100):
        size = sum(len(featuriser.links(page)) for page in links)
    print(f"bytes: {np.mean([len(page) for page in features]):.0f} a page, {size / sum(map(len, links)):.0f} a link")
    stored, birds = (features * 11)[:10_000], web.about("Science.Biology.Birds")
    judged = [(page, at in birds) for page, at in zip(features, numbers, strict=True)]
    examples = [page for page, relevant in judged if relevant][:5]
    train_page_model(featuriser, TrainingSet(examples, features[:1], [], [], []))  # Imports scikit-learn.
    for labels in (0, 40, 500):
        with timed(f"train on {labels} labels and score 10,000 pages"):
            model = train_page_model(featuriser, TrainingSet(examples, [], [], judged[:labels], stored[:2000], "Birds"))
            model.score(stored)
    with timed("suggest 10 of 5,000 pages"):
        suggest(model.score(stored[:5000]), stored[:5000], features[:40], 10)
    return model


def links(featuriser: Featuriser, web: RecordedWeb, page_model: PageModel) -> None:
    real = [LinkText(web.urls[to], anchor) for page in web.links[:200] for to, anchor in page]
    texts = [featuriser.links(real[at : at + LINKS]) for at in range(0, len(real) - LINKS, LINKS)]
    model, draw = LinkModel(featuriser, page_model), np.random.default_rng(0)
    ids = np.arange(1, PAGES * NEW_LINKS + 1)
    with timed("add 100 URLs", len(ids) // 100):
        for part in np.split(ids, PAGES):
            model.add_urls(part.tolist(), [f"http://h{at // 400}.test/{at % 5}a/{at}" for at in part.tolist()])
    fetched, scores = 1 + np.arange(PAGES) * (NEW_LINKS - 1), draw.random(PAGES) ** 3
    with timed(f"add a page of {LINKS} links", PAGES):
        for start in range(0, PAGES, BATCH):
            batch = []
            for turn in range(start, start + BATCH):
                new = ids[turn * NEW_LINKS : (turn + 1) * NEW_LINKS]
                targets = [*new.tolist(), *draw.integers(1, new[-1], LINKS - NEW_LINKS).tolist()]
                batch.append(FetchedPage(int(fetched[turn]), scores[turn], texts[turn % len(texts)], targets))
            model.add_pages(batch)
    with timed(f"refit at {len(ids):,} URLs and {PAGES * LINKS:,} links"):
        fitted = model.refit(page_model, fetched, scores)()
    with timed("adopt it and score every URL"):
        model.adopt(fitted)
        model.scores(ids)


if __name__ == "__main__":
    with threadpool_limits(1):
        wiki, featuriser = RecordedWeb("wiki"), load_featuriser(DEFAULT_MODEL)
        links(featuriser, wiki, pages(featuriser, wiki))
