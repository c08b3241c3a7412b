import io
import zipfile

import pandas as pd
import pytest

from equidag.output.tables import csv_bytes, excel_bytes

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "-1+2"]


def test_csv_disarms_formulas_and_leaves_numbers():
    frame = pd.DataFrame({"=name": [*FORMULAS, "-1.2 (-3.4 to 0.5)", ("a", "b")], "value": -0.1 / 3})
    read = pd.read_csv(io.BytesIO(csv_bytes(frame)))
    assert read["'=name"].tolist() == [*(f"'{text}" for text in FORMULAS), "-1.2 (-3.4 to 0.5)", "a, b"]
    assert read["value"].tolist() == pytest.approx([-0.1 / 3] * 8, rel=1e-13)


def test_excel_holds_names_as_text():
    names = [*FORMULAS, "{=1+1}", "http://localhost/", "BMI (kg/m²)"]
    content = excel_bytes({"Roles": pd.DataFrame({"n": 1}, pd.Index(names, name="variable"))})
    assert pd.read_excel(io.BytesIO(content), engine="calamine")["variable"].tolist() == names
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
