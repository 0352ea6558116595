"""Lines in a terminal, in Braille dots. Each series has its own marker, so colour is a bonus."""

from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise
from math import isnan

import numpy as np
from rich.text import Text

from assim.core.drawing.axes import Axis, tick_label
from assim.core.drawing.words import printable
from assim.core.results.figures import Lines, Series

HEIGHT, MAX_WIDTH = 16, 110
MARKERS = "●■▲◆○□△◇"
# Okabe and Ito's colours, which colour-blind readers can tell apart on light and dark screens.
COLOURS = ("#0f82c9", "#d55e00", "#009e73", "#cc79a7", "#c98a00", "#56a4d9", "#8c6bb1", "#888888")
DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))  # by column, then row from the top


class _Canvas:
    def __init__(self, x: Axis, y: Axis, width: int) -> None:
        self.x, self.y, self.width = x, y, width
        self.cells = [[(" ", "")] * width for _ in range(HEIGHT)]

    def dot_row(self, y: float) -> int:
        """The axis runs from the middle of the bottom row to that of the top, like its ticks."""
        return HEIGHT * 4 - 2 - self.y.place(y, HEIGHT * 4 - 3)

    def row(self, y: float) -> int:
        return self.dot_row(y) // 4

    def column(self, x: float) -> int:
        return self.x.place(x, self.width * 2) // 2

    def line(self, series: Series, colour: str) -> None:
        points = [
            (self.x.place(x, self.width * 2), self.dot_row(y))
            for x, y in zip(series.x, series.y, strict=True)
        ]
        for (x0, y0), (x1, y1) in pairwise(points):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(steps + 1):
                x, y = round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)
                old = ord(self.cells[y // 4][x // 2][0])
                dots = (old if 0x2800 <= old <= 0x28FF else 0x2800) | DOTS[x % 2][y % 4]
                self.cells[y // 4][x // 2] = (chr(dots), colour)

    def whiskers(self, series: Series, colour: str) -> None:
        for x, low, high in zip(series.x, series.low, series.high, strict=True):
            if not isnan(low) and not isnan(high):
                for row in range(self.row(high), self.row(low) + 1):
                    self.cells[row][self.column(x)] = ("│", colour)

    def markers(self, series: Series, marker: str, colour: str) -> None:
        for x, y in zip(series.x, series.y, strict=True):
            self.cells[self.row(y)][self.column(x)] = (marker, colour)


def line_chart(figure: Lines, width: int) -> Iterator[Text]:
    drawn = figure.drawable()
    if not any(len(series.x) for series in drawn):
        yield Text("Nothing to draw yet.", "dim")
        return
    x = Axis.covering(np.concatenate([s.x for s in drawn]), figure.log_x)
    heights = [*(part for s in drawn for part in (s.y, s.low, s.high)), list(figure.rules.values())]
    y = Axis.covering(figure.y_range or np.concatenate(heights).astype(float), figure.log_y)
    ticks = {tick: tick_label(tick) for tick in y.ticks(5)}
    margin = max(map(len, ticks.values()), default=0) + 1
    canvas = _Canvas(x, y, max(min(width, MAX_WIDTH) - margin - 2, 10))
    styled = in_style(drawn)
    for level in figure.rules.values():
        canvas.cells[canvas.row(level)] = [("┄", "dim")] * canvas.width
    for series, _, colour in styled:
        canvas.line(series, colour)
    marked = [(_thinned(s, canvas, n), m, c) for n, (s, m, c) in enumerate(styled)]
    for series, _, colour in marked:
        canvas.whiskers(series, colour)
    for series, marker, colour in marked:
        canvas.markers(series, marker, colour)

    if figure.y_label:
        yield Text(printable(figure.y_label) + (" (log scale)" if figure.log_y else ""), "dim")
    labels = {canvas.row(tick): label for tick, label in ticks.items()}
    for row, cells in enumerate(canvas.cells):
        edge = f"{labels[row]} ┤" if row in labels else "│"
        line = Text.assemble((edge.rjust(margin + 1), "dim"), *cells)
        line.rstrip()
        yield line
    yield from _x_axis(canvas, margin, figure)
    if len(keys := legend(figure)) > 1:
        yield from _flow(keys, width)


def in_style(series: Iterable[Series]) -> list[tuple[Series, str, str]]:
    """Each with its marker and colour. An empty series takes its turn, and keeps it once filled."""
    return list(zip(series, cycle(MARKERS), cycle(COLOURS)))


def legend(figure: Lines) -> list[Text]:
    keys = [
        Text.assemble((m, c), f" {printable(s.label)}", "" if len(s.x) else " (no values)")
        for s, m, c in in_style(figure.drawable())
    ]
    return keys + [Text(f"┄ {printable(label)}", "dim") for label in figure.rules]


def _thinned(series: Series, canvas: _Canvas, offset: int) -> Series:
    """The points that get a marker: all of a short series, and a few of a dense one."""
    if len(series.x) <= canvas.width // 3:
        return series
    columns = np.array([canvas.column(x) for x in series.x])
    _, keep = np.unique((columns + 3 * offset) // 14, return_index=True)
    return Series(series.label, *np.array([series.x, series.y, series.low, series.high])[:, keep])


def _x_axis(canvas: _Canvas, margin: int, figure: Lines) -> Iterator[Text]:
    rule, labels = ["─"] * canvas.width, ""
    ticks = canvas.x.ticks(max(canvas.width // 9, 2))
    if all(float(x).is_integer() for series in figure.series for x in series.x):
        ticks = [tick for tick in ticks if abs(tick - round(tick)) < 1e-9]
    for tick in ticks:
        column, label = canvas.column(tick), tick_label(tick)
        start = min(margin + 1 + column - len(label) // 2, margin + 1 + canvas.width - len(label))
        if start > len(labels) or not labels:
            rule[column] = "┬"
            labels = labels.ljust(start) + label
    yield Text(" " * margin + "└" + "".join(rule), "dim")
    yield Text(labels, "dim")
    name = printable(figure.x_label) + (" (log scale)" if figure.log_x else "")
    if name:
        yield Text(" " * (margin + max(canvas.width - len(name), 0) // 2) + name, "dim")


def _flow(keys: list[Text], width: int) -> Iterator[Text]:
    line = Text()
    for key in keys:
        if line and line.cell_len + key.cell_len + 3 > width:
            yield line
            line = Text()
        line = Text.assemble(line, "   " if line else "", key)
    yield line
