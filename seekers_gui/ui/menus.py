"""The menu bar."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from seekers_gui.ui import catalogue, commands
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import literal

if TYPE_CHECKING:
    from seekers_gui.ui.window import MainWindow

_Key = QKeySequence.StandardKey
_TITLES = {"File": "&File", "Topic": "&Topic", "Crawl": "&Crawl", "Corpus": "C&orpus", "View": "&View", "Help": "&Help"}
_APPEARANCES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._menus = {name: QMenu(title, window) for name, title in _TITLES.items()}
        self._in_project: list[QAction] = []
        self.actions: dict[str, QAction] = {}
        for menu in self._menus.values():
            window.menuBar().addMenu(menu)
        self._fill_file()
        self._fill_project_menus()
        self._fill_view()
        self._add("Help", "keys", "&Keyboard shortcuts", lambda: commands.show_keys(window), "F1")
        self._add("Help", "about", "&About Seekers", lambda: commands.show_about(window))

    def update(self) -> None:
        session = self._window.session
        idle = session is not None and not session.running
        enabled = {"start": idle, "pause": session is not None and not idle, "stop": session is not None and not idle}
        for action in self._in_project:
            action.setEnabled(enabled.get(action.objectName(), session is not None))

    def _fill_file(self) -> None:
        window, menu = self._window, self._menus["File"]
        self._add("File", "new", "&New project…", window.new_project, _Key.New)
        self._add("File", "open", "&Open project…", window.browse, _Key.Open)
        self._add("File", "unpack", "Open a &packed project…", window.browse_packed)
        self.recent = QMenu("Open &recent", menu)
        self.recent.aboutToShow.connect(self._list_recent)
        menu.addMenu(self.recent)
        self._add("File", "demo", "Try the &demo", window.open_demo)
        menu.addSeparator()
        self._in_project.append(self._add("File", "close", "&Close project", window.close_project, "Ctrl+W"))
        self._add("File", "quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_project_menus(self) -> None:
        window = self._window
        for entry in (entry for entry in catalogue.DIALOGS if entry.menu):
            self._add_for_project(entry.menu, entry.name, entry.title, _showing(entry.name), entry.keys)
            if entry.name == "start":
                self._add_for_project("Crawl", "pause", "Pa&use or resume", commands.toggle_pause, "Ctrl+P")
                self._add_for_project("Crawl", "stop", "Sto&p", Session.stop, "Ctrl+.")
                self._menus["Crawl"].addSeparator()
        self._menus["Topic"].addSeparator()
        for name, title, command in (
            ("import-labels", "&Import labels…", commands.import_labels),
            ("save-topic", "&Save the topic…", commands.save_topic),
        ):
            self._add_for_project("Topic", name, title, functools.partial(command, window))
        self._add_for_project("Topic", "undo", "&Undo the last labels", commands.undo_labels, "Ctrl+Z")

    def _fill_view(self) -> None:
        for number, entry in enumerate(catalogue.VIEWS, 1):
            self._add_for_project("View", entry.name, entry.title, _showing(entry.name), f"Ctrl+{number}")
        self._menus["View"].addSeparator()
        self._menus["Appearance"] = QMenu("&Appearance", self._window)
        self._menus["View"].addMenu(self._menus["Appearance"])
        group = QActionGroup(self._window)
        for wish, title in _APPEARANCES.items():
            action = self._add("Appearance", wish, title, functools.partial(self._window.choose_appearance, wish))
            action.setCheckable(True)
            action.setChecked(wish == self._window.preferences.get("appearance", "system"))
            group.addAction(action)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.recent_projects():
            self.recent.addAction(literal(str(path)), functools.partial(self._window.open_path, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _add_for_project(
        self, menu: str, name: str, title: str, act: Callable[[Session], object], keys: str = ""
    ) -> None:
        window = self._window
        self._in_project.append(self._add(menu, name, title, lambda: window.session and act(window.session), keys))

    def _add(self, menu: str, name: str, title: str, act: Callable[[], object], keys: str | _Key = "") -> QAction:
        action = self.actions[name] = QAction(title, self._window)
        action.setObjectName(name)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        self._menus[menu].addAction(action)
        return action


def _showing(name: str) -> Callable[[Session], None]:
    return lambda session: session.show(name)
