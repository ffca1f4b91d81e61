"""Tells how likely each line of a page is to be main text. `benchmarks/train_line_model.py` trains the model.

It is a small neural network over the lines' sizes, links, places and roles. No word of a line counts, so it treats all
subjects alike.
"""

import functools
import json
from collections import Counter
from dataclasses import dataclass
from importlib import resources

import numpy as np

from seekers_gui.extract.content.layout import Kind, LineMeasures, Numbers, running_sums
from seekers_gui.extract.content.lines import PROSE_CHARACTERS
from seekers_gui.extract.content.roles import Role

WEIGHTS = resources.files("seekers_resources") / "models" / "lines.json"

_TAGS = (("p",), ("li",), ("h1",), ("h2",), ("h3", "h4", "h5", "h6"), ("tr",), ("pre",), ("dd", "dt", "summary"))
_LEVELS = 4
_WINDOWS = np.array([[1], [3], [10]])


@dataclass(frozen=True, slots=True)
class LineModel:
    """The weights of a network with one hidden layer."""

    hidden: Numbers
    hidden_bias: Numbers
    output: Numbers
    output_bias: Numbers

    def chances(self, layout: LineMeasures) -> Numbers:
        hidden = np.maximum(0, features_of(layout) @ self.hidden + self.hidden_bias)
        return np.asarray(0.5 + 0.5 * np.tanh((hidden @ self.output + self.output_bias) / 2))


@functools.cache
def trained_model() -> LineModel:
    weights = json.loads(WEIGHTS.read_text("utf-8"))["weights"]
    return LineModel(**{name: np.array(values) for name, values in weights.items()})


def features_of(layout: LineMeasures) -> Numbers:
    """Describes each line in a row of numbers, which are scaled to lie near the range from 0 to 1."""
    containers = _Containers(layout)
    groups = (_of_the_line(layout), _of_the_template(layout, containers), _of_the_prose(layout, containers))
    each = [feature for group in groups for feature in group]
    of_the_page = _of_the_page(layout)
    features = np.empty((len(each) + len(of_the_page), len(layout.lines)))
    features[: len(each)] = each
    features[len(each) :] = np.array(of_the_page)[:, None]
    return features.T


class _Containers:
    """The boxes that hold several lines, and for each line the nearest of them that hold ever more."""

    def __init__(self, layout: LineMeasures) -> None:
        boxes = layout.outline.boxes
        spans = list(dict.fromkeys([(box.start, box.end) for box in boxes if box.end - box.start > 1])) or [(0, 1)]
        self.starts, self.ends = np.array(spans).T
        innermost, parents = np.zeros(len(layout.lines), int), np.zeros(len(spans), int)
        for number, (start, end) in enumerate(spans):
            parents[number] = innermost[start]
            innermost[start:end] = number
        levels = [innermost]
        while len(levels) < _LEVELS:
            levels.append(parents[levels[-1]])
        self.around = np.array(levels)
        """For each level and line, the number of its container."""
        self.sizes = self.totals(layout.sizes)

    def totals(self, values: Numbers) -> Numbers:
        sums = running_sums(values)
        return np.asarray(sums[self.ends] - sums[self.starts])


def _of_the_line(layout: LineMeasures) -> list[np.ndarray]:
    texts, places = layout.texts, layout.places
    copies = Counter(texts)
    first_places = dict(zip(reversed(texts), reversed(range(len(texts))), strict=True))
    return [
        np.log(layout.sizes) / 5,
        layout.link_shares,
        layout.is_heading,
        np.array([bool(line.stamp) for line in layout.lines]),
        np.array([line.box is not line.block for line in layout.lines]),
        np.log([copies[text] for text in texts]),
        places > [first_places[text] for text in texts],
        places / len(texts),
        np.arcsinh(places - (layout.headline or 0)) / 5,
        layout.ends_sentence,
        layout.is_question,
        layout.ending_in(":："),
        layout.ending_in("…"),
        *(layout.tagged(*tags) for tags in _TAGS),
    ]


def _of_the_template(layout: LineMeasures, containers: _Containers) -> list[np.ndarray]:
    """Describes the boxes around each line, and the lines that play the same part."""
    linked = layout.sizes - layout.unlinked
    counts, sizes = layout.along_paths(np.ones(len(layout.lines))), layout.along_paths(layout.sizes)
    return [
        np.log(counts) / 3,
        np.log(sizes / counts) / 5,
        layout.along_paths(linked) / sizes,
        layout.along_paths(layout.ends_sentence) / counts,
        *layout.roles,
        *(np.log(containers.ends - containers.starts) / 5)[containers.around],
        *(containers.totals(linked) / containers.sizes)[containers.around],
    ]


def _of_the_prose(layout: LineMeasures, containers: _Containers) -> list[np.ndarray]:
    """Describes where the page's own prose lies, as seen from each line."""
    places, count = layout.places, len(layout.lines)
    is_apart = layout.is_furniture | layout.playing(Role.COMMENTS, Role.HIDDEN, Role.CAPTION)
    likeness = (1 - layout.link_shares) * np.minimum(1, layout.sizes / PROSE_CHARACTERS) * np.where(is_apart, 0.05, 1)
    prose = likeness * layout.sizes
    total = prose.sum() + 1
    prose_sums, size_sums = running_sums(prose), running_sums(layout.sizes)
    in_containers, on_path = containers.totals(prose), layout.along_paths(prose)
    directly_in = np.bincount(containers.around[0], prose)
    densest = np.argmax(in_containers - 0.35 * containers.sizes)
    earlier, later = np.maximum(0, places - _WINDOWS), np.minimum(count, places + 1 + _WINDOWS)
    return [
        likeness,
        prose_sums[:-1] / total,
        1 - prose_sums[1:] / total,
        (prose_sums[:-1] - prose_sums[layout.headline or 0]) / total,
        np.full(count, np.log(total) / 10),
        on_path / total,
        on_path / (on_path.max() + 1),
        on_path / layout.along_paths(layout.sizes),
        (directly_in / (directly_in.max() + 1))[containers.around[0]],
        (containers.starts[densest] <= places) & (places < containers.ends[densest]),
        *(in_containers / total)[containers.around],
        *(in_containers / containers.sizes)[containers.around],
        *(prose_sums[:-1] - prose_sums[earlier]) / (size_sums[:-1] - size_sums[earlier] + 1),
        *(prose_sums[later] - prose_sums[1:]) / (size_sums[later] - size_sums[1:] + 1),
    ]


def _of_the_page(layout: LineMeasures) -> list[float]:
    size = layout.sizes.sum()
    return [
        *(layout.kind is kind for kind in Kind),
        layout.headline is None,
        bool(layout.roles[Role.MAIN].any()),
        np.log(size) / 10,
        1 - layout.unlinked.sum() / size,
    ]
