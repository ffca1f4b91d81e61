import numpy as np

from seekers_gui.frontier import freshness


def rates(evidence, sites):
    return np.exp(freshness.beliefs(np.array(evidence), np.array(sites)) @ np.log(freshness.RATES))


def history(*changes, days=1):
    return sum(freshness.revisit_evidence(days, changed) for changed in changes)


def test_a_rate_is_learnt_from_revisits():
    chance = np.random.default_rng(0)
    true = np.array([0.02, 0.2, 1.0])
    evidence = [history(*(chance.random(400) < -np.expm1(-rate))) for rate in true]
    assert np.all(np.abs(np.log(rates(evidence, [0, 1, 2]) / true)) < 0.7)


def test_a_new_page_starts_from_its_sites_habits_and_its_own_word():
    lively, still, unknown = history(*[True] * 9), history(*[False] * 9, days=30), np.zeros(len(freshness.RATES))
    found = rates([unknown, unknown, *[lively] * 5, *[still] * 5], [0, 1, *[0] * 5, *[1] * 5])
    assert found[0] > 10 * found[1]
    for clue in (freshness.age_evidence, freshness.lifetime_evidence):
        recent, old = rates([clue(0.5), clue(900)], [0, 1])
        assert recent > 10 * old


def test_the_pages_that_change_fastest_are_not_chased():
    certain = np.eye(len(freshness.RATES))[[0, 14, -1]]
    never, weekly, hourly = freshness.gain(certain, np.full(3, 7.0))
    assert weekly > 10 * max(never, hourly)
