"""Whether themes agree with the recorded wiki's subjects, stay as a corpus grows, and keep later pages out.

Run: python benchmarks/themes.py [--suite tuning|held-out] [--words] [--names] [--crawl]
Each corpus is all the pages of one of the wiki's subjects. Its sub-subjects, which people assigned, are the truth.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from urllib.parse import unquote

from sklearn.metrics import adjusted_mutual_info_score

from seekers_classifiers.naming import excerpt, name_groups
from seekers_classifiers.records import PageText
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.themes import pages_by_theme
from seekers_gui.core.documents import Example
from seekers_gui.core.events import RunOptions
from seekers_gui.core.settings import Settings
from seekers_gui.engine.learning.themes import ThemeMatcher, pages_to_name, place
from seekers_gui.net.hub import DEFAULT_MODEL
from seekers_gui.project.check.theme_rules import leave_out_theme
from seekers_gui.project.collect.crawling import crawl
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.project import OpenProject
from seekers_gui.project.understand.themes import update_themes
from seekers_gui.store import pages

sys.path.append(str(Path(__file__).parent / "relevance"))
from webs import TESTWEB, RecordedWeb, load_featuriser

SUITES = {
    "tuning": ("Science", "Science.Biology", "Everyday_life", "Religion", "History", "Music"),
    "held-out": ("Geography", "Design_and_Technology", "People", "Citizenship", "Language_and_literature", "IT"),
}
VISITS = 120
STEPS = (0.1, 0.2, 0.35, 0.5, 0.75, 1)


def subjects_within(web, subject):
    """Of the pages that have exactly one."""
    depth, truth = subject.count(".") + 2, {}
    for page, labels in enumerate(web.labels):
        own = {".".join(label.split(".")[:depth]) for label in labels if label.startswith(f"{subject}.")}
        if len(own) == 1:
            truth[page] = own.pop()
    return truth


def main_subjects(members, truth):
    counts = Counter((member.theme, truth[page]) for page, member in members.items())
    return {theme: subject for (theme, subject), _ in reversed(counts.most_common())}


def agreement(members, truth):
    """Purity, which is the share of pages that have their theme's main subject, and adjusted mutual information."""
    main = main_subjects(members, truth)
    themes, subjects = zip(*((member.theme, truth[page]) for page, member in members.items()), strict=True)
    return mean(main[t] == s for t, s in zip(themes, subjects, strict=True)), adjusted_mutual_info_score(
        subjects, themes
    )


def grown(features, truth):
    """The second largest subject comes only in the last two steps."""
    late = Counter(truth.values()).most_common(2)[1][0]
    draw = random.Random(0)
    arrival = {page: draw.uniform(0.5, 1) if subject == late else draw.random() for page, subject in truth.items()}
    members, kept, first = {}, [], set()
    for step in STEPS:
        before, corpus = members, [page for page in truth if arrival[page] <= step]
        next_id = max((member.theme for member in members.values()), default=0) + 1
        members = members | place(features, corpus, members, next_id=next_id)
        kept += [members[page].theme == member.theme for page, member in before.items()]
        first = first if step > 0.5 else {member.theme for member in members.values()}
    main = main_subjects(members, truth)
    appeared = any(subject == late and theme not in first for theme, subject in main.items())
    return agreement(members, truth)[1], mean(kept), len(first & main.keys()) / len(first), appeared


def left_out(features, truth):
    """Themes are found in half of the pages, and each subject's are left out in turn. Then the other half comes."""
    shuffled = random.Random(0).sample(sorted(truth), len(truth))
    early, later = shuffled[::2], shuffled[1::2]
    members = place(features, early, {}, next_id=1)
    main = main_subjects(members, truth)
    matches = ThemeMatcher(features, members, main.keys()).matches(features(later))
    right = sum(main[theme] == truth[page] for page, theme in matches.items())
    return right / len(matches), right / sum(truth[page] in main.values() for page in later)


def show_names(web, members, truth):
    grouped, main = pages_by_theme(members), main_subjects(members, truth)
    texts = {
        theme: [PageText("", web.titles[page], excerpt(web.texts[page])) for page in pages_to_name(ids)]
        for theme, ids in grouped.items()
    }
    for theme, terms in name_groups(texts, sorted(texts)).items():
        print(f"    {len(grouped[theme]):4} {main[theme].rpartition('.')[2][:28]:28} {', '.join(terms[:7])}")


def steer(web, subject, settings, scratch):
    """Real crawls, with and without the largest theme, counted in later pages on that theme's main subject."""
    truth, draw = subjects_within(web, subject), random.Random(0)
    first = draw.sample(sorted(truth), 8)
    examples = [Example(f"{page}.txt", web.titles[page], web.texts[page]) for page in first]
    draft = Draft(examples, seeds=[web.urls[page] for page in first], settings=settings)

    def subjects(project, choice):
        return Counter(truth.get(web.number[unquote(page.url)]) for page in pages.each(project.db, choice))

    with create_project(scratch / subject, draft) as project:
        crawl(project, RunOptions(max_pages=VISITS), lambda _: None)
        theme, now = update_themes(project)[0], time.time()
        unwanted = max((own := subjects(project, theme.choice)).keys() - {None}, key=own.get)
    counts = []
    for name in ("kept", "left out"):
        with OpenProject(shutil.copytree(scratch / subject, scratch / f"{subject} {name}")) as project:
            if name == "left out":
                leave_out_theme(project, theme.id)
            crawl(project, RunOptions(max_pages=VISITS), lambda _: None)
            later = [subjects(project, PageFilter(corpus=corpus, fetched_from=now)) for corpus in (False, True)]
            counts.append((later[0][unwanted], later[1][unwanted], later[1].total() - later[1][unwanted]))
    print(f"{subject}: “{theme.name}”, {own[unwanted]} of {own.total()} on {unwanted}")
    for what, pair in zip(
        ("fetched on it", "in the corpus", "other corpus pages"), zip(*counts, strict=True), strict=True
    ):
        print(f"    {what:20}{pair[0]:5} kept{pair[1]:5} left out")


def crawl_all(options):
    sys.path.append(str(TESTWEB))
    import testweb

    testweb.isolate()
    testweb.Server(testweb.load("wiki"))
    web, settings = (
        RecordedWeb("wiki"),
        Settings(delay=0, allow_private=True, proxy="none", use_embeddings=not options.words),
    )
    with tempfile.TemporaryDirectory() as scratch:
        for subject in SUITES[options.suite]:
            steer(web, subject, settings, Path(scratch))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=SUITES, default="held-out")
    parser.add_argument("--words", action="store_true", help="without the embedding model")
    parser.add_argument("--names", action="store_true", help="print each theme's terms beside its main subject")
    parser.add_argument("--crawl", action="store_true", help="leave a theme out of real crawls, on loopback")
    options = parser.parse_args()
    if options.crawl:
        crawl_all(options)
        return
    web = RecordedWeb("wiki")
    stored = web.features(load_featuriser(None if options.words else DEFAULT_MODEL))[0]

    def features(ids):
        return {page: stored[page] for page in ids}

    heads = ("pages", "themes", "one theme", "purity", "AMI", "AMI grown", "pages kept", "ids kept", "new theme")
    print(f"{'':24}" + "".join(f"{head:>11}" for head in (*heads, "precision", "recall")))
    rows = []
    for subject in SUITES[options.suite]:
        truth = subjects_within(web, subject)
        members = place(features, list(truth), {}, next_id=1)
        largest = max(Counter(truth.values()).values()) / len(truth)
        sizes = len(truth), len(main_subjects(members, truth))
        rows.append((*sizes, largest, *agreement(members, truth), *grown(features, truth), *left_out(features, truth)))
        print(f"{subject:24}" + "".join(f"{value:11.{2 * isinstance(value, float)}f}" for value in rows[-1]))
        if options.names:
            show_names(web, members, truth)
    print(f"{'mean':24}" + "".join(f"{mean(column):11.2f}" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
