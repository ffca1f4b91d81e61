"""What the project keeps of a language model's work, besides its answers in the log of annotations."""

from seekers_gui.store import state
from seekers_gui.store.database import Database


def tokens_spent(db: Database) -> int:
    return int(state.get(db, "llm_tokens", 0))


def spend(db: Database, tokens: int) -> None:
    with db.transaction():
        state.put(db, "llm_tokens", tokens_spent(db) + tokens)
