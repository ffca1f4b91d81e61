"""What a language model adds to real crawls of the recorded webs. A stand-in answers from the labels, with mistakes.

Run: python benchmarks/relevance/teacher.py WEB [--suite held-out] [--every 2] [--seekers COMMAND] [--without]
The stand-in misses a quarter of the relevant pages, and accepts as many of the pages that they link to. It makes the
same mistakes on a link and on its page. The sketch is a crawler that has nothing but these answers.
"""

import argparse
import random
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import webs
from figures import report

sys.path.append(str(webs.TESTWEB))
import llm_server
import score
import testweb

MISTAKES = 0.25


class StandIn(llm_server.Model):
    """Says yes to the addresses in `accepted`, and to the titles of the task's examples."""

    accepted: frozenset[str] = frozenset()
    examples: frozenset[str] = frozenset()

    def judge(self, item):
        if "url" in item:
            return unquote(item["url"]) in self.accepted
        return any(title.startswith(item["title"].removesuffix("…")) for title in self.examples)


class Trial(score.Trial):
    """A trial whose project is connected to the stand-in."""

    connects = True

    def _create(self, flags):
        super()._create(flags)
        if self.connects:
            self._seekers("settings", f"llm_url={llm_server.URL}", "llm_model=stand-in")


def accepted_pages(web, task):
    draw, relevant = random.Random(task.topic), web.about(task.topic)
    neighbours = sorted({target for page in relevant for target in web.targets[page]} - relevant)
    wrongly = draw.sample(neighbours, min(round(MISTAKES * len(relevant)), len(neighbours)))
    return {*task.examples, *wrongly, *(page for page in sorted(relevant) if draw.random() > MISTAKES)}


def sketch(web, task, accepted):
    """Before every four fetches it asks about the twenty links with the best parents. It fetches a yes first."""
    wanted = (web.about(task.topic) & web.reachable(task.seeds)) - set(task.seeds)
    order, queue, asked = [], Counter(), set()

    def fetch(page):
        order.append(page)
        del queue[page]
        for target in set(web.targets[page]) - set(order):
            queue[target] += 1 if page in accepted else 0.01

    for seed in task.seeds:
        fetch(seed)
    for step in range(2 * len(wanted)):
        if not queue:
            break
        if step % 4 == 0:
            asked.update([page for page, _ in queue.most_common() if page not in asked][:20])
        fetch(max(queue, key=lambda page: (page in asked and page in accepted, queue[page])))
    order = order[len(task.seeds) :]
    corpus = accepted.intersection(order)
    harvest = len(wanted.intersection(order[: len(wanted)])) / len(wanted)
    return {"sketch-harvest": harvest, "sketch-f1": 2 * len(corpus & wanted) / (len(corpus) + len(wanted))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("web", choices=("wiki", "webkb", "office"))
    parser.add_argument("--suite", default="shared", choices=("shared", "tuning", "held-out"))
    parser.add_argument("--every", type=int, default=1, help="take every nth task")
    parser.add_argument("--seekers", default="seekers")
    parser.add_argument("--without", action="store_true", help="connect no model")
    options = parser.parse_args()
    testweb.isolate()
    web, server = webs.RecordedWeb(options.web), testweb.Server(testweb.load(options.web))
    model, rows = StandIn(server.pages), []
    plan = argparse.Namespace(describe=True, llm=None, delay="0", strategy=None, labels=0, link_labels=0, times=2)
    for task in webs.tasks(web, options.suite)[:: options.every]:
        accepted = accepted_pages(web, task)
        model.accepted = frozenset(unquote(web.urls[page]) for page in accepted)
        model.examples = frozenset(" ".join(web.titles[page].split()) for page in task.examples)
        given = {name: [web.urls[page] for page in getattr(task, name)] for name in ("examples", "seeds")}
        given |= {"topic": task.topic, "description": task.description}
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(given, server, shlex.split(options.seekers), Path(folder))
            trial.connects = not options.without
            rows.append(trial.run(plan, model) | sketch(web, task, accepted))
        report(task.topic, rows[-1:])
    report("mean", rows)


if __name__ == "__main__":
    main()
