import numpy as np
import pytest

from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.records import FetchedPage, LinkText
from seekers_gui.core.settings import STRATEGIES, Settings
from seekers_gui.frontier import selection
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark
from tests.classifiers.helpers import trained
from tests.frontier.helpers import known

# Each target is the best of some strategy. The pages are (score, links), and a link is (target, anchor).
TARGETS = ["first", "titled", "owls", "term", "popular", "only-child", "crowded", "home"]
PAGES = [
    (0.1, [("first", ""), ("titled", ""), ("owls", "owl swan heron feather nest beak"), ("popular", ""), ("home", "")]),
    (0.3, [("term", ""), ("popular", ""), ("home", ""), ("first", ""), ("titled", "")]),
    (0.1, [("only-child", "")]),
    (0.1, [(name, "") for name in ("crowded", "popular", "a", "b", "c", "d", "e")]),
]


def queues(strategy, tmp_path, least_score=0.0, preferred=(), llm_labels=()):
    """The names in the KeyQueue and in the URL queue, the best first."""
    featuriser = Featuriser(None, tmp_path)
    knowledge = Knowledge(LinkModel(featuriser, trained(featuriser)), preferred)
    ranking = Ranking(Frontier(Settings(strategy=strategy)), knowledge)
    names = [*(f"source{at}" for at in range(len(PAGES))), *TARGETS, *"abcde"]
    urls = {name: known(f"http://{name}.test/", at) for at, name in enumerate(names, 1)}
    ranking.know(list(urls.values()))
    ranking.enqueue(list(urls.values())[len(PAGES) :])
    ranking.mark([urls["titled"].id], Mark.TITLE_TERM)
    ranking.mark([urls["owls"].id, urls["term"].id], Mark.ANCHOR_TERM)
    for source, (score, links) in enumerate(PAGES, 1):
        texts = featuriser.links([LinkText(urls[name].url, anchor) for name, anchor in links])
        ranking.learn([FetchedPage(source, max(score, least_score), texts, [urls[name].id for name, _ in links])])
    ranking.rerank()
    ranking.advise({urls[name].id: label for name, label in llm_labels})
    return [[names[url_id - 1] for url_id, _ in head] for head in ranking.frontier.heads(99)]


@pytest.mark.parametrize(
    ("strategy", "best"),
    [
        ("bfs", "first"),
        ("similarity", "term"),
        ("backlinks", "popular"),
        ("pagerank", "only-child"),
        ("forward-links", "popular"),
        ("location", "home"),
    ],
)
def test_each_classic_ordering_has_its_favourite(strategy, best, tmp_path):
    key_queue, url_queue = queues(strategy, tmp_path, preferred=["home.test"])
    assert (key_queue, url_queue[0]) == ([], best)


def test_an_approved_link_goes_first_and_a_rejected_one_by_the_pages_that_link_to_it(tmp_path):
    labels = [(name, name == "a") for name in (*TARGETS, *"abcd")]
    key_queue, url_queue = queues("learned", tmp_path, llm_labels=labels)
    assert (key_queue, url_queue[0]) == (["a"], "e")
    assert url_queue.index("popular") < url_queue.index("crowded")


def test_a_term_is_enough_for_webeater_but_the_link_model_must_confirm_it(tmp_path):
    assert queues("webeater", tmp_path)[0] == ["titled"]
    assert queues("learned", tmp_path, least_score=0.9)[0] == ["owls"]
    assert queues("learned", tmp_path)[0] == []


def test_a_preferred_domain_comes_before_its_equals_but_shuts_no_link_out(tmp_path):
    usual, preferring = (queues("learned", tmp_path, preferred=domains)[1] for domains in ([], ["e.test"]))
    assert usual.index("a") < usual.index("e")
    assert preferring.index("e") < preferring.index("a")
    assert sorted(usual) == sorted(preferring)


def test_the_random_order_is_repeatable_and_not_that_of_finding(tmp_path):
    assert queues("random", tmp_path) == queues("random", tmp_path) != queues("bfs", tmp_path)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_score_outranks_the_user_or_a_seed(strategy):
    marks = np.array([Mark.PINNED, Mark.SEED, Mark.ANCHOR_TERM | Mark.TITLE_TERM, Mark.DEMOTED], np.uint16)
    priorities = selection.priorities(strategy, np.array([0.0, 0.0, 1.0, 1.0]), marks, 0.5)
    assert (np.diff(priorities) < 0).all()


def test_the_best_of_a_poor_lot_is_no_strong_hit():
    marks = np.full(100, Mark.ANCHOR_TERM, np.uint16)
    for best, hits in ((0.16, 0), (0.8, 2)):
        scores = np.linspace(0, best, 100)
        priorities = selection.priorities("learned", scores, marks, selection.key_threshold(scores))
        assert (priorities >= selection.KEY_QUEUE).sum() == hits
