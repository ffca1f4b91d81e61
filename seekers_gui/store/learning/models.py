"""Each version of the page model, and the scores that it gave."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from seekers_gui.store import state
from seekers_gui.store.database import Database

_SELECT = "SELECT version, trained_at, training_revision, pages, labels, space, embedding_model, cutoff FROM models"


@dataclass(frozen=True, slots=True)
class ModelVersion:
    """The record of one trained page model."""

    version: int
    trained_at: float
    training_revision: int
    pages: int
    labels: int
    space: str
    embedding_model: str | None
    cutoff: float
    """The model's own choice, before the user's shift."""


def add(db: Database, model: ModelVersion, arrays: bytes) -> None:
    values = asdict(model) | {"arrays": arrays}
    db.execute(f"INSERT INTO models ({', '.join(values)}) VALUES (:{', :'.join(values)})", values)


def latest(db: Database) -> ModelVersion | None:
    row = db.row(f"{_SELECT} ORDER BY version DESC LIMIT 1")
    return ModelVersion(*row) if row else None


def every(db: Database) -> list[ModelVersion]:
    return [ModelVersion(*row) for row in db.rows(f"{_SELECT} ORDER BY version")]


def arrays(db: Database, version: int) -> bytes:
    return bytes(db.value("SELECT arrays FROM models WHERE version = ?", (version,)))


def set_scores(db: Database, version: int, scores: Iterable[tuple[int, float]]) -> None:
    db.execute_many(
        "UPDATE pages SET score = ?, model_version = ? WHERE id = ?",
        ((score, version, page_id) for page_id, score in scores),
    )


def cutoff(db: Database) -> float:
    """The score from which a page is relevant."""
    return float(state.get(db, "cutoff", 0.5))


def set_cutoff(db: Database, chosen: float, shift: float) -> None:
    state.put(db, "cutoff", shifted(chosen, shift))


def shifted(chosen: float, shift: float) -> float:
    """Moves the cut-off that the model chose by that share of the way to 1, or to 0."""
    return chosen + shift * (1 - chosen if shift > 0 else chosen)
