"""Sets of pages, and the rules that leave them out of the corpus."""

import random

import pytest

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import Document
from seekers_gui.core.errors import UserError
from seekers_gui.core.fetching import Response
from seekers_gui.project.check import labelling, rules
from seekers_gui.store import captures, fingerprints, pages, state
from seekers_gui.store import rules as stored_rules
from seekers_gui.store.corpus import rough_texts
from seekers_gui.store.crawl import urls
from tests.support.projects import corpus_ids, new_project


@pytest.fixture
def project(tmp_path):
    with new_project(tmp_path / "owls", [], use_embeddings=False) as made:
        state.put(made.db, "cutoff", 0.5)
        yield made


def add(project, address, *, score=0.9, flag="", published="", language="en", copy_of=None):
    """As a crawl does it."""
    db, url = project.db, f"https://{address}"
    page_id = known.id if (known := urls.find(db, url)) else urls.add(db, url, "page", 1, None)
    read = ("Owls", "text/html", language, published, "", flag, "", 500)
    row = pages.NewPage(page_id, page_id, page_id, 0, address.split("/")[0], *read, score, 1, None)
    pages.add(db, row, project.settings())
    if copy_of:
        fingerprints.merge(db, page_id, [copy_of])
    stored_rules.apply(db, [page_id])
    return page_id


def test_a_rule_by_site_takes_later_pages_and_spares_copies_elsewhere(project):
    first, listing = add(project, "a.test/1"), add(project, "a.test/list", flag="listing")
    copy = add(project, "b.test/a-copy", copy_of=first)
    add(project, "a.test/low", score=0.1)
    rules.leave_out(project, "Spam", PageFilter(corpus=True, site="a.test"))
    later = add(project, "a.test/2")
    assert corpus_ids(project) == {copy}
    assert [pages.judgement(project.db, one).worth for one in (first, listing, later)] == [0, 0, 0]
    assert [(rule.pages, rule.removed, rule.standing) for rule in rules.all_rules(project)] == [(4, 1, True)]
    rules.undo_rule(project, " spam")
    assert corpus_ids(project) == {first, later}
    assert pages.get(project.db, listing).excluded == "listing"


def test_chosen_pages_go_with_their_copies_until_one_is_labelled_relevant(project):
    first, other = add(project, "a.test/1"), add(project, "a.test/2")
    add(project, "b.test/a-copy", copy_of=first)
    rules.leave_out(project, "Wrong", PageFilter(ids=(first,)))
    later = add(project, "c.test/", copy_of=first)
    add(project, "a.test/1")
    project.change_settings({"keep_listings": True})
    assert corpus_ids(project) == {other}
    labelling.label_pages(project, {later: True})
    assert corpus_ids(project) == {other, later}
    assert [(rule.pages, rule.removed, rule.kept) for rule in rules.all_rules(project)] == [(3, 0, 1)]
    for name, choice, cause in (
        ("wrong", PageFilter(site="a.test"), "already a rule"),
        ("", PageFilter(site="a.test"), "needs a name"),
        ("All", PageFilter(corpus=True), "every page"),
        ("None", PageFilter(site="z.test"), "No page matches"),
    ):
        with pytest.raises(UserError, match=cause):
            rules.leave_out(project, name, choice)


def test_filters_by_date_language_and_exclusion(project):
    old, new = add(project, "a.test/1", published="2019-12-31"), add(project, "a.test/2", published="2020-03-05")
    bare = add(project, "a.test/3", language="", score=0.2)
    for choice, expected in (
        (PageFilter(published_from="2020"), [new]),
        (PageFilter(published_until="2019"), [old]),
        (PageFilter(published_from="2020-03", published_until="2020-03"), [new]),
        (PageFilter(undated=True), [bare]),
        (PageFilter(language="unknown"), [bare]),
        (PageFilter(exclusion="below-cutoff"), [bare]),
        (PageFilter(host="a.test", ids=(old, 99)), [old]),
        (PageFilter(ids=()), []),
        (PageFilter(tag="x", theme=1), []),
    ):
        assert [page.id for page in pages.each(project.db, choice)] == expected, choice.in_words()


def test_a_sample_repeats_and_gives_each_page_the_same_chance(project):
    ids = [add(project, f"a.test/{number}") for number in range(20)]
    add(project, "b.test/")

    def drawn(seed):
        return [page.id for page in pages.each(project.db, PageFilter(site="a.test", sample=5, seed=seed))]

    assert drawn(1) == drawn(1) != drawn(2)
    every = [page_id for seed in range(400) for page_id in drawn(seed)]
    assert len(every) == 2000
    assert all(65 < every.count(page_id) < 135 for page_id in ids)


def test_a_rule_by_date_follows_a_date_that_is_found_later(project):
    db, page_id = project.db, add(project, "a.test/1")
    add(project, "a.test/old", published="1990-01-01")
    capture_id = captures.add(db, page_id, captures.pack(Response("https://a.test/1", 200)))
    assert capture_id == pages.get(db, page_id).capture_id
    captures.add_text(db, capture_id, captures.pack_text("Owls"))
    undated = rules.leave_out(project, "Undated", PageFilter(undated=True))
    rules.leave_out(project, "Old", PageFilter(published_until="1999"))
    assert undated.removed == 1
    db.execute("UPDATE texts SET is_rough = 1")
    rough_texts.replace(db, capture_id, Document("text/html", text="Owls", published="1995-05-05"))
    assert [(rule.name, rule.removed) for rule in rules.all_rules(project)] == [("Undated", 0), ("Old", 2)]


@pytest.mark.parametrize("seed", range(8))
def test_the_corpus_is_what_the_rules_in_force_say_whatever_the_order(project, seed):
    draw, db = random.Random(seed), project.db
    sites, groups, wanted, in_force = {}, {}, set(), {}

    def covered(page_id):
        return any(choice in (sites[page_id], groups[page_id]) for choice in in_force.values())

    for step in range(45):
        action = draw.choice(["page"] * 4 + ["site", "chosen", "undo", "label", "settings"]) if sites else "page"
        some = draw.choice(list(sites)) if sites else None
        if action == "page":
            site, twin = draw.choice(["a.test", "b.test", "c.test"]), draw.choice([None, some])
            original = twin and (pages.get(db, twin).duplicate_of or twin)
            page_id = add(project, f"{site}/{step}", copy_of=original)
            sites[page_id], groups[page_id] = site, groups.get(twin, page_id)
        elif action in ("site", "chosen"):
            by_site = action == "site"
            rules.leave_out(project, str(step), PageFilter(site=sites[some]) if by_site else PageFilter(ids=(some,)))
            in_force[str(step)] = sites[some] if by_site else groups[some]
        elif action == "undo" and in_force:
            del in_force[rules.undo_rule(project, draw.choice(list(in_force))).name]
        elif action == "label":
            labelling.label_pages(project, {some: True})
            wanted.add(groups[some])
        else:
            pages.apply_exclusions(db, project.settings())
        expected = wanted | {groups[page_id] for page_id in sites if not covered(page_id)}
        assert sorted(groups[page_id] for page_id in corpus_ids(project)) == sorted(expected), step
    removed = sum(rule.removed for rule in rules.all_rules(project))
    assert removed == pages.count(db, PageFilter(exclusion="rule")) == len(set(groups.values()) - expected)
