"""Every kind of result, with awkward contents, in the terminal, on a page and in storage."""

import io
import json
import re

import numpy as np
import pytest
from rich.cells import cell_len
from rich.console import Console

import assim
from assim import Bars, HeatMap, Histogram, Lines, Series, Table
from assim.core.drawing import page, plots
from assim.core.drawing.terminal import Drawn
from assim.core.results.figures import SpecificationCurve
from assim.core.results.report import Report

NASTY = "[/x] <script>alert(1)</script> $\\frac$ \x1b[31m 漢字 _"
NAN = np.nan
ITEMS = [
    assim.Note(NASTY),
    assim.Passage("passage", NASTY, [(NASTY, "good"), ("plain", "plain")], note=NASTY),
    Table("nasty", NASTY, [{NASTY: NASTY, "x": NAN, "low": 1.0, "high": None}], NASTY),
    Table("empty", "Empty", [], columns=["a"]),
    Table("wide", "Wide", [{f"column_{n}": 1234.5678 * n for n in range(30)}] * 50),
    Lines(
        "lines",
        NASTY,
        [Series(NASTY, [1, 10, 100], [1, NAN, 3], [0, 0, 2], [2, 2, 4]), Series("b", [0], [1])],
        x_label=NASTY,
        y_label=NASTY,
        log_x=True,
        log_y=True,
        rules={NASTY: 2, "none": NAN},
    ),
    Lines("no_lines", "None", [Series("a", [1], [NAN])], log_y=True),
    Lines("flat", "Flat", [Series("a", np.arange(5000), np.zeros(5000))]),
    HeatMap(
        "heat",
        NASTY,
        [NASTY, "b"],
        [NASTY, *"abcdefghijkl"],
        [[NAN] * 13, range(13)],
        row_label=NASTY,
    ),
    HeatMap.of("no_heat", "None", ["a"], ["b"], [[assim.mean([])]]),
    Histogram.of("histogram", NASTY, [1e-6, 2e-6], x_label=NASTY),
    Histogram.of("no_histogram", "None", []),
    Bars("bars", NASTY, [NASTY, "b", "c"], [-1, NAN, 2], rules={NASTY: 0.5}),
    Bars("no_bars", "None", [], []),
    SpecificationCurve(
        "curve",
        NASTY,
        [0.1, NAN] * 50,
        [],
        [],
        ["replicated", "undecided"] * 50,
        {NASTY: [True, False] * 50},
        0.5,
    ),
]


def drawn(item, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(Drawn(item))
    return console.file.getvalue()


@pytest.mark.parametrize("width", [40, 80, 160])
@pytest.mark.parametrize("item", ITEMS, ids=lambda item: getattr(item, "name", "note"))
def test_the_terminal_draws_everything_within_its_width_as_text(item, width):
    text = drawn(item, width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert "\x1b" not in text
    assert ("[/x]" in text) == (getattr(item, "title", NASTY) == NASTY)


def test_a_wide_table_loses_no_number():
    text = drawn(ITEMS[4])
    assert all(f"{1234.5678 * n:,.1f}" in text for n in range(1, 30))
    assert "The first 40 of 50 rows" in text


def test_a_stored_report_is_strict_json_and_draws_the_same():
    stored = json.dumps(Report(ITEMS).dump(), allow_nan=False)
    assert [drawn(item) for item in Report.restore(json.loads(stored)).items] == list(
        map(drawn, ITEMS)
    )


def test_a_point_is_drawn_where_its_ticks_say():
    text = drawn(Lines("a", "A", [Series("a", [1, 10, 100], [0, 1, 0.4])], log_x=True)).splitlines()
    top = next(line for line in text if line.lstrip().startswith("1 ┤"))
    rule = next(line for line in text if "└" in line)
    assert rule[top.index("●")] == "┬"
    assert re.search(r"\b10\b", text[text.index(rule) + 1]).start() == top.index("●") - 1


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_figures_save_for_a_paper(kind, start, workspace):
    ITEMS[5].save(workspace / f"figure.{kind.upper()}")
    assert (workspace / f"figure.{kind.upper()}").read_bytes().startswith(start)


def test_the_page_is_self_contained_and_escapes_users_text():
    class Everything(assim.Experiment):
        paper = NASTY

        def simulate(self, batch):
            return {"value": batch.numbers}

        def report(self, rows):
            yield from ITEMS
            yield assim.Claim(NASTY, NASTY, NASTY, lambda: assim.holds(True, NASTY))

    run = assim.run(Everything, trials=1, label=NASTY)
    html = page.page([run])
    assert html.count("<img") == len(run.figures) == 10
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|\x1b|(src|href)=\"(?!data:|#)", html)
    assert b"<script" not in plots.image(ITEMS[5], "svg")
    assert "<script" not in page.markdown([run]).replace("\\<", "")
