"""What Windows does differently. Those that can also run elsewhere do. See packaging/try-under-wine."""

import os
import subprocess
import sys
import threading

import psutil
import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.project.project import OpenProject
from tests.engine.helpers import endless, wait_until
from tests.support.projects import new_project, run

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this limit")

WINDOW = """if True:
    import pathlib, sys, time
    from seekers_gui.core.events import RunOptions
    from seekers_gui.project.collect.crawling import CrawlProcess
    from seekers_gui.project.project import OpenProject
    CrawlProcess(OpenProject(pathlib.Path(sys.argv[1])), RunOptions(max_minutes=2), lambda _: None, print)
    time.sleep(120)
"""


@windows_only
def test_a_file_that_a_scanner_has_open_for_a_moment_is_replaced(crawled):
    threading.Timer(0.5, crawled.folder.config.path.open("rb").close).start()
    crawled.change_settings({"delay": 7})
    assert crawled.settings().delay == 7


@windows_only
def test_a_file_that_excel_keeps_open_is_named_and_left_whole(crawled, tmp_path, capsys):
    out = tmp_path / "corpus.xlsx"
    out.write_text("earlier")
    with out.open("rb"):
        assert main(["export", str(crawled.path), str(out)]) == 2
    assert "no other program has it open" in capsys.readouterr().err
    assert (out.read_text(), list(tmp_path.glob("*.part"))) == ("earlier", [])


@windows_only
def test_settings_are_read_and_written_at_once(crawled):
    def write():
        for delay in range(1, 41):
            crawled.change_settings({"delay": delay})

    (writer := threading.Thread(target=write)).start()
    while writer.is_alive():
        crawled.settings()
        writer.join(0.002)
    assert crawled.settings().delay == 40


@windows_only
def test_a_path_that_leaves_no_room_for_the_projects_files_is_refused(tmp_path):
    path = tmp_path / ("x" * (240 - len(str(tmp_path))))
    with pytest.raises(UserError, match="too long for Windows"):
        new_project(path, ["http://a.localhost/"])
    assert not path.exists()


def test_a_long_path_in_several_scripts_holds_a_project(web, tmp_path, monkeypatch):
    folder = tmp_path / "Müller & Søn's 100% #1 研究 🦉"
    path = folder / ("x" * (215 - len(str(folder))))
    with new_project(path, [endless(web.site("a"))]) as project:
        run(project, 3)
    monkeypatch.chdir(folder)
    for name in ("сова.jsonl", "сова.xlsx", "сова.parquet", "сова.wacz"):
        assert main(["export", str(path), name, "--all"]) == 0
    assert main(["pack", str(path), "сова.seekers"]) == main(["unpack", "сова.seekers", "копия"]) == 0
    with OpenProject(folder / "копия") as copy:
        assert copy.counts().fetched == len((folder / "сова.jsonl").read_bytes().splitlines()) == 3


def test_a_console_that_is_not_utf8_loses_no_letter_unseen(tmp_path):
    new_project(path := tmp_path / "Owls", ["http://a.localhost/"], contact="Zoë 研").close()
    command, environment = [sys.executable, "-m", "seekers_gui", "settings", path], {"PYTHONIOENCODING": "cp850"}
    assert r"Zoë \u7814" in subprocess.check_output(command, env=os.environ | environment, encoding="cp850")


def test_a_reader_that_has_had_enough_is_no_error(tmp_path):
    new_project(path := tmp_path / "Owls", ["http://a.localhost/"]).close()
    command = [sys.executable, "-m", "seekers_gui", "settings", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_neither_the_crawl_nor_its_workers_outlive_a_killed_window(web, tmp_path):
    with new_project(tmp_path / "Owls", [endless(web.site("a"))], delay=0.05, use_embeddings=False) as project:
        with subprocess.Popen([sys.executable, "-c", WINDOW, project.path]) as window:
            wait_until(lambda: project.counts().fetched > 2)
            children = psutil.Process(window.pid).children(recursive=True)
            window.kill()
        assert len(children) >= 2
        wait_until(lambda: not any(map(is_alive, children)))
        assert not project.is_crawling()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
