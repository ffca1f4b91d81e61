import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import PageText
from seekers_gui.cli.main import main
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.engine.learning.themes import ThemeMatcher, place
from seekers_gui.project.check import labelling, rules, sets, theme_rules
from seekers_gui.project.collect import steering
from seekers_gui.project.project import OpenProject
from seekers_gui.project.understand import themes, vocabulary
from seekers_gui.project.upkeep import erasing
from seekers_gui.store import pages
from tests.support.projects import corpus_ids, embedding_of, run
from tests.support.religion import SUBJECTS, subject_of, text_on


def subjects(project, ids):
    return Counter(subject_of(page.url) for page in pages.get_many(project.db, ids))


def theme_on(project, subject):
    [theme] = [one for one in themes.update_themes(project) if subject in subjects(project, one.page_ids)]
    return theme


def test_the_verb_gives_every_page_one_theme_straight_after_a_crawl(religion, capsys):
    assert main(["themes", str(religion.path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    urls = [url for theme in found for url in theme["urls"]]
    assert sorted(urls) == sorted(page.url for page in pages.get_many(religion.db, corpus_ids(religion)))
    assert len(found) == 3
    for theme in found:
        [subject] = set(map(subject_of, theme["urls"]))
        assert set(theme["terms"][:3]) <= set(SUBJECTS[subject].split())
        assert main(["pages", str(religion.path), "--corpus", "--theme", str(theme["id"])]) == 0
        assert set(capsys.readouterr().out.split()) == set(theme["urls"])
    assert main(["themes", str(religion.path), "--anew", "2", "--json"]) == 0
    assert [theme["id"] in (4, 5) for theme in json.loads(capsys.readouterr().out)] == [True, True]
    assert main(["themes", str(religion.path), "--leave-out", "1"]) == 2
    assert "There is no theme 1" in capsys.readouterr().err


def test_themes_stay_as_the_crawl_grows_and_a_new_one_appears(religion, religion_web):
    before = themes.update_themes(religion)
    run(religion, max_pages=20)
    religion.change_settings({"allow_patterns": ["/monks/"]})
    steering.add_seeds(religion, [religion_web["monks"]])
    run(religion, max_pages=40)
    chosen = sets.page_ids(religion, before[0].choice)
    after = {theme.id: theme for theme in themes.update_themes(religion)}
    assert set(chosen) == set(after[before[0].id].page_ids)
    for theme in before:
        assert after[theme.id].terms == theme.terms
        assert set(theme.page_ids) & corpus_ids(religion) <= set(after[theme.id].page_ids)
    assert any(len(after[theme.id].page_ids) > len(theme.page_ids) for theme in before)
    assert theme_on(religion, "monks").id == 4
    assert [len(subjects(religion, theme.page_ids)) for theme in after.values()] == [1] * 4


def test_the_themes_of_a_handful_of_pages_are_not_kept(religion):
    labelling.label_pages(religion, dict.fromkeys(sorted(corpus_ids(religion))[2:], False))
    labelling.label_pages(religion, dict.fromkeys(corpus_ids(religion), True))
    [early] = themes.update_themes(religion)
    for _ in range(2):
        labelling.undo_labels(religion)
    assert early.id not in [theme.id for theme in themes.update_themes(religion)]


def test_a_theme_that_is_left_out_stays_out_and_is_not_pursued(religion, religion_web, tmp_path):
    themes.update_themes(religion)
    fetched = {page.id for page in pages.each(religion.db, PageFilter())}
    religion.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def crawl_on(project):
        run(project, max_pages=60)
        return subjects(project, {page.id for page in pages.each(project.db, PageFilter())} - fetched)

    with OpenProject(shutil.copytree(religion.path, tmp_path / "unchanged")) as unchanged:
        [(favourite, pursued)] = crawl_on(unchanged).most_common(1)
    theme = theme_on(religion, favourite)
    rule = theme_rules.leave_out_theme(religion, theme.id)
    assert rule.removed == len(theme.page_ids)
    assert crawl_on(religion)[favourite] <= pursued / 5

    # Pages that come anyway stay out, and a subject that no theme knows does not go with them.
    steering.add_seeds(religion, [religion_web[favourite].replace("/0", "/9000"), religion_web["monks"]])
    run(religion, max_pages=10)
    out = [page.id for page in pages.each(religion.db, PageFilter(rule=rule.id))]
    assert subjects(religion, out).keys() == {favourite}
    assert len(out) > rule.pages
    assert subjects(religion, corpus_ids(religion)).keys() == SUBJECTS.keys() - {favourite}
    assert main(["datasheet", str(religion.path), str(sheet := tmp_path / "datasheet.html")]) == 0
    assert f"the theme “{theme.name}”" in sheet.read_text(encoding="utf-8")

    themes.update_themes(religion, anew=True)
    theme_rules.put_back_theme(religion, theme.id)
    back = theme_on(religion, favourite)
    assert (back.id, back.name, back.rule) == (theme.id, theme.name, None)
    assert len(back.page_ids) > len(theme.page_ids)


def test_a_label_outweighs_the_rule_and_the_last_theme_cannot_go(religion):
    first, second, last = themes.update_themes(religion)
    labelling.label_pages(religion, {first.page_ids[0]: True})
    for theme in (first, second):
        theme_rules.leave_out_theme(religion, theme.id)
    assert corpus_ids(religion) & set(first.page_ids) == {first.page_ids[0]}
    assert not themes.stored_themes(religion).behind
    with pytest.raises(UserError, match="only theme"):
        theme_rules.leave_out_theme(religion, last.id)
    with pytest.raises(UserError, match="left out already"):
        theme_rules.leave_out_theme(religion, first.id)


def test_an_erased_page_leaves_no_word_in_themes_rules_or_counts(religion, web):
    secret, family = "zqxsecret", web.site("family")
    urls = [family.page(f"/{n}", secret, f"{text_on('monks', n)} {f'{secret}, ' * 20}") for n in range(8)]
    steering.add_seeds(religion, urls)
    run(religion, max_pages=30)
    found = themes.update_themes(religion)
    [theirs] = [theme for theme in found if secret in theme.name.lower()]
    assert secret in [term.text for term in vocabulary.update_vocabulary(religion).lists["frequent words"]]
    theme_rules.leave_out_theme(religion, theirs.id)
    erasing.erase(religion, family.host, site=True)
    for file in (religion.db.path, religion.folder.saved_work):
        with closing(sqlite3.connect(file)) as connection:
            assert secret not in "".join(connection.iterdump()).lower()
    assert [rule.name for rule in rules.all_rules(religion)] == [f"Theme {theirs.id}"]
    assert {one.name for one in themes.update_themes(religion)} == {one.name for one in found if one != theirs}


@pytest.mark.parametrize("with_model", [False, True])
def test_any_number_of_pages_gets_themes(religion, tmp_path, with_model):
    featuriser = embedding_of(religion).featuriser if with_model else Featuriser(None, tmp_path)
    names = list(SUBJECTS)
    texts = (
        {at: text_on(names[at % 4], at) for at in range(80)} | {100 + at: "The same." for at in range(9)} | {200: ""}
    )
    stored = {at: featuriser.page(PageText("", "", text)) for at, text in texts.items()}

    def features(ids):
        return {at: stored[at] for at in ids}

    for ids in ([], [200], range(2), range(6), range(7), range(100, 109), [200, *range(100, 109)]):
        assert place(features, ids, {}, next_id=1).keys() == set(ids)
    members = place(features, [at for at in range(40) if at % 4 < 3], {}, next_id=1)
    assert len({(at % 4, member.theme) for at, member in members.items()}) == 3
    later = ThemeMatcher(features, members, [members[0].theme]).matches(features([*range(40, 80), 100, 200]))
    assert later.keys() == set(range(40, 80, 4))
