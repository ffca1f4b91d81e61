"""Long PDF examples against HTML pages.

Each report is printed from three articles on a subject, behind a cover and an imprint that say nothing of it.
"""

import os
import random
import tempfile
from pathlib import Path

from figures import fixed_cutoff, judge, report
from PySide6.QtGui import QGuiApplication, QPdfWriter, QTextDocument
from threadpoolctl import threadpool_limits
from webs import RecordedWeb, cached, load_featuriser, read, tasks

from seekers_classifiers.records import PageText
from seekers_gui.net.hub import DEFAULT_MODEL

FRONT_MATTER = """Working Paper {number}

Prepared by the Office of {office} for its members, and presented at their meeting in {month}.

All rights reserved. No part of this publication may be reproduced, stored or passed on in any form without the written
consent of the publisher. The views in it are those of its authors, and not necessarily those of the Office, its board
or its funders. Further copies can be ordered from the secretariat, which also welcomes corrections.

Acknowledgements

We thank the members of the steering group for their comments on earlier drafts, the staff of the library for their
patience, and the many colleagues who gave their time. Any errors that remain are our own.

Contents: Foreword 3, Summary 5, Introduction 7, Findings 12, Discussion 31, Recommendations 40, References 44

"""
OFFICES = {"Studies": "March", "Public Information": "June", "Research and Planning": "October"}


def printed(text: str) -> tuple[str, str]:
    """The title and the text that are read back from a PDF of this text."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.pdf"
        QTextDocument(text).print_(QPdfWriter(str(path)))
        document = read("http://localhost/report.pdf", path.read_bytes(), "application/pdf")
    return document.title, document.text


def reports_of(web: RecordedWeb, articles: list[int]) -> list[tuple[str, str]]:
    fronts = (
        FRONT_MATTER.format(number=at, office=name, month=month) for at, (name, month) in enumerate(OFFICES.items())
    )
    bodies = ("\n\n".join(web.texts[page][:20_000] for page in articles[at::3]) for at in range(3))
    return [printed(front + body) for front, body in zip(fronts, bodies, strict=True)]


def cases(web: RecordedWeb):
    """For each subject: the ways to give its examples, and pages of which about one in eight is relevant."""
    draw = random.Random(0)
    for task in tasks(web, "held-out")[::2]:
        relevant = web.about(task.topic)
        articles = draw.sample(sorted(relevant), 9)
        wanted = sorted(relevant - set(articles))[:60]
        others = draw.sample(sorted(set(range(len(web.urls))) - relevant), 7 * len(wanted))
        reports = cached(f"reports-{task.topic}", lambda articles=articles: reports_of(web, articles))
        examples = {
            "three HTML articles": [web.example(page) for page in articles[:3]],
            "three PDF reports": [PageText("", title, text) for title, text in reports],
            "their first 2,000 characters": [PageText("", title, text[:2000]) for title, text in reports],
        }
        yield examples, [(page, page in relevant) for page in wanted + others]


def main() -> None:
    web = RecordedWeb("wiki")
    for name, model in (("embeddings", DEFAULT_MODEL), ("words", None)):
        featuriser = load_featuriser(model)
        features, rows = web.features(featuriser)[0], {}
        for examples, pages in cases(web):
            judged = [(features[at], truth) for at, truth in pages]
            for way, texts in examples.items():
                rows.setdefault(way, []).append(judge(featuriser, texts, judged))
            with fixed_cutoff():
                figures = judge(featuriser, examples["three PDF reports"], judged)
            rows.setdefault("the reports with a fixed cut-off", []).append(figures)
        for way, figures in rows.items():
            report(f"{name}, {way}", figures)


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QGuiApplication([])
    with threadpool_limits(1):
        main()
