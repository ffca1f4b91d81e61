"""Finds each Chrome, Edge or Chromium that the user has."""

import os
import shutil
import sys
from pathlib import Path

VARIABLE = "SEEKERS_BROWSER"

_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browsers() -> list[str]:
    """Returns their programs in the order to try. The environment may name one, and then no other is taken."""
    places = [os.environ[VARIABLE]] if os.environ.get(VARIABLE) else _usual_places()
    programs: dict[Path, str] = {}
    for program in filter(None, map(shutil.which, places)):
        programs.setdefault(Path(program).resolve(), program)
    return list(programs.values())


def can_have_sandbox() -> bool:
    """Chromium refuses to start with it as root."""
    return sys.platform != "linux" or os.geteuid() != 0


def _usual_places() -> list[str]:
    if sys.platform == "win32":
        roots = filter(None, map(os.environ.get, ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")))
        return [str(Path(root, program)) for root in roots for program in _ON_WINDOWS]
    if sys.platform == "darwin":
        roots = ("/Applications", Path("~/Applications").expanduser())
        return [f"{root}/{name}.app/Contents/MacOS/{name}" for root in roots for name in _ON_MACOS]
    return list(_COMMANDS)
