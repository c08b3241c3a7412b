import io

import pandas as pd
from playwright.sync_api import expect


def pick(app, label):
    page = app.page
    page.get_by_role("radio", name=label, exact=True).or_(
        page.get_by_role("button", name=label, exact=True)
    ).first.click()
    return app.idle()


def enter(app, field, text):
    box = app.widget(f"simulation-{field}").locator("input")
    box.fill(text)
    box.press("Enter")
    return app.idle()


def test_from_a_preset_to_its_truth_on_compare_and_a_reopened_study(app, new_app, tmp_path):
    enter(pick(app.go("Simulate"), "e-PC paper, Table 1"), "trials", "5").click("Run the simulation")
    assert "e-PC (δ = 1.68/√n) has an Int-MSE of" in app.refresh().text
    scores = pd.read_csv(io.BytesIO(app.download("download-simulation-effect-csv")))
    assert set(scores["method"]) == {"pc", "epc", "complete"} and scores["width"].notna().all()

    pick(app, "One data set").click("Open it on Compare")
    expect(app.page).to_have_title("Compare · Equidag")
    assert "True graph" in app.idle().text
    rows, study = tmp_path / "rows.csv", tmp_path / "study.toml"
    rows.write_bytes(app.go("Simulate").download("simulation-rows"))
    with app.page.expect_download() as saved:
        app.page.get_by_role("button", name="Save study").first.click()
    saved.value.save_as(study)

    other = new_app("")
    other.page.get_by_text("Open a saved study").click()
    other.upload(study, key="saved-study").upload(rows, key="saved-data")
    assert "True graph" in other.go("Compare").text


def test_like_my_data_a_refusal_and_cancel(app):
    assert "needs data" in pick(app.go("Simulate"), "Like my data").text
    enter(pick(app.open_example().go("Simulate"), "Like my data"), "trials", "2").click("Run the simulation")
    assert "With 1,566 rows" in app.text

    app.page.get_by_text("Change the design").click()
    assert "give numbers with spaces" in enter(app, "alphas", "small").text
    enter(app, "trials", "5000").click("Run the simulation", jobs=False).click("Cancel")
    assert "cancelled" in app.text
