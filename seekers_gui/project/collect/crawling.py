"""Running a crawl, here or in a child process, and watching it."""

import dataclasses
import json
import subprocess
import threading
import time
from collections.abc import Callable

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import (
    Command,
    HostState,
    HostStatus,
    Mode,
    Phase,
    Progress,
    QueuedUrl,
    Report,
    RunOptions,
    no_report,
)
from seekers_gui.core.status import Message
from seekers_gui.engine.starting import run_crawl
from seekers_gui.engine.workers.pool import start_child
from seekers_gui.project.project import OpenProject
from seekers_gui.store import state
from seekers_gui.store.crawl import stats

Listener = Callable[[Progress], None]


def crawl(
    project: OpenProject, options: RunOptions, listener: Listener, stop: threading.Event | None = None
) -> Progress:
    """Crawls in this process until a limit is met or `stop` is set. Returns the last progress."""
    return run_crawl(project.folder, options, listener, stop or threading.Event())


class CrawlProcess:
    """A crawl in a child process, which stops cleanly when this one ends, however it ends.

    Both callbacks come from a background thread. `on_exit` comes last, with what went wrong, or with an empty text.
    """

    def __init__(
        self, project: OpenProject, options: RunOptions, listener: Listener, on_exit: Callable[[str], None]
    ) -> None:
        project.settings().changed(options.overrides())
        if project.is_crawling():
            raise UserError(f"A crawl is already running in {project.path}; stop it first, or let it go on.")
        self._log_path = project.folder.log_path
        self._process = start_child(
            "seekers_gui.engine.crawl_main", str(project.path), json.dumps(dataclasses.asdict(options))
        )
        self.pid = self._process.pid
        self._reader = threading.Thread(target=self._read, args=(listener, on_exit), daemon=True)
        self._reader.start()

    def stop(self) -> None:
        """Asks it to stop, and returns at once."""
        assert self._process.stdin is not None
        self._process.stdin.close()

    def wait(self, seconds: float = 15.0) -> None:
        """Kills it if it has not ended by then, which costs only what was in flight."""
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._reader.join()

    def _read(self, listener: Listener, on_exit: Callable[[str], None]) -> None:
        assert self._process.stdout is not None
        problem = f"The crawl ended unexpectedly. What it had fetched is safe; {self._log_path} may say more."
        with self._process:
            # A kill can cut the last line short.
            for event in (json.loads(line) for line in self._process.stdout if line.endswith(b"\n")):
                if isinstance(event, str):
                    problem = event
                    continue
                progress = stats.progress_from(event)
                listener(progress)
                if progress.phase == Phase.ENDED:
                    problem = ""
        on_exit(problem)


def pause(project: OpenProject) -> None:
    """Pauses the crawl. Like `resume` and `stop`, it reaches the project's crawl in whichever process that runs."""
    project.tell_crawl(Command.PAUSE)


def resume(project: OpenProject) -> None:
    project.tell_crawl(Command.RESUME)


def stop(project: OpenProject) -> None:
    project.tell_crawl(Command.STOP)


def last_progress(project: OpenProject) -> Progress | None:
    """The progress that the running or the last crawl published, or None if there has been no crawl."""
    progress = stats.progress(project.db)
    if project.folder.is_waiting_for_room():
        status = Message.DISK_FAILS(problem=f"The crawl cannot write to {project.path}; free some space on its disk.")
        known = progress or Progress(Phase.PAUSED, status)
        return dataclasses.replace(known, phase=Phase.PAUSED, status=status, under_way=0, pages_a_second=0)
    if progress and progress.phase != Phase.ENDED and not project.is_crawling():
        return dataclasses.replace(progress, phase=Phase.ENDED, status=Message.CUT_OFF(), under_way=0, pages_a_second=0)
    return progress


def rest_of_run(project: OpenProject) -> RunOptions | None:
    """What is left of the limits of a crawl that was stopped or cut off. None if it had none, or met one."""
    progress, (limits, seconds) = last_progress(project), state.last_limits(project.db)
    interrupted = progress and any(message in progress.status for message in (Message.STOPPED, Message.CUT_OFF))
    if not (progress and interrupted) or limits.pop("mode", "") != Mode.CRAWL or not any(limits.values()):
        return None
    for name, used in (("max_pages", progress.visited), ("max_minutes", seconds / 60)):
        if 0 < limits[name] <= used:
            return None
        limits[name] = limits[name] and limits[name] - used
    return RunOptions(**limits)


def queue_heads(project: OpenProject) -> tuple[list[QueuedUrl], list[QueuedUrl]]:
    """The best of the KeyQueue and of the URL queue, as last published."""
    return stats.queues(project.db)


def host_queues(project: OpenProject) -> list[HostStatus]:
    """The host queues as last published, the most active first."""
    statuses, now = stats.hosts(project.db), time.time()
    return statuses if project.is_crawling() else [_as_at(status, now) for status in statuses]


def _as_at(status: HostStatus, now: float) -> HostStatus:
    if status.state in (HostState.WAITING, HostState.PARKED, HostState.CAPPED) and status.next_fetch <= now:
        return dataclasses.replace(status, state=HostState.READY if status.queued else HostState.EMPTY)
    return status


def rerank(project: OpenProject, report: Report = no_report) -> None:
    """Brings the published queues up to date while no crawl runs. A running crawl does so itself."""
    if not stats.are_queues_current(project.folder, project.settings()):
        from seekers_gui.engine.run import publish_idle

        publish_idle(project.folder, report)
