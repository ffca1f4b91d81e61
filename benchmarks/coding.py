"""How the reader takes the longest text that Seekers keeps, and what tags cost in a large project.

Run: xvfb-run -a python benchmarks/coding.py
All times are CPU times.
"""

import contextlib
import random
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import Example
from seekers_gui.core.settings import Settings
from seekers_gui.extract.limits import TEXT_CHARACTERS
from seekers_gui.project.check import coding, labelling
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.store import pages
from seekers_gui.store.corpus import search
from seekers_gui.store.crawl import urls
from seekers_gui.ui.widgets.preview import PageReader

PAGES = 100_000


@contextlib.contextmanager
def timed(what):
    began = time.process_time()
    yield
    print(f"{what:50}{1000 * (time.process_time() - began):7.0f} ms")


def read(app, words_a_paragraph):
    draw, reader = random.Random(1), PageReader(large=True)
    reader.resize(700, 500)
    reader.show()
    vocabulary = ["".join(draw.choices("abcdefghé", k=draw.randint(2, 9))) for _ in range(5000)]
    words = draw.choices(vocabulary, k=TEXT_CHARACTERS // 6)
    lines = (" ".join(words[at : at + words_a_paragraph]) for at in range(0, len(words), words_a_paragraph))
    text, steps = "\n".join(lines)[:TEXT_CHARACTERS], []
    print(f"{len(text):,} characters, {words_a_paragraph:,} words a paragraph")
    with timed("  to the first screen"):
        reader.text.show_text(text)
        app.processEvents()
    while reader.text.filling:
        began = time.process_time()
        app.processEvents()
        steps.append(1000 * (time.process_time() - began))
    print(f"{'  to fill in the rest':50}{sum(steps):7.0f} ms, in steps of up to {max(steps):.0f} ms")
    with timed("  to find a word and go to its last match"):
        reader.finder.field.setText(vocabulary[0])
        reader.finder.step(-1)
        app.processEvents()
    with timed("  to resize the reader there"):
        reader.resize(650, 500)
        app.processEvents()


def tag(folder):
    draft = Draft([Example("owls.txt", "Owls", "Owls hunt voles at night.")], settings=Settings(use_embeddings=False))
    with create_project(folder / "large", draft) as project:
        db, settings, read = project.db, project.settings(), ("Owls", "text/html", "en", "", "", "", "", 500)
        with db.transaction():
            ids = [urls.add(db, f"https://a.test/{number}", "page", 1, None) for number in range(PAGES)]
            for one in ids:
                pages.add(db, pages.NewPage(one, one, one, 0, "a.test", *read, 1, 1, None), settings)
        for count in (1000, PAGES):
            print(f"{count:,} of {PAGES:,} pages")
            with timed("  to tag them"):
                coding.tag_pages(project, "kept", ids[:count])
            with timed("  then to read a page's tags"):
                coding.codings_of(project, ids[:1])
            with timed("  then to store a label, with its backup"):
                labelling.label_pages(project, {ids[0]: True})
            with timed("  then to count the tag's pages"):
                assert pages.count(db, PageFilter(tag="kept")) == count
            with timed("  then to find them by a search"):
                search.update_codings(db)
                assert len(search.ranked_ids(db, PageFilter(search="kept"))) == count


if __name__ == "__main__":
    application = QApplication([])
    for size in (80, TEXT_CHARACTERS):
        read(application, size)
    with tempfile.TemporaryDirectory() as scratch:
        tag(Path(scratch))
