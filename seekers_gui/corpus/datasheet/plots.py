"""Small SVG plots. The page's style sheet gives them their colours."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from seekers_gui.corpus.datasheet.markup import tag

Rows = Sequence[Mapping[str, Any]]

_WIDTH, _HEIGHT = 420, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 40.0, 406.0, 10.0, 166.0
_SERIES = ("fetched", "corpus")
_ROW = 22
_NAME_CHARACTERS = 25
_MOST_TICKS = 7


def short(number: float) -> str:
    for size, sign in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.{2 if number < 10 * size else 3}g}{sign}"
    return f"{number:g}"


def curves(
    title: str, xs: Sequence[float], fetched: Sequence[int], corpus: Sequence[int], ticks: Mapping[float, str]
) -> Element:
    """`xs` start above 0, where both curves begin."""
    most = _ticks(max(fetched))[-1]

    def across(x: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * x / xs[-1]

    parts = list(_grid(most))
    for name, values in zip(_SERIES, (fetched, corpus), strict=True):
        points = " ".join(f"{across(x):.1f},{_up(y, most):.1f}" for x, y in zip([0, *xs], [0, *values], strict=True))
        parts += [
            tag(f"polygon.area.{name}", points=f"{points} {_RIGHT},{_BOTTOM}"),
            tag(f"polyline.{name}", points=points),
        ]
    parts += [_under(across(x), words) for x, words in ticks.items()]
    return _svg(title, _HEIGHT, parts)


def count_ticks(most: float) -> dict[float, str]:
    return {tick: short(tick) for tick in _ticks(most) if tick <= most}


def columns(title: str, rows: Rows, caption: Callable[[Mapping[str, Any]], str], mark: float | None = None) -> Element:
    """A histogram. `mark` is a line at that share of its width."""
    most = _ticks(max(row.get("fetched", row["corpus"]) for row in rows))[-1]
    step, every = (_RIGHT - _LEFT) / len(rows), math.ceil(len(rows) / _MOST_TICKS)
    width = min(step - 2, 48.0)
    parts = list(_grid(most))
    for place, row in enumerate(rows):
        middle = _LEFT + (place + 0.5) * step
        for name in (name for name in _SERIES if row.get(name)):
            top = min(_up(row[name], most), _BOTTOM - 1)
            hint = tag("title", f"{caption(row)}: {row[name]:,} {'fetched' if name == 'fetched' else 'in the corpus'}")
            parts.append(
                tag(f"rect.{name}", hint, x=middle - width / 2, y=top, width=width, height=_BOTTOM - top, rx=1.5)
            )
        if place % every == 0:
            parts.append(_under(middle if mark is None else middle - step / 2, caption(row)))
    if mark is not None:
        x = _LEFT + mark * (_RIGHT - _LEFT)
        parts.append(tag("line.mark", x1=x, x2=x, y1=_TOP, y2=_BOTTOM))
    return _svg(title, _HEIGHT, parts)


def bars(title: str, rows: Rows) -> Element:
    """One for each row's `value`."""
    most, start, room = max(row["fetched"] for row in rows), 168.0, 135
    parts = []
    for place, row in enumerate(rows):
        top, name = place * _ROW + 4, str(row["value"]) or "unknown"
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


def _ticks(most: float) -> list[int]:
    """Round whole numbers from 0 to at least `most`."""
    least_step = max(most / 4, 1)
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    return list(range(0, max(math.ceil(most / step), 1) * step + 1, step))


def _up(value: float, most: float) -> float:
    return _BOTTOM - (_BOTTOM - _TOP) * value / most


def _grid(most: int) -> Iterator[Element]:
    for tick in _ticks(most):
        y = _up(tick, most)
        yield tag("line.grid", x1=_LEFT, x2=_RIGHT, y1=y, y2=y)
        yield tag("text", short(tick), x=_LEFT - 6, y=y + 4, text_anchor="end")


def _under(x: float, words: str) -> Element:
    return tag("text", words, x=x, y=_BOTTOM + 17, text_anchor="end" if x > _RIGHT - 12 else "middle")
