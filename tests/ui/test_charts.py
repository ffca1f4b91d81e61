"""The charts alone, judged by their pixels and their signals."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from seekers_gui.ui.theme import colour, theme
from seekers_gui.ui.widgets.charts import Histogram, Timeline
from seekers_gui.ui.widgets.line_chart import LineChart

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def show(qtbot):
    def shown(chart):
        qtbot.addWidget(chart)
        chart.resize(400, 160)
        with qtbot.waitExposed(chart):
            chart.show()
        return chart

    yield shown
    theme().choose("system")


def ink_at(chart, x, y):
    return chart.grab().toImage().pixelColor(x, y)


def test_a_click_on_a_line_chooses_the_nearest_point_and_tells_its_values(show, qtbot):
    chart = show(LineChart("Growth", lambda x, y: f"<b>{y} of {x}"))
    chart.plot([(0, 0), (50, 10), (100, 40)])
    with qtbot.waitSignal(chart.chosen) as click:
        qtbot.mouseClick(chart, LEFT, pos=QPoint(230, 80))
    reading = chart.findChild(QLabel)
    assert (click.args, reading.text(), reading.textFormat()) == ([50], "<b>10 of 50", Qt.TextFormat.PlainText)
    assert ink_at(chart, reading.x() + 4, reading.height() // 2) == colour("text")


def test_columns_follow_their_counts_and_the_theme(show):
    chart = show(Timeline("Years", "No dates."))
    chart.plot([("2020", 10), ("2021", 0), ("2022", 4), ("2023", 1)])
    for look in ("dark", "light"):
        theme().choose(look)
        filled = [[ink_at(chart, x, y) == colour("accent") for x in (50, 150, 250, 350)] for y in (40, 110)]
        assert filled == [[True, False, False, False], [True, False, True, False]]
    chart.plot([])
    assert [one.text() for one in chart.findChildren(QLabel) if one.isVisible()] == ["No dates."]


def test_the_cutoff_goes_where_it_is_put_and_colours_the_bars_above_it(show, qtbot):
    chart = show(Histogram())
    chart.plot([1] * 100, 0.9)
    with qtbot.waitSignal(chart.moved) as click:
        qtbot.mouseClick(chart, LEFT, pos=QPoint(200, 30))
    assert click.args == [0.5]
    assert (ink_at(chart, 180, 30), ink_at(chart, 219, 30)) == (colour("outline"), colour("accent"))
