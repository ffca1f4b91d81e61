"""The questions with known answers that a language model must get right before it is believed."""

import itertools
from dataclasses import dataclass

from seekers_gui.core.corpus.annotations import RELEVANT
from seekers_gui.core.llm import ExamPart, Prompt, Shown
from seekers_gui.core.records import Topic
from seekers_gui.core.settings import Settings
from seekers_gui.engine.teacher import items
from seekers_gui.engine.teacher.items import Item
from seekers_gui.engine.teacher.prompt import settled_labels
from seekers_gui.store import pages
from seekers_gui.store.database import Database
from seekers_gui.store.learning import examples, llm

DECOYS_AS_LINKS = 16
_DECOYS_AS_PAGES = 4
_MOST_LABELS = 12


@dataclass(frozen=True, slots=True)
class ExamQuestion:
    """One item of the exam, with the right answer."""

    name: str
    part: ExamPart
    item: Item
    is_relevant: bool
    hidden: Shown | None = None
    """What the prompt must not show for it, since that would give the answer away."""


def exam_questions(db: Database, topic: Topic, settings: Settings, prompt: Prompt) -> list[ExamQuestion]:
    given = {entry.id: entry.example for entry in examples.every(db)}
    shown = [one for one in prompt.shown if one.is_example and one.id in given]
    # Without its only example, a topic that has no description would be unknown.
    can_hide = bool(topic.description) or sum(one.is_relevant for one in shown) > 1
    decoys = items.decoys(topic)
    questions = []
    for one in shown:
        example = given[one.id]
        part = ExamPart.PAGES if one.is_relevant else ExamPart.LABELS
        item = items.text_item(example.title, example.text)
        questions.append(ExamQuestion(f"example {one.id}", part, item, one.is_relevant, one if can_hide else None))
    for number, (title, text) in enumerate(decoys[:_DECOYS_AS_PAGES]):
        questions.append(ExamQuestion(f"decoy {number}", ExamPart.PAGES, items.text_item(title, text), False))

    titled = [one.id for one in shown if one.is_relevant and given[one.id].title]
    for number, (title, _) in enumerate(decoys[_DECOYS_AS_PAGES:][:DECOYS_AS_LINKS]):
        questions.append(ExamQuestion(f"decoy link {number}", ExamPart.LINKS, items.titled_link(title), False))
        if titled and number % 3 == 1:
            example_id = titled.pop()
            link = items.titled_link(given[example_id].title)
            questions.append(ExamQuestion(f"example link {example_id}", ExamPart.LINKS, link, True))
    return questions + _on_labels(db, settings, prompt)


def _on_labels(db: Database, settings: Settings, prompt: Prompt) -> list[ExamQuestion]:
    """Pages that the model has judged are no fair test, since people label those on which it was wrong."""
    judged = llm.answered(db, RELEVANT)
    fair = [one for one in settled_labels(db, settings) if one not in prompt.shown and one.id not in judged]
    sides = ([one.id for one in reversed(fair) if one.is_relevant == side] for side in (True, False))
    by_turns = [page_id for pair in itertools.zip_longest(*sides) for page_id in pair if page_id]
    return [
        ExamQuestion(f"page {page.id}", ExamPart.LABELS, items.page_item(db, page), bool(page.label))
        for page in pages.get_many(db, by_turns[:_MOST_LABELS])
    ]
