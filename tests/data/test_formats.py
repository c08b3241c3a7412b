"""Files of statistical packages, against what R reads from them."""

import gzip
import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import equidag as ed
from equidag.data.codebook import codebook
from equidag.data.prepare import prepare
from equidag.data.recipe import Filter, Preparation, Variable
from tests.shared import DATA, data_file, default_preparation

MANIFESTS = [
    pytest.param(f"{manifest.parent.name}/{name}", expected, id=name)
    for manifest in sorted(DATA.glob("*/manifest.json"))
    for name, expected in json.loads(manifest.read_text()).items()
    if name != "haven_datetime.sav"
]


@pytest.mark.parametrize(("file", "expected"), MANIFESTS)
def test_file_agrees_with_its_manifest(file, expected):
    table = ed.read_table(data_file(file))
    assert table.shape == (expected["rows"], expected["columns"])
    if expected.get("note") == "no header row":
        table.columns = expected["names"]
    assert list(table) == expected["names"]
    if "missing_cells" in expected:
        assert table.isna().sum().sum() == expected["missing_cells"]
        assert (table.select_dtypes(["number", "category"]) == 0).sum().sum() == expected["zero_cells"]
    for spot in expected.get("spots", []):
        value, wanted = table[spot["column"]].iloc[spot["row"]], spot["value"]
        if wanted is None:
            assert pd.isna(value)
        elif isinstance(value, pd.Timestamp):
            assert value == pd.Timestamp(wanted)
        else:
            assert value == (wanted if isinstance(wanted, str | bool) else pytest.approx(wanted, rel=1e-12))
    assert codebook(table)["value_labels"] == expected.get("value_labels", {})
    for name, declared in expected.get("user_missing", {}).items():
        ranges = [" to ".join(declared["range"])] if "range" in declared else []
        assert sorted(codebook(table)["missing_codes"][name]) == sorted(declared["values"] + ranges)


def test_date_beyond_the_calendar_is_named():
    with pytest.raises(ed.InputError, match="date outside"):
        ed.read_table(data_file("formats/haven_datetime.sav"))


def test_sheet_can_be_chosen():
    path = data_file("formats/readxl_datasets.xlsx")
    assert ed.read_table(path, sheet="quakes").shape == (1000, 5)
    with pytest.raises(ed.InputError, match="chickwts"):
        ed.read_table(path, sheet="iris")


def test_a_sheet_that_is_no_table_names_the_others(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame(columns=["Study", "Contact"]).to_excel(book, sheet_name="About", index=False)
        pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(book, sheet_name="Rows", index=False)
        book.sheets["Rows"].write_formula("B3", "=1/0", None, "#DIV/0!")
    with pytest.raises(ed.InputError, match="“About” and “Rows”"):
        ed.read_table(tmp_path / "book.xlsx", sheet="About")
    assert "#DIV/0!" in " ".join(codebook(ed.read_table(tmp_path / "book.xlsx", sheet="Rows"))["notes"])


def test_gene_table_with_a_short_header():
    table = ed.read_table(data_file("genes/tcga_brca_3187genes_by_40.tsv"))
    expected = pd.read_csv(data_file("genes/tcga_brca_3187genes_by_40.tsv"), sep="\t")
    assert list(table) == ["row", *expected]
    np.testing.assert_allclose(table.iloc[:, 1:], expected)


@pytest.fixture
def survey():
    return pd.DataFrame({"smoke": [1.0, 2, 3, 9] * 5, "wt": np.arange(20) + 60.5, "town": ["a", "b"] * 10})


def test_the_sheet_with_the_data_is_chosen(survey, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        for name, rows in {"Old": 15, "Cover": 2, "Data dictionary": 12, "Export": 20}.items():
            survey[:rows].to_excel(book, sheet_name=name, index=False)
        book.sheets["Cover"].activate()
        book.sheets["Old"].hide()
    assert len(ed.read_table(tmp_path / "book.xlsx")) == 20


def test_single_precision_keeps_the_rows_at_a_threshold(survey, tmp_path):
    survey = survey.assign(hba1c=np.float32([6.1, 6.0, 6.2, 99.9] * 5))
    survey.to_stata(tmp_path / "survey.dta")
    variables = Variable("wt"), Variable("hba1c", missing=("99.9",))
    preparation = Preparation(variables, (Filter("hba1c", "≥", ("6.1",)),))
    assert (
        prepare(ed.read_table(tmp_path / "survey.dta"), preparation).table["hba1c"].tolist() == [6.1, 6.2] * 5
    )


def test_text_from_a_package_is_tidied_as_in_a_text_file(survey, tmp_path):
    typed = survey.assign(town=["a town", "b", "A Town", " b"] * 5, wt=survey["wt"].astype(str))
    typed.to_stata(tmp_path / "survey.dta", write_index=False)
    pd.testing.assert_frame_equal(ed.read_table(tmp_path / "survey.dta"), survey.replace("a", "a town"))


def test_codes_stored_as_text_stay_apart(survey, tmp_path):
    survey.assign(icd=["250.1", "250.10"] * 10).to_stata(tmp_path / "survey.dta")
    assert ed.read_table(tmp_path / "survey.dta")["icd"].nunique() == 2


def test_labelled_levels_keep_their_order_and_no_comes_first(survey, tmp_path):
    pyreadstat.write_sav(
        survey.assign(pain=[1.0, 2, 3, 4, 5] * 4, died=[1.0, 2] * 10),
        tmp_path / "survey.sav",
        variable_value_labels={"pain": {1: "None", 5: "Worst"}, "died": {1: "Yes", 2: "No", 9: "Refused"}},
    )
    table = ed.read_table(tmp_path / "survey.sav")
    prepared = prepare(table, default_preparation(table))
    assert prepared.levels["pain"] == ("None", "2", "3", "4", "Worst")
    assert prepared.table["died"].tolist() == [1, 0] * 10


def test_labels_and_declared_codes_are_used(survey, tmp_path):
    pyreadstat.write_sav(
        survey,
        tmp_path / "survey.sav",
        column_labels={"wt": "Weight (kg)"},
        variable_value_labels={"smoke": {1: "Never", 2: "Former", 3: "Current", 9: "Refused"}},
        missing_ranges={"smoke": [9]},
        variable_measure={"smoke": "ordinal"},
    )
    table = ed.read_table(tmp_path / "survey.sav")
    preparation = default_preparation(table)
    prepared = prepare(table, preparation)
    assert (preparation.settings["wt"].label, preparation.settings["wt"].unit) == ("Weight", "kg")
    assert prepared.kinds["smoke"] == "ordered"
    assert prepared.levels["smoke"] == ("Never", "Former", "Current")
    assert prepared.table["smoke"].isna().sum() == 5


def test_r_dates_row_names_and_haven_labels(tmp_path):
    converter = rdata.conversion.ConverterFromPythonToR  # a new one each time, or it refers back out of order
    stored = converter().convert_to_r_data(
        pd.DataFrame({"sex": [1.0, 2, 9], "day": [0.0, 1, 31]}, index=pd.Index(list("abc"), object))
    )
    sex, day = stored.object.value

    def describe(vector, about):
        vector.attributes, vector.info.attributes = converter().convert_to_r_attributes(about), True

    describe(day, {"class": "Date"})
    describe(
        sex,
        {
            "labels": np.array([1.0, 2.0]),
            "label": "Sex at birth",
            "na_values": 9.0,
            "class": "haven_labelled",
        },
    )
    describe(sex.attributes.value[0], {"names": np.array(["M", "F"])})
    rdata.unparser.unparse_file(tmp_path / "haven.rds", stored)
    table = ed.read_table(tmp_path / "haven.rds")
    assert table["row"].tolist() == ["a", "b", "c"]
    assert table["sex"].isna().tolist() == [False, False, True]
    assert table["day"][2] == pd.Timestamp("1970-02-01")
    assert codebook(table)["labels"] == {"sex": "Sex at birth"}
    assert codebook(table)["value_labels"] == {"sex": {"1": "M", "2": "F"}}


WRITERS = {
    "rds": lambda table, path: rdata.write_rds(path, table.astype({"town": "string[python]"})),
    "RData": lambda table, path: rdata.write_rda(
        path, {"n": 3, "survey": table.astype({"town": "string[python]"})}
    ),
    "parquet": lambda table, path: table.to_parquet(path),
    "xlsx": lambda table, path: table.to_excel(
        path, index=False, startrow=2, startcol=1, engine="xlsxwriter"
    ),
    "dta": lambda table, path: table.to_stata(path, write_index=False),
    "xpt": lambda table, path: pyreadstat.write_xport(table, path),
    "csv": lambda table, path: table.to_csv(path, index=False),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_every_format_plain_gzipped_and_cut_short(ending, survey, tmp_path):
    path, zipped = tmp_path / f"survey.{ending}", tmp_path / f"SURVEY.{ending.upper()}.gz"
    WRITERS[ending](survey, path)
    zipped.write_bytes(gzip.compress(path.read_bytes()))
    for file in (path, zipped):
        pd.testing.assert_frame_equal(ed.read_table(file), survey)
    path.write_bytes(path.read_bytes()[:28])
    with pytest.raises(ed.InputError, match=path.name):
        ed.read_table(path)
