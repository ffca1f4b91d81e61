"""A stored page model at work."""

from seekers_gui.engine.learning.embedding import EmbeddingModel
from seekers_gui.engine.learning.training import Trained


class Scorer:
    """Scores new pages, and says which model and which features it does so with."""

    def __init__(self, embedding: EmbeddingModel, trained: Trained) -> None:
        self.featuriser = embedding.featuriser
        self.space = embedding.featuriser.space
        self._trained = trained

    @property
    def version(self) -> int:
        return self._trained.record.version

    def score(self, features: list[bytes]) -> list[float]:
        return self._trained.model.score(features).tolist() if features else []
