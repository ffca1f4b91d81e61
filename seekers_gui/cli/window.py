"""The verbs that open the window."""

import os
import sys

from seekers_gui.cli.terminal import say
from seekers_gui.cli.verbs import Options, Verbs, add_verb, user_path
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import RunOptions


def register(verbs: Verbs) -> None:
    parser = add_verb(verbs, "gui", _gui, "open the window", "Ctrl+1 to Ctrl+7 switch its views.")
    parser.add_argument("project", nargs="?", type=user_path, metavar="PROJECT", help="a project to open")
    more = "It runs in the window, or in the terminal where there is no display."
    add_verb(verbs, "demo", _demo, "crawl a made-up practice web, without a network", more)


def has_display() -> bool:
    if os.environ.get("QT_QPA_PLATFORM") in ("offscreen", "minimal"):
        return False
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _gui(options: Options) -> None:
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise UserError("There is no display to open the window on; `seekers --help` lists what works without one.")
    from seekers_gui.ui.app import run_window

    run_window(options.project)


def _demo(_: Options) -> None:
    if has_display():
        from seekers_gui.ui.app import run_window

        run_window(demo=True)
        return
    from seekers_gui.cli.crawling import crawl_with_progress
    from seekers_gui.cli.inspecting import show_best_pages
    from seekers_gui.project import demo

    say(demo.NOTICE)
    with demo.demo_project() as project:
        crawl_with_progress(project, RunOptions(max_pages=demo.PAGES))
        show_best_pages(project)
        say(f'Try: seekers export "{project.path}" corpus.jsonl')
