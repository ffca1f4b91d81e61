import io

import numpy as np
import pytest

from seekers_classifiers.active import suggest
from seekers_classifiers.page_model import PageModel, similarity
from seekers_classifiers.page_training import cross_validate
from seekers_classifiers.records import PageText
from tests.classifiers.helpers import OTHER_BIRD_WORDS, SUBJECTS, page, pages, trained, training


def kept(model, features):
    return np.mean(model.score(features) >= model.cutoff)


def labels(features, relevant):
    return [(one, relevant) for one in features]


@pytest.mark.parametrize(("relevant", "others"), [(0, 0), (5, 200), (50, 50), (100, 5), (0, 100)])
def test_the_cutoff_holds_whatever_share_of_the_crawl_is_relevant(featuriser, relevant, others):
    model = trained(featuriser, unlabelled=pages(featuriser, "birds", relevant) + pages(featuriser, "trains", others))
    assert kept(model, pages(featuriser, "birds", 30, start=500)) >= 0.85
    assert kept(model, pages(featuriser, "trains", 30, start=500)) <= 0.1


def test_a_description_alone_does_not_keep_a_small_crawl_whole(featuriser):
    on_topic = pages(featuriser, "birds", 10, extra="volcano lava eruption " * 2)
    near_it = pages(featuriser, "birds", 26, start=200, extra="volcano")
    topic = {"description": "Volcano eruption and lava", "terms": ["volcano", "lava"]}
    model = trained(featuriser, [], unlabelled=on_topic + near_it, **topic)
    assert kept(model, on_topic) == 1
    assert kept(model, near_it) <= 0.25


def test_a_topic_may_have_two_sides(featuriser):
    crawl = {subject: pages(featuriser, subject, 30) for subject in SUBJECTS}
    unlabelled = [one for features in crawl.values() for one in features]
    model = trained(featuriser, ["birds"] * 3 + ["stars"] * 2, unlabelled=unlabelled)
    assert {subject for subject in SUBJECTS if kept(model, crawl[subject]) > 0.5} == {"birds", "stars"}


@pytest.mark.parametrize(("subjects", "terms"), [(["birds"], []), ([], ["owl", "swan", "nest", "feather"])])
def test_one_example_or_keywords_alone_will_do(featuriser, subjects, terms):
    birds, trains = pages(featuriser, "birds", 20), pages(featuriser, "trains", 40)
    model = trained(featuriser, subjects, terms=terms, unlabelled=birds + trains)
    assert kept(model, birds) > 0.5
    assert kept(model, trains) == 0


def test_nothing_to_learn_from_keeps_nothing(featuriser):
    empty = featuriser.page(PageText("", "", ""))
    for parts in ({}, {"labelled": [(empty, False)]}, {"unlabelled": [empty] * 30}):
        scores = trained(featuriser, [], **parts).score([empty, *pages(featuriser, "birds", 3)])
        assert (scores < 0.2).all()


def test_the_examples_found_on_the_web_do_not_raise_the_bar(featuriser):
    crawl = pages(featuriser, "birds", 30) + pages(featuriser, "trains", 30)
    model = trained(featuriser, unlabelled=crawl + pages(featuriser, "birds", 5, start=0))
    assert model.score(crawl) == pytest.approx(trained(featuriser, unlabelled=crawl).score(crawl), abs=0.08)


def test_meaning_finds_pages_that_share_no_word_with_the_examples(by_embedding):
    birds, baking = (by_embedding.page(PageText("", "", text)) for text in (OTHER_BIRD_WORDS, "flour yeast dough oven"))
    about_birds, about_baking = trained(by_embedding).score([birds, baking])
    assert about_birds > 3 * about_baking


def test_labels_divide_what_the_examples_do_not(featuriser):
    shop = "buy price basket " * 3
    wanted, unwanted = pages(featuriser, "birds", 30), pages(featuriser, "birds", 30, start=200, extra=shop)
    unlabelled = wanted[8:] + unwanted[8:] + pages(featuriser, "trains", 30)
    assert kept(trained(featuriser, unlabelled=unlabelled), unwanted[8:]) > 0.7
    model = trained(featuriser, unlabelled=unlabelled, labelled=labels(wanted[:8], True) + labels(unwanted[:8], False))
    assert kept(model, unwanted[8:]) < 0.2
    assert kept(model, wanted[8:]) > 0.8


def test_labels_add_a_side(featuriser):
    stars, trains = pages(featuriser, "stars", 30), pages(featuriser, "trains", 30)
    model = trained(featuriser, labelled=labels(stars[:4], True), unlabelled=stars[4:] + trains)
    assert kept(model, stars[4:]) > 0.8
    assert kept(model, trains) < 0.1


def test_one_counter_example_lowers_its_like_and_spares_the_topic(featuriser):
    birds, trains = pages(featuriser, "birds", 20), pages(featuriser, "trains", 20)
    model = trained(featuriser, counter_examples=trains[:1])
    assert model.score(trains).mean() < trained(featuriser).score(trains).mean()
    assert kept(model, birds) > 0.85


def test_training_is_repeatable_and_a_stored_model_scores_alike(featuriser):
    crawl = pages(featuriser, "birds", 20) + pages(featuriser, "trains", 20)
    first, second = (trained(featuriser, unlabelled=crawl[:-2], labelled=labels(crawl[-2:], False)) for _ in range(2))
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **second.to_arrays())
    restored = PageModel.from_arrays(np.load(io.BytesIO(file.getvalue())))
    assert restored.score(crawl).tolist() == first.score(crawl).tolist()
    assert (restored.cutoff, restored.examples) == (first.cutoff, first.examples)
    assert restored.score([]).shape == (0,)


def test_an_explanation_names_words_of_the_page_and_the_nearest_example(featuriser):
    model = trained(featuriser, unlabelled=pages(featuriser, "trains", 30))
    explanation = model.explain(featuriser, page("birds", 3))
    assert all(word in SUBJECTS["birds"] and pull > 0 for word, pull in explanation.terms[:5])
    assert explanation.nearest_examples[0][0] == 3
    assert model.explain(featuriser, PageText("", "", "")).terms == []


def test_quality_needs_enough_labels_of_both_kinds(by_words):
    birds, trains = labels(pages(by_words, "birds", 20), True), labels(pages(by_words, "trains", 10), False)
    assert cross_validate(by_words, training(by_words, labelled=birds[:9] + trains)) is None
    assert cross_validate(by_words, training(by_words, labelled=birds + trains[:2])) is None
    quality = cross_validate(by_words, training(by_words, labelled=birds + trains))
    assert (quality.precision, quality.recall, quality.labels) == (1, 1, 30)


def test_quality_is_poor_where_labels_are_arbitrary(by_words):
    birds = pages(by_words, "birds", 40)
    quality = cross_validate(
        by_words, training(by_words, labelled=labels(birds[:20], True) + labels(birds[20:], False))
    )
    assert quality.precision < 0.75


def test_suggestions_are_doubtful_and_varied(featuriser):
    model = trained(featuriser, unlabelled=pages(featuriser, "trains", 30))
    birds = page("birds", 50).body
    mixed = [
        min(
            (
                featuriser.page(PageText("", "", f"{birds[:cut]} {page(subject, 1).body[cut:]}"))
                for cut in range(0, 400, 20)
            ),
            key=lambda one: abs(model.score([one])[0] - 0.55),
        )
        for subject in ("stars", "baking")
    ]
    candidates = pages(featuriser, "trains", 10) + [mixed[0]] * 5 + [mixed[1]]
    assert {candidates[place] for place in suggest(model.score(candidates), candidates, [], 2)} == set(mixed)
    assert suggest(model.score(candidates), candidates, [mixed[0]], 1) == [15]
    assert sorted(suggest(model.score(candidates), candidates, [], 99)) == list(range(16))
    assert suggest([], [], [], 5) == []


def test_more_like_this(featuriser):
    candidates = [pages(featuriser, subject, 1)[0] for subject in SUBJECTS]
    likeness = similarity(candidates, [featuriser.page(page("baking", 1))])
    assert list(SUBJECTS)[np.argmax(likeness)] == "baking"
