"""Runs the window on Qt's and asyncio's joint event loop."""

import asyncio
import contextlib
import gc
import signal
import sys
from pathlib import Path
from types import TracebackType

import qasync
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from seekers_gui import __version__
from seekers_gui.core.memory import keep_releasing_memory
from seekers_gui.core.urls import site_of
from seekers_gui.project.project import DamagedError, OpenProject, needs_upgrade
from seekers_gui.project.publish.sharing import is_packed
from seekers_gui.project.upkeep.preferences import Preferences, log_problem
from seekers_gui.ui import catalogue
from seekers_gui.ui.jobs import collecting_on_this_thread
from seekers_gui.ui.window import MainWindow

# Each call from Qt into Python waits this long for a busy thread, and painting a table makes hundreds.
_SWITCH_SECONDS = 0.0005
_SETTLING_SECONDS = 0.5
_DESKTOP_ID = "app.seekers.Seekers"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Application(QApplication):
    """The Qt application, which also passes on the files that the system asks it to open."""

    file_opened = Signal(Path)
    """macOS hands a file that was opened in the Finder to the running app as an event, never as an argument."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def run_window(project: Path | None = None, *, demo: bool = False) -> None:
    """Shows the window, and returns when it has closed and its crawl has stopped."""
    packed = project if project and is_packed(project) else None
    opened = None
    # A damaged project is opened again below, where the window offers to repair it.
    with contextlib.suppress(DamagedError):
        opened = OpenProject(project) if project and not packed and not needs_upgrade(project) else None
    app = Application(sys.argv[:1])
    app.setApplicationName("Seekers")
    app.setDesktopFileName(_DESKTOP_ID)
    app.setApplicationVersion(__version__)
    app.setQuitOnLastWindowClosed(False)
    sys.setswitchinterval(_SWITCH_SECONDS)
    keep_releasing_memory()
    window = MainWindow(Preferences())
    app.file_opened.connect(lambda path: window.take_files([path]))
    if opened:
        window.open_project(opened)
    window.show()
    if packed:
        window.unpack(packed)
    elif project and not opened:
        window.open_path(project)
    if demo:
        window.open_demo()
    with collecting_on_this_thread(), qasync.QEventLoop(app) as loop:
        loop.run_until_complete(_run_until_closed(window))


async def _run_until_closed(window: MainWindow) -> None:
    loop, closed = asyncio.get_running_loop(), asyncio.Event()
    window.closed.connect(closed.set)
    for number in _SIGNALS:
        # Python hears a signal only when it runs, which the timer that collects garbage sees to.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(_close, window))

    def report_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        log_problem(error)
        window.toast.tell(f"Something went wrong in Seekers ({kind.__name__}: {error}). Your project is safe.", True)

    sys.excepthook = report_crash
    loop.call_later(_SETTLING_SECONDS, _warm_up, window)
    await closed.wait()
    await asyncio.to_thread(window.wait_until_safe)


def _close(window: MainWindow) -> None:
    """Closes the window after a signal, and first the dialogs that would block it.

    A second signal ends the process at once.
    """
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    for other in QApplication.topLevelWidgets():
        if other is not window:
            other.close()
    window.close()


def _warm_up(window: MainWindow) -> None:
    """Loads the views' libraries in the background, so that no view has to wait a second or two for them."""

    def load() -> None:
        from seekers_gui.project.check import learning  # noqa: F401
        from seekers_gui.project.collect import seeds  # noqa: F401
        from seekers_gui.project.understand import graph  # noqa: F401

        for view in catalogue.VIEWS:
            view.load()
        site_of("example.org")  # The first call reads the list of public suffixes.

    # What they define lasts, so later collections of garbage need not pause the window to go through it.
    window.jobs.run(window, lambda _: load(), lambda _: gc.freeze())
