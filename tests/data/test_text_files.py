"""A table saved in the ways that people save it gives the clean file's values, or a message."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equidag as ed
from equidag.data import delimited, limits
from equidag.data.codebook import codebook
from equidag.data.read import read_file
from equidag.data.recipe import Reading

CLEAN = pd.DataFrame(
    {
        "age": [34.0, 51, 67, 45, 29, 72],
        "BMI (kg/m²)": [22.5, np.nan, 31.25, 27.1, 19.8, -24.4],
        "kcal": [1800.5, 2250.25, 990.0, 3100.0, 1500.75, 2000.0],
        "drug": ["None", "Café", "None", "Statin", "Café", "Statin"],
    }
)


def saved(**options):
    return CLEAN.to_csv(index=False, **{"lineterminator": "\n"} | options)


HEAD, *LINES = saved().splitlines(keepends=True)
BODY = "".join(LINES)


@pytest.fixture
def read(tmp_path):
    def from_text(content, **options):
        (tmp_path / "study.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return ed.read_table(tmp_path / "study.csv", **options)

    return from_text


SAME = {
    "semicolons and decimal commas": saved(sep=";", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "tabs": saved(sep="\t"),
    "bars": saved(sep="|"),
    "aligned with spaces": saved(sep=" ", na_rep="NA").replace(" ", "   ").replace("BMI   ", "BMI "),
    "spaces after commas": saved(quoting=2).replace(",", ", "),
    "all quoted": saved(quoting=1),
    "Windows": saved(lineterminator="\r\n").encode("cp1252"),
    "old Mac line ends": saved(lineterminator="\r"),
    "byte-order mark": saved().encode("utf-8-sig"),
    "UTF-16": saved(sep="\t").encode("utf-16"),
    "gzip": gzip.compress(saved().encode()),
    "Excel's separator line": "sep=;\n" + saved(sep=";"),
    "title": "Table 2. Diet, weight, and drugs\n\n" + saved(),
    "padded title": "Diet study,,,\nExported:,2024-01-31,,\n,,,\n" + saved(),
    "two-row header": "Person,Person,Diet,Diet\n" + saved(),
    "units": HEAD + "years,kg/m²,kcal,\n" + BODY,
    "dashes for units": HEAD + "-,-,-,\n" + BODY,
    "blank rows": HEAD + "\n" + "".join(LINES[:2]) + ",,,\n  \n" + "".join(LINES[2:]) + "\n\n",
    "notes below": saved() + "\nSource: clinic, 2020\nN = 6,,,\n",
    "totals": saved() + "Total,125.05,11641.5,\n",
    "means": saved() + "Mean (all),25,1900,\nStd. Dev.,4.1,700,\n",
    "both decimal marks": saved(sep="\t").replace("27.1", "27,1"),
    "repeated header": HEAD + "".join(LINES[:3]) + HEAD + "".join(LINES[3:]),
    "rows that end in a separator": HEAD + BODY.replace("\n", ",\n"),
    "thousands commas": saved().replace("1800.5", '"1,800.5"'),
    "thousands points": saved(sep=";", decimal=",").replace("3100,0", "3.100").replace("1800,5", "1.800,5"),
    "a typeset minus": saved().replace("-24", "−24"),
    "stray spaces": saved().replace("Café", " Café ", 1).replace("34.0", "34 "),
    **{
        f"{gap} for missing": saved(na_rep=gap)
        for gap in ("NA", "n/a", ".", "*", "-", "NULL", "#N/A", " ", ".a")
    },
}


@pytest.mark.parametrize("way", SAME)
def test_saved_another_way(way, read):
    pd.testing.assert_frame_equal(read(SAME[way]), CLEAN)


REFUSED = {
    "": "empty",
    HEAD: "no rows",
    "age\n1\n2\n": "only one column",
    "<!DOCTYPE html><html>Page not found</html>": "web page",
    saved().replace("31.25", "<LOD"): "“BMI.*“<LOD”.*row 3",
    saved().replace("31.25", "None"): "“BMI.*“None”",
    saved().replace("67.0", "67 y"): "“age”.*“67 y”",
    saved().replace("31.25", "31,25"): "Line 4 has 5 fields",
    saved()[:-15]: "Line 7 has 2 fields",
    saved().replace("Café", '"Café', 1): "quote",
    "a;b\n1.234;1\n987;0\n2.500;1\n": "“2.500” could be 2.500 or 2500",
    "a\tb\n1.234\t1\n987\t0\n2.400\t1\n": "“2.400” could be 2.400 or 2400",
    "a,b\n" + "1,5,2,5\n" * 5: "2 column names.*4 fields",
    "bmi,age\n22,5,40\n31,2,51\n27,1,63\n": "2 column names.*3 fields",
    "bmi\n22,5\n31,2\n": "1 column names.*2 fields",
    "name\nAnn Lee\nBo Ek\nCy Oh\n": "one column",
    "a,b,c,d,e\n" + "1.5,2,3\n" * 5: "5 column names.*3 fields",
    "x,y\n" + "".join(f"{i}.5,1\n<0.1,2\n<0.1,3\n" for i in range(12)): "“x”.*“<0.1”",
    bytes(range(256)): "not text",
}


@pytest.mark.parametrize(("content", "message"), REFUSED.items(), ids=REFUSED.values())
def test_refused_with_the_cause(content, message, read):
    with pytest.raises(ed.InputError, match=message):
        read(content)


def test_each_refusal_has_its_option(read):
    stray = saved().replace("31.25", "<LOD")
    assert read(stray, missing=["<LOD"])["BMI (kg/m²)"].tolist()[3:] == [27.1, 19.8, -24.4]
    assert "<LOD" in read(stray, categories=["BMI (kg/m²)"])["BMI (kg/m²)"].cat.categories
    assert read("a;b\n1.234;1\n987;0\n", decimal=",")["a"].tolist() == [1234, 987]
    assert list(read("вес,рост\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["вес", "рост"]
    assert list(read("a,b\n7,3\n1,2\n", header=2)) == ["7", "3"]


def test_headers_that_are_absent_numbers_short_or_repeated(read):
    assert read("1.5,2\n3,4\n5,6\n").shape == (3, 2)
    assert read("7,2,1\n3,4,1\n5,6,0\n").shape == (3, 3)
    assert list(read("land,1990,1991,1992\nA,5,2,1\nB,3,9,4\n")) == ["land", "1990", "1991", "1992"]
    assert list(read('"a" "b"\n"g1" 1.5 2\n"g2" 3 4\n')) == ["row", "a", "b"]
    assert list(read(",a,a\n0,1.5,2\n1,3,4\n")) == ["row", "a", "a (2)"]


def test_rows_with_few_values_are_data(read):
    table = read("id,a,b,c\np1,,,\np2,1.5,,\np3,1,2,3\np4,4,5,6\np5,7,,\n")
    assert table["id"].tolist() == ["p1", "p2", "p3", "p4", "p5"]


def test_people_with_no_numbers_are_neither_units_nor_notes():
    people = "".join(f"p{i},{'mf'[i % 2]},{i}.5,2,3\n" for i in range(2, 9))
    text = f"id,sex,a,b,c\np1,f,<LOD,<LOD,<LOD\n{people}p9,m,,,\n"
    assert read_file("t.csv", text.encode(), Reading())["id"].tolist() == [f"p{i}" for i in range(1, 10)]


@pytest.mark.parametrize("label", ["", "Keskiarvo"])
@pytest.mark.parametrize("lines", [["sum"], ["mean", "std"]])
def test_sums_and_means_under_any_label_are_no_people(lines, label, read):
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (40, 3)).round(1), columns=list("abc"))
    below = table.agg(lines).set_axis([label] * len(lines)).to_csv(header=False, float_format="%.10g")
    pd.testing.assert_frame_equal(read(table.to_csv() + below)[list("abc")], table)
    assert len(read(",a,b,c\nTotal,1,2,3\n" + table.to_csv(header=False))) == len(table)


@pytest.mark.parametrize("head", [",Before,,After,\nid,a,b,a,b\n", "id,Before,,After,\n,a,b,a,b\n"])
def test_headings_that_span_columns(head, read):
    names = list(read(head + "1,2.5,3,4,5\n2,1.5,7,3,9\n"))
    assert names == ["id", "Before a", "Before b", "After a", "After b"]


def test_units_and_marks_typed_into_cells(read):
    rows = (f"{50 + i} kg;{i % 2 + 1} months;1{'.,'[i == 3]}{i}25;0.5\n" for i in range(10))
    table = read("weight;visit;ratio;other\n" + "".join(rows))
    assert table.iloc[3].tolist() == [53, "2 months", 1.325, 0.5]


def test_text_keeps_its_meaning(read):
    table = read(
        "sex,gene,er,id\nMale,AA,+,12345678901234567\nmale,Aa,-,12345678901234568\nMale,aa,*,3\nF,AA,-,4\n"
    )
    assert table.nunique().tolist() == [2, 3, 2, 4]
    assert table["er"].isna().tolist() == [False, False, True, False]
    assert any("“male”" in note for note in codebook(table)["notes"])


@pytest.mark.parametrize("name", ["PLCγ", "µ", "血压", "é" * 40, "²³→≥"])
def test_valid_utf8_is_never_taken_for_another_encoding(name, read):
    assert list(read(f"{name},b\n1,2\n")) == [name, "b"]


def test_awkward_names_stay_text(read):
    names = ["BMI (kg/m²)", "age at entry", "graph", "=1+1", "<b>x</b>", "$a$"]
    assert list(read(",".join(names) + "\n" + "1,2,3,4,5.5,6\n" * 3)) == names


@pytest.mark.parametrize("decimal", [".", ","])
def test_text_far_down_a_long_file(decimal, read, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 2000)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2000)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 2)) * [1, 1e-9], columns=["x", "y"])
    text = table.to_csv(index=False, sep=";", decimal=decimal)
    pd.testing.assert_frame_equal(read(text + "1;-\n").iloc[:-1], table, check_exact=True)
    with pytest.raises(ed.InputError, match=r"“y”.*“refused”.*row 3,001"):
        read(text + "1;refused\n")
    with pytest.raises(ed.InputError, match="encoding"):
        read((text + "1;é\n").encode("cp1252"))


def test_limits_are_named(read, monkeypatch):
    with pytest.raises(ed.InputError, match="100,000 columns"):
        read("x," * 100_000 + "x\n" + ("1," * 100_000 + "1\n") * 2)
    monkeypatch.setattr(limits, "MOST_ROWS", 5)
    with pytest.raises(ed.InputError, match="rows"):
        read(saved())
    monkeypatch.undo()
    monkeypatch.setattr(limits, "MOST_BYTES", 5000)
    with pytest.raises(ed.InputError, match="GB"):
        read(gzip.compress(b"a,b\n" + b"1,2\n" * 10_000))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.integers(0, 10_000),
    st.integers(2, 5),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from(["", "Study, wave 2\n", "# exported 2024-01-31\n\n"]),
)
def test_random_tables_come_back(seed, width, marks, encoding, title):
    random = np.random.default_rng(seed)
    makers = [
        lambda: random.normal(size=25).round(2),
        lambda: random.integers(0, 3, 25).astype(float),
        lambda: np.where(random.random(25) < 0.4, np.nan, random.normal(500, 300, 25).round(1)),
        lambda: random.choice(["never", "former, light", "täglich", "a; b"], 25),
    ]
    table = pd.DataFrame({f"größe {i}": makers[random.integers(4) if i else 0]() for i in range(width)})
    text = title + table.to_csv(index=False, sep=marks[0], decimal=marks[1])
    pd.testing.assert_frame_equal(read_file("t.csv", text.encode(encoding), Reading()), table)
