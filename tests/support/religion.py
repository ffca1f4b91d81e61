"""An endless loopback web on religion, whose pages each have one of a few subjects."""

import random

from seekers_gui.core.documents import Example
from seekers_gui.project.collect.creating import Draft, create_project
from tests.support.projects import QUICK
from tests.support.web import html

SUBJECTS = {
    "philosophy": "philosophy philosophy Kant metaphysics ethics logic epistemology syllogism Hume virtue dialectic",
    "scripture": "scripture gospel psalms manuscript testament parable verses prophets scrolls translation",
    "temples": "temple shrine altar pilgrims incense pagoda sanctuary offerings priests procession",
    "monks": "monks abbey cloister nuns monastery abbot vows fasting hermits friars",
}
_SHARED = "religion faith belief sacred divine worship"
_FILLER = "the of and in to a was is that for with as by on from which their"


def text_on(subject, key):
    draw = random.Random(f"{subject} {key}")
    pools = [SUBJECTS[subject].split(), _SHARED.split(), _FILLER.split(), _FILLER.split()]
    return " ".join(" ".join(draw.choice(draw.choice(pools)) for _ in range(12)) + "." for _ in range(12))


def subject_of(url):
    return url.rpartition("/")[0].rpartition("/")[2]


def serve(web):
    """Returns each subject's first page. A page links to three more on its subject; two in three have a date."""

    def page(request):
        subject, _, number = request.path.strip("/").partition("/")
        if subject not in SUBJECTS:
            return ""
        at, draw = int(number), random.Random(request.path)
        words = SUBJECTS[subject].split()
        links = [(f"/{subject}/{3 * at + step}", draw.choice(words)) for step in (1, 2, 3)]
        head = f'<meta property="article:published_time" content="{2015 + at % 7}-03-01">' if at % 3 else ""
        return html(f"On {draw.choice(words)}", text_on(subject, at), links, head)

    site = web.site("religion")
    site.fallback = page
    return {subject: site.url(f"/{subject}/0") for subject in SUBJECTS}


def religion_project(path, seeds, **settings):
    """Nearly every page is relevant to it."""
    examples = [Example(f"{subject}.txt", "Religion", text_on(subject, "example")) for subject in SUBJECTS]
    settings = QUICK.changed({"cutoff_shift": -0.95, **settings})
    return create_project(path, Draft(examples, seeds=list(seeds), settings=settings))
