"""Draws the topic's terms from its description, examples and labels."""

from collections.abc import Iterable

from seekers_classifiers.importing import load_sklearn
from seekers_classifiers.records import PageText
from seekers_classifiers.terms import term_matcher, topic_terms
from seekers_gui.core.records import Topic, TopicExample
from seekers_gui.store import captures, pages
from seekers_gui.store.database import Database
from seekers_gui.store.learning import labels

# Of each side. The user waits for the drawing, so it reads only the latest pages, and their beginnings.
_LABELLED_PAGES = 20
_CHARACTERS = 4000


def draw_terms(
    topic: Topic, entries: Iterable[TopicExample], labelled: Iterable[tuple[PageText, bool]] = ()
) -> tuple[str, ...]:
    """Draws the topic's terms from its texts. A term that the user has rejected is left out, and not replaced."""
    texts = [*((PageText("", one.example.title, one.example.text), one.relevant) for one in entries), *labelled]
    wanted, unwanted = ([text for text, relevant in texts if relevant == side] for side in (True, False))
    is_unwanted = term_matcher(topic.excluded_terms + topic.rejected_terms)
    keywords = {keyword.casefold() for keyword in topic.keywords}
    terms = topic_terms(wanted, unwanted, description=topic.description)
    return tuple(term for term in terms if not is_unwanted(term) and term.casefold() not in keywords)


def labelled_texts(db: Database) -> list[tuple[PageText, bool]]:
    """The beginnings of the pages that were last labelled relevant and irrelevant, each with its label."""
    given = labels.current(db)
    return [
        (PageText("", page.title, captures.text(db, page.capture_id)[:_CHARACTERS]), side)
        for side in (True, False)
        for page in pages.get_many(db, [one for one in given if given[one] == side][-_LABELLED_PAGES:])
    ]


def prepare_for_labels() -> None:
    """Loads scikit-learn, which would keep the first label waiting."""
    load_sklearn()
