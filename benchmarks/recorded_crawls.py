"""Real crawls of the recorded webs, kept with the true labels so that estimates can be tried on them many times.

Run: python benchmarks/recorded_crawls.py FOLDER
It needs ../shared/testweb and the embedding model, and crawls in a network namespace that has only loopback.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

from seekers_gui.core.events import RunOptions
from seekers_gui.core.settings import Settings
from seekers_gui.project.collect.crawling import crawl
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.collect.inputs import gather_examples
from seekers_gui.store import pages

TESTWEB = Path(__file__).resolve().parents[2] / "shared" / "testweb"
SETTINGS = Settings(delay=0, allow_private=True, proxy="none")
VISITS = 3100
STEP = 250
VISITED = f"""SELECT u.url, p.score, p.duplicate_of IS NULL, coalesce({pages.IN_CORPUS}, 0)
    FROM visits v JOIN urls u ON u.id = v.url_id LEFT JOIN judged p ON p.visit_id = v.id
    WHERE v.counted ORDER BY v.id"""


def load(folder):
    """Each crawl has `truth` for each visit, and `stages`: how the visits so far were judged, every STEP visits."""
    return [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]


def record(task, web, scratch):
    files = [scratch / f"{number}.html" for number in range(len(task["examples"]))]
    for file, url in zip(files, task["examples"], strict=True):
        file.write_text(web[unquote(url)].html, encoding="utf-8")
    draft = Draft(gather_examples(list(map(str, files)), SETTINGS).items, seeds=task["seeds"], settings=SETTINGS)
    stages = []
    with create_project(scratch / "project", draft) as project:

        def note_stage(progress):
            if progress.visited >= STEP * (len(stages) + 1):
                rows = project.db.rows(VISITED)
                scores = [score if original else None for _, score, original, _ in rows]
                stages.append({"scores": scores, "in_corpus": [row[3] for row in rows]})

        crawl(project, RunOptions(max_pages=VISITS), note_stage)
        visited = [web.get(unquote(row[0])) for row in project.db.rows(VISITED)]
    truth = [int(page is not None and page.is_about(task["topic"])) for page in visited]
    return {"name": task["name"], "truth": truth, "stages": stages}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--web", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.web:
        for name in ("wiki", "webkb"):  # A process can serve only one.
            subprocess.run([sys.executable, *sys.argv, "--web", name], check=True)
        return
    sys.path.append(str(TESTWEB))
    import testweb

    testweb.isolate()
    web = testweb.Server(testweb.load(options.web)).pages
    tasks = [task for task in json.loads((TESTWEB / "tasks.json").read_text()) if task["web"] == options.web]
    options.folder.mkdir(parents=True, exist_ok=True)
    for task in tasks:
        path = options.folder / f"{task['name']}.json"
        if not path.exists():
            with tempfile.TemporaryDirectory() as scratch:
                path.write_text(json.dumps(record(task, web, Path(scratch))))
            print(path, flush=True)


if __name__ == "__main__":
    main()
