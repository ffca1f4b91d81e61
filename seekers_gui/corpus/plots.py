"""SVG plots. The datasheet's get their colours from its style sheet."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from seekers_gui.core.wording import ticks
from seekers_gui.corpus.markup import tag

Rows = Sequence[Mapping[str, Any]]

_WIDTH, _HEIGHT = 420, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 40.0, 406.0, 10.0, 166.0
_SERIES = ("fetched", "corpus")
_ROW = 22
_NAME_CHARACTERS = 25
_MOST_TICKS = 7


@dataclass(frozen=True, slots=True)
class Axes:
    """A box in the image, and the greatest values that it shows. Both axes start at 0."""

    left: float
    right: float
    top: float
    bottom: float
    most_x: float
    most_y: float

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * value / self.most_x

    def y(self, value: float) -> float:
        return self.bottom - (self.bottom - self.top) * value / self.most_y

    def points(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        return " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in zip(xs, ys, strict=True))

    def grid(self, levels: Mapping[Any, str], **style: object) -> Iterator[Element]:
        for level, words in levels.items():
            y = self.y(level)
            yield tag("line.grid", x1=self.left, x2=self.right, y1=y, y2=y, **style)
            yield tag("text", words, x=self.left - 6, y=y + 4, text_anchor="end")

    def caption(self, value: float, words: str) -> Element:
        x = self.x(value)
        return tag("text", words, x=x, y=self.bottom + 17, text_anchor="end" if x > self.right - 12 else "middle")

    def mark(self, value: float, **style: object) -> Element:
        return tag("line.mark", x1=self.x(value), x2=self.x(value), y1=self.top, y2=self.bottom, **style)


def short(number: float) -> str:
    for size, sign in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{round(number / size, 1 if number < 100 * size else None):,g}{sign}"
    return f"{number:g}"


def curves(
    title: str, xs: Sequence[float], fetched: Sequence[int], corpus: Sequence[int], captions: Mapping[float, str]
) -> Element:
    """`xs` start above 0, where both curves begin."""
    axes, parts = _count_axes(xs[-1], max(fetched))
    for name, values in zip(_SERIES, (fetched, corpus), strict=True):
        points = axes.points([0, *xs], [0, *values])
        parts += [
            tag(f"polygon.area.{name}", points=f"{points} {_RIGHT},{_BOTTOM}"),
            tag(f"polyline.{name}", points=points),
        ]
    return _svg(title, _HEIGHT, [*parts, *(axes.caption(x, words) for x, words in captions.items())])


def columns(title: str, rows: Rows, caption: Callable[[Mapping[str, Any]], str], mark: float | None = None) -> Element:
    """A histogram. `mark` is a line at that share of its width."""
    axes, parts = _count_axes(len(rows), max(row.get("fetched", row["corpus"]) for row in rows))
    width, every = min(axes.x(1) - _LEFT - 2, 48.0), math.ceil(len(rows) / _MOST_TICKS)
    for place, row in enumerate(rows):
        left = axes.x(place + 0.5) - width / 2
        for name in (name for name in _SERIES if row.get(name)):
            top = min(axes.y(row[name]), _BOTTOM - 1)
            hint = tag("title", f"{caption(row)}: {row[name]:,} {'fetched' if name == 'fetched' else 'in the corpus'}")
            parts.append(tag(f"rect.{name}", hint, x=left, y=top, width=width, height=_BOTTOM - top, rx=1.5))
        if place % every == 0:
            parts.append(axes.caption(place + 0.5 if mark is None else place, caption(row)))
    if mark is not None:
        parts.append(axes.mark(mark * len(rows)))
    return _svg(title, _HEIGHT, parts)


def bars(title: str, rows: Rows) -> Element:
    """One for each row's `value`."""
    most, start, room = max(row["fetched"] for row in rows), 168.0, 135
    parts = []
    for place, row in enumerate(rows):
        top, name = place * _ROW + 4, str(row["value"])
        cut = name if len(name) <= _NAME_CHARACTERS else f"{name[:8]}…{name[9 - _NAME_CHARACTERS :]}"
        parts.append(tag("text.name", cut, tag("title", name), x=start - 8, y=top + 11, text_anchor="end"))
        widths = {series: max(room * row[series] / most, 1.0) for series in _SERIES if row[series]}
        parts += [
            tag(f"rect.{series}", x=start, y=top, width=width, height=14, rx=2) for series, width in widths.items()
        ]
        parts.append(
            tag("text", f"{row['corpus']:,} of {row['fetched']:,}", x=start + widths["fetched"] + 6, y=top + 11)
        )
    return _svg(title, len(rows) * _ROW + 4, parts)


def interval(title: str, estimate: Mapping[str, float]) -> Element:
    """A share with its interval, on a scale from 0 to 100%."""
    low, value, high = (8 + (_WIDTH - 16) * float(estimate[name]) for name in ("low", "value", "high"))
    parts = [
        tag("rect.track", x=8, y=7, width=_WIDTH - 16, height=10, rx=5),
        tag("rect.range", x=low, y=7, width=high - low, height=10, rx=5),
        tag("circle.corpus", cx=value, cy=12, r=8),
    ]
    return _svg(title, 24, parts)


def _svg(title: str, height: int, parts: Sequence[Element]) -> Element:
    return tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=title)


def _count_axes(most_x: float, most_y: float) -> tuple[Axes, list[Element]]:
    """Draws the axes of a plot of counts, with its grid."""
    levels = {level: short(level) for level in ticks(most_y)}
    axes = Axes(_LEFT, _RIGHT, _TOP, _BOTTOM, most_x, max(levels))
    return axes, list(axes.grid(levels))
