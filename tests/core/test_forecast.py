import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seekers_gui.core.corpus.forecast import HORIZON, LEAST_VISITS, MEMORY, forecast


def visits(count, rate, seed=0):
    chance = random.Random(seed)
    return [chance.random() < rate(visit) for visit in range(count)]


def test_a_young_crawl_gets_no_forecast():
    assert forecast([True] * (LEAST_VISITS - 1), LEAST_VISITS - 1) is None


@pytest.mark.parametrize("count", [2000, 50_000])
def test_a_steady_yield_is_expected_to_go_on(count):
    made = forecast(visits(count, lambda _: 0.3)[-MEMORY:], count)
    assert made.expected == pytest.approx(300, rel=0.15)
    assert made.low < 300 < made.high


def test_a_steady_yield_is_not_written_down_early_on():
    made = sorted(forecast(visits(200, lambda _: 0.05, seed), 200).expected for seed in range(41))
    assert made[20] == pytest.approx(50, rel=0.3)


def test_a_falling_yield_is_expected_to_fall_further():
    flags = visits(3000, lambda visit: min(1, (200 / (visit + 1)) ** 1.5))
    made = forecast(flags[:2000], 2000)
    assert made.low <= sum(flags[2000:]) <= made.high
    assert made.expected < 0.6 * HORIZON * made.recent_relevant / made.recent_visits


def test_finding_nothing_leaves_room_for_something():
    made = forecast([False] * 1000, 1000)
    assert made.low == 0
    assert made.expected <= 1
    assert made.high > 3


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(LEAST_VISITS, 6000), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_a_forecast_is_in_order_and_possible(count, before, after, turn):
    made = forecast(visits(count, lambda visit: before if visit < turn * count else after)[-MEMORY:], count)
    assert 0 <= made.low <= made.expected <= made.high <= HORIZON
