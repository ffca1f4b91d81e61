import dataclasses

import pytest

from seekers_classifiers import parameters
from seekers_classifiers.serialization import has_opening
from seekers_gui.engine.learning import training
from seekers_gui.store.learning import evidence
from tests.support.projects import QUICK, embedding_of, run

pytestmark = pytest.mark.skipif(not QUICK.use_embeddings, reason="needs `seekers model download`")


def test_the_transformer_reads_likely_pages_before_the_crawl_ends(crawled, monkeypatch):
    monkeypatch.setattr(parameters, "LEAST_OPENING_SCORE", 0.3)
    db = crawled.db
    ids = evidence.unlabelled_ids(db).tolist()
    before = dict(zip(ids, evidence.scores(db, ids), strict=True))
    assert not has_opening(list(evidence.page_features(db, ids).values())).any()
    crawled.folder.config.write_settings(dataclasses.replace(crawled.settings(), use_transformer=True))
    run(crawled, max_pages=1)
    read = {page_id for page_id, features in evidence.page_features(db, ids).items() if has_opening([features])[0]}
    assert {page_id for page_id in ids if before[page_id] > 0.6} <= read
    assert not read & {page_id for page_id in ids if before[page_id] < 0.1}
    model = training.stored_model(db, embedding_of(crawled)).model
    assert model.opening
    assert has_opening(model.examples).all()
