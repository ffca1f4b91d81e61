"""Where projects are safe from syncing, which can ruin a database."""

import os
import re
from pathlib import Path

# By the names that these services give their folders, such as "OneDrive - University" or "GoogleDrive-ana@uni.example".
_SERVICES = {
    "OneDrive": r"OneDrive( ?-.+)?",
    "iCloud": r"Mobile Documents|iCloud ?Drive",
    "Dropbox": r"Dropbox( \(.+\)|-.+)?|.+ Dropbox",
    "Google Drive": r"Google ?Drive(-.+)?|My Drive|Shared drives",
    "Nextcloud": r"Nextcloud(\d+|-.+)?",
}
# Left at the top of a synced folder, whatever the user has named it.
_MARKS = {"Dropbox": ".dropbox.cache", "Google Drive": ".tmp.driveupload", "Nextcloud": ".nextcloudsync.log"}


def default_place() -> Path:
    """Where new projects go. It is not in Documents, which Windows and macOS sync unless they are told otherwise."""
    return Path.home() / "Seekers"


def sync_warning(path: Path) -> str:
    """A warning if the path, which need not exist, seems to be in a synced folder."""
    if service := _service(Path(os.path.realpath(path))):
        return (
            f"This folder seems to be synced by {service}, which can damage a project that is open; "
            f"keep projects in a folder such as {default_place()}, and put packed copies in {service}."
        )
    return ""


def _service(path: Path) -> str:
    home = Path.home()
    for folder in (path, *path.parents):
        for service, names in _SERVICES.items():
            marked = service in _MARKS and os.path.lexists(folder / _MARKS[service])
            if marked or re.fullmatch(names, folder.name, re.IGNORECASE):
                return service
        # macOS syncs these two where they are, and shows that by an entry in iCloud Drive.
        in_icloud = home / "Library/Mobile Documents/com~apple~CloudDocs" / folder.name
        if folder in (home / "Documents", home / "Desktop") and os.path.lexists(in_icloud):
            return "iCloud"
    return ""
