"""Trains the model that locates a page's main text, and writes its weights into the resources.

python benchmarks/train_line_model.py [--shared FOLDER] [--folds N]

It learns from every second page of two sets, and `extraction.py` reports the other half as held out. They are Murrough
Foley's WCXB (CC BY 4.0) and Scrapinghub's article extraction benchmark (MIT). With `--folds`, it writes nothing, and
cross-validates within the half that it learns from: judge a change by that.
"""

import argparse
import json
import re
import statistics
import warnings
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from extraction import SHARED, article_pages, modern_pages, overlap, quality
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from seekers_gui.extract import metadata
from seekers_gui.extract.content.layout import LineMeasures
from seekers_gui.extract.content.line_model import WEIGHTS, LineModel, features_of
from seekers_gui.extract.content.lines import Outline
from seekers_gui.extract.content.main_text import kind_of, main_text_of
from seekers_gui.extract.content.selection import Selection
from seekers_gui.extract.content.source import ParsedMarkup

CREDIT = (
    "Made by benchmarks/train_line_model.py from Murrough Foley's WCXB (CC BY 4.0) and Scrapinghub's article "
    "extraction benchmark (MIT)."
)
RUN = 4
LINES_DRAWN = 45_000


@dataclass(frozen=True)
class TrainingPage:
    """A parsed page with its true text."""

    source: ParsedMarkup
    headline: str
    layout: LineMeasures
    true_text: str
    is_news: bool


def training_pages(shared):
    news = [(response, truth["articleBody"], True) for response, truth in article_pages(shared)]
    modern = [(response, page["main_content"], False) for response, page in modern_pages(shared)]
    for response, true_text, is_news in news[::2] + modern[::2]:
        source = ParsedMarkup(response.body.decode(errors="replace"))
        outline = Outline(source.tree)
        _, headline = metadata.title_and_headline(
            source.title, source.tree, source.tags, source.linked_data, response.url
        )
        if outline.lines:
            layout = LineMeasures(outline, kind_of(source, response.url), headline)
            yield TrainingPage(source, headline, layout, true_text, is_news)


def words_of(text):
    return tuple(re.findall(r"\w+", text.lower()))


def labels_of(page):
    """Marks the lines that are a line of the true text, or whose words mostly lie in runs that it has."""
    true_words = words_of(page.true_text)
    true_runs = {true_words[start : start + RUN] for start in range(len(true_words))}
    true_lines = set(map(words_of, page.true_text.splitlines()))
    lines = [words_of(text) for text in page.layout.texts]
    words = tuple(word for line in lines for word in line)
    covered = np.zeros(len(words), bool)
    for start in range(len(words)):
        if words[start : start + RUN] in true_runs:
            covered[start : start + RUN] = True
    by_line = np.split(covered, np.cumsum([len(line) for line in lines])[:-1])
    pairs = zip(lines, by_line, strict=True)
    return np.array([bool(line) and (line in true_lines or found.mean() > 0.5) for line, found in pairs])


def weights_of(page, labels):
    """Weighs a line by its share of its page, so that each page counts about the same."""
    layout = page.layout
    sizes = layout.sizes + 8
    page_size = 500 + (sizes[labels].sum() + sizes[labels | ~layout.is_furniture].sum()) / 2
    weights = np.minimum(sizes / page_size, 0.08) * (2 if page.is_news else 1)
    # If the page has a line more often than the true text does, there is no telling which of them is meant.
    copies, true_text = Counter(layout.texts), " ".join(page.true_text.split())
    for number in np.flatnonzero(labels):
        text = layout.texts[number]
        if copies[text] > max(1, true_text.count(text)):
            weights[number] /= 10
    return weights


def train(pages):
    labels = [labels_of(page) for page in pages]
    weights = np.concatenate([weights_of(*pair) for pair in zip(pages, labels, strict=True)])
    features = np.vstack([features_of(page.layout) for page in pages])
    # Most lines are short links that weigh next to nothing, so a few of them stand for the rest.
    chances = np.minimum(1, LINES_DRAWN * np.sqrt(weights) / np.sqrt(weights).sum())
    drawn = np.random.default_rng(0).random(len(weights)) < chances
    weights = weights[drawn] / chances[drawn]
    network = MLPClassifier((48,), alpha=0.3, max_iter=12, batch_size=256, learning_rate_init=0.002, random_state=0)
    # It is stopped early on purpose.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(features[drawn], np.concatenate(labels)[drawn], sample_weight=weights / weights.mean())
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return LineModel(hidden, hidden_bias, output[:, 0], output_bias)


def cross_validate(pages, folds):
    news, modern = [], []
    for fold in range(folds):
        model = train([page for number, page in enumerate(pages) if number % folds != fold])
        for page in pages[fold::folds]:
            selection = Selection(page.layout.outline, page.layout.kind, page.headline, model)
            found = main_text_of(page.source, selection, page.headline).text
            (news if page.is_news else modern).append((found, page.true_text))
    print(f"articles: {quality(news)}; modern: {statistics.mean(overlap(*pair) for pair in modern):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--folds", type=int)
    arguments = parser.parse_args()
    pages = list(training_pages(arguments.shared))
    if arguments.folds:
        cross_validate(pages, arguments.folds)
        return
    weights = {name: (values.round(3) + 0.0).tolist() for name, values in asdict(train(pages)).items()}
    written = json.dumps({"credit": CREDIT, "weights": weights}, separators=(",", ":"))
    Path(str(WEIGHTS)).write_text(written.replace("],", "],\n") + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
