import pytest

from seekers_classifiers.records import PageText
from seekers_classifiers.terms import term_matcher, topic_terms


def terms_of(*texts, against=(), count=12):
    return topic_terms(*([PageText("", "", text) for text in group] for group in (texts, against)), count)


def test_terms_are_what_the_examples_share():
    assert terms_of("Herons nest with their young.", "Owls nest with their prey.", count=1) == ["nest"]


def test_counter_examples_rule_terms_out():
    assert terms_of("Herons in the valley", against=["Trains in the valley"]) == ["herons"]


def test_addresses_numbers_and_inflections_give_no_terms():
    assert terms_of("Pollinators, pollinator: https://example.test/page www.other.test 20240") == ["pollinator"]


@pytest.mark.parametrize(
    ("texts", "term"),
    [
        (["Diese Wärmepumpe wird nicht laut.", "Diese Wärmepumpe wird nicht kalt."], "wärmepumpe"),
        (["パッケージを探します。", "このパッケージを消します。"], "パッケージ"),
        (["安装的软件包", "删除的软件包"], "软件包"),
    ],
)
def test_terms_in_other_languages(texts, term):
    first, *others = terms_of(*texts)
    assert first == term
    assert not any(other in term or other in ("diese", "nicht") for other in others)


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("Wärmepumpe", "Die Luftwärmepumpenförderung", True),
        ("bee", "Wild Bees", True),
        ("bee", "Beethoven", False),
        ("art", "a new start", False),
        ("AI", "AI政策", True),
        ("heat pump", "/heat-pumps/", True),
        ("热泵", "空气源热泵补贴", True),
        ("C++", "Learn C++ now", True),
        ("a.c", "abc", False),
        (" ", "a b", False),
    ],
)
def test_matching(term, text, found):
    assert term_matcher([term])(text) is found
