import pytest

from seekers_gui.core import variants

SITE, COMMIT = "https://code.example", "1f" * 20


@pytest.mark.parametrize(
    ("path", "current"),
    [
        (f"/notes/tree/owls.txt?id={COMMIT}", "/notes/tree/owls.txt"),
        (f"/?p=notes;a=blob;f=owls.txt;h={COMMIT};hb={COMMIT}", "/?p=notes;a=blob;f=owls.txt"),
        ("/?p=notes;a=tree;f=owls;hb=HEAD", "/?p=notes;a=tree;f=owls"),
        (f"/ann/notes/blob/{COMMIT}/owls.txt", "/ann/notes/blob/HEAD/owls.txt"),
        ("/index.php?title=Owl&diff=prev&oldid=7", "/index.php?title=Owl"),
        (f"/ann/notes/commit/{COMMIT}.patch", None),
        ("/doku.php?id=owls&rev=1600000000&do=diff", None),
        ("/docs/_sources/owls.rst.txt", None),
    ],
)
def test_an_old_version_is_known_on_sight_and_names_the_current_one(path, current):
    assert variants.is_variant_on_sight(SITE + path)
    assert variants.current_version(SITE + path) == SITE + (current or path)


@pytest.mark.parametrize(
    "path", [f"/paper/{COMMIT}", f"/report.pdf?token={COMMIT}", "/history/owls", "/review?rev=3", "/walks?diff=easy"]
)
def test_an_address_that_only_resembles_one_is_left_alone(path):
    assert not variants.is_variant_on_sight(SITE + path)
    assert variants.current_version(SITE + path) == SITE + path


def test_a_manuals_versions_are_ranked():
    folders = ("dev/", "v1/", "1.9/", "1.10/", "2.x/", "latest/", "stable/", "")
    editions = [variants.edition_of(f"{SITE}/docs/pt-BR/{folder}owls.html") for folder in folders]
    assert {(one.page, one.language) for one in editions} == {(f"{SITE}/docs/owls.html", "pt")}
    releases = [one.release for one in editions]
    assert releases == sorted(set(releases))
    assert variants.edition_of(f"{SITE}/releases/1.9/").page == f"{SITE}/releases/1.9/"
