"""A comparison as one SVG image, in the plain subset that Qt and word processors can draw too."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from seekers_gui.core.comparison import MEASURES, Comparison, StrategyResult
from seekers_gui.core.settings import STRATEGIES

_WIDTH, _MARGIN = 1080, 28
_PANEL_WIDTH, _PANEL_HEIGHT, _PANEL_STEP, _PANEL_TOP = 290, 250, 348, 128
_NOTE_CHARACTERS = 170
# Close to Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes tell the rest.
_COLOURS = ("#1f7fd0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933", "#e69f00", "#009e73")
_DASHED_FROM = 6


@dataclass(frozen=True, slots=True)
class _Inks:
    paper: str
    text: str
    faint: str
    grid: str


_LIGHT = _Inks("#ffffff", "#1c2330", "#5d6675", "#e4e7ec")
_DARK = _Inks("#1e2228", "#e8eaee", "#a3abb8", "#363c46")


def svg(comparison: Comparison, *, dark: bool = False) -> str:
    inks = _DARK if dark else _LIGHT
    name = "".join(filter(str.isprintable, comparison.project))
    parts = [
        _text(_MARGIN, 38, f"Strategies replayed on {name}", inks.text, 19, bold=True),
        _text(_MARGIN, 60, comparison.summary, inks.faint, 13),
    ]
    for place, measure in enumerate(MEASURES):
        parts.append(f'<g transform="translate({_MARGIN + 36 + place * _PANEL_STEP} {_PANEL_TOP})">')
        parts += [*_axes(comparison, measure, inks), *_curves(comparison, measure, inks), "</g>"]
    top = _PANEL_TOP + _PANEL_HEIGHT + 70
    parts += _legend(comparison.results, top, inks)
    notes = [line for note in comparison.notes for line in textwrap.wrap(note, _NOTE_CHARACTERS)]
    parts += [_text(_MARGIN, top + 32 + 17 * row, line, inks.faint, 11) for row, line in enumerate(notes)]
    height = top + 40 + 17 * len(notes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}" '
        f'font-family="sans-serif">\n<title>{escape(comparison.summary)}</title>\n'
        f'<rect width="{_WIDTH}" height="{height}" fill="{inks.paper}"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _axes(comparison: Comparison, measure: str, inks: _Inks) -> Iterator[str]:
    title, meaning = MEASURES[measure]
    yield _text(-36, -34, title, inks.text, 14, bold=True)
    yield _text(-36, -17, meaning, inks.faint, 10)
    for percent in range(0, 101, 25):
        y = _y(percent / 100)
        yield _line([(0, y), (_PANEL_WIDTH, y)], f'stroke="{inks.grid}"')
        yield _text(-6, y + 4, f"{percent}%", inks.faint, 10, anchor="end")
    for visits in range(0, comparison.visits + 1, _tick(comparison.visits)):
        yield _text(_x(comparison, visits), _PANEL_HEIGHT + 16, f"{visits:,}", inks.faint, 10, anchor="middle")
    yield _text(_PANEL_WIDTH / 2, _PANEL_HEIGHT + 34, "K, the URLs visited", inks.faint, 11, anchor="middle")
    stop = _x(comparison, comparison.stop)
    yield _line([(stop, 0), (stop, _PANEL_HEIGHT)], f'stroke="{inks.faint}" stroke-width="0.7"')
    yield _text(stop - 4, _PANEL_HEIGHT - 6, "stop", inks.faint, 10, anchor="end")


def _curves(comparison: Comparison, measure: str, inks: _Inks) -> Iterator[str]:
    xs = [_x(comparison, visits) for visits in comparison.steps]
    ideal = {"with_threshold": comparison.hot, "limited_buffer": comparison.buffer}.get(measure, 1)
    best = [_y(min(visits, ideal, comparison.hot) / ideal) for visits in comparison.steps]
    yield _line(list(zip(xs, best, strict=True)), _ideal_stroke(inks))
    for result in reversed(comparison.results):
        yield _line(list(zip(xs, map(_y, result.curves[measure]), strict=True)), _stroke(result.strategy))


def _legend(results: Sequence[StrategyResult], y: float, inks: _Inks) -> Iterator[str]:
    x = float(_MARGIN)
    for name, stroke in [*((r.strategy, _stroke(r.strategy)) for r in results), ("ideal", _ideal_stroke(inks))]:
        yield _line([(x, y - 4), (x + 22, y - 4)], stroke)
        yield _text(x + 27, y, name, inks.text, 12)
        x += 46 + 6.8 * len(name)


def _stroke(strategy: str) -> str:
    place = STRATEGIES.index(strategy)
    dashes = ' stroke-dasharray="6,3"' if place >= _DASHED_FROM else ""
    return f'stroke="{_COLOURS[place % len(_COLOURS)]}" stroke-width="{1.4 if place else 2.8}"{dashes}'


def _ideal_stroke(inks: _Inks) -> str:
    return f'stroke="{inks.faint}" stroke-width="1.4" stroke-dasharray="2,3"'


def _tick(most: int) -> int:
    unit = int(10 ** math.floor(math.log10(most / 5)))
    return next(unit * factor for factor in (1, 2, 5, 10) if most / (unit * factor) <= 5)


def _x(comparison: Comparison, visits: int) -> float:
    return _PANEL_WIDTH * visits / comparison.visits


def _y(share: float) -> float:
    return _PANEL_HEIGHT * (1 - share)


def _line(points: Sequence[tuple[float, float]], stroke: str) -> str:
    joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{joined}" fill="none" stroke-linejoin="round" {stroke}/>'


def _text(x: float, y: float, text: str, colour: str, size: int, *, bold: bool = False, anchor: str = "start") -> str:
    style = f'font-size="{size}" font-weight="{"bold" if bold else "normal"}" text-anchor="{anchor}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {style}>{escape(text)}</text>'
