"""The topic: its description, examples and terms, and the file that carries it to another project."""

import dataclasses
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seekers_gui.core.corpus.teaching import StepKind
from seekers_gui.core.corpus.topic_changes import TopicChange
from seekers_gui.core.documents import Example
from seekers_gui.core.errors import UserError
from seekers_gui.core.privacy import source_without_folder
from seekers_gui.core.records import Topic, TopicExample
from seekers_gui.core.urls import normalize
from seekers_gui.corpus.export.places import check_place
from seekers_gui.project.project import OpenProject
from seekers_gui.store import captures, pages, state
from seekers_gui.store.files import replacing
from seekers_gui.store.learning import effects, examples, labels, topic_changes

_FORMAT = 1
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f]")
_TEXTS = ("description", "criteria")
_TERM_LISTS = ("keywords", "drawn_terms", "excluded_terms", "rejected_terms")
_LONGEST_DESCRIPTION = 2000
_LONGEST_CRITERIA = 10_000


@dataclass(frozen=True, slots=True)
class SavedTopic:
    """A topic with its examples, as its file holds it."""

    examples: list[Example]
    counter_examples: list[Example]
    labelled: list[tuple[Example, bool]]
    topic: Topic


def topic_of(project: OpenProject) -> Topic:
    return project.folder.config.topic()


def examples_of(project: OpenProject) -> list[TopicExample]:
    return examples.every(project.db)


def clean_terms(terms: Iterable[str]) -> tuple[str, ...]:
    """Tidies typed terms. It also splits at commas, which is how people type a list."""
    parts = (part for term in terms for part in _readable(term).split(","))
    return tuple(dict.fromkeys(" ".join(part.split()) for part in parts if part.strip()))


def draw_terms(topic: Topic, entries: Iterable[TopicExample]) -> tuple[str, ...]:
    from seekers_gui.engine.learning import terms

    return terms.draw_terms(topic, entries)


def draw_with_labels(project: OpenProject, topic: Topic, given: Iterable[TopicExample]) -> tuple[str, ...]:
    """The terms that the project would have with this topic and these examples."""
    from seekers_gui.engine.learning import terms

    inherited = [entry for entry in examples_of(project) if entry.from_label]
    return terms.draw_terms(topic, [*given, *inherited], terms.labelled_texts(project.db))


def with_drawn_terms(topic: Topic, typed: Iterable[str]) -> Topic:
    """Takes in the user's edit of the drawn terms, so that no renewal undoes it. What they added becomes a keyword."""
    terms = clean_terms(typed)
    if not topic.renews_terms:
        return dataclasses.replace(topic, drawn_terms=terms)
    return dataclasses.replace(
        topic,
        keywords=(*topic.keywords, *(term for term in terms if term not in topic.drawn_terms)),
        drawn_terms=tuple(term for term in topic.drawn_terms if term in terms),
        rejected_terms=(*topic.rejected_terms, *(term for term in topic.drawn_terms if term not in terms)),
    )


def language_of_words(topic: Topic) -> str:
    """The language of the description and the keywords."""
    from seekers_classifiers.general_language import likeliest_language

    return likeliest_language(" ".join((topic.description, *topic.keywords)))


def model_for(topic: Topic, given: Sequence[Example], languages: Sequence[str] = ()) -> str:
    """Chooses the embedding model for the wanted `languages`, or else for that of the examples or the words."""
    from seekers_gui.net import hub

    if set(languages) - {"en"}:
        return hub.MULTILINGUAL_MODEL
    if given:
        return hub.choose_model([example.text for example in given])
    return hub.DEFAULT_MODEL if language_of_words(topic) == "en" else hub.MULTILINGUAL_MODEL


def says_enough(topic: Topic, entries: Iterable[TopicExample]) -> bool:
    """Whether a model can be trained on it."""
    return bool(topic.description or topic.keywords) or any(one.relevant and not one.from_label for one in entries)


def change_topic(
    project: OpenProject,
    added: Sequence[TopicExample] = (),
    removed: Collection[int] = (),
    *,
    keeps_terms: bool = False,
    **values: Any,
) -> bool:
    """One step that can be undone: examples to add, ids of those to remove, and new values for fields of `Topic`.

    The terms are drawn again if the change touches what they are drawn from, unless `keeps_terms` says that the user
    will not see them. Returns whether anything changed. It reaches the scores with `learning.catch_up`.
    """
    old = topic_of(project)
    with project.folder.config_lock(), project.db.transaction(durable=True):
        if unknown := set(removed) - {entry.id for entry in examples_of(project)}:
            raise UserError(f"There is no example {min(unknown)}.", "examples", hint="`seekers examples` lists them")
        changed = _apply(project, values, examples.add(project.db, added), list(removed))
    if not keeps_terms:
        _renew_terms(project, old, has_other_examples=bool(added or removed))
    return changed


def undo_change(project: OpenProject) -> TopicChange | None:
    """Takes back the last change, and returns it."""
    old = topic_of(project)
    with project.folder.config_lock(), project.db.transaction(durable=True):
        if last := topic_changes.last_standing(project.db):
            _apply(project, last.before, last.removed_examples, last.added_examples, undoes=last.id)
    _renew_terms(project, old, has_other_examples=bool(last and (last.added_examples or last.removed_examples)))
    return last


def _renew_terms(project: OpenProject, old: Topic, *, has_other_examples: bool) -> None:
    """Draws the terms again if the topic has changed since `old` in a way that bears on them."""
    new = topic_of(project)
    has_other_words = (old.description, old.excluded_terms) != (new.description, new.excluded_terms)
    frees_terms = not {*old.rejected_terms, *old.keywords} <= {*new.rejected_terms, *new.keywords}
    if new.renews_terms and (has_other_examples or has_other_words or frees_terms):
        given = [entry for entry in examples_of(project) if not entry.from_label]
        change_topic(project, keeps_terms=True, drawn_terms=draw_with_labels(project, new, given))


def _apply(
    project: OpenProject, values: Mapping[str, Any], added: list[int], removed: list[int], undoes: int | None = None
) -> bool:
    db, old = project.db, topic_of(project)
    examples.set_removed(db, added, removed=False)
    examples.set_removed(db, removed, removed=True)
    new = checked(dataclasses.replace(old, **values), examples_of(project))
    before = {name: value for name, value in dataclasses.asdict(old).items() if value != getattr(new, name)}
    if old.renews_terms and new.renews_terms:
        before.pop("drawn_terms", None)
    elif old.renews_terms != new.renews_terms:
        before["drawn_terms"] = old.drawn_terms
    if not (before or added or removed or undoes):
        if new != old:
            # Terms that were only drawn again stay out of the log, where an erasure could not reach them.
            state.advance_training_revision(db)
            project.folder.config.write_topic(new)
        return new != old
    topic_changes.add(db, before, {name: getattr(new, name) for name in before}, added, removed, undoes)
    if before.keys() - {"criteria"} or added or removed:
        state.advance_training_revision(db)
        effects.add_step(db, StepKind.TOPIC_UNDONE if undoes else StepKind.TOPIC)
    project.folder.config.write_topic(new)
    return True


def checked(topic: Topic, entries: Iterable[TopicExample]) -> Topic:
    """Tidies what the user typed, and raises unless it makes a topic with these examples."""
    topic = dataclasses.replace(
        topic,
        description=" ".join(_readable(topic.description).split()),
        criteria="\n".join(_readable(topic.criteria).strip().splitlines()),
        keywords=clean_terms(topic.keywords),
        drawn_terms=clean_terms(topic.drawn_terms),
        excluded_terms=clean_terms(topic.excluded_terms),
        rejected_terms=clean_terms(topic.rejected_terms),
    )
    if len(topic.description) > _LONGEST_DESCRIPTION:
        raise UserError(
            f"A description can have {_LONGEST_DESCRIPTION:,} characters; add a longer text as an example.",
            "description",
        )
    if topic.description and not any(letter.isalpha() for letter in topic.description):
        raise UserError("The description has no words; say in a sentence what you want to find.", "description")
    if len(topic.criteria) > _LONGEST_CRITERIA:
        raise UserError(f"The criteria can have {_LONGEST_CRITERIA:,} characters; shorten them.", "criteria")
    keywords = {keyword.casefold() for keyword in topic.keywords}
    if both := [term for term in topic.excluded_terms if term.casefold() in keywords]:
        raise UserError(f"“{both[0]}” is both a keyword and an excluding term; keep it as one of them.", "excluded")
    if not says_enough(topic, entries):
        raise UserError(
            "A topic needs a description, keywords or examples. Say in a sentence what you want to find.",
            "description",
            hint="use --description, --keywords or --examples",
        )
    return topic


def _readable(text: str) -> str:
    """An argument of a command can hold bytes that are no Unicode, and pasted text can hold control characters."""
    return _CONTROLS.sub("", text.encode(errors="replace").decode())


def save_topic(project: OpenProject, path: Path) -> None:
    """Writes the description, the criteria, the terms, the examples and the labelled pages with their text."""
    check_place(path, project.folder)
    db = project.db
    given = labels.current(db)
    entries = examples_of(project) + [
        TopicExample(Example(page.url, page.title, captures.text(db, page.capture_id)), given[page.id], True)
        for page in pages.get_many(db, given)
    ]
    topic = topic_of(project)
    saved = {
        "seekers_topic": _FORMAT,
        **{name: getattr(topic, name) for name in (*_TEXTS, *_TERM_LISTS, "renews_terms")},
        "examples": [
            dataclasses.asdict(entry.example)
            | {"source": source_without_folder(entry.example.source)}
            | {"relevant": entry.relevant, "from_label": entry.from_label}
            for entry in entries
        ],
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(saved, ensure_ascii=False, indent=1), encoding="utf-8")


def read_topic(path: Path) -> SavedTopic:
    try:
        saved = json.loads(path.read_bytes())
        if saved["seekers_topic"] > _FORMAT:
            raise UserError(f"{path} was saved by a newer Seekers; update Seekers to use it.")
        entries = [(_example(row), bool(row["relevant"]), row["from_label"]) for row in saved["examples"]]
        values: dict[str, Any] = {name: saved.get(name, "").strip() for name in _TEXTS}
        values |= {name: clean_terms(saved.get(name, ())) for name in _TERM_LISTS}
        return SavedTopic(
            examples=[example for example, relevant, from_label in entries if relevant and not from_label],
            counter_examples=[example for example, relevant, from_label in entries if not relevant and not from_label],
            labelled=[(example, relevant) for example, relevant, from_label in entries if from_label],
            topic=Topic(renews_terms=bool(saved.get("renews_terms")), **values),
        )
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); check the path.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"{path} is not a saved topic.", hint="make one with `seekers topic PROJECT --save FILE`"
        ) from error


def _example(row: dict[str, str]) -> Example:
    source, title, text = row["source"].strip(), row["title"].strip(), row["text"].strip()
    cited = tuple(filter(None, map(normalize, row["cited_urls"])))
    return Example(source, title, text, cited, row.get("structure", "").strip())
