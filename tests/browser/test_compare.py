"""Two panes that share their nodes, pan and zoom."""

import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from equidag.output.styles import EMPHASES
from tests.browser.board import Board


def compare(app):
    return Board(app.open_example("nhefs_weight").go("Compare"), "compare-graphs")


def marked(board, pane, emphasis):
    look = EMPHASES[emphasis][1]
    return {
        pair
        for pair, s in board.strokes(pane).items()
        if (s["colour"], s["width"]) == (look.colour, look.width)
    }


def test_differences_are_marked_and_listed(app):
    board = compare(app)
    assert (board.lines(0), board.lines(1)) == (23, 37)
    assert "3.20 kg under PC and 3.35 kg under e-PC" in app.text.replace("\u2060", "")
    assert "intervals cover 2.25 to 4.14 kg and 2.41 to 4.28 kg" in app.text
    assert marked(board, 1, "only") == board.strokes(1).keys() - board.strokes(0).keys()

    board.hold_slider(0.1, pane=0)
    expect(board.pane(0)).not_to_have_attribute("data-changes", "0")  # they stand out until it is let go
    board.mouse.up()
    expect(board.pane(0)).to_have_attribute("data-changes", "0")
    app.idle()
    assert board.lines(0) > board.lines(1) == 37
    listed = pd.read_csv(io.BytesIO(app.download("download-differences-csv")))
    shown = marked(board, 0, "only") | marked(board, 1, "only") | marked(board, 0, "turned")
    assert marked(board, 0, "turned") == marked(board, 1, "turned") != set()
    assert shown == set(zip(listed["a"], listed["b"], strict=True))


def test_moves_pan_and_zoom_are_shared_and_the_export_has_the_move(app):
    board = compare(app)

    def offsets(pane):
        points = [board.point(name, pane=pane) for name in ("sex", "qsmk")]
        box = board.pane(pane).bounding_box()
        return [value for x, y in points for value in (x - box["x"], y - box["y"])]

    before = offsets(1)
    down = board.point("age")[1] - board.point("sex")[1] + 50
    board.drag_node("sex", 0, down, pane=0)
    assert offsets(1) == pytest.approx([before[0], before[1] + down, *before[2:]], abs=2)
    svg = ElementTree.fromstring(app.download("download-comparison-svg"))
    heights = {name: [float(e.get("y")) for e in svg.iter() if e.text == name] for name in ("Sex", "Age")}
    assert len(heights["Sex"]) == 2 and min(heights["Sex"]) > max(heights["Age"])

    board.pane(1).get_by_role("button", name="Zoom in").click()
    x, y = board.point("wt82_71", pane=0)
    board.mouse.move(x - 60, y - 90)
    board.mouse.down()
    board.mouse.move(x - 140, y - 60, steps=4)
    board.mouse.up()
    assert offsets(0) == pytest.approx(offsets(1), abs=1) and offsets(0)[2:] != pytest.approx(
        before[2:], abs=5
    )

    board.pane(0).get_by_role("button", name="Reset nodes").click()
    app.idle()
    board.pane(0).get_by_role("button", name="Fit").click()
    assert offsets(1) == pytest.approx(before, abs=1)


def test_a_difference_is_chosen_by_keyboard_and_the_graphs_can_fill_the_screen(app):
    board = compare(app)
    listed = pd.read_csv(io.BytesIO(app.download("download-differences-csv")))
    app.widget("differences").locator("tbody tr").first.press("ArrowDown")
    app.page.keyboard.press("Enter")
    expect(app.widget("evidence")).to_contain_text(listed["second"][1])

    app.idle()
    width = board.pane().bounding_box()["width"]
    board.pane().get_by_role("button", name="Full screen").click()
    leave = board.pane().get_by_role("button", name="Leave full screen")
    expect(leave).to_be_in_viewport()
    assert board.pane().bounding_box()["width"] > width
    leave.click()
    expect(leave).to_have_count(0)
