import contextlib
import json
import random
import sqlite3
import zipfile

import pytest

from seekers_gui import open_project
from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import Settings
from seekers_gui.project.project import OpenProject
from seekers_gui.project.publish import sharing
from tests.engine.helpers import crawling, endless, wait_until
from tests.support.projects import QUICK, new_project, run


@pytest.fixture
def packed(tmp_path):
    with new_project(tmp_path / "owls", ["http://owls.localhost/"]) as project:
        sharing.pack(project, tmp_path / "owls.seekers")
    return tmp_path / "owls.seekers"


def repack(packed, changed):
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in changed(members).items():
            archive.writestr(name, data)


def test_a_colleague_gets_the_same_corpus(crawled, tmp_path):
    corpus = list(open_project(crawled.path).pages())
    assert main(["pack", str(crawled.path), str(tmp_path / "bees.seekers")]) == 0
    assert main(["unpack", str(tmp_path / "bees.seekers"), str(tmp_path / "copy")]) == 0
    assert list(open_project(tmp_path / "copy").pages()) == corpus != []
    with OpenProject(tmp_path / "copy") as copy:
        assert copy.counts() == crawled.counts()
        assert copy.db.value("PRAGMA journal_mode") == "wal"


def test_settings_that_steer_requests_wait_for_consent(web, tmp_path, capsys):
    site = web.site("birds")
    theirs = {"proxy": "http://ada:s3cret@127.0.0.1:9", "cluster": "tcp://127.0.0.1:9", "max_depth": 4}
    with new_project(tmp_path / "owls", [endless(site)], **theirs) as project:
        sharing.pack(project, tmp_path / "owls.seekers")
    with zipfile.ZipFile(tmp_path / "owls.seekers") as archive:
        assert not any(b"s3cret" in archive.read(name) for name in archive.namelist())
    main(["unpack", str(tmp_path / "owls.seekers"), str(tmp_path / "copy")])
    assert "allow_private, delay, proxy" in capsys.readouterr().err
    with OpenProject(tmp_path / "copy") as copy:
        assert copy.settings() == Settings(use_embeddings=QUICK.use_embeddings, use_transformer=False, max_depth=4)
        assert sharing.withheld(copy)["proxy"] == "http://127.0.0.1:9"
        run(copy, max_pages=1)
        assert not site.requests
        assert main(["consent", str(copy.path), "--accept", "contact"]) == 2
        assert main(["consent", str(copy.path), "--accept", "allow_private", "delay"]) == 0
        assert copy.settings() == Settings(
            use_embeddings=QUICK.use_embeddings, use_transformer=False, max_depth=4, allow_private=True, delay=0
        )
        assert not sharing.withheld(copy)
        assert run(copy, max_pages=1).fetched == 1


def test_a_project_is_packed_while_it_crawls(web, tmp_path):
    with new_project(tmp_path / "owls", [endless(web.site("birds"))]) as project, crawling(project) as told:
        wait_until(lambda: told[-1].fetched > 5)
        sharing.pack(project, tmp_path / "owls.seekers")
    sharing.unpack(tmp_path / "owls.seekers", tmp_path / "copy")
    with OpenProject(tmp_path / "copy") as copy:
        assert copy.counts().fetched > 5
        assert not copy.is_crawling()


def test_other_members_are_not_written(packed, tmp_path):
    repack(packed, lambda members: members | {"../outside.txt": b"x", "sitecustomize.py": b"x"})
    before = set(tmp_path.rglob("*"))
    sharing.unpack(packed, tmp_path / "new" / "copy")
    written = {path.name for path in set(tmp_path.rglob("*")) - before} - {".locks", "making", ".backup"}
    assert written == {"new", "copy", "project.json", "crawl.sqlite"}


def test_a_database_with_a_trigger_of_its_own_is_refused(packed, tmp_path):
    def with_trigger(members):
        (tmp_path / "altered").write_bytes(members["crawl.sqlite"])
        with contextlib.closing(sqlite3.connect(tmp_path / "altered")) as db:
            db.execute("CREATE TRIGGER extra AFTER INSERT ON annotations BEGIN DELETE FROM pages; END")
        return members | {"crawl.sqlite": (tmp_path / "altered").read_bytes()}

    repack(packed, with_trigger)
    with pytest.raises(UserError, match="altered"):
        sharing.unpack(packed, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_newer_format_is_named(packed, tmp_path):
    repack(packed, lambda members: members | {"project.json": json.dumps({"project": {"1": {"format": 99}}})})
    with pytest.raises(UserError, match="newer Seekers"):
        sharing.unpack(packed, tmp_path / "copy")


def test_a_damaged_file_gives_a_sentence_and_leaves_nothing(packed, tmp_path):
    whole, draw, refused = packed.read_bytes(), random.Random(0), 0
    for number in range(60):
        at = draw.choice([draw.randrange(len(whole)), draw.randrange(60), len(whole) - draw.randrange(1, 160)])
        packed.write_bytes(whole[:at] + draw.randbytes(3) + whole[at + 3 :] * (number % 5 > 0))
        try:
            sharing.unpack(packed, tmp_path / str(number))
        except UserError:
            refused += 1
            assert not (tmp_path / str(number)).exists()
    assert refused > 30


def test_a_folder_in_use_is_left_alone(packed, tmp_path):
    with pytest.raises(UserError, match="already holds a project"):
        sharing.unpack(packed, tmp_path / "owls")
    with pytest.raises(UserError, match="seekers unpack"):
        OpenProject(packed)
    with OpenProject(tmp_path / "owls") as project, pytest.raises(UserError, match=r"ends in \.seekers"):
        sharing.pack(project, project.db.path)
