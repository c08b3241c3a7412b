"""From files as they come to data that are ready, and the e-PC paper's NHANES analysis by clicking."""

import io
import tomllib

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.board import Board
from tests.shared import data_file, real


def tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    return app.idle()


def said(app):
    return app.text.replace("\u2060", "")


def saved(app):
    return tomllib.loads(app.download("save-study").decode())


def table(app, key):
    return pd.read_csv(io.BytesIO(app.download(f"download-{key}-csv")))


def switch_on(app, column):
    box = app.page.get_by_role("combobox", name="Switch on a column")
    box.click()
    box.fill(column)
    app.page.get_by_role("option", name=f"{column} ·").click()
    app.idle()


def enter(app, label, text):
    box = app.page.get_by_label(label, exact=True).first
    box.fill(text)
    box.press("Enter")
    return app.idle()


def place(app, names, where):
    for name in names:
        app.page.locator(f'.chip[data-name="{name}"]').click()
    app.page.get_by_role("region", name=where, exact=True).locator("header").click()
    app.idle()


def test_two_clicks_from_the_opening_page_to_the_comparison(app):
    app.click("Open")
    app.page.get_by_role("link", name="Compare PC and e-PC").click()
    board = Board(app.idle(), "compare-graphs")
    assert (board.lines(0), board.lines(1)) == (23, 37)


def test_faults_are_named_and_fixed_and_a_bad_file_loses_nothing(app, tmp_path):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(200, 3)).round(2), columns=["<b>x</b>", "=1+1", "$a$"])
    data = data.assign(id=range(200), twice=2 * data["=1+1"], smoke=random.choice([1, 2, 9], 200), site="A")
    data["$a$"] = data["$a$"].astype(str).mask(data.index == 4, "<LOD")
    data.to_csv(tmp_path / "study.csv", index=False)
    text = said(app.upload(tmp_path / "study.csv"))
    assert "2 problems stop the search" in text and "“id” (ID); “site” (constant)" in text
    assert "“=1+1” and “twice” are exactly related" in text and "<b>x</b>" in text
    app.click("Treat “<LOD” as missing").click("Switch off twice").click("Treat “9” as missing")
    assert "4 variables in 200 rows are ready to search." in said(app)

    tab(app, "Table 1").choose("Split by", "smoke")
    assert table(app, "table-1")["Variable"].tolist() == ["n", "<b>x</b>", "'=1+1", "$a$"]
    assert "<b>x</b>" in app.page.locator(".table-one").inner_text()

    before = saved(app)
    (tmp_path / "doubtful.csv").write_text("a;b\n" + "1.234;1\n987;0\n2.500;3\n" * 5)
    assert "could be 2.500 or 2500" in said(app.upload(tmp_path / "doubtful.csv").refresh())
    assert saved(app) == before
    assert "15 rows and 2 columns" in said(app.choose("Decimal mark", "Comma (1,5)"))
    assert saved(app.click("Back to your study")) == before


def test_codes_and_levels_are_edited_in_a_dialog(app, tmp_path):
    answers = pd.DataFrame({"diet": ["good", "bad", "okay", "skip"] * 10, "x": np.arange(40) ** 0.5})
    answers.to_csv(tmp_path / "diet.csv", index=False)
    app.upload(tmp_path / "diet.csv").choose("Type of diet", "Ordered").click("More")
    app.choose("Values that mean", "skip").page.get_by_role("dialog").get_by_text("diet").click()
    app.widget("raise-2").get_by_role("button").locator("visible=true").click()
    enter(app.idle(), "Name of level bad", "Poor").click("Done")
    assert "Poor < okay < good · 25% missing" in said(app)
    assert table(tab(app, "Table 1"), "table-1")["Variable"].str.strip().tolist()[2:5] == [
        "Poor",
        "okay",
        "good",
    ]


def test_a_number_stands_in_for_values_below_a_limit(app, tmp_path):
    lead = np.random.default_rng(0).uniform(size=50).round(2)
    pd.DataFrame({"lead": np.where(lead < 0.2, "<0.2", lead), "x": np.arange(50) ** 0.5}).to_csv(
        tmp_path / "lab.csv", index=False
    )
    assert "0.141 to 1" in said(app.upload(tmp_path / "lab.csv").click("as 0.141"))
    enter(app.click("More"), "Number for 0.2", "0.1").click("Done")
    assert "0.1 to 1" in said(app.refresh())


def test_a_matrix_and_a_sheet(app, tmp_path):
    (tmp_path / "r.csv").write_text(",x,y,z\nx,1,,\ny,.5,1,\nz,.25,.5,1\n")
    enter(app.upload(tmp_path / "r.csv"), "Rows behind the matrix (n)", "500")
    assert "3 variables in 500 rows are ready" in said(app)
    tab(app.upload(data_file("formats/readxl_datasets.xlsx")), "File").choose("Sheet", "quakes")
    assert "1,000 rows and 5 columns" in said(app)


def test_the_papers_nhanes_analysis(app):
    reference = real("nhanes_pfna")
    app.upload(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv"))
    for name in reference["logged"]:
        app.choose(f"Transform of {name}", "Log")
    tab(app, "Missing values").page.get_by_text("Pairwise correlations").click()

    app.idle().go("Knowledge").choose("Exposure", "log pfna").choose("Outcome", "log hba1c")
    place(app, reference["baseline"], "Baseline")
    app.click("Start with every other variable before the exposure")
    place(app, ["pfna"], "Tier 1")

    board = Board(app.go("Compare"), "compare-graphs")
    for pane, c in enumerate([None, 2]):
        [run] = [run for run in reference["runs"] if run["C"] == c and run["alpha"] == 0.05]
        drawn = {
            frozenset(pair) for pair in board.strokes(pane) if not set(pair) & set(reference["baseline"])
        }
        assert drawn == set(map(frozenset, run["skeleton"]))
        assert (frozenset(["pfna", "hba1c"]) in drawn) == (c == 2)

    app.go("Effects").click("Model and study design").choose("Random intercept", "wave")
    app.page.keyboard.press("Escape")
    rows = table(app.idle(), "forest")
    estimates = rows[rows["source"].str.startswith("e-PC")]["estimate"]
    assert (round(estimates.min(), 3), round(estimates.max(), 3)) == (0.002, 0.010)


def test_one_wave_from_the_raw_files(app):
    app.upload(*(data_file(f"nhanes/{name}_J.xpt") for name in ("DEMO", "PFAS", "GHB", "BMX")))
    assert "Joined on “SEQN”: 9,254 IDs in all, 2,133 in every file, 7,121 unmatched" in said(app)
    for column in ("RIDAGEYR", "DMDMARTL", "BMXBMI", "LBXPFNA", "LBXGH"):
        switch_on(app, column)
    app.click("Keep only rows with LBXPFNA").click("Treat “77” as missing")
    tab(app, "Rows").choose("Filter on", "RIDAGEYR · Age in years at screening")
    enter(app, "Value", "65").click("Add filter")

    built = pd.read_csv(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv")).query(
        "wave == '2017-2018'"
    )
    assert f"5 variables in {len(built)} rows are ready" in said(app.refresh())
    summary = table(tab(app, "Table 1"), "table-1").set_index("Variable")
    assert (
        summary.loc["Glycohemoglobin, %", "All"]
        == f"{built['hba1c'].mean():.1f} ({built['hba1c'].std():.1f})"
    )
    expect(Board(app.go("Explore"), "explore-graph").pane()).to_be_visible()
