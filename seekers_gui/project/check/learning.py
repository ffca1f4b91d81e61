"""The model as the user meets it: retraining, suggestions, explanations and quality."""

import random
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from filelock import Timeout

from seekers_classifiers import active
from seekers_classifiers.page_model import similarity
from seekers_classifiers.page_training import cross_validate
from seekers_classifiers.records import PageText, Quality
from seekers_classifiers.search_results import rate_results
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.records import Page
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import EmbeddingModel, find_embedding_model, install_model
from seekers_gui.engine.learning.training import Trained
from seekers_gui.net import hub
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages, state
from seekers_gui.store.learning import evidence, examples, labels, llm, models
from seekers_gui.store.learning.models import ModelVersion

_CANDIDATES = 5000
_CRAWL_PATIENCE = 60.0
_PATIENCE_A_PAGE = 0.001


@dataclass(frozen=True, slots=True)
class ScoreExplanation:
    """The terms and the examples that account for a page's score."""

    terms: list[tuple[str, float]]
    """Words of the page, with how far each raises (above 0) or lowers its score."""
    nearest_examples: list[tuple[str, float]]
    """Titles or sources with their likeness, the nearest first."""


def catch_up(project: OpenProject, report: Report = no_report) -> ModelVersion:
    """Returns once the scores reflect every label and change of topic so far. A running crawl does the work itself."""
    return _current(project, report)[1].record


def is_left_to_the_crawl(project: OpenProject) -> bool:
    """Whether a crawl is running that would keep `catch_up` waiting for long."""
    return project.is_crawling() and training.takes_long(pages.count(project.db, PageFilter()))


def suggest(project: OpenProject, count: int, skip: Collection[int] = (), report: Report = no_report) -> list[Page]:
    """The fetched, unlabelled pages whose labels would teach most.

    First come those on which a language model and the classifier differ.
    """
    disputed = [page_id for page_id in llm.against_the_classifier(project.db) if page_id not in skip][:count]
    if len(disputed) == count:
        return pages.get_many(project.db, disputed)
    return pages.get_many(project.db, disputed) + _uncertain(project, count - len(disputed), {*skip, *disputed}, report)


def _uncertain(project: OpenProject, count: int, skipped: Collection[int], report: Report) -> list[Page]:
    db = project.db
    ids = [page_id for page_id in evidence.ids_to_ask(db) if page_id not in skipped]
    if not ids:
        return []
    if len(ids) > max(_CANDIDATES, count):
        ids = random.Random(len(ids)).sample(ids, max(_CANDIDATES, count))
    _current(project, report)
    candidates = evidence.page_features(db, ids)
    labelled = list(evidence.page_features(db, labels.current(db)).values())
    ids = list(candidates)
    chosen = active.suggest(evidence.scores(db, ids), list(candidates.values()), labelled, count)
    return pages.get_many(db, (ids[at] for at in chosen))


def more_like(project: OpenProject, page_id: int, count: int) -> list[Page]:
    """The unlabelled pages that resemble this one most."""
    db = project.db
    _current(project, no_report)
    features = evidence.page_features(db, [page_id])[page_id]
    ids = [other for other in evidence.ids_to_ask(db) if other != page_id]
    likeness: dict[int, float] = {}
    for start in range(0, len(ids), _CANDIDATES):
        batch = evidence.page_features(db, ids[start : start + _CANDIDATES])
        likeness.update(zip(batch, similarity(list(batch.values()), [features])[:, 0].tolist(), strict=True))
    return pages.get_many(db, sorted(likeness, key=likeness.__getitem__, reverse=True)[:count])


def explain(project: OpenProject, page: Page) -> ScoreExplanation:
    """Explains a score by the newest stored model, so it waits for no retraining."""
    embedding = _embedding(project, no_report)
    trained = training.stored_model(project.db, embedding)
    if trained is None:
        embedding, trained = _current(project, no_report)
    explanation = trained.model.explain(embedding.featuriser, training.page_text(project.db, page))
    names = [
        entry.example.title or entry.example.source
        for entry in examples.every(project.db)
        if entry.relevant and not entry.from_label
    ]
    nearest = [(names[at], likeness) for at, likeness in explanation.nearest_examples if at < len(names)]
    return ScoreExplanation(explanation.terms, nearest)


def rate_search_results(
    project: OpenProject,
    queries: Sequence[str],
    results: Sequence[PageText],
    standings: Sequence[float],
    report: Report = no_report,
) -> list[float]:
    """How well each result fits the topic and the labels, from 0 to 1."""
    featuriser = _current(project, report)[0].featuriser
    return rate_results(featuriser, training.training_set(project.folder, featuriser), queries, results, standings)


def prepare_embedding_model(project: OpenProject, report: Report) -> None:
    """Downloads the project's embedding model if it is wanted and missing. If that fails, words alone are used."""
    find_embedding_model(project.settings(), project.folder.config.topic(), report, download=True)


def quality(project: OpenProject) -> Quality | None:
    """Cross-validated on the labels; None while they are too few."""
    featuriser = _current(project, no_report)[0].featuriser
    return cross_validate(featuriser, training.training_set(project.folder, featuriser))


def download_model(report: Report, *, multilingual: bool = False, project: OpenProject | None = None) -> str:
    """Downloads or mends the embedding model.

    With a project, it takes that one's model, through its proxy. Returns the model's name.
    """
    usual = project.folder.config.topic().embedding_model if project else ""
    name = hub.MULTILINGUAL_MODEL if multilingual else usual or hub.DEFAULT_MODEL
    install_model(name, report, project.settings().proxy if project else "")
    return name


def _embedding(project: OpenProject, report: Report) -> EmbeddingModel:
    settings = project.settings()
    model = models.latest(project.db)
    if model and model.embedding_model is None and project.is_crawling():
        # A model that has been downloaded since the crawl began is not the one that its features come from.
        return EmbeddingModel()
    return find_embedding_model(settings, project.folder.config.topic(), report, download=False)


def _current(project: OpenProject, report: Report) -> tuple[EmbeddingModel, Trained]:
    db = project.db
    revision = state.training_revision(db)
    deadline = time.monotonic() + _CRAWL_PATIENCE + _PATIENCE_A_PAGE * pages.count(db, PageFilter())
    while time.monotonic() < deadline:
        latest = models.latest(db)
        if latest and latest.training_revision >= revision:
            embedding = _embedding(project, report)
            if trained := training.stored_model(db, embedding):
                return embedding, trained
        try:
            with project.folder.training_lock().acquire(timeout=0.05):
                embedding = _embedding(project, report)
                return embedding, training.current_model(project.folder, embedding, report)
        except Timeout:
            report("Waiting for the crawl to retrain", 0, 0)
        except OSError as error:
            raise project.folder.unwritable(error) from error
    raise UserError("Nothing is lost, but the running crawl has not retrained yet; try again in a minute.")
