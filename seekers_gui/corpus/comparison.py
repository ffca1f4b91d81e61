"""The three measures of a strategy, and their plot.

They are from Cho, Garcia-Molina and Page, “Efficient crawling through URL ordering” (1998). Each takes one value for
each visit, in order, and gives one for each number of visits from 1 on.
"""

import heapq
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

import numpy as np
from numpy.typing import NDArray

from seekers_gui.core.corpus.comparison import MEASURES, Comparison
from seekers_gui.core.settings import STRATEGIES
from seekers_gui.core.wording import ticks
from seekers_gui.corpus.markup import tag
from seekers_gui.corpus.plots import Axes

Curve = NDArray[np.float64]
_WIDTH, _MARGIN = 1080, 28
_PANEL_WIDTH, _PANEL_STEP, _PANEL_TOP, _PANEL_BOTTOM = 290, 348, 128, 378
_NOTE_CHARACTERS = 170
# Close to Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes tell the rest.
_COLOURS = ("#1f7fd0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933", "#e69f00", "#009e73")
_DASHED_FROM = 6
_IDEAL = "ideal"


def crawl_and_stop(importances: Sequence[float]) -> Curve:
    """The share of the first K pages that are at least as important as the K-th most important of all."""
    below: list[float] = []
    counts = []
    for visits, (importance, bar) in enumerate(zip(importances, sorted(importances, reverse=True), strict=True), 1):
        heapq.heappush(below, -importance)
        while below and -below[0] >= bar:
            heapq.heappop(below)
        counts.append(visits - len(below))
    return np.divide(counts, np.arange(1, len(counts) + 1), dtype=np.float64)


def with_threshold(hot: Sequence[bool]) -> Curve:
    """The share of all hot pages that are among the first K."""
    return np.cumsum(hot, dtype=np.float64) / sum(hot)


def limited_buffer(hot: Sequence[bool], hot_flushed: Sequence[bool], size: int) -> Curve:
    """The share of a buffer's places that hold hot pages."""
    return np.asarray((np.cumsum(hot) - np.cumsum(hot_flushed)) / size)


@dataclass(frozen=True, slots=True)
class _Inks:
    paper: str
    text: str
    faint: str
    grid: str


_LIGHT = _Inks("#ffffff", "#1c2330", "#5d6675", "#e4e7ec")
_DARK = _Inks("#1e2228", "#e8eaee", "#a3abb8", "#363c46")


def plot(comparison: Comparison, *, dark: bool = False) -> str:
    """Draws the plot as SVG without a style sheet, so that Qt and word processors can draw it too."""
    inks, top = _DARK if dark else _LIGHT, _PANEL_BOTTOM + 70
    name = "".join(filter(str.isprintable, comparison.project))
    notes = [line for note in comparison.notes for line in textwrap.wrap(note, _NOTE_CHARACTERS)]
    size = {"width": _WIDTH, "height": top + 40 + 17 * len(notes)}
    parts = (
        tag("rect", fill=inks.paper, **size),
        tag(
            "text", f"Strategies replayed on {name}", x=_MARGIN, y=38, fill=inks.text, font_size=19, font_weight="bold"
        ),
        tag("text", comparison.summary, x=_MARGIN, y=60, font_size=13),
        *(part for place, measure in enumerate(MEASURES) for part in _panel(comparison, measure, place, inks)),
        *_legend([*(result.strategy for result in comparison.results), _IDEAL], top, inks),
        *(tag("text", line, x=_MARGIN, y=top + 32 + 17 * row, font_size=11) for row, line in enumerate(notes)),
    )
    drawing = tag("g", *parts, fill=inks.faint, font_family="sans-serif", font_size=10)
    title, box = tag("title", comparison.summary), f"0 0 {_WIDTH} {size['height']}"
    return tostring(tag("svg", title, drawing, xmlns="http://www.w3.org/2000/svg", viewBox=box, **size), "unicode")


def _panel(comparison: Comparison, measure: str, place: int, inks: _Inks) -> Iterator[Element]:
    edge, (title, meaning) = _MARGIN + place * _PANEL_STEP, MEASURES[measure]
    axes = Axes(edge + 36, edge + 36 + _PANEL_WIDTH, _PANEL_TOP, _PANEL_BOTTOM, comparison.visits, 1)
    yield tag("text", title, x=edge, y=axes.top - 34, fill=inks.text, font_size=14, font_weight="bold")
    yield tag("text", meaning, x=edge, y=axes.top - 17)
    yield from axes.grid({quarter / 4: f"{quarter / 4:.0%}" for quarter in range(5)}, stroke=inks.grid)
    yield from (axes.caption(tick, f"{tick:,}") for tick in ticks(axes.most_x, 5) if tick <= axes.most_x)
    middle = axes.x(axes.most_x / 2)
    yield tag("text", "K, the URLs visited", x=middle, y=axes.bottom + 34, font_size=11, text_anchor="middle")
    yield axes.mark(comparison.stop, stroke=inks.faint, stroke_width=0.7)
    yield tag("text", "stop", x=axes.x(comparison.stop) - 4, y=axes.bottom - 6, text_anchor="end")
    ideal = {"with_threshold": comparison.hot, "limited_buffer": comparison.buffer}.get(measure, 1)
    curves = {_IDEAL: [min(visits, ideal, comparison.hot) / ideal for visits in comparison.steps]}
    curves |= {result.strategy: result.curves[measure] for result in reversed(comparison.results)}
    yield from (_line(name, axes.points(comparison.steps, shares), inks) for name, shares in curves.items())


def _legend(names: Sequence[str], y: int, inks: _Inks) -> Iterator[Element]:
    x = _MARGIN
    for name in names:
        yield _line(name, f"{x},{y - 4} {x + 22},{y - 4}", inks)
        yield tag("text", name, x=x + 27, y=y, fill=inks.text, font_size=12)
        x += round(46 + 6.8 * len(name))


def _line(strategy: str, points: str, inks: _Inks) -> Element:
    colour, width, dashes = inks.faint, 1.4, "2,3"
    if strategy != _IDEAL:
        place = STRATEGIES.index(strategy)
        colour, width = _COLOURS[place % len(_COLOURS)], 1.4 if place else 2.8
        dashes = "6,3" if place >= _DASHED_FROM else "none"
    stroke = {"stroke": colour, "stroke_width": width, "stroke_dasharray": dashes, "stroke_linejoin": "round"}
    return tag("polyline", points=points, fill="none", **stroke)
