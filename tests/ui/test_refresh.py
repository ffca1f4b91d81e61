import pytest

from seekers_gui.core.events import Mode
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.project import OpenProject
from seekers_gui.ui.widgets.preview import PagePreview
from tests.engine.helpers import fetched
from tests.support.projects import new_project, run
from tests.support.prose import about_owls
from tests.support.web import Reply


@pytest.fixture
def owls(web, tmp_path, window):
    site = web.site("birds")
    urls = [site.page(f"/{name}", name, about_owls(name)) for name in ("edited", "removed", "same")]
    with new_project(tmp_path / "owls", urls) as project:
        run(project)
        label_pages(project, {page.id: True for page in fetched(project).values()})
    window.open_project(OpenProject(project.path))
    return site, window.workbench


def test_from_the_button_to_the_differences(owls, until, settled, qtbot):
    site, bench = owls
    site.page("/edited", "edited", f"{about_owls('edited')} A <b>new</b> sentence.")
    site.route("/removed", Reply(status=410))
    told = []
    bench.session.told.connect(lambda text, _: told.append(text))
    until(bench.bar.refresh.isVisible)
    dialog = bench.open_dialog("refresh")
    dialog.modes[Mode.REFRESH_ALL].click()
    dialog.start.click()
    until(lambda: any("1 changed, 1 gone" in text for text in told))
    assert bench.tray.isVisible()

    changes = bench.open_dialog("changes")
    until(lambda: changes.table.rows)
    assert {change.title: change.kind for change in changes.table.rows} == {"edited": "changed", "removed": "gone"}
    at, edited = next((at, change) for at, change in enumerate(changes.table.rows) if change.kind == "changed")
    changes.table.selectRow(at)
    until(lambda: "A <b>new</b> sentence." in changes.versions.text.toPlainText())
    changes.versions.show_version(0)
    until(lambda: "sentence" not in changes.versions.text.toPlainText())
    changes.reject()
    settled()
    again = bench.open_dialog("changes")
    settled()
    assert not again.table.rows
    again.seen_too.click()
    until(lambda: len(again.table.rows) == 2)
    again.reject()

    preview = PagePreview(bench.session)
    qtbot.addWidget(preview)
    preview.show_page(edited.page_id)
    until(lambda: preview.versions.text() == "2 versions…")
    versions = bench.open_dialog("versions")
    versions.propose(edited.url)
    until(lambda: versions.versions.choice.count() == 2)


def test_watching_and_unwatching(owls, until, settled):
    site, bench = owls
    dialog = bench.open_dialog("subscriptions")
    settled()
    dialog.target.setText(site.url("/never-fetched"))
    dialog.add.click()
    until(lambda: "not a fetched page" in dialog.mistake("target"))
    dialog.kind.setCurrentIndex(1)
    dialog.add.click()
    until(lambda: [(one.kind, one.target) for one in dialog.table.rows] == [("site", site.host)])
    dialog.table.selectRow(0)
    dialog.remove.click()
    until(lambda: not dialog.table.rows)
