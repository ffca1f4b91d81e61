"""Sets Seekers up in the checkout's .venv, where that is not done yet, and then runs it or its tests.

python3 packaging/bootstrap.py demo [OPTIONS]    crawl the practice web
python3 packaging/bootstrap.py test [OPTIONS]    run the tests; the options go to pytest
python3 packaging/bootstrap.py setup             only set up
python3 packaging/bootstrap.py lock [OPTIONS]    rewrite the lock file from pyproject.toml; the options go to uv
"""

# So that an old Python gets as far as being told that it is too old.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 13)
# The locked libraries have wheels for these systems and processors, from this version of glibc or macOS on.
OLDEST_SYSTEMS = {
    ("linux", "x86_64"): (2, 34),
    ("linux", "aarch64"): (2, 39),
    ("darwin", "arm64"): (14,),
    ("win32", "AMD64"): (),
}
SUPPORTED = (
    "Seekers needs Python 3.11 to 3.13, on Windows with an Intel or AMD processor, on macOS 14 or later with Apple "
    "silicon, or on Linux with glibc 2.34 or later (2.39 on Arm)."
)
ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "packaging" / "requirements.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = ENVIRONMENT / "seekers-setup.txt"

# What Qt loads on Linux, and the Debian package of each.
QT_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# Playwright's driver loads it, and the browser's own package does not bring it.
DRIVER_LIBRARIES = {"libatomic.so.1": "libatomic1"}
BROWSERS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")


class SetupError(Exception):
    """Says what the user can do about it."""


def main(arguments: list[str]) -> int:
    action, *options = arguments or [""]
    if action not in ("demo", "test", "setup", "lock"):
        say(__doc__)
        return 0 if action in ("-h", "--help") else 2
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(f"This is Python {platform.python_version()}. {SUPPORTED}")
    if action == "lock":
        write_lock(options)
        return 0
    provide_system_packages(for_tests=action == "test")
    if action == "test":
        provide_browser()
    provide_environment()
    if action == "demo":
        return hand_over([PROGRAMS / "seekers", "demo", *options], Path.cwd())
    if action == "test":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        # The tests start hundreds of processes, and each would compile the source again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        return hand_over([PYTHON, "-m", "pytest", "-n", "3", "--dist", "worksteal", *options], ROOT)
    say(f"Seekers is set up. Start it with {PROGRAMS / 'seekers'}")
    return 0


def provide_system_packages(*, for_tests: bool) -> None:
    """Asks for all at once. What is missing but not needed now is only mentioned."""
    if sys.platform != "linux":
        return
    for_qt, for_window, for_driver = (
        [package for name, package in libraries.items() if not loads(name)]
        for libraries in (QT_LIBRARIES, WINDOW_LIBRARIES, DRIVER_LIBRARIES)
    )
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        for_qt.append("fonts-dejavu-core")
    # Debian and Ubuntu ship Python without the means to make an environment.
    lacks_venv = importlib.util.find_spec("ensurepip") is None and not succeeds([PYTHON, "-c", "import pip"])
    missing = ["python{}.{}-venv".format(*sys.version_info)] * lacks_venv + for_qt + for_window + for_driver
    if not missing or install_packages(missing):
        return
    names = " ".join(missing)
    if not shutil.which("apt-get"):
        say(f"If Seekers does not start, install your system's equivalents of these Debian packages: {names}")
        return
    line = f"\n\n    sudo apt-get update && sudo apt-get install {names}\n"
    if lacks_venv or (for_tests and for_qt + for_driver) or (has_display() and for_qt + for_window):
        raise SetupError(f"Some system packages are missing. Run this, and then try again:{line}")
    say(f"Before you open the window or crawl pages that need JavaScript, run this:{line}")


def provide_browser() -> None:
    """Only the tests need one for certain."""
    if sys.platform == "linux" and not any(map(shutil.which, BROWSERS)) and not install_packages(["chromium"]):
        say("The tests of pages that need JavaScript are skipped unless Chrome, Edge or Chromium is installed.")


def provide_environment() -> None:
    inputs = (os.fsencode(ROOT), LOCK.read_bytes(), (ROOT / "pyproject.toml").read_bytes())
    state = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    if not succeeds([PYTHON, "-c", f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"]):
        create_environment()
    elif STAMP.exists() and STAMP.read_text() == state:
        return
    if not succeeds([PYTHON, "-c", "import pip"]):
        run([PYTHON, "-m", "ensurepip"], "pip could not be put into .venv. Delete that folder and try again.")
    say("Installing Seekers and its libraries into .venv. The first time, this takes a few minutes.")
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    install = [*pip, "install", "--quiet", "--no-deps"]
    run([*install, "--require-hashes", "-r", LOCK], f"The libraries could not be installed. {likely_obstacle()}")
    run([*install, "--no-build-isolation", "--editable", ROOT], "Seekers itself could not be installed.")
    if not succeeds([*pip, "check"]):
        run([*pip, "check"], "The lock file does not fit pyproject.toml. Run: python3 packaging/bootstrap.py lock")
    STAMP.write_text(state)


def likely_obstacle() -> str:
    """The set-up is tried on any system, since it works on some that are not supported."""
    release = platform.mac_ver()[0] or platform.libc_ver()[1]
    if is_supported(sys.version_info[:2], sys.platform, platform.machine(), release):
        return "Is the network up?"
    return f"This is Python {platform.python_version()} on {platform.platform()}. {SUPPORTED}"


def is_supported(python: tuple[int, int], system: str, processor: str, release: str) -> bool:
    oldest = OLDEST_SYSTEMS.get((system, processor))
    version = tuple(int(part) for part in release.split(".") if part.isdecimal())
    return OLDEST_PYTHON <= python <= NEWEST_PYTHON and oldest is not None and version >= oldest


def create_environment() -> None:
    if ENVIRONMENT.exists() and not (ENVIRONMENT / "pyvenv.cfg").exists():
        raise SetupError(f"{ENVIRONMENT} is not a Python environment. Move it away and try again.")
    run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], f"{ENVIRONMENT} could not be created.")


def write_lock(options: list[str]) -> None:
    """Pins stay as they are unless pyproject.toml or `--upgrade` asks otherwise. No index is named in the file."""
    if not shutil.which("uv"):
        raise SetupError("Locking needs uv. Install it with: python3 -m pip install uv")
    wanted = ["pyproject.toml", "--all-extras", "--group", "dev", "--universal", "--python-version", "3.11"]
    form = ["--generate-hashes", "--no-annotate", "--custom-compile-command", "python3 packaging/bootstrap.py lock"]
    run(["uv", "pip", "compile", "--quiet", *wanted, *form, "-o", LOCK, *options], "The lock file was not written.")


def install_packages(packages: list[str]) -> bool:
    """Installs Debian packages, but only where that takes no password."""
    if not shutil.which("apt-get"):
        return False
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not succeeds([*as_root, "true"]):
        return False
    say(f"Installing system packages: {' '.join(packages)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120"]
    succeeds([*apt, "update"])  # One unreachable source need not stop the rest.
    return succeeds([*apt, "install", "-y", "--no-install-recommends", *packages])


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def succeeds(command: Sequence[str | Path]) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def run(command: list[str | Path], failure: str) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        raise SetupError(failure)


def hand_over(command: list[str | Path], folder: Path) -> int:
    """Ctrl+C and other signals are then the program's own to handle."""
    os.chdir(folder)
    if os.name != "nt":
        os.execv(command[0], tuple(command))
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.run(command).returncode


def say(message: str | None) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command again to go on.")
