import io
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from equidag.output.chart import BLUE, GREEN, ORANGE, Axis, Cells, Chart, Guide, Panel, Series
from equidag.output.chart_files import chart_bytes
from equidag.output.chart_geometry import cell_edges
from equidag.output.chart_screen import plotly_figure
from equidag.output.labels import brief

NAMES = ["BMI (kg/m²)", "<b>x</b>", "$a$", "_hidden"]
STEPS = np.geomspace(0.01, 0.3, 6)


def forest():
    rows, estimates = np.arange(4), np.array([1.0, 2, 3, 2.5])
    points = Series("points", estimates, rows, "_PC", x_range=(estimates - 1, estimates + 0.5))
    left = Panel(
        [points, Guide("x", 0), Guide("x", 1.5, 2.2, "$tiers$")], Axis("kg"), Axis(labels=NAMES), "PC", 2
    )
    right = Panel([Series("bars", estimates / 3, rows, "share", ORANGE)], Axis("Share"), Axis(labels=NAMES))
    return Chart([left, right], pd.DataFrame({"name": NAMES}), "A forest.", share_y=True)


def sweep():
    values = np.where(np.eye(4, 6), np.nan, np.arange(24).reshape(4, 6) % 2)
    cells = Cells(values, STEPS, range(4), [("forward", BLUE), ("back", GREEN)])
    line = Series("steps", STEPS, STEPS * 9, "effect", y_range=(STEPS * 5, STEPS * 12))
    across = Axis("δ", log=True)
    panels = [
        Panel([cells], across, Axis(labels=NAMES), "Edges"),
        Panel([line, Guide("x", 0.05)], across, Axis("kg"), "Effect"),
    ]
    return Chart(panels, pd.DataFrame({"δ": STEPS}), "A sweep.", stacked=True)


@pytest.mark.parametrize("chart", [forest(), sweep()])
def test_names_stay_editable_text_in_svg(chart):
    texts = ElementTree.fromstring(chart_bytes(chart, "svg")).iter("{http://www.w3.org/2000/svg}text")
    assert set(NAMES) <= {text.text for text in texts}


def test_png_has_300_dpi_and_pdf_embeds_its_font():
    assert round(Image.open(io.BytesIO(chart_bytes(forest(), "png"))).info["dpi"][0]) == 300
    assert b"/FontFile2" in chart_bytes(forest(), "pdf")


def test_threads_draw_the_same_file():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: chart_bytes(sweep(), "svg"), range(3)))) == 1


def test_the_screen_escapes_names_and_lists_each_series_once():
    figure = plotly_figure(forest())
    assert "&lt;b&gt;x&lt;/b&gt;" in figure.layout.yaxis.ticktext
    assert figure.layout.yaxis.range == (3.5, -0.5)
    assert [trace.name for trace in figure.data if trace.showlegend] == ["_PC", "$tiers$", "share"]
    assert [trace.name for trace in plotly_figure(sweep()).data if trace.showlegend] == [
        "forward",
        "back",
        "effect",
    ]


def test_cells_meet_halfway():
    assert cell_edges([1, 2, 4], log=False) == pytest.approx([0.5, 1.5, 3, 5])
    assert cell_edges([1, 100], log=True) == pytest.approx([0.1, 10, 1000])


def test_long_names_are_cut_but_stay_distinct():
    names = [f"Serum concentration of analyte number {j}, measured at the first visit" for j in (1, 2)]
    assert brief([f"Age → {names[0]}"]) == ["Age → Serum concentration of…"]
    twins = [f"Systolic blood pressure measured by a nurse, wave {j}" for j in (1, 2)]
    assert brief(twins) == ["Systolic blood…wave 1", "Systolic blood…wave 2"]
    first, second = brief(f"{name} – Age" for name in names)
    assert first != second and len(first) < len(names[0]) and first.endswith(" – Age")


def test_a_file_does_not_depend_on_the_formats_saved_before_it():
    chart = sweep()
    chart_bytes(chart, "png"), chart_bytes(chart, "pdf")
    assert chart_bytes(chart, "svg") == chart_bytes(sweep(), "svg")


def test_a_tall_grid_with_long_names_stays_vector_and_inside_its_picture():
    names = [f"Household income relative {row} – Glycated haemoglobin at follow-up" for row in range(70)]
    cells = Cells(np.zeros((70, 50)), range(50), range(70), [("present", BLUE)])
    across = Axis("Margin of e-PC, and the α at which PC drops nearly the same edges")
    chart = Chart([Panel([cells], across, Axis(labels=names))], pd.DataFrame(), "", height=1200)
    svg = chart_bytes(chart, "svg")
    assert b"<image" not in svg and svg.count(b"<path") < 200
    pixels = np.asarray(Image.open(io.BytesIO(chart_bytes(chart, "png"))).convert("L"))
    assert pixels[:, [0, -1]].min() == 255 and len(pixels) < 9.1 * 300
