"""The Debian package and the portable archive."""

import datetime
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from icons import SIZES

from seekers_gui import __version__

HERE = Path(__file__).resolve().parent
APP = "app.seekers.Seekers"
_CONTROL = """Package: seekers
Version: {version}
Architecture: {architecture}
Maintainer: The Seekers project <seekers@localhost>
Installed-Size: {kilobytes}
Depends: {depends}
Suggests: chromium | google-chrome-stable | microsoft-edge-stable
Section: science
Priority: optional
Description: topical web crawler for researchers
 Give it a few example documents. It crawls the web for more like them,
 politely, learns from the pages that you label, and exports a corpus with
 the provenance that a paper needs.
"""
# Read at run time, so that no program names them.
_ALSO_NEEDED = ("ca-certificates", "fonts-dejavu-core")


def package(folder: Path, build: Path, dist: Path) -> list[Path]:
    share = build / "share"
    _write_desktop_files(share, build / "icons")
    return [
        _portable(folder, share, build, dist),
        *([_deb(folder, share, build, dist)] if shutil.which("dpkg") else []),
    ]


def _write_desktop_files(share: Path, icons: Path) -> None:
    shutil.rmtree(share, ignore_errors=True)
    files = {
        f"applications/{APP}.desktop": HERE / "seekers.desktop",
        f"metainfo/{APP}.metainfo.xml": HERE / "metainfo.xml",
        f"mime/packages/{APP}.xml": HERE / "mime.xml",
        f"icons/hicolor/scalable/apps/{APP}.svg": icons / "seekers.svg",
        **{f"icons/hicolor/{size}x{size}/apps/{APP}.png": icons / f"{size}.png" for size in SIZES},
    }
    for name, source in files.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, share / name)
    about = share / "metainfo" / f"{APP}.metainfo.xml"
    about.write_text(about.read_text().format(version=__version__, date=datetime.datetime.now(datetime.UTC).date()))


def _portable(folder: Path, share: Path, build: Path, dist: Path) -> Path:
    root = _fresh_copy(folder, build / "portable", f"seekers-{__version__}")
    shutil.copytree(share, root / "share")
    shutil.copy(HERE / "add-to-menu", root)
    archive = dist / f"seekers-{__version__}-linux-{platform.machine()}.tar.xz"
    _output("tar", "--owner=0", "--group=0", "-I", "xz -T0 -2", "-cf", archive, "-C", root.parent, root.name)
    return archive


def _deb(folder: Path, share: Path, build: Path, dist: Path) -> Path:
    root = build / "deb"
    _fresh_copy(folder, root, "opt/seekers")
    shutil.copytree(share, root / "usr/share")
    for place in ("usr/bin", "usr/share/doc/seekers", "DEBIAN"):
        (root / place).mkdir(parents=True)
    (root / "usr/bin/seekers").symlink_to("/opt/seekers/seekers")
    notice = "\nThe licences of the libraries that come with it are in /opt/seekers/licences.\n"
    (root / "usr/share/doc/seekers/copyright").write_text((HERE.parents[1] / "LICENSE").read_text() + notice)
    architecture = _output("dpkg", "--print-architecture").strip()
    kilobytes = _output("du", "-sk", root).split()[0]
    depends = ", ".join([*_needed_packages(folder), *_ALSO_NEEDED])
    control = _CONTROL.format(version=__version__, architecture=architecture, kilobytes=kilobytes, depends=depends)
    (root / "DEBIAN/control").write_text(control)
    _output("chmod", "-R", "u+rwX,go+rX,go-w", root)
    deb = dist / f"seekers_{__version__}_{architecture}.deb"
    _output("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, deb)
    return deb


def _needed_packages(folder: Path) -> list[str]:
    """Those with the libraries that the bundle's files name and that it does not carry."""
    binaries = [file for file in folder.rglob("*") if _is_binary(file)]
    headers = _output("objdump", "--private-headers", *binaries)
    missing = set(re.findall(r"NEEDED +(\S+)", headers)) - {file.name for file in folder.rglob("*.so*")}
    packages = set()
    for name in sorted(missing):
        owners = subprocess.run(
            ["dpkg", "--search", f"*-linux-gnu/{name}"], capture_output=True, text=True, check=False
        )
        if not owners.stdout:
            raise SystemExit(f"The bundle needs {name}. Install the package that has it, and build again.")
        packages.add(owners.stdout.partition(":")[0].removesuffix("t64"))
    glibc = max(tuple(map(int, version)) for version in re.findall(r"GLIBC_(\d+)\.(\d+)", headers))
    return [f"libc6 (>= {glibc[0]}.{glibc[1]})", *sorted(packages - {"libc6"})]


def _is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _fresh_copy(folder: Path, root: Path, place: str) -> Path:
    shutil.rmtree(root, ignore_errors=True)
    return shutil.copytree(folder, root / place, symlinks=True, copy_function=os.link)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
