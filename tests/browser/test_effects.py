"""The Effects page, as an epidemiologist uses it."""

import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.board import Board


def open_tab(app, title):
    app.page.get_by_role("tab", name=title).click()
    return app.idle()


def pick(app, text):
    app.page.get_by_text(text, exact=True).locator("visible=true").first.click()
    return app.idle()


def forest(app):
    return pd.read_csv(io.BytesIO(app.download("download-forest-csv"))).groupby("source")["estimate"]


def test_the_answer_and_its_checks(app):
    app.open_example("nhefs_pressure").go("Effects")
    answer = app.widget("answer")
    expect(answer).to_contain_text("with no search, gives 1.81 mmHg")
    expect(answer).to_contain_text("Weight change, which comes after the exposure")
    assert round(forest(app).first()["Adjusted for everything"], 2) == 0.93

    open_tab(app, "Roles")
    Board(app, "roles-graph").click_node("wt82_71")
    expect(app.widget("roles-reasons")).to_contain_text("Quit smoking → Weight change")

    open_tab(app, "Adjustment sets")
    expect(app.widget("sets-verdict")).to_contain_text("is open")
    app.choose("Check a set of your own", "Weight change").page.keyboard.press("Escape")
    expect(app.widget("sets-verdict")).to_contain_text("Weight change comes after the exposure")

    open_tab(app, "Mediation").choose("Mediator", "Weight change")
    pick(app, "Allow for interaction")
    assert "splits into 0.88 mmHg" in app.refresh().text

    open_tab(app, "Sensitivity").click("Include the choice of graph")
    for words in ("The E-value is", "With the choice of graph included", "The doubly robust estimate is"):
        assert words in app.text


def test_deciding_a_role_narrows_the_range_and_can_be_taken_back(app):
    app.open_example("nhanes_cadmium").go("Effects")
    answer = app.widget("answer")
    expect(answer).to_contain_text("over 16 sets")
    open_tab(app, "Confounder or mediator?").widget("mediator-0").get_by_role("button").click()
    expect(answer).to_contain_text("over 8 sets")
    app.click("Take back")
    expect(answer).to_contain_text("over 16 sets")

    pick(open_tab(app, "Estimates"), "Same sample for all rows")
    assert pd.read_csv(io.BytesIO(app.download("download-forest-csv")))["n"].nunique() == 1


def test_choosing_the_model(app):
    app.open_example("nhefs_death").go("Effects")
    answer = app.widget("answer")
    pick(app, "Odds ratio")
    expect(answer).to_contain_text("with no search, gives 0.98")

    app.click("Model and study design").choose("The event is", "No")
    expect(answer).to_contain_text("with no search, gives 1.02")
    app.choose("Exposed means", "No")
    expect(answer).to_contain_text("No vs Yes")
    expect(answer).to_contain_text("with no search, gives 0.98")
    app.choose("Random intercept", "Sex")
    expect(answer).to_contain_text("each level of Sex has a fixed intercept instead")

    app.choose("Survey weights", "Weight change")
    expect(app.widget("refusal")).to_contain_text("none negative")
    app.choose("The outcome is", "Time to event: Cox").choose("Follow-up time", "Age")
    expect(answer).to_contain_text("hazard ratio")
    expect(answer).not_to_contain_text("Age")
    app.choose("The outcome is", "Binary: logistic").page.keyboard.press("Escape")
    pick(app, "Order search")
    expect(answer).to_contain_text("Under the order search")
