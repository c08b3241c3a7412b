"""From a file of one's own to the files for a paper, and back again from the saved study."""

import io
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.browser.board import Board

C, X, Y, W = "BMI (kg/m²)", "=1+1", "<b>x</b>", "$a$ :smile: *y*"


def write_data(path, effect):
    c, x, y, w = np.random.default_rng(3).normal(size=(4, 500))
    table = pd.DataFrame({C: c, X: c + x, Y: effect * (c + x) + c + w + y, W: w})
    table.to_csv(path, index=False)
    return table


def slope(table):
    return sm.OLS(table[Y], sm.add_constant(table[[X, C, W]])).fit().params[X]


def set_up(app, path):
    app.upload(path).go("Knowledge").choose("Exposure", X).choose("Outcome", Y)
    return app.click("Start with every other variable before the exposure")


def test_from_upload_to_download_and_back(new_app, tmp_path):
    table = write_data(tmp_path / "cohort.csv", effect=2)
    app = set_up(new_app(), tmp_path / "cohort.csv")
    assert f"You ask how {X} affects {Y}" in app.text
    board = Board(app.go("Explore"), "explore-graph")
    board.slider().press("ArrowRight")
    app.idle()
    board.drag_node(C, 30, 40)
    summary = app.text.partition("possible edges")[0]
    assert b"&lt;b&gt;x&lt;/b&gt;</text>" in app.go("Compare").download("download-comparison-svg")
    assert f"{slope(table):.2f}" in app.go("Effects").text

    app.go("Report").click("Write the report")
    assert W in app.text.replace("\u2060", "")
    files = zipfile.ZipFile(io.BytesIO(app.download("report-zip")))
    assert app.download("report-html") == files.read("report.html")
    effects = pd.read_csv(files.open("effects.csv"))
    assert effects["estimate"][1] == pytest.approx(slope(table))
    saved = app.download("save-study")
    study = tomllib.loads(saved.decode())
    assert study["positions"] and study["main"]["c"] != 2 and 2 in [m["c"] for m in study["explored"]]

    other = new_app()
    for name, content in {"damaged": saved[:900], "study": saved}.items():
        (tmp_path / f"{name}.toml").write_bytes(content)
    assert "“damaged.toml” is damaged" in other.upload(tmp_path / "damaged.toml", key="saved-study").text
    assert "Open “cohort.csv” to go on" in other.upload(tmp_path / "study.toml", key="saved-study").text
    write_data(tmp_path / "later.csv", effect=5)
    assert (
        "“later.csv” is a different data file" in other.upload(tmp_path / "later.csv", key="saved-data").text
    )
    other.upload(tmp_path / "cohort.csv", key="saved-data")
    assert tomllib.loads(other.download("save-study").decode()) == study
    assert other.go("Explore").text.startswith(summary)


def test_new_data_leave_no_old_result(app, tmp_path):
    path = tmp_path / "cohort.csv"
    old = f"{slope(write_data(path, effect=2)):.2f}"
    assert old in set_up(app, path).go("Report").click("Write the report").text
    new = f"{slope(write_data(path, effect=7)):.2f}"
    app.go("Data").upload(path)
    for title in ("Compare", "Effects", "Report"):
        assert new in app.go(title).text and old not in app.text
    assert app.widget("report-html").count() == 0
