"""The live graph, its sweep, and the findings beside it."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import equidag as ed
from equidag.analysis import Analysis
from equidag.examples import load_example
from equidag.output.styles import EMPHASES
from equidag.study import Method
from tests.browser.board import Board


@pytest.fixture(scope="module")
def nhefs():
    data, study = load_example("nhefs_weight")
    return Analysis(study, data)


def explore(app, example="nhefs_weight"):
    return Board(app.open_example(example).go("Explore"), "explore-graph")


def pick(app, key, option):
    app.widget(key).get_by_text(option, exact=True).click()
    return app.idle()


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    return app.idle()


def test_the_graph_follows_the_slider_while_it_is_held(app, nhefs):
    board = explore(app)
    assert board.lines() == 37
    canvas, place = board.pane().locator(".surface canvas").element_handle(), board.point("age")
    board.hold_slider(0.3)
    board.move_slider(0.7, steps=4)
    step = nhefs.steps(Method())[int(board.slider().input_value())]
    expected = nhefs.found(step).graph.skeleton()
    expect(board.pane()).to_have_attribute("data-lines", str(len(expected)))
    ghosts = {
        pair for pair, stroke in board.strokes().items() if stroke["dash"] == list(EMPHASES["went"][1].dash)
    }
    assert set(map(frozenset, board.strokes().keys() - ghosts)) == expected
    assert "keeps 37 of" in app.text and int(board.pane().get_attribute("data-changes")) > 0

    board.mouse.up()
    expect(app.page.get_by_text(f"keeps {len(expected)} of 55")).to_be_visible()
    app.idle()
    assert canvas.evaluate("canvas => canvas.isConnected") and board.point("age")[0] == place[0]
    assert Board(app.refresh(), "explore-graph").lines() == len(expected)
    assert Board(app.click("Undo"), "explore-graph").lines() == 37


def test_keyboard_play_button_picture_and_list_all_move_the_slider(app, nhefs):
    board, steps = explore(app), nhefs.steps(Method())
    board.press("Home")
    expect(app.page.get_by_text("keeps 55 of 55")).to_be_visible()
    board.pane().get_by_role("button", name="Play").click()
    expect(board.pane()).not_to_have_attribute("data-lines", "55")
    board.pane().get_by_role("button", name="Pause").click()
    expect(app.page.get_by_text(f"keeps {board.lines()} of 55")).to_be_visible()

    picture = app.idle().widget("chart-sweep")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] - 100, "y": 80})
    app.idle()
    assert int(board.slider().input_value()) > 0.8 * len(steps)
    expect(picture.locator(".sweep-cursor")).to_contain_text(f"{board.lines()} edges")
    numbers = pd.read_csv(io.BytesIO(app.download("download-sweep-csv")))
    assert list(numbers["edges"]) == [len(nhefs.found(step).graph.pairs) for step in steps]

    changes = pd.read_csv(io.BytesIO(open_tab(app, "Change points").download("download-changes-csv")))
    app.widget("change-points").locator("tbody tr").first.click()
    expect(board.pane()).to_have_attribute("data-lines", str(changes["edges"][0]))


def test_views_methods_and_hidden_causes(app, nhefs):
    board = explore(app)
    pick(app, "graph-view", "Missing")
    assert board.lines() == 55 - 37
    pick(app, "graph-view", "Relevant")
    assert ("qsmk", "wt82_71") in board.strokes() and board.lines() < 30
    pick(app, "graph-view", "Matrix")
    board.click_edge("sex", "wt82_71")
    assert "No edge." in app.widget("evidence").inner_text()
    pick(app, "graph-view", "All")
    pick(app, "graph-directions", "Directions")
    assert {tuple(stroke["marks"]) for stroke in board.strokes().values()} == {(0, 0)}
    pick(app, "graph-directions", "Directions")
    pick(app, "hidden-causes", "Allow for unmeasured common causes")
    assert any(2 in stroke["marks"] for stroke in board.strokes().values())
    expect(board.element).to_contain_text("hidden common cause")
    pick(app, "method-main", "Order search")
    expect(board.pane()).to_contain_text("Order search, slack")
    assert b"Quit smoking" in app.download("download-graph-dot")


def test_evidence_and_an_edge_dropped_by_accident(app):
    board = explore(app, "nhefs_pressure")
    board.click_edge("qsmk", "wt82_71")
    assert "Quit smoking → Weight change." in app.widget("evidence").inner_text().replace("\u2060", "")
    board.click_node("wt82_71")
    board.click_node("sbp")
    assert re.search(r"No edge\..*0\.002.*n = 1,537", app.widget("evidence").inner_text(), re.DOTALL)
    assert "±δ" in app.download("download-evidence-svg").decode()
    app.click("Require Weight change → Systolic")
    assert board.strokes()["sbp", "wt82_71"]["dash"] and "and 1 mediator" in app.text


def test_a_typed_threshold_the_chosen_delta_and_the_bootstrap(app, nhefs):
    board = explore(app)
    app.click("Settings")
    for typed in ("2", "0.07"):
        app.page.get_by_role("spinbutton", name="Fixed δ").fill(typed)
        app.page.keyboard.press("Enter")
        assert ("Choose a value below 1" in app.idle().text) == (typed == "2")
    app.page.keyboard.press("Escape")
    assert board.lines() == len(nhefs.found(Method(delta=0.07)).graph.pairs)

    open_tab(app.idle(), "Choosing δ").click("Adopt this δ")
    assert board.lines() == len(nhefs.found(Method(c=nhefs.delta_choice().c)).graph.pairs)
    open_tab(app, "Stability").page.get_by_role("spinbutton", name="Resamples").fill("50")
    app.page.keyboard.press("Enter")
    app.idle().click("Run the bootstrap")
    assert "of 50 resamples" in app.text
    shares = pd.read_csv(io.BytesIO(app.download("download-edge-stability-csv"))).query("in_graph")
    strokes = board.strokes()
    widths = [strokes[tuple(sorted(pair))]["width"] for pair in zip(shares["a"], shares["b"], strict=True)]
    assert widths == sorted(widths, reverse=True) and widths[0] > widths[-1]


def test_moving_a_variable_to_another_tier_searches_again(app, nhefs):
    board = explore(app)
    board.click_node("education")
    pick(app, "tier-of-selected", "1")
    first, second, *rest = nhefs.knowledge.tiers
    moved = ed.Knowledge([[*first, "education"], second[1:], *rest])
    expected = ed.discover(nhefs.measure, c=2.0, knowledge=moved).graph.skeleton()
    assert set(map(frozenset, board.strokes())) == expected
    assert board.point("education")[0] < board.point("smokeyrs")[0]
    expect(board.slider()).to_be_enabled()
