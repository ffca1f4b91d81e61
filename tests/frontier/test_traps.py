"""Each trap detector by itself, with the honest sites that it must leave alone."""

import random

import pytest

from seekers_gui.frontier.traps import shapes
from seekers_gui.frontier.traps.aliases import IdleParameters, Mirrors
from seekers_gui.frontier.traps.detectors import Detectors, Sighting
from seekers_gui.frontier.traps.dominance import Dominance
from seekers_gui.frontier.traps.novelty import Appearance, Novelty, Staleness, mostly_shared, sample_phrases
from seekers_gui.frontier.traps.repetition import Repetition
from tests.frontier.helpers import known
from tests.support.prose import prose

SITE = "http://a.test"


def fetch(detector, paths, stale, first_id=1, parent_id=None):
    pages = (known(SITE + path, url_id, parent_id=parent_id) for url_id, path in enumerate(paths, first_id))
    return [alarm for page in pages for alarm in detector.observe(page, stale)]


@pytest.mark.parametrize(
    ("path", "template", "folder"),
    [
        ("/events/2024/05?view=day", "a.test/events/*/*?*", "a.test/events/…"),
        ("/9f8e7d6c5b4a/owls", "a.test/*/owls", "a.test/*/…"),
        ("/owls.html", "a.test/owls.html", "a.test/…"),
    ],
)
def test_a_urls_template_and_folder(path, template, folder):
    assert (shapes.template(SITE + path), shapes.folder(SITE + path)) == (template, folder)


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [("/calendar/{}", "calendar"), ("/shop?colour={}", "parameters"), ("/notes/{}", "repeated-content")],
)
def test_the_twentieth_stale_page_of_a_template_holds_the_rest(pattern, kind):
    detector = Repetition()
    assert fetch(detector, map(pattern.format, range(19)), stale=True) == []
    (alarm,) = fetch(detector, [pattern.format(19)], stale=True, first_id=20)
    assert alarm.kind == kind
    assert detector.alarms_for(known(SITE + pattern.format(99), 99)) == [alarm]
    assert detector.alarms_for(known(f"{SITE}/about", 100)) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_template_that_is_new_one_time_in_four_is_never_held(seed):
    detector, draw = Repetition(), random.Random(seed)
    for group in range(100):
        fresh = draw.randrange(4)
        for at in range(4):
            assert fetch(detector, [f"/notes/{4 * group + at}"], at != fresh, 4 * group + at + 1) == []


def test_a_scripts_honest_parameter_outlives_its_trap():
    detector = Repetition()
    fetch(detector, (f"/index.php?article={n}" for n in range(5)), stale=False)
    assert fetch(detector, (f"/index.php?month={n}" for n in range(20)), stale=True, first_id=10)
    assert detector.alarms_for(known(f"{SITE}/index.php?month=50", 50))
    assert not detector.alarms_for(known(f"{SITE}/index.php?article=50", 51))


def test_a_semicolon_separates_parameters():
    detector = Repetition()
    fetch(detector, (f"/?p=notes;a=blob;f={n}" for n in range(5)), stale=False)
    (alarm,) = fetch(detector, (f"/?p=notes;a=commit;h=9f8e7d6c5b4a{n}" for n in range(20)), stale=True, first_id=10)
    assert alarm.kind == "parameters"
    assert not detector.alarms_for(known(f"{SITE}/?p=notes;a=blob;f=50", 51))


def test_a_chain_of_stale_pages_across_hosts_is_a_link_farm():
    detector = Repetition()
    chain = [known(f"http://farm{chr(97 + n)}.test/", n + 1, parent_id=n or None) for n in range(21)]
    assert [alarm.kind for page in chain for alarm in detector.observe(page, True)] == ["link-farm"]
    assert detector.alarms_for(known("http://next.test/", 30, parent_id=21))


def test_a_list_that_leads_to_new_pages_is_forgiven_unless_the_user_blocked_it():
    for blocked, lifted in (((), 1), (("a.test/archive/*",), 0)):
        detector = Repetition()
        fetch(detector, (f"/archive/{n}" for n in range(20)), stale=True)
        assert len(detector.redeem_source(known(f"{SITE}/story/owls", 50, parent_id=3), blocked)) == lifted
        assert bool(detector.alarms_for(known(f"{SITE}/archive/21", 51))) != lifted


def test_a_parameter_is_idle_after_three_equal_pairs_and_until_it_is_released():
    detector = IdleParameters()
    alarms = [one for page in "abc" for value in "12" for one in detector.observe(f"{SITE}/{page}?s={value}", page)]
    assert [alarm.subject for alarm in alarms] == ["a.test: the parameter s"]
    assert detector.plain(f"{SITE}/d?id=4&s=9", ()) == f"{SITE}/d?id=4"
    assert detector.plain("http://b.test/d?s=9", ()) == "http://b.test/d?s=9"
    assert detector.plain(f"{SITE}/d?s=9", [alarms[0].pattern]) == f"{SITE}/d?s=9"


def test_a_parameter_that_once_mattered_or_only_runs_past_a_lists_end_is_kept():
    detector = IdleParameters()
    pairs = [("/x?id=1", "one"), ("/x?id=2", "two"), *((f"/{page}?id={n}", page) for page in "abcd" for n in "12")]
    pairs += [(f"/list?page={n}", "empty") for n in range(100, 110)]
    assert [alarm for path, text in pairs for alarm in detector.observe(SITE + path, text)] == []


@pytest.mark.parametrize(("own_pages", "is_mirror"), [(0, True), (1, True), (2, False)])
def test_a_mirror_copies_five_pages_and_four_in_five(own_pages, is_mirror):
    detector = Mirrors()
    for n in range(own_pages):
        detector.observe(f"http://m.test/own{n}", "")
    for n in range(5):
        detector.observe(f"http://m.test/p{n}", f"{SITE}/p{n}")
    twin = detector.twin("http://m.test/next")
    assert (twin and twin[0]) == (f"{SITE}/next" if is_mirror else None)


def test_a_new_date_or_an_echo_of_the_url_is_nothing_new():
    novelty = Novelty()

    def is_stale(text, path, site="a.test"):
        return novelty.is_stale(site, sample_phrases(text, SITE + path))

    assert not is_stale(f"{prose(1)} 3 results for herons", "/search/herons")
    assert is_stale(f"{prose(1)} 17 results for wagtails", "/search/wagtails")
    assert not is_stale(prose(2), "/other")
    assert not is_stale(prose(1), "/", site="b.test")


def test_texts_share_their_phrases_only_in_the_same_order():
    text, shuffled = prose(1), " ".join(sorted(prose(1).split()))
    same, edited, other = (sample_phrases(one, SITE) for one in (text, f"{text} A last word.", shuffled))
    assert mostly_shared(same, edited)
    assert not mostly_shared(same, other)


@pytest.mark.parametrize(
    ("path", "new_links", "from_stale_page", "verdict"),
    [
        ("/events/2024-05", [], False, True),
        ("/staff/ann", [f"{SITE}/staff/ann/more"], False, True),
        ("/staff/ann", [], True, True),
        ("/staff/ann", [], False, None),
    ],
)
def test_a_repeated_page_counts_only_where_it_could_go_on_for_ever(path, new_links, from_stale_page, verdict):
    staleness, phrases = Staleness(), sample_phrases(prose(1), SITE)
    page = Appearance(SITE + path, "a.test", phrases, False, True, from_stale_page, lambda: new_links)
    assert [staleness.of(page), staleness.of(page)] == [False, verdict]


def test_a_dominant_site_is_poor_as_long_as_the_store_says_so():
    stored = {"a.test": (100, 2)}
    dominance = Dominance(stored.get)
    for _ in range(100):
        assert dominance.alarms() == []
        dominance.observe("a.test", SITE, relevant=False)
    assert [alarm.site for alarm in dominance.alarms()] == ["a.test"]
    stored["a.test"] = 100, 3
    dominance.recount()
    assert dominance.alarms() == []


def test_a_site_that_is_one_of_three_is_not_dominant():
    dominance = Dominance(lambda _: (500, 0))
    for site in ["a.test", "b.test", "c.test"] * 500:
        dominance.observe(site, f"http://{site}/", relevant=False)
    assert dominance.alarms() == []


def test_seeds_pins_and_releases_pass_every_trap():
    traps = Detectors(lambda _: False, lambda _: (0, 0))
    for n in range(20):
        traps.observe(Sighting(known(f"{SITE}/calendar/{n}", n + 1), None, True, ""))
    url = f"{SITE}/calendar/99"
    assert traps.alarm_for(known(url, depth=0)) is traps.alarm_for(known(url, pinned=True)) is None
    traps.released = {traps.alarm_for(known(url)).pattern}
    assert traps.alarm_for(known(url)) is None
