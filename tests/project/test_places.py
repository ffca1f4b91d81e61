from pathlib import Path

import pytest

from seekers_gui.project.upkeep.places import default_place, sync_warning


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("OneDrive - University of Bath/Documents", "OneDrive"),
        ("Library/CloudStorage/OneDrive-Personal", "OneDrive"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud"),
        ("Dropbox (Lab)", "Dropbox"),
        ("Library/CloudStorage/GoogleDrive-ana@uni.example/Meine Ablage", "Google Drive"),
        ("Nextcloud2", "Nextcloud"),
    ],
)
def test_synced_folders_are_known_by_name(tmp_path, folder, service):
    assert f"synced by {service}," in sync_warning(tmp_path / folder / "Owls")


def test_others_are_known_by_what_the_service_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert not any(sync_warning(tmp_path / name / "Owls") for name in ("Documents", "Work", "Dropbox users"))
    (tmp_path / "Library/Mobile Documents/com~apple~CloudDocs/Documents").mkdir(parents=True)
    (tmp_path / "Work/.dropbox.cache").mkdir(parents=True)
    assert "iCloud" in sync_warning(tmp_path / "Documents/Owls")
    assert "Dropbox" in sync_warning(tmp_path / "Work/Owls")
    assert not sync_warning(default_place())
