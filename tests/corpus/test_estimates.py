import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sklearn.metrics import cohen_kappa_score

from seekers_gui.core.corpus.audits import Stratum, Tally
from seekers_gui.corpus import estimates


def tallies(*counts):
    return [Tally(stratum, *count) for stratum, count in zip(Stratum, counts, strict=True)]


def test_each_stratum_is_weighted_by_its_size():
    found = estimates.findings(tallies((1000, 100, 80), (200, 50, 10), (800, 50, 1)))
    assert found.precision.value == pytest.approx(0.8)
    assert found.left_out.value == pytest.approx(40 + 16)
    assert found.recall.value == pytest.approx(800 / 856)


def test_a_census_is_exact():
    found = estimates.findings(tallies((10, 10, 7), (2, 2, 1), (8, 8, 2)))
    for estimate, truth in ((found.precision, 0.7), (found.left_out, 3), (found.recall, 0.7)):
        assert (estimate.low, estimate.value, estimate.high) == pytest.approx([truth] * 3)


def test_finding_no_mistake_does_not_prove_that_there_is_none():
    found = estimates.findings(tallies((50_000, 90, 90), (20_000, 50, 0), (80_000, 60, 0)))
    assert 0.95 < found.precision.low < 0.99
    assert (found.precision.high, found.left_out.low) == (1, 0)
    assert found.left_out.high > 3000


def test_what_cannot_be_estimated_is_not():
    assert estimates.findings(tallies((10, 5, 0), (0, 0, 0), (0, 0, 0))).recall is None
    assert estimates.findings(tallies((10, 5, 5), (3, 0, 0), (12, 4, 0))) is None


def test_the_interval_for_precision_covers_95_in_100():
    pages, sampled = 600, 90
    intervals = [
        estimates.findings(tallies((pages, sampled, hits), (0, 0, 0), (0, 0, 0))).precision for hits in range(91)
    ]

    def coverage(relevant):
        chances = hypergeom.pmf(range(sampled + 1), pages, relevant, sampled)
        return sum(
            chance for chance, one in zip(chances, intervals, strict=True) if one.low <= relevant / pages <= one.high
        )

    coverages = [coverage(relevant) for relevant in range(60, 590, 7)]
    assert 0.94 < sum(coverages) / len(coverages) < 0.965
    assert min(coverages) > 0.92


@st.composite
def counts(draw):
    pages = draw(st.integers(1, 3000))
    sampled = draw(st.integers(1, min(pages, 100)))
    return pages, sampled, draw(st.integers(0, sampled))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(counts(), counts(), counts())
def test_intervals_hold_the_estimate_and_nothing_impossible(corpus, near, far):
    found = estimates.findings(tallies(corpus, near, far))
    pages, sampled, relevant = corpus
    assert relevant / pages <= found.precision.low <= found.precision.value <= found.precision.high
    assert found.precision.high <= (pages - sampled + relevant) / pages + 1e-12
    most = sum(pages - sampled + relevant for pages, sampled, relevant in (near, far))
    assert near[2] + far[2] <= found.left_out.low <= found.left_out.value <= found.left_out.high <= most


def test_kappa_is_scikit_learns():
    chance = random.Random(0)
    for lean in (0.1, 0.5, 0.8):
        first = [chance.random() < lean for _ in range(60)]
        second = [code != (chance.random() < 0.2) for code in first]
        assert estimates.kappa(list(zip(first, second, strict=True))) == pytest.approx(cohen_kappa_score(first, second))
    assert estimates.kappa([(True, True)] * 5) is None
    assert estimates.kappa([(True, False)] * 5) == 0


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 300), st.integers(0, 300), st.integers(20, 250))
def test_a_sample_has_its_size_and_reaches_every_stratum(kept, left_out, size):
    strata = estimates.stratify(range(kept), range(kept, kept + left_out))
    sample = estimates.draw(strata, size, random.Random(0))
    assert len({page for _, page in sample}) == len(sample) == min(size, kept + left_out)
    assert {stratum for stratum, _ in sample} == {stratum for stratum, pages in strata.items() if pages}
    assert all(page in strata[stratum] for stratum, page in sample)


def test_neither_a_pages_chance_nor_its_place_gives_it_away():
    strata, chance = estimates.stratify(range(30), range(30, 130)), random.Random(0)
    samples = [estimates.draw(strata, 20, chance) for _ in range(600)]
    drawn = Counter(page for sample in samples for _, page in sample)
    assert all(drawn[page] / 600 == pytest.approx(9 / 30, abs=0.07) for page in range(30))
    assert sum(sample[0][0] == Stratum.CORPUS for sample in samples) / 600 == pytest.approx(9 / 20, abs=0.07)


def test_a_sample_that_missed_nothing_leads_with_the_interval():
    tallies = [Tally(Stratum.CORPUS, 5000, 90, 85), Tally(Stratum.NEAR, 9000, 50, 0), Tally(Stratum.FAR, 36000, 60, 0)]
    found = estimates.findings(tallies)
    assert found.recall.as_share == f"{found.recall.low:.1%} to 100.0% (95% interval)"
    assert found.recall.low < 0.85
    assert found.left_out.as_count.startswith("0 to ")
    assert found.precision.as_share.startswith("94.4% (95% interval")


def test_kappas_interval_holds_the_truth_and_leaves_doubt_at_full_agreement():
    chance, kinds = random.Random(0), [(True, True), (True, False), (False, True), (False, False)]
    limits = [estimates.kappa_limits(chance.choices(kinds, (45, 5, 5, 45), k=100)) for _ in range(200)]
    assert 0.9 <= sum(low <= 0.8 <= high for low, high in limits) / 200 < 1
    low, high = estimates.kappa_limits([kinds[0], kinds[3]] * 10)
    assert 0.5 < low < 0.9
    assert high == 1
