"""The command line, as a user types it."""

import json
import subprocess
import sys

import pytest

from seekers_gui.cli.main import build_parser, main
from seekers_gui.store.config import Config
from tests.engine.helpers import crawling, endless, fetched, hub, wait_until
from tests.support.folders import move_user_folders
from tests.support.projects import OWLS, new_project
from tests.support.prose import about_owls, prose
from tests.support.web import unused_port


@pytest.fixture
def seekers(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder with no model and no hub, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    move_user_folders(monkeypatch, tmp_path / "cache")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unused_port()}")
    (tmp_path / "examples").mkdir()
    for number, text in enumerate(OWLS):
        (tmp_path / "examples" / f"{number}.txt").write_text(text)

    def run(*arguments, code=0):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert status == code, printed.err
        return printed

    return run


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_from_examples_to_a_corpus(seekers, web, tmp_path):
    site = web.site("birds")
    owls = [site.page(f"/owl{number}", "Owls", about_owls(number)) for number in range(6)]
    others = [site.page(f"/other{number}", "Other\x1b[2J", prose(number)) for number in range(12)]
    (tmp_path / "seeds.txt").write_text(f"{hub(site, owls + others)}\n")
    made = seekers("new", "p", "--examples", "examples", "--seeds", "seeds.txt", "--keywords", "barn owl")
    assert not made.out
    assert all(words in made.err for words in ("private address", "no contact", "barn owl"))
    assert [one["text"] for one in json.loads(seekers("examples", "p", "--json").out)] == list(OWLS)

    assert "words alone" in seekers("crawl", "p", "--max-pages", 19, "--delay", 0, "--allow-private").err
    status = json.loads(seekers("status", "p", "--json").out)
    assert (status["fetched"], status["embedding_model"], status["crawling"]) == (19, None, False)
    assert json.loads(seekers("settings", "p", "--json").out)["delay"] == 1

    suggested = seekers("suggest", "p", "-n", 5).out.split()
    assert len(set(suggested)) == 5
    table = "".join(f"{url},{'relevant' if url in owls else 'irrelevant'}\n" for url in suggested)
    (tmp_path / "labels.csv").write_text(f"url,label\n{table}")
    seekers("label", "p", "--file", "labels.csv")
    assert not set(seekers("suggest", "p", "-n", 100).out.split()) & set(suggested)

    seekers("label", "p", "--relevant", others[0], "--irrelevant", owls[0])
    seekers("export", "p", "corpus.jsonl")
    corpus = {row["url"] for row in rows(tmp_path / "corpus.jsonl")}
    assert others[0] in corpus
    assert owls[0] not in corpus
    assert len(corpus & set(owls)) >= 3
    assert "labelled irrelevant" in seekers("why", "p", owls[0]).out
    seekers("label", "p", "--undo")
    seekers("export", "p", "all.jsonl", "--all")
    everything = rows(tmp_path / "all.jsonl")
    assert len(everything) == 19
    assert {"url", "title", "text", "score", "relevant", "duplicate_of"} <= set(everything[0])

    seekers("topic", "p", "--keywords", "owlet", "--remove-terms", "barn owl", "--save", "owls.json")
    assert "owlet" in seekers("new", "second", "--topic", "owls.json").err
    assert sum(entry["from_label"] for entry in json.loads((tmp_path / "owls.json").read_text())["examples"]) == 5


def test_examples_may_be_urls(seekers, web):
    site = web.site("birds")
    made = seekers("new", "p", "--examples", site.page("/", "Owls", OWLS[0]), site.url("/missing"))
    assert "/missing" in made.err
    assert "no seeds" in made.err
    assert [one["source"] for one in json.loads(seekers("examples", "p", "--json").out)] == [site.url("/")]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--examples"),
        (("--examples", "missing.txt"), "missing.txt"),
        (("--examples", "~$paper.docx"), "~$paper.docx"),
        (("--examples", "examples", "--seeds", "~$seeds.xlsx"), "~$seeds.xlsx"),
        (("--examples", "empty.txt"), "empty.txt"),
        (("--examples", "examples", "--seeds", "missing.txt"), "missing.txt"),
        (("--examples", "examples", "--seeds", "empty.txt"), "empty.txt"),
        (("--examples", "examples", "--seeds", "http://"), "not a web address"),
        (("--examples", "examples", "--contact", "a\nb"), "contact"),
        (("--topic", "empty.txt"), "not a saved topic"),
    ],
)
def test_a_mistake_gets_one_sentence_and_makes_no_project(seekers, tmp_path, arguments, words):
    (tmp_path / "empty.txt").write_text(" \n")
    (line,) = seekers("new", "p", *arguments, code=2).err.splitlines()
    assert words in line
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("status", "nowhere"), "does not exist"),
        (("status", "examples"), "not a Seekers project"),
        (("new", "p", "--examples", "examples"), "already holds a project"),
        (("crawl", "p", "--max-pages", "0"), "1 or more"),
        (("crawl", "p", "--delay", "nan"), "not a number"),
        (("crawl", "p", "--strategy", "best"), "learned"),
        (("settings", "p", "dealy=2"), "did you mean 'delay'"),
        (("settings", "p", "delay"), "delay=2"),
        (("label", "p"), "--relevant"),
        (("label", "p", "--relevant", "http://birds.localhost/"), "Nothing was labelled"),
        (("hosts", "p", "--pause", "nowhere.localhost"), "knows no host"),
        (("warnings", "p", "--release", "7"), "no warning 7"),
        (("topic", "p", "--save", "p/project.json"), "own names"),
        (("topic", "p", "--save", "p/crawl.sqlite"), "own names"),
        (("watch", "p", "--remove", "9" * 30), "no subscription"),
        (("urls", "p", "held", "--containing", "caf\udce9"), "terminal's encoding"),
        (("stop", "p"), "No crawl is running"),
        (("model", "download"), "not downloaded"),
    ],
)
def test_mistakes_with_a_project(seekers, arguments, words):
    seekers("new", "p", "--examples", "examples")
    assert words in seekers(*arguments, code=2).err


def test_reading_labelling_and_steering_beside_a_crawl(seekers, web, tmp_path):
    site = web.site("birds")
    with new_project(tmp_path / "p", [endless(site)], delay=0.05) as project, crawling(project) as told:
        wait_until(lambda: told[-1].fetched > 3)
        assert "already running" in seekers("crawl", "p", code=2).err
        (url,) = seekers("suggest", "p", "-n", 1).out.split()
        seekers("label", "p", "--relevant", url)
        assert fetched(project)[url].relevant
        assert json.loads(seekers("status", "p", "--json").out)["crawling"]
        seekers("hosts", "p", "--pause", f"{site.host}:{site.port}")
        wait_until(lambda: "paused" in seekers("hosts", "p").out)
        seekers("frontier", "p", "--add", site.url("/n9000"))
        wait_until(lambda: "/n9000" in seekers("frontier", "p").out)
        seekers("stop", "p")
        wait_until(lambda: told[-1].phase == "ended")


def test_the_demo_runs_in_the_terminal(seekers, monkeypatch):
    monkeypatch.setattr("seekers_gui.project.collect.demo.PAGES", 25)
    printed = seekers("demo")
    assert "made up" in printed.err
    assert ".localhost" in printed.out


def test_every_verb_has_help(seekers):
    verbs = build_parser()._subparsers._group_actions[0].choices
    assert {"new", "crawl", "suggest", "label", "status", "export", "demo", "gui"} <= set(verbs)
    for verb in verbs:
        assert seekers(verb, "--help").out.startswith(f"usage: seekers {verb}")


def test_status_loads_no_heavy_library(seekers, tmp_path):
    seekers("new", "p", "--examples", "examples")
    script = "import sys; from seekers_gui.cli.main import main; main(['status', 'p']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "sklearn", "httpx", "PySide6"} & set(loaded)


def test_an_unknown_flag_is_refused_with_both_remedies(seekers):
    seekers("new", "p", "--examples", "examples")
    said = seekers("search", "p", "nest", "-egg", code=2).err
    assert all(words in said for words in ("-egg", "`seekers search --help`", "go after --"))
    seekers("search", "p", "--", "nest", "-egg")


def test_an_unknown_setting_is_kept_and_named_but_cannot_be_typed(seekers, tmp_path):
    seekers("new", "p", "--examples", "examples")
    config = Config(tmp_path / "p" / "project.json")
    config.write_section("settings", {"dealy": 3, "colour": ["red"]})
    changed = seekers("settings", "p", "delay=2", "--json")
    assert json.loads(changed.out) == {"delay": 2}
    assert all(words in changed.err for words in ("'dealy'", "did you mean 'delay'", "'colour'"))
    assert "'colour'" in json.loads(seekers("status", "p", "--json").out)["advice"][-1]
    assert "There is no setting 'dealy'" in seekers("settings", "p", "dealy=4", code=2).err
    assert config.unknown_settings() == {"dealy": 3, "colour": ["red"]}
