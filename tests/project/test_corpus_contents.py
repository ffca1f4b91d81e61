import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seekers_classifiers import vocabulary as counting
from seekers_classifiers.terms import term_candidates
from seekers_classifiers.words import split_words
from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.core.wording import count_words
from seekers_gui.project.check import labelling, reading
from seekers_gui.project.understand import composition, vocabulary
from seekers_gui.project.understand.concordance import concordance
from seekers_gui.store import pages
from tests.support.projects import corpus_ids, new_project, run


def test_every_bar_opens_as_many_pages_as_it_counts(religion):
    now = composition.composition_of(religion)
    assert [share.name for share in now.timeline] == [str(year) for year in range(2015, 2022)]
    assert 0 < now.undated == pages.count(religion.db, composition.UNDATED)
    for shares, rest in ((now.timeline, now.undated), (now.sites, 0), (now.languages, 0), (now.types, 0)):
        assert sum(share.pages for share in shares) + rest == now.pages == len(corpus_ids(religion))
        assert [pages.count(religion.db, share.choice) for share in shares] == [share.pages for share in shares]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.dates(), max_size=8) | st.lists(st.dates().map(lambda day: day.replace(2020)), max_size=8))
def test_the_timeline_has_each_date_in_the_one_period_that_finds_it(days):
    days = [day.isoformat() for day in days]
    timeline = composition._timeline(Counter(day[:7] for day in days))
    assert len(timeline) <= 40
    assert sum(share.pages for share in timeline) == len(days)
    for share in timeline:
        first, last = share.choice.published_from, share.choice.published_until
        assert share.pages == sum(first <= day <= f"{last}~" for day in days)


def test_words_agree_with_the_texts_and_the_concordance_as_pages_leave(religion, capsys):
    before = vocabulary.update_vocabulary(religion)
    assert vocabulary.stored_vocabulary(religion) == (before, False)
    labelling.label_pages(religion, dict.fromkeys(sorted(corpus_ids(religion))[:3], False))
    assert vocabulary.stored_vocabulary(religion) == (before, True)
    assert main(["corpus", str(religion.path), "--json"]) == 0
    now = json.loads(capsys.readouterr().out)
    texts = [reading.text_of(religion, page).text for page in pages.get_many(religion.db, corpus_ids(religion))]
    assert before.words > now["words"] == sum(map(count_words, texts))
    assert {term["text"] for term in now["frequent_words"][:6]} >= {"religion", "faith", "sacred"}
    for name in vocabulary.LISTS:
        term = now[name.replace(" ", "_")][0]
        found = concordance(religion, term["text"], 5)
        assert (found.uses, pages.count(religion.db, found.choice)) == (term["uses"], term["pages"])


def test_a_phrase_is_counted_across_a_hyphen_but_not_across_punctuation():
    texts = ["Barn owl, barn-owl; barn\u00a0owl. Barn. Owl barn\nowl barn 2 owl barn’owl barn•owl", "www.barn.test/owl"]
    assert counting.count_terms(texts, ["barn owl", "owl"]) == ({"barn owl": 4, "owl": 8}, {"barn owl": 1, "owl": 1})


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab Éक\u093f -.,\n2\u00a0’•_"))
def test_terms_are_counted_as_they_are_proposed(text):
    proposed = Counter(term_candidates(text))
    assert counting.count_terms([text], [*proposed, "a b", "b a b"])[0] == proposed
    assert [word for word in term_candidates(text) if " " not in word] == split_words(text.replace("2", " "))


def test_a_word_with_an_inner_apostrophe_is_listed_whole():
    texts = ["The holy Qur'an and Rumi's verse.", "A Bahá’í reads the holy Qur’an, and Rumi's verse on the Qur'an."]
    uses, spread = counting.count_terms(texts, counting.shortlist(texts))
    assert [uses[term] for term in ("qur'an", "holy qur'an", "bahá'í", "rumi", "qur", "bahá")] == [3, 2, 1, 2, 0, 0]
    assert spread["qur'an"] == 2


def test_the_start_of_a_negation_is_no_word():
    texts = [
        "Owls don't migrate, and HAVEN’T to. It doesn't pay.",
        "Don Quixote didn't find a haven. Don Quixote won't.",
    ]
    uses, _ = counting.count_terms(texts, counting.shortlist(texts))
    assert [uses[term] for term in ("don", "don quixote", "haven", "doesn", "didn", "won")] == [2, 2, 1, 0, 0, 0]


def test_the_concordance_finds_whole_words_in_any_script(web, tmp_path, capsys):
    text = "The Barn-owl and a barn owl howl; owls don’t. C++ (x) 1984 19845 猫头鹰在夜间捕食。 ﬁeld उल्लू उल्लूओं"
    seed = web.site().page("/", "Notes", text)
    with new_project(tmp_path / "Owls", [seed], use_embeddings=False) as project:
        run(project, max_pages=1)
        labelling.label_pages(project, {reading.page_at(project, seed).id: True})
        expected = {
            "owl": 2,
            "OWL*": 3,
            "“barn owl”": 2,
            "don't": 1,
            "don": 0,
            "c++": 1,
            "1984": 1,
            "(x)": 1,
            "夜间": 1,
            "field": 1,
            "उल्लू": 1,
        }
        assert {typed: concordance(project, typed, 9).uses for typed in expected} == expected
        assert len(concordance(project, "owl*", 2).lines) == 2
        for typed in ("", "*", " - ", "x" * 500):
            with pytest.raises(UserError, match="Give a word"):
                concordance(project, typed, 9)
    assert main(["concordance", str(project.path), "howl", "--json"]) == 0
    [line] = json.loads(capsys.readouterr().out)
    assert (line["url"], line["before"][-4:], line["match"], line["after"][:6]) == (seed, "owl ", "howl", "; owls")


@pytest.mark.parametrize(
    ("word", "neighbours"),
    [
        ("量子纠缠态", "研究发现测量使用制备关于实验观察"),
        ("นกฮูกกลางคืน", "กขคงจชดตทนบปพมยร"),
        ("ミツバチ", "はがをにのとでもへやからまねよわ"),
    ],
)
def test_a_word_of_an_unspaced_script_is_counted_whole(word, neighbours):
    texts = [f"{neighbours[at]}{word}{neighbours[-at]}。" * 3 for at in range(16)]
    uses, spread = counting.count_terms(texts, counting.shortlist(texts))
    ranked = [term for term, _ in uses.most_common()]
    assert counting.whole_terms(ranked, uses, 1) == [word]
    assert (uses[word], spread[word]) == (48, 16)
