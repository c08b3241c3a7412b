import io
import runpy
import sys
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from equidag.cli import main
from equidag.data.recipe import DataFile, Preparation, Source, Variable
from equidag.knowledge import Knowledge
from equidag.study import Method, Settings, Study
from equidag.study_file import fingerprint, study_text

C, X, M, Y = "BMI (kg/m²)", "=1+1", "<b>x</b>", '$a$ """\'); raise SystemExit #'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the data of C → X → M → Y ← C, its study, and the report in `out`."""
    home, noise = tmp_path_factory.mktemp("study"), np.random.default_rng(0).normal(size=(4, 400))
    c = noise[0]
    x = c + noise[1]
    m = x + noise[2]
    table = pd.DataFrame({"id": [f"person{i:04}" for i in range(400)], C: c, X: x, M: m, Y: m + c + noise[3]})
    table.round(7).to_csv(home / "data.csv", index=False)
    study = Study(
        title="<script>alert(1)</script>\x01",
        source=Source((DataFile("data.csv", fingerprint((home / "data.csv").read_bytes())),)),
        preparation=Preparation(tuple(map(Variable, (C, X, M, Y)))),
        exposure=X,
        outcome=Y,
        knowledge=Knowledge([[C], [X], [M], [Y]], required=[(C, X)]),
        settings=Settings(bootstrap_runs=20),
        explored=(Method("pc", 0.31),),
    )
    (home / "study.toml").write_text(study_text(study), "utf-8")
    assert main(["run", str(home / "study.toml"), "--out", str(home / "out")]) == 0
    return home


def by_statsmodels(home):
    table = pd.read_csv(home / "data.csv")
    fit = sm.OLS(table[Y], sm.add_constant(table[[X, C]])).fit(cov_type="HC3")
    return fit.params[X], fit.bse[X]


def test_the_effect_is_the_regression_on_the_confounder(home):
    row = pd.read_csv(home / "out/effects.csv").iloc[-1]
    assert row["adjusted_for"] == C and (row["estimate"], row["se"]) == pytest.approx(by_statsmodels(home))


def test_running_the_written_study_gives_the_same_files(home):
    assert main(["run", str(home / "out/study.toml"), "--out", str(home / "again")]) == 0
    written = [path for path in (home / "out").rglob("*.*") if path.suffix not in (".docx", ".xlsx")]
    assert {"report.html", "study.toml", "effects.csv", "edge_stability.csv"} <= {p.name for p in written}
    for path in written:
        assert path.read_bytes() == (home / "again" / path.relative_to(home / "out")).read_bytes(), path


def test_the_script_reproduces_the_numbers(home, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    names = runpy.run_path(str(home / "out/reproduce.py"))
    assert names["main_effects"]["estimate"].tolist() == pytest.approx([by_statsmodels(home)[0]])
    assert names["stability"].high == pytest.approx(
        pd.read_csv(home / "out/tables/effect_stability.csv")["high"][1]
    )


def test_names_stay_text_and_the_report_stands_alone(home):
    html = (home / "out/report.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "<script" not in html and M not in html and "://" not in html
    document = docx.Document(str(home / "out/report.docx"))
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert all(name in text for name in (C, X, M, Y))
    assert len(document.inline_shapes) == html.count("<img") >= 8
    assert "Assumed, not tested" in html and "α = 0.31" in html
    for path in (home / "out").rglob("*.csv"):
        assert not pd.read_csv(path, dtype=str, header=None).stack().str.startswith("=").any(), path


def test_no_file_holds_a_row(home):
    cells = pd.read_csv(home / "data.csv", dtype=str).stack()
    telling = [cell.encode() for cell in cells[:100] if len(cell) > 8]
    for path in (home / "out").rglob("*.*"):
        content = path.read_bytes()
        if zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        assert not [cell for cell in telling if cell in content], path


def test_other_data_and_other_studies_are_not_taken_silently(home, tmp_path, capsys):
    def refusal(*arguments):
        assert main(["run", *map(str, arguments)]) == 2
        return capsys.readouterr().err

    study, out = tmp_path / "study.toml", ("--out", tmp_path / "out")
    study.write_bytes((home / "study.toml").read_bytes())
    assert "needs the data file “data.csv”" in refusal(study, *out)
    (tmp_path / "data.csv").write_bytes((home / "data.csv").read_bytes().replace(b"person0001", b"someone"))
    assert "is a different data file" in refusal(study, *out)
    assert "holds another study.toml" in refusal("nhefs", "--out", tmp_path)
    assert "neither a file nor an example" in refusal("nothing", *out)
