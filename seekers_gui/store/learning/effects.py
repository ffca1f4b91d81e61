"""Which pages each labelling or change of topic moved into and out of the corpus."""

from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager

from seekers_gui.core.corpus.teaching import StepKind, TeachingStep
from seekers_gui.store import state
from seekers_gui.store.database import IDS, Database, bind_ids
from seekers_gui.store.pages import IN_CORPUS

_WITH_COPIES = f"""WITH originals AS (SELECT original_id FROM pages WHERE id IN {IDS})
    SELECT id FROM pages WHERE id IN originals UNION SELECT id FROM pages WHERE duplicate_of IN originals"""


def add_step(db: Database, kind: StepKind, labels: int = 0, annotation_step_id: int | None = None) -> None:
    """Notes what has raised the training revision. Call it in the same transaction."""
    values = (state.training_revision(db), kind, labels, annotation_step_id)
    db.execute("REPLACE INTO teaching_steps VALUES (?, ?, ?, ?)", values)


@contextmanager
def labelling(db: Database, kind: StepKind, page_ids: Collection[int]) -> Iterator[None]:
    """Surrounds a change of these pages' labels, within its transaction, and has the model learn from it.

    Only a label that differs from the page's earlier one counts. Repeating one, or being unsure, teaches nothing.
    """
    labels_before, corpus_before = _standing_around(db, page_ids)
    yield
    labels_after, corpus_after = _standing_around(db, page_ids)
    if labels_after != labels_before:
        changed = sum(labels_before.get(page_id) != labels_after.get(page_id) for page_id in page_ids)
        state.advance_training_revision(db)
        add_step(db, kind, changed, db.value("SELECT max(id) FROM annotation_steps"))
        add_moves(db, state.training_revision(db), corpus_before, corpus_after)


def _standing_around(db: Database, page_ids: Collection[int]) -> tuple[dict[int, int | None], set[int]]:
    """Returns the labels of these pages and their duplicates, and which of them are in the corpus."""
    rows = db.rows(f"SELECT id, label, {IN_CORPUS} FROM judged p WHERE id IN ({_WITH_COPIES})", bind_ids(page_ids))
    return {page_id: label for page_id, label, _ in rows}, {page_id for page_id, _, in_corpus in rows if in_corpus}


def add_moves(db: Database, revision: int, before: Set[int], after: Set[int]) -> None:
    db.execute_many(
        "INSERT INTO moves VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET change = change + excluded.change",
        ((revision, page_id, 1 if page_id in after else -1) for page_id in before ^ after),
    )


def newest_unlearnt_step(db: Database, up_to: int) -> int | None:
    """The revision of the newest step that a new model takes in, if it has learnt up to this one."""
    query = "SELECT max(revision) FROM teaching_steps WHERE revision > ? AND revision <= ?"
    revision: int | None = db.value(query, (learnt_before(db, up_to + 1), up_to))
    return revision


def steps(db: Database) -> list[TeachingStep]:
    """Lists the teaching steps, oldest first."""
    rows = db.rows("SELECT revision, kind, labels, annotation_step_id FROM teaching_steps ORDER BY revision")
    return [TeachingStep(revision, StepKind(kind), *rest) for revision, kind, *rest in rows]


def learnt_before(db: Database, revision: int) -> int:
    """The last revision that a model learnt from before this one."""
    query = "SELECT coalesce(max(training_revision), 0) FROM models WHERE training_revision < ?"
    return int(db.value(query, (revision,)))


def revision_returned_to(db: Database, revision: int) -> int | None:
    """Returns the earlier revision to which undoing labels has led back, if nothing else was taught in between."""
    undone = 0
    query = "SELECT revision, kind FROM teaching_steps WHERE revision <= ? ORDER BY revision DESC"
    for step_revision, kind in db.rows(query, (revision,)):
        if step_revision != revision or kind not in (StepKind.LABELS, StepKind.LABELS_UNDONE):
            return None
        undone += 1 if kind == StepKind.LABELS_UNDONE else -1
        revision -= 1
        if undone <= 0:
            return revision if undone == 0 else None
    return None


def moved(db: Database, after: int, up_to: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The pages that entered and those that left, through the steps between these revisions."""
    rows = db.rows(
        "SELECT page_id, sum(change) FROM moves WHERE revision > ? AND revision <= ? GROUP BY page_id", (after, up_to)
    )
    return tuple(page for page, change in rows if change > 0), tuple(page for page, change in rows if change < 0)


def foreseen(db: Database, count: int) -> list[bool]:
    """Tells for each of the latest labels that still hold whether the classifier foresaw it, oldest first."""
    query = """SELECT foreseen FROM resolved r CROSS JOIN annotations a ON a.id = r.annotation_id
        WHERE r.variable = 'relevant' AND NOT inherited AND NOT by_model AND foreseen NOT NULL
        ORDER BY a.id DESC LIMIT ?"""
    return [bool(one) for one in reversed(db.column(query, (count,)))]
