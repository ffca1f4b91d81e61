"""An open project's part of the window."""

from typing import Any

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from seekers_gui.ui import catalogue
from seekers_gui.ui.crawl_bar import CrawlBar
from seekers_gui.ui.news import NewsBringer
from seekers_gui.ui.session import Session
from seekers_gui.ui.sidebar import Sidebar
from seekers_gui.ui.views.base import View
from seekers_gui.ui.widgets.basics import column, row


class Workbench(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.sidebar, self.bar = Sidebar(session), CrawlBar(session)
        self.news = NewsBringer(session, self)
        self._stack = QStackedWidget()
        self._views: dict[str, View] = {}
        self._splits = session.preferences.get("splits", dict[str, str]())
        main = column(self.bar, self._stack, gap=0, grow=self._stack)
        self.setLayout(row(self.sidebar, main, gap=0, grow=main))
        session.wanted.connect(self._show)

    def show_view(self, name: str) -> View:
        if name not in self._views:
            view = self._views[name] = _entry(catalogue.VIEWS, name).load()(self.session)
            for splitter in view.findChildren(QSplitter):
                splitter.restoreState(QByteArray.fromHex(self._splits.get(splitter.objectName(), "").encode()))
            self._stack.addWidget(view)
        self.sidebar.views[name].setChecked(True)
        self._stack.setCurrentWidget(self._views[name])
        self._views[name].setFocus()
        return self._views[name]

    def open_dialog(self, name: str) -> Any:
        dialog = _entry(catalogue.DIALOGS, name).load()(self.session, self)
        dialog.open()
        return dialog

    def remember_layout(self) -> None:
        named = (splitter for splitter in self.findChildren(QSplitter) if splitter.objectName())
        states = {splitter.objectName(): bytes(splitter.saveState().data()).hex() for splitter in named}
        self.session.preferences.put("splits", self._splits | states)

    def _show(self, name: str, url: str) -> None:
        if name in self.sidebar.views:
            self.show_view(name)
        elif url:
            self.open_dialog(name).propose(url)
        else:
            self.open_dialog(name)


def _entry(entries: tuple[catalogue.Entry, ...], name: str) -> catalogue.Entry:
    return next(entry for entry in entries if entry.name == name)
