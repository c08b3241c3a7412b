import numpy as np
import pandas as pd
from playwright.sync_api import expect

from equidag.graph.dagitty import parse_dagitty
from tests.browser.board import Board


def unfold(app, title):
    summary = app.page.locator("summary").filter(has_text=title)
    if summary.count() and not summary.evaluate("summary => summary.parentElement.open"):
        summary.click()


def paste(app, text):
    unfold(app, "Paste DAGitty text")
    app.page.get_by_role("textbox", name="Paste DAGitty text").fill(text)
    app.click("Read the text")


def type_in(app, key, text):
    box = app.widget(key).get_by_role("textbox")
    box.fill(text)
    box.press("Enter")
    app.idle()


def exported(app):
    unfold(app, "Export as DAGitty")
    return parse_dagitty(app.download("download-your-dag-dagitty").decode())


def test_drawing_by_mouse_and_keyboard_with_no_data(app):
    app.go("Your DAG")
    for name in ("<b>x</b>", "$a$", "BMI (kg/m²)"):
        type_in(app, "dag-add", name)
    board = Board(app, "your-dag")
    before = board.point("$a$")
    for name in ("<b>x</b>", "$a$", "$a$", "BMI (kg/m²)"):
        board.click_node(name)
    assert board.lines() == 2
    assert np.allclose(board.point("$a$"), before, atol=2)

    app.choose("From", "BMI (kg/m²)").choose("To", "<b>x</b>").widget("dag-arrow").get_by_role(
        "button"
    ).click()
    expect(app.idle().widget("refusal")).to_contain_text("form a cycle")
    assert board.lines() == 2
    app.widget("dag-arrow-back").get_by_role("button").click()
    app.idle().choose("Exposure", "$a$").choose("Outcome", "BMI (kg/m²)")
    assert "<b>x</b>" in app.widget("dag-lead").inner_text().replace("\u2060", "")

    board.click_edge("<b>x</b>", "$a$")
    app.click("Remove the arrow")
    assert board.lines() == 2
    app.click("Undo").refresh()
    parsed = exported(app)
    assert len(parsed.edges) == 3
    assert parsed.flags["exposure"] == ["$a$"]
    assert len(parsed.positions) == 3


def test_pasted_text_is_checked_against_data_and_faults_lose_nothing(app, tmp_path):
    c, x, y, w = np.random.default_rng(0).standard_normal((4, 3000))
    pd.DataFrame({"age": c, "salt_intake": c + x, "sbp": 2 * c + x + y, "height": w}).to_csv(
        tmp_path / "a.csv", index=False
    )
    app.go("Your DAG")
    paste(app, 'dag { Age -> "Salt intake" -> BP; height; "Salt intake" [exposure] BP [outcome] }')
    app.go("Data").upload(tmp_path / "a.csv").go("Your DAG")
    assert "not among the variables in use" in app.text
    app.click("by name").choose("“BP” is", "sbp")
    expect(app.widget("dag-lead")).to_contain_text("contradict 1 of the 4 missing edges")
    assert b"Contradicted" in app.download("download-dag-check-svg")

    for text, fault in (("dag { a -> }", "Line 1"), ("a -> b -> c -> a", "a → b → c → a")):
        paste(app, text)
        expect(app.widget("refusal")).to_contain_text(fault)
        expect(app.page.get_by_role("textbox", name="Paste DAGitty text")).to_have_value(text)
        assert Board(app, "your-dag").lines() == 2

    app.click("Draw first → second")
    expect(app.widget("dag-lead")).to_contain_text("contradict none of the 3")


def test_a_discovered_graph_is_copied_edited_and_compared(app):
    app.open_example().go("Your DAG").click("Order search")
    assert "Copied from Order search" in app.text
    app.choose("From", "Age").choose("To", "Quit smoking").click("Remove the arrow")
    app.click("Compare with a discovered graph")
    expect(app.page).to_have_title("Compare · Equidag")
    expect(app.idle().page.get_by_test_id("stMain")).to_contain_text("adds Age to the adjustment set")
