from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.upkeep.preferences import Preferences


def test_recent_projects_are_the_latest_that_still_exist(tmp_path):
    preferences = Preferences(tmp_path / "new" / "preferences.json")
    for name in ("a", "b", "gone", "a"):
        (tmp_path / name).mkdir(exist_ok=True)
        preferences.note_project(tmp_path / name)
    (tmp_path / "gone").rmdir()
    assert preferences.recent_projects() == [tmp_path / "a", tmp_path / "b"]


def test_a_damaged_file_is_started_anew(tmp_path):
    (tmp_path / "preferences.json").write_text("{half")
    preferences = Preferences(tmp_path / "preferences.json")
    assert preferences.filters() == {}
    preferences.save_filter("kept", PageFilter(corpus=True))
    preferences.save_filter("forgotten", PageFilter())
    preferences.save_filter("forgotten", None)
    preferences.put("contact", 5)
    assert preferences.filters() == {"kept": PageFilter(corpus=True)}
    assert preferences.get("contact", "") == ""
