"""Which page stands for a group of duplicates."""

import itertools
import random

import pytest

from seekers_gui.project.check import labelling
from seekers_gui.store import fingerprints, pages
from seekers_gui.store.crawl import urls
from tests.support.projects import new_project

CANONICAL = "https://a.test/2024/05/owls-at-night?v=2"
# From the best to the worst: address, flag, and whether it names the canonical one.
COPIES = [
    (CANONICAL, "", False),
    ("https://a.test/owls", "", False),
    ("http://a.test/owls", "", False),
    ("https://a.test/en/news/owls", "", False),
    ("https://a.test/de/news/owls", "", False),
    ("https://a.test/raw/owls", "", False),
    ("https://a.test/?p=7", "", False),
    ("https://a.test/o", "", True),
    ("https://a.test/tag/owls/", "listing", False),
    ("https://a.test/n", "noindex", False),
]


def add(project, url, flag, canonical_id):
    db = project.db
    url_id = known.id if (known := urls.find(db, url)) else urls.add(db, url, "page", 1, None)
    read = ("Owls", "text/html", "en", "", "", flag, "", 500)
    pages.add(db, pages.NewPage(url_id, url_id, url_id, 0, "a.test", *read, 1, 1, canonical_id), project.settings())
    return url_id


def originals(project):
    db = project.db
    assert not db.value("SELECT count(*) FROM pages p JOIN pages o ON o.id = p.duplicate_of WHERE o.duplicate_of")
    return db.column("SELECT url FROM pages JOIN urls USING (id) WHERE duplicate_of IS NULL")


@pytest.mark.parametrize("seed", range(12))
def test_the_best_copy_stands_whatever_the_order_and_whatever_changes(tmp_path, seed):
    draw, ids = random.Random(seed), {}
    with new_project(tmp_path / "owls", []) as project:
        db = project.db
        canonical_id = urls.add(db, CANONICAL, "page", 1, None)
        for url, flag, names in draw.sample(COPIES, len(COPIES)):
            before = db.column("SELECT id FROM pages WHERE duplicate_of IS NULL")
            ids[url] = add(project, url, flag, canonical_id if names else None)
            if before and (draw.random() < 0.6 or len(ids) == len(COPIES)):
                fingerprints.merge(db, ids[url], draw.sample(before, len(before)))
        assert originals(project) == [CANONICAL]

        chosen = draw.choice(list(ids))
        labelling.label_pages(project, {ids[chosen]: True})
        assert originals(project) == [chosen]
        labelling.undo_labels(project)
        assert originals(project) == [CANONICAL]

        # As when it is read again, and then as when it changes in a refresh.
        add(project, CANONICAL, "noindex", None)
        assert originals(project) == [COPIES[1][0]]
        add(project, CANONICAL, "", None)
        for (leaving, _, _), (following, _, _) in itertools.pairwise(COPIES[:-2]):
            fingerprints.withdraw(db, ids[leaving])
            db.execute("DELETE FROM pages WHERE id = ?", (ids[leaving],))
            assert originals(project) == [following]

        add(project, COPIES[-3][0], "soft-404", None)
        for keep, best in ((True, COPIES[-2][0]), (False, COPIES[-1][0])):
            project.change_settings({"keep_listings": keep})
            assert originals(project) == [best]
