"""Whole crawls of manuals and code browsers, which show one page in many ways."""

import pytest

from seekers_gui.core.states import WarningState
from seekers_gui.project.collect import steering
from tests.engine.helpers import fetched, hub, page_paths
from tests.support.projects import run
from tests.support.prose import prose
from tests.support.web import html

COMMIT = "1f" * 20


def standing(project):
    return {url for url, page in fetched(project).items() if not (page.excluded or page.duplicate_of)}


def test_a_file_at_a_commit_is_held_and_its_current_version_is_fetched(site, project_on):
    old = site.page(f"/notes/tree/owls?id={COMMIT}", "Owls", prose("old"))
    site.page("/notes/tree/owls", "Owls", prose("new"))
    project = project_on(hub(site, [old, f"/notes/commit/?id={COMMIT}"]))
    run(project)
    assert page_paths(site) == ["/", "/notes/tree/owls"]
    (warning,) = steering.all_warnings(project)
    steering.decide_warning(project, warning.id, WarningState.RELEASED)
    run(project)
    assert old in standing(project)


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_version_in_its_own_language_stands_for_a_manuals_page(site, project_on, order):
    def page(path, text):
        markup = html("Owls", text).replace("<html>", '<html lang="sco">')
        return site.route(path, markup)

    core = prose("owls", 200)
    current = page("/docs/stable/owls", f"{core}\n\n{prose('new', 40)}")
    variants = [page(f"/docs/{version}/owls", f"{core}\n\n{prose(version, 40)}") for version in ("1.9", "2.0")]
    variants.append(page("/docs/de/stable/owls", f"{core}\n\n{prose('new', 40)}\n\n{prose('notice', 20)}"))
    others = [page("/docs/fr/stable/owls", prose("hiboux", 200)), page("/docs/1.9/gone", prose("gone"))]
    project = project_on(*[current, *variants, *others][::order], connections=1)
    run(project)
    assert standing(project) == {current, *others}
    assert {fetched(project)[url].duplicate_of for url in variants} == {fetched(project)[current].id}
