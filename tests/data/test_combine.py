"""Joins, stacks and matrices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.data.codebook import annotate, codebook
from equidag.data.combine import combined, proposed
from equidag.data.load import load_source, read_files
from equidag.data.matrix import looks_like_matrix
from equidag.data.recipe import DataFile, Source
from tests.shared import data_file


def opened(contents, **choices):
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in contents.items()}
    source = Source(tuple(DataFile(name, "") for name in contents))
    return load_source(replace(proposed(source, read_files(source, contents)), **choices), contents)


PEOPLE = "id,age,sex\n1,30,f\n2,40,m\n3,50,f\n"
LAB = "ID,lead\n3,0.3\n1,0.1\n4,0.4\n"


@pytest.mark.parametrize(("keep", "how"), [("all", "outer"), ("first", "left"), ("matched", "inner")])
def test_join(keep, how):
    table = opened({"people": PEOPLE, "lab": LAB}, keep=keep)
    people, lab = opened({"people": PEOPLE}), opened({"lab": LAB.lower()})
    pd.testing.assert_frame_equal(table, people.merge(lab, how, "id"))
    assert any("2 in every file, 2 unmatched" in note for note in codebook(table)["notes"])


@pytest.mark.parametrize(
    ("lab", "message"),
    [
        (LAB + "3,0.5\n", "In lab, “id” has duplicate values \\(“3”"),
        (LAB + ",0.5\n", "In lab, “id” is empty in 1 "),
        ("id,lead\n7,0.1\n8,0.2\n", "No value of “id”"),
        ("code,lead\n1,0.1\n2,0.2\n", "choose an ID column"),
    ],
)
def test_join_refusals(lab, message):
    with pytest.raises(ed.InputError, match=message):
        opened({"people": PEOPLE, "lab": lab})


def test_join_on_two_columns_and_on_text_against_numbers():
    visits = {"a": "id,visit,x\n1,1,5\n1,2,6\n", "b": "id,visit,y\n1,2,8\n1,1,7\nx9,1,0\n"}
    assert opened(visits, key=("id", "visit"), keep="first")[["x", "y"]].to_numpy().tolist() == [
        [5, 7],
        [6, 8],
    ]


@pytest.mark.parametrize("ids", [("001", "002", "x3"), ("P1", "p2", "p3")])
def test_ids_match_across_leading_zeros_and_letter_case(ids):
    first = "id,x\n{},5\n{},6\n{},7\n".format(*ids)
    second = "id,y\n{},2\n{},1\n".format(*(text.lstrip("0").swapcase() for text in ids[1::-1]))
    table = opened({"a": first, "b": second}, keep="matched")
    assert table.to_numpy().tolist() == [[ids[0], 5, 1], [ids[1], 6, 2]]


def test_ids_that_differ_only_in_case_within_a_file_stay_apart():
    others = "".join(f"q{i},0\n" for i in range(1001))  # so many are no category
    table = opened({"a": "id,x\naB,1\nAb,2\n" + others, "b": "id,y\nAb,2\naB,1\n" + others})
    assert table["x"].equals(table["y"])


def test_row_numbers_that_r_adds_are_no_id():
    table = opened({"a": ",pid,x\n1,11,1\n2,12,2\n3,13,3\n", "b": ",pid,y\n1,13,3\n2,11,1\n3,12,2\n"})
    assert table["x"].equals(table["y"])


def test_a_file_that_repeats_age_and_sex_is_joined_and_completes_them():
    table = opened({"people": "id,age,sex,bmi\n1,30,f,22\n2,40,m,23\n", "lab": PEOPLE.replace("\n", ",1\n")})
    assert table[["age", "sex"]].to_numpy().tolist() == [[30, "f"], [40, "m"], [50, "f"]]
    assert len(opened({"one site": PEOPLE, "another": "id,age,sex,bmi\n1,61,m,22\n2,62,m,23\n"})) == 5


def test_stacked_ordinal_codes_stay_ordered():
    tables = [pd.DataFrame({"a": pd.Categorical(codes, ordered=True)}) for codes in ([2, 3], [1, 2])]
    stacked = combined(Source((DataFile("a", ""), DataFile("b", ""))), tables)
    assert stacked["a"].dtype == pd.CategoricalDtype([1, 2, 3], ordered=True)


def test_clashing_columns_are_both_kept():
    table = opened({"people": PEOPLE, "later": "id,age,lead,zinc\n1,31,1,1\n2,41,2,2\n3,51,3,3\n"})
    assert (table["age (later)"] - table["age"]).tolist() == [1, 1, 1]


def test_stack_matches_columns_by_name_and_notes_the_file():
    table = opened({"one": PEOPLE, "two": "Sex,AGE,id,bmi\nF,60,4,22\nM,70,5,23\n"})
    assert table["age"].tolist() == [30, 40, 50, 60, 70]
    assert table["sex"].nunique() == 2
    assert table["source file"].tolist() == ["one"] * 3 + ["two"] * 2


def test_stack_refuses_codes_that_change_their_meaning():
    tables = [
        annotate(pd.DataFrame({"sex": [1, 2]}), value_labels={"sex": {"1": label}})
        for label in ("Male", "Female")
    ]
    with pytest.raises(ed.InputError, match="Code 1 of “sex”"):
        combined(Source((DataFile("a", ""), DataFile("b", ""))), tables)


def test_two_nhanes_waves_are_stacked_and_joined_unasked():
    names = "DEMO_I.xpt.gz", "GHB_I.xpt", "PFAS_I.xpt", "DEMO_J.xpt", "GHB_J.xpt", "PFAS_J.xpt"
    table = opened({name: data_file(f"nhanes/{name}").read_bytes() for name in names})
    built = pd.read_csv(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv")).query("wave >= '2015'")
    kept = table.query("RIDAGEYR >= 65").dropna(subset="LBXPFNA")
    np.testing.assert_allclose(kept[["SEQN", "LBXPFNA", "LBXGH"]], built[["SEQN", "pfna", "hba1c"]])
    assert codebook(table)["labels"]["LBXGH"] == "Glycohemoglobin (%)"


MATRIX = np.array([[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]])


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n1,.5,.25\n.5,1,.5\n.25,.5,1\n",
        ",x,y,z\nx,1,,\ny,.5,1,\nz,.25,.5,1\n",
        '"x" "y" "z"\n"x" 1 .5 .25\n"y" .5 1 .5\n"z" .25 .5 1\n',
        "name;x;y;z\nz;0,25;0,5;1\nx;1;0,5;0,25\ny;0,5;1;0,5\n",
    ],
)
def test_matrix(text):
    assert looks_like_matrix(opened({"r": text}))
    matrix = opened({"r": text}, matrix_n=500)
    np.testing.assert_array_equal(matrix.matrix, MATRIX)
    assert ed.discover(matrix).graph.edges() == [("x", "---", "y"), ("y", "---", "z")]


def test_rows_are_no_matrix():
    assert not looks_like_matrix(opened({"rows": "x,y,z\n1,2,3\n4,5,6\n7,8,9\n"}))
    with pytest.raises(ed.InputError, match="square"):
        opened({"lab": LAB}, matrix_n=50)
