"""The verbs that start and stop a crawl."""

import argparse
import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seekers_gui.cli.terminal import progress_bar, say, warn
from seekers_gui.cli.verbs import Options, Verbs, add_project_verb, amount, count
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Command, Mode, Phase, Progress, RunOptions
from seekers_gui.core.settings import STRATEGIES
from seekers_gui.core.wording import counted

if TYPE_CHECKING:
    from seekers_gui.project.project import Project


def register(verbs: Verbs) -> None:
    more = "Ctrl+C stops it cleanly. These flags hold for this run; `seekers settings` changes the project."
    parser = add_project_verb(verbs, "crawl", _crawl, "start or resume the crawl", more)
    add_crawl_flags(parser)
    meaning = "go on until stopped, sharing the setting daily_budget between new pages and revisits"
    parser.add_argument("--continuous", action="store_true", help=meaning)
    for command, summary in (
        (Command.PAUSE, "pause the running crawl"),
        (Command.RESUME, "let a paused crawl go on"),
        (Command.STOP, "stop the running crawl"),
    ):
        add_project_verb(verbs, command.value, _tell, summary).set_defaults(command=command)


def add_crawl_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-pages", type=count, default=0, metavar="N", help="visit N URLs in this run, failed ones included")
    add("--max-relevant", type=count, default=0, metavar="N", help="stop when the corpus has N pages")
    add("--max-minutes", type=amount, default=0, metavar="M", help="stop after M minutes")
    add(
        "--min-yield",
        type=count,
        default=0,
        metavar="N",
        help="stop when the next 1,000 fetches should bring fewer than N relevant pages",
    )
    add(
        "--delay",
        type=amount,
        metavar="SECONDS",
        help="between requests to a host (default 1); 0 is for your own servers",
    )
    add("--strategy", choices=STRATEGIES, metavar="NAME", help=f"how URLs are ordered: {', '.join(STRATEGIES)}")
    add("--allow-private", action="store_const", const=True, help="allow private, loopback and link-local addresses")
    add("--cluster", metavar="ADDRESS", help="fetch and read on the workers of this Dask scheduler")


def run_options(options: Options, mode: Mode) -> RunOptions:
    return RunOptions(
        max_pages=options.max_pages,
        max_relevant=options.max_relevant,
        max_minutes=options.max_minutes,
        min_yield=options.min_yield,
        delay=options.delay,
        strategy=options.strategy,
        allow_private=options.allow_private,
        mode=mode,
        cluster=options.cluster,
    )


def crawl_with_progress(project: "Project", options: RunOptions) -> None:
    from seekers_gui.project import crawling, status

    warn(status.advice_for(project, allow_private=bool(options.allow_private)))
    said: set[str] = set()
    last_phase = Phase.STARTING

    def listen(now: Progress) -> None:
        nonlocal last_phase
        warn(notice for notice in now.notices if notice not in said)
        said.update(now.notices)
        if now.phase != last_phase and now.phase in (Phase.WAITING, Phase.PAUSED):
            say(now.sentence)
        last_phase = now.phase
        if now.phase == Phase.STARTING:
            report(now.sentence, 0, 0)
        elif now.phase != Phase.ENDED:
            figures = f"{now.visited:,} visited, {now.relevant:,} relevant, {now.key_queue + now.url_queue:,} queued."
            report(f"{figures} {now.sentence}", now.visited, options.max_pages)

    with _stop_on_signals() as stop, progress_bar() as report:
        last = crawling.crawl(project, options, listen, stop)
    say(last.sentence)
    totals = f"Of {counted(last.fetched, 'page')} so far, the corpus has {last.relevant:,}."
    say(f"{counted(last.visited, 'URL')} visited in this run. {totals}")
    if undecided := len(status.open_warnings(project)):
        say(f"{counted(undecided, 'warning')} about traps or sites; `seekers warnings` shows more.")


def _crawl(project: "Project", options: Options) -> None:
    crawl_with_progress(project, run_options(options, Mode.CONTINUOUS if options.continuous else Mode.CRAWL))


def _tell(project: "Project", options: Options) -> None:
    if not project.is_crawling():
        raise UserError(f"No crawl is running in {options.project}; `seekers crawl` starts one.")
    project.tell_crawl(options.command)


@contextlib.contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """A second Ctrl+C ends the process at once, which loses only what was in flight."""
    stop = threading.Event()

    def on_signal(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
