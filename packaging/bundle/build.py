"""Freezes Seekers, and wraps it as this platform expects."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import icons
import licences

from seekers_gui import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD, DIST = ROOT / "build", ROOT / "dist"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder-only", action="store_true", help="stop at build/frozen/seekers")
    options = parser.parse_args()
    DIST.mkdir(exist_ok=True)
    icons.write(BUILD / "icons")
    places = ["--workpath", BUILD / "work", "--distpath", BUILD / "frozen"]
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, HERE / "seekers.spec")
    folder = BUILD / "frozen" / "seekers"
    licences.write(folder / "licences", folder / "_internal")
    if options.folder_only:
        return
    made = {"linux": for_linux, "win32": for_windows, "darwin": for_macos}[sys.platform](folder)
    for file in made:
        print(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1e6:.0f} MB")


def for_linux(folder: Path) -> list[Path]:
    import linux

    return linux.package(folder, BUILD, DIST)


def for_windows(folder: Path) -> list[Path]:
    compiler = shutil.which("makensis") or r"C:\Program Files (x86)\NSIS\makensis.exe"
    if not Path(compiler).exists():
        sys.exit("The installer is made by NSIS 3; install it, and run this again.")
    run(compiler, "-V2", "-WX", f"-DVERSION={__version__}", HERE / "seekers.nsi")
    return [DIST / f"Seekers-{__version__}-setup.exe"]


def for_macos(folder: Path) -> list[Path]:
    contents, image = BUILD / "image", DIST / f"Seekers-{__version__}-{platform.machine()}.dmg"
    shutil.rmtree(contents, ignore_errors=True)
    app = shutil.copytree(folder.with_name("Seekers.app"), contents / "Seekers.app", symlinks=True)
    shutil.copytree(folder / "licences", app / "Contents" / "Resources" / "licences")
    # Adding files breaks PyInstaller's signature, and Apple's processors run nothing without one.
    run("codesign", "--force", "--deep", "--sign", "-", app)
    (contents / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "Seekers", "-srcfolder", contents, "-format", "UDZO", "-ov", image)
    return [image]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


if __name__ == "__main__":
    main()
