"""Labels on pages and on links, as people give them: whose label a new one replaces, and when it settles."""

from collections.abc import Collection, Mapping, Sequence

from seekers_gui.core.corpus.annotations import (
    LABEL_VALUES,
    RELEVANT,
    SETTLEMENT,
    USER,
    Annotation,
    Answer,
    Coder,
    Disagreement,
    Labelled,
)
from seekers_gui.core.corpus.coding import UNSURE, Label
from seekers_gui.store.annotations import log, resolution
from seekers_gui.store.database import IDS, Database, bind_ids

LabelsByCoder = Mapping[Coder, Mapping[int, Label]]
"""Each coder's labels, by the id of the URL."""


def give(db: Database, variable: str, labels: LabelsByCoder, reason: str = "", *, settle: bool = False) -> Labelled:
    """Stores labels in one step. The reason goes with those that are irrelevant.

    With `settle`, a label settles its page wherever another coder's would stand against it.
    """
    url_ids = {url_id for given in labels.values() for url_id in given}
    with log.writing(db):
        before = _holding(db, variable, url_ids)
        # The step is stored even if it changes nothing, so that undoing it does not take back an earlier one.
        with log.step(db, variable) as step:
            for coder, given in labels.items():
                _store(db, step, variable, coder, given, reason, settle)
        after = _holding(db, variable, url_ids)
        changed = sum(before.get(url_id) != after.get(url_id) for url_id in url_ids)
        return Labelled(len(url_ids), changed, len(disagreements(db, variable, url_ids)))


def disagreements(db: Database, variable: str, url_ids: Collection[int] | None = None) -> list[Disagreement]:
    """Returns the disagreements that are not settled: on these URLs, or else one for each group of duplicates."""
    # The plus keeps SQLite from reading all of the variable's rows by their index.
    among = f"r.url_id IN {IDS} AND +r.variable = :variable"
    if url_ids is None:
        among = "r.variable = :variable AND NOT r.inherited"
    with db.reading():
        rows = db.rows(
            f"""SELECT r.url_id, u.url, r.value FROM resolved r CROSS JOIN urls u ON u.id = r.url_id
            WHERE {among} AND r.disputed ORDER BY r.annotation_id""",
            {"variable": variable, **bind_ids(url_ids or ())},
        )
        annotations = resolution.bearing_on(db, variable, [url_id for url_id, _, _ in rows])
    return [Disagreement(url_id, url, value, tuple(annotations[url_id])) for url_id, url, value in rows]


def _store(
    db: Database, step: log.Step, variable: str, coder: Coder, labels: Mapping[int, Label], reason: str, settle: bool
) -> None:
    earlier = resolution.bearing_on(db, variable, labels)
    guesses = _guesses(db, labels) if variable == RELEVANT else {}
    answers: dict[Coder, list[Answer]] = {coder: [], SETTLEMENT: []}
    withdrawn: list[Annotation] = []
    for url_id, label in labels.items():
        by_people = [one for one in earlier[url_id] if not one.coder.is_model]
        if label is None:
            # The user may clear a page of all labels. A named coder takes back only their own.
            withdrawn += [one for one in by_people if coder in (one.coder, USER) or settle]
            continue
        value, giver, why = LABEL_VALUES[label], coder, reason
        if settle and _needs_settling(by_people, coder, value):
            giver = SETTLEMENT
            why = reason or next((one.reason for one in by_people if one.reason), "")
        if label == UNSURE:
            # The page would otherwise inherit the coder's label of a duplicate.
            withdrawn += [one for one in by_people if one.coder == giver and one.url_id != url_id]
        foreseen = None
        if label != UNSURE and url_id in guesses:
            foreseen = guesses[url_id] == label
        answers[giver].append(Answer(url_id, value, why if label is False else "", foreseen=foreseen))
    step.withdraw(withdrawn)
    for giver, given in answers.items():
        step.add(variable, giver, given)


def _needs_settling(annotations: Sequence[Annotation], coder: Coder, value: str) -> bool:
    """Tells whether the coder's own label would leave a disagreement, or change one that there is."""
    others = [one for one in annotations if one.coder != coder]
    if any(one.coder == SETTLEMENT for one in others):
        return True
    return bool(others) and any(one.value != value for one in annotations)


def _holding(db: Database, variable: str, url_ids: Collection[int]) -> dict[int, str]:
    query = f"SELECT url_id, value FROM resolved WHERE url_id IN {IDS} AND +variable = :variable AND NOT by_model"
    return dict(db.rows(query, {"variable": variable, **bind_ids(url_ids)}))


def _guesses(db: Database, page_ids: Collection[int]) -> dict[int, bool]:
    """Returns on which side the classifier has put those of the pages that have no label."""
    rows = db.rows(f"SELECT id, relevant FROM judged WHERE label IS NULL AND id IN {IDS}", bind_ids(page_ids))
    return {page_id: bool(relevant) for page_id, relevant in rows}
