import dataclasses
import json
import random

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.teaching import Teaching
from seekers_gui.core.documents import Example
from seekers_gui.core.errors import UserError
from seekers_gui.core.records import Topic, TopicExample
from seekers_gui.net import hub
from seekers_gui.project.check import labelling, learning
from seekers_gui.project.check.teaching import teaching_of
from seekers_gui.project.collect import queries, topic
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.learning import topic_changes
from tests.support.projects import OWLS, corpus_ids, new_project


def test_each_effect_is_the_change_of_the_corpus_also_after_reopening(crawled):
    chance, every = random.Random(1), [page.id for page in pages.each(crawled.db, PageFilter())]

    def label():
        labelling.label_pages(crawled, {page: chance.random() < 0.5 for page in chance.sample(every, 3)})

    def describe():
        topic.change_topic(
            crawled, removed=[one.id for one in topic.examples_of(crawled)], description="Steam railways"
        )

    rounds = {
        "your last 3 labels": [label],
        "your last 6 labels": [label, label],
        "your change of topic": [describe],
        "the undoing": [lambda: topic.undo_change(crawled), lambda: labelling.undo_labels(crawled)],
    }
    learning.catch_up(crawled)
    moved = 0
    for cause, steps in rounds.items():
        before = corpus_ids(crawled)
        for step in steps:
            step()
        assert teaching_of(crawled).is_learning
        with OpenProject(crawled.path) as reopened:
            learning.catch_up(reopened)
        after, now = corpus_ids(crawled), teaching_of(crawled)
        moved += before != after
        assert (now.is_learning, now.effect.cause) == (False, cause)
        assert {page.id for page in pages.each(crawled.db, now.effect.came_in)} == after - before
        assert {page.id for page in pages.each(crawled.db, now.effect.went_out)} == before - after
    assert moved >= 2


def test_the_command_line_tells_the_effect_the_foresight_and_when_to_stop(crawled, capsys, tmp_path):
    def seekers(verb, *arguments):
        assert main([verb, str(crawled.path), *arguments]) == 0
        return capsys.readouterr()

    assert "labelled no page" in seekers("export", str(tmp_path / "a.jsonl")).err
    corpus = sorted(pages.each(crawled.db, PageFilter(corpus=True)), key=lambda page: -page.score)
    assert "out" in seekers("label", "--irrelevant", corpus[-1].url, "--relevant", corpus[0].url).err
    assert corpus[-1].url in seekers("learning", "--list", "out").out.split()
    assert "foresaw 1 of your last 2 labels. +-" in seekers("learning").out

    # With every page labelled, no further label can move one.
    fetched = list(pages.each(crawled.db, PageFilter(label="none")))
    labelling.label_pages(crawled, {page.id: page.relevant for page in fetched[1:]})
    assert "stopped paying" in seekers("learning").out
    assert "labelled" not in seekers("export", str(tmp_path / "b.jsonl")).err
    assert "still pay" in seekers("label", "--irrelevant", *(page.url for page in corpus[:20])).err
    assert "Your change of topic" in seekers("topic", "--excluding", "honey").err
    assert "pay" not in seekers("learning").out


def test_nothing_is_advised_where_nothing_is_left_to_label():
    assert Teaching(corpus=5, unlabelled=1).invitation
    assert Teaching(corpus=5).invitation == Teaching(corpus=5).advice == ""


def test_terms_are_drawn_again_only_when_asked_and_not_over_the_users_edits(crawled):
    learning.catch_up(crawled)
    first = topic.topic_of(crawled)
    gone, *kept = first.drawn_terms
    topic.change_topic(crawled, **dataclasses.asdict(topic.with_drawn_terms(first, [*kept, "zqx"])))
    assert topic.topic_of(crawled).terms == ("zqx", *kept)
    others = sorted(pages.each(crawled.db, PageFilter(relevant=False)), key=lambda page: -page.characters)
    labelling.label_pages(crawled, {page.id: True for page in others[:20]})
    learning.catch_up(crawled)
    topic.change_topic(crawled, criteria="Only wild bees.")
    assert topic.topic_of(crawled).terms == ("zqx", *kept)
    assert main(["topic", str(crawled.path), "--description", "Wild bees"]) == 0
    renewed = topic.topic_of(crawled).terms
    assert set(renewed) - {"zqx", *first.terms}
    assert "zqx" in renewed
    assert gone not in renewed
    labelling.undo_labels(crawled)
    assert main(["topic", str(crawled.path), "--draw-again"]) == 0
    assert gone in topic.topic_of(crawled).terms


def test_changes_are_logged_and_undone_in_turn(tmp_path):
    with new_project(tmp_path / "p", []) as project:
        first = topic.topic_of(project), topic.examples_of(project)
        with pytest.raises(UserError, match="needs a description"):
            topic.change_topic(project, removed=[1, 2, 3])
        assert not topic.change_topic(project, description=" ")
        topic.change_topic(project, removed=[1, 2, 3], description="Steam\n railways")
        assert topic.topic_of(project).drawn_terms == ("steam", "railways")
        topic.change_topic(project, [TopicExample(Example("a", "Cars", "Cars"), False)], excluded_terms=["steam, coal"])
        assert topic.topic_of(project).drawn_terms == ("railways",)
        assert [change.words for change in topic_changes.every(project.db)] == [
            "wrote the description; removed 3 examples",
            "added the excluding terms “steam”, “coal”; added 1 example",
        ]
        assert [change and change.id for change in (topic.undo_change(project) for _ in range(3))] == [2, 1, None]
        assert (topic.topic_of(project), topic.examples_of(project)) == first


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (Topic(), "needs a description"),
        (Topic(description="?!"), "no words"),
        (Topic(description="owl " * 600), "as an example"),
        (Topic(("Owl",), excluded_terms=("owl",)), "both"),
    ],
)
def test_what_makes_no_topic_is_refused(tmp_path, typed, cause):
    with pytest.raises(UserError, match=cause):
        create_project(tmp_path / "p", Draft(topic=typed))
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("typed", "language", "query"),
    [
        (Topic(description="Pages about barn owls, but not toys."), "en", "barn owls"),
        (Topic(("Bienen", "Honig")), "de", "Bienen"),
    ],
)
def test_without_examples_the_users_words_choose_language_model_and_query(tmp_path, typed, language, query):
    with create_project(tmp_path / "p", Draft(topic=typed)) as project:
        assert (queries.topic_language(project), queries.proposed(project)[0]) == (language, query)
        assert (topic.topic_of(project).embedding_model == hub.DEFAULT_MODEL) == (language == "en")


def test_a_description_alone_crawls_compares_and_travels(practice_web, tmp_path, capsys):
    one, other, saved = (str(tmp_path / name) for name in ("one", "other", "topic.json"))
    own = ["--description", "Wild bees and their nests", "--excluding", "honey", "--criteria", "In: bees\nOut: wasps"]
    assert main(["new", one, *own, "--seeds", *practice_web.seeds]) == 0
    assert main(["settings", one, "allow_private=yes", "delay=0", "use_embeddings=no", "proxy=none"]) == 0
    assert main(["crawl", one, "--max-pages", "50"]) == 0
    assert main(["compare", one, "--strategies", "bfs", "--jobs", "1"]) == 0
    assert main(["topic", one, "--save", saved]) == 0
    assert main(["new", other, "--topic", saved]) == 0
    with OpenProject(tmp_path / "one") as crawled, OpenProject(tmp_path / "other") as started:
        corpus = list(pages.each(crawled.db, PageFilter(corpus=True)))
        assert 0 < len(corpus) < crawled.counts().fetched
        assert topic.topic_of(started) == topic.topic_of(crawled)
        assert topic.topic_of(started).criteria == "In: bees\nOut: wasps"


def test_a_topic_of_the_first_release_keeps_its_terms_until_they_are_drawn_again(tmp_path, capsys):
    example = {"source": "a", "title": "", "text": OWLS[0], "cited_urls": [], "relevant": True, "from_label": False}
    saved = {"seekers_topic": 1, "keywords": [], "drawn_terms": ["edited"], "examples": [example]}
    (tmp_path / "old.json").write_text(json.dumps(saved))
    assert main(["new", str(tmp_path / "p"), "--topic", str(tmp_path / "old.json")]) == 0
    for flags, has_edit in ((["--keywords", "owlet"], True), (["--draw-again"], False), (["--undo"], True)):
        assert main(["topic", str(tmp_path / "p"), *flags]) == 0
        assert ("Drawn from the examples: edited\n" in capsys.readouterr().out) == has_edit


def test_a_saved_topic_cites_only_addresses(tmp_path):
    example = {"source": "a", "title": "", "text": "Owls", "relevant": True, "from_label": False}
    example["cited_urls"] = ["see above", "HTTP://Birds.localhost"]
    (tmp_path / "t.json").write_text(json.dumps({"seekers_topic": 1, "examples": [example]}))
    assert topic.read_topic(tmp_path / "t.json").examples[0].cited_urls == ("http://birds.localhost/",)
