from PySide6.QtCore import QPoint, Qt

from seekers_gui.project.project import OpenProject
from seekers_gui.project.understand import themes
from seekers_gui.store import database, pages
from tests.support.projects import corpus_ids

Key = Qt.Key


def opened(window, path, settled):
    """The view, and the sets that it asks Pages to show."""
    session, asked = window.open_project(OpenProject(path)), []
    session.pages_wanted.connect(asked.append)
    view = window.workbench.show_view("corpus")
    settled()
    return view, asked


def test_bars_words_and_themes_open_their_pages_and_a_theme_is_left_out(religion, window, qtbot, until, settled):
    view, asked = opened(window, religion.path, settled)
    table, size = view.themes.list.table, len(corpus_ids(religion))
    assert view.cards.pages.text() == f"{size} pages"

    def pages_shown(act):
        window.workbench.show_view("corpus")
        asked.clear()
        act()
        until(lambda: asked)
        assert window.workbench.sidebar.views["pages"].isChecked()
        return pages.count(religion.db, asked[0])

    def second_year():
        qtbot.keyClick(view.cards.timeline, Key.Key_Right)
        qtbot.keyClick(view.cards.timeline, Key.Key_Return)

    def look_up():
        qtbot.keyClicks(view.words.search, "syllog*\r")
        view.concordance.pages.click()

    assert pages_shown(lambda: qtbot.mouseClick(view.cards.sites, Qt.MouseButton.LeftButton, pos=QPoint(9, 9))) == size
    assert pages_shown(second_year) == view.cards.timeline.entries[1][1]
    assert view.cards.undated.text() == f"{pages_shown(view.cards.undated.click)} without a date"
    theme = table.rows[0]
    assert pages_shown(view.theme.pages.click) == len(theme.page_ids)
    view.words.list.table.selectRow(0)
    assert (
        pages_shown(lambda: qtbot.keyClick(view.words.list.table, Key.Key_Return))
        == view.words.list.table.rows[0].pages
    )
    assert 0 < pages_shown(look_up) < size
    assert {line.match for line in view.concordance.list.table.rows} == {"syllogism"}

    window.workbench.show_view("corpus")
    view.concordance.grab()
    table.selectRow(0)
    view.theme.leave_out.click()
    until(view.theme.put_back.isVisible)
    until(lambda: view.cards.pages.text() == f"{size - len(theme.page_ids)} pages")
    view.theme.put_back.click()
    until(lambda: view.theme.leave_out.isVisible() and view.cards.pages.text() == f"{size} pages")
    view.themes.fewer.trigger()
    until(lambda: len(table.rows) == 2)


def test_a_read_only_project_is_shown_whole(religion, window, monkeypatch, settled):
    religion.close()
    before, connect = religion.db.path.read_bytes(), database.connect
    monkeypatch.setattr(database, "connect", lambda path, how: connect(path / "no" if how == "mode=rw" else path, how))
    view, asked = opened(window, religion.path, settled)
    window.workbench.show_view("overview")
    window.workbench.show_view("corpus")
    settled()
    assert themes.stored_themes(view.project).themes == []
    assert len(view.themes.list.table.rows) == 3
    assert view.words.list.table.rows
    view.theme.pages.click()
    assert pages.count(view.project.db, asked[0]) == len(view.themes.list.table.rows[0].page_ids)
    assert religion.db.path.read_bytes() == before
