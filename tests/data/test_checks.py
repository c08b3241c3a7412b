"""Each fault is named before any search, and its first fix lets the search run."""

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.data.checks import check
from equidag.data.describe import preparation_text
from equidag.data.guess import SOURCE_FILE, guess_columns, starting_preparation
from equidag.data.prepare import prepare
from equidag.data.read import read_file
from equidag.data.recipe import Level, Preparation, Reading, Variable
from equidag.data.suspects import suspicious_codes
from equidag.examples import EXAMPLES, load_example

N = 2000
RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.normal(size=(3, N))
GROUP = RANDOM.integers(0, 3, N)
ROW = np.arange(N)


def checked(columns, *changed):
    data = pd.DataFrame({"a": A, "b": B} | columns)
    guesses = guess_columns(data)
    preparation = Preparation(tuple(guess.variable for guess in guesses.values())).edited(*changed)
    return data, preparation, check(data, preparation, guesses)


FAULTS = {
    "constant": ({"x": 1.0}, "constant", "x"),
    "empty": ({"x": np.nan}, "constant", "x"),
    "ID": ({"x": ROW}, "ID", "x"),
    "ID as text": ({"x": [f"p{i}" for i in ROW]}, "type", "x"),
    "a sum": ({"x": A + B}, "related", "abx"),
    "a sum with gaps": ({"x": np.where(ROW % 3, A + B, np.nan)}, "related", "abx"),
    "a rounded copy": ({"x": (A * 100).round()}, "related", "ax"),
    "every dummy": ({name: (level == GROUP) * 1.0 for level, name in enumerate("xyz")}, "related", "xyz"),
    "a category and its dummy": ({"x": GROUP.astype(str) + "th", "y": GROUP == 1}, "related", "xy"),
    "infinite": ({"x": np.where(ROW < 3, np.inf, C)}, "infinite", "x"),
    "stray text": ({"x": np.where(ROW == 7, "<LOD", C.astype(str))}, "text", "x"),
    "a code for refused": ({"x": np.where(ROW % 50, 30 + 4 * C, -99)}, "codes", "x"),
    "a limit of detection": ({"x": np.where(C < -1, "<4", (5 + C).astype(str))}, "bounds", "x"),
    "a slipped decimal mark": ({"x": np.where(ROW == 7, 1700, 170 + 9 * C)}, "far", "x"),
    "zero for not measured": ({"x": np.where(ROW % 50, 120 + 15 * C, 0)}, "far", "x"),
    "initials and words": ({"x": RANDOM.choice(["M", "F", "Male", "Female"], N)}, "spellings", "x"),
    "a typing error": ({"x": np.where(ROW == 7, "Femal", np.where(C > 0, "Male", "Female"))}, "rare", "x"),
    "skew": ({"x": np.exp(C)}, "skew", "x"),
    "never together": ({"x": np.where(ROW % 2, C, np.nan), "y": np.where(ROW % 2, np.nan, C)}, "apart", "xy"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_named_and_fixed(fault):
    columns, kind, named = FAULTS[fault]
    data, preparation, findings = checked(columns)
    assert [(finding.kind, "".join(finding.columns)) for finding in findings] == [(kind, named)]
    assert all(f"“{name}”" in findings[0].text for name in named)
    fixed = findings[0].fixes[-1 if kind == "related" else 0].applied(preparation)
    assert check(data, fixed, guess_columns(data)) == []
    assert {"a", "b"} <= set(ed.discover(prepare(data, fixed).searched).graph.names)


@pytest.mark.parametrize(
    "values",
    [
        np.exp(2 * C),
        RANDOM.poisson(np.exp(2 + C)) * (GROUP > 0),
        RANDOM.standard_t(8, N),
        RANDOM.choice(["A", "B", "AB", "O"], N),
        RANDOM.choice(["A+", "A-", "B+", "B-"], N),
    ],
)
def test_long_tails_and_similar_levels_raise_no_alarm(values):
    assert {finding.weight for finding in checked({"x": values})[2]} <= {"hint"}


@pytest.mark.parametrize(
    ("bound", "number"), [("<2", 1.41), ("< 0,5", 0.354), ("<LOD", 2.83), (">9", 9), ("9+", 9)]
)
def test_a_number_stands_in_for_a_bound_and_the_methods_say_so(bound, number):
    data, preparation, [finding] = checked({"x": np.where(ROW % 20, bound, (4 + ROW / 400).astype(str))})
    preparation = finding.fixes[0].applied(preparation)
    prepared = prepare(data, preparation)
    assert prepared.table["x"][:2].tolist() == [4, number]
    assert f"“{bound}” in x was taken as {number}" in preparation_text(preparation, prepared)


def test_a_code_is_found_once_stray_text_is_gone():
    written = np.where(ROW % 50, 30 + 4 * C, 999).astype(str)
    data, preparation, findings = checked({"x": np.where(ROW == 7, "lost", written)})
    for kind in ("text", "codes"):
        assert [finding.kind for finding in findings] == [kind]
        preparation = findings[0].fixes[0].applied(preparation)
        findings = check(data, preparation, guess_columns(data))
    assert prepare(data, preparation).table["x"].max() < 50


def test_a_labelled_code_in_a_measurement_is_pointed_out_but_not_its_top_class():
    ages = pd.Series([*range(20, 81), 80, 80, 500.0])
    levels = Level("80", "80 or more"), Level("500", "Never smoked")
    assert suspicious_codes(ages, Variable("x", kind="continuous", levels=levels)) == ["500"]


def test_a_guessed_order_is_shown_until_it_is_confirmed():
    data, preparation, [finding] = checked(
        {"x": np.array(["some", "lots", "all"])[GROUP]}, Variable("x", kind="ordered")
    )
    assert "all < lots < some" in finding.text
    assert check(data, finding.fixes[0].applied(preparation), guess_columns(data)) == []


def test_stacked_files_in_other_units_or_codes():
    later = ROW >= N / 2
    columns = {
        "height": (170 + 9 * C) / np.where(later, 100, 1),
        "sex": (GROUP > 0) + 1 * later,
        "wave": later,
    }
    data = pd.DataFrame({"a": A + later, SOURCE_FILE: np.where(later, "two.csv", "one.csv")} | columns)
    guesses = guess_columns(data)
    findings = check(data, starting_preparation(guesses), guesses)
    assert [found.columns for found in findings if found.kind == "files"] == [("height",), ("sex",)]


def test_log_of_zero():
    data, preparation, [finding] = checked({"x": abs(C).round(1)}, Variable("x", "", "continuous", "log"))
    assert (finding.weight, finding.columns) == ("stop", ("x",))
    assert prepare(data, finding.fixes[0].applied(preparation)).table["x"].notna().all()


def test_marking_codes_missing_makes_a_question_binary():
    data, preparation, [finding] = checked({"x": RANDOM.choice([1, 2, 7, 9], N, p=[0.5, 0.47, 0.01, 0.02])})
    assert prepare(data, finding.fixes[0].applied(preparation)).kinds["x"] == "binary"


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5, 7, 9], ["7", "9"]),
        ([1, 2, 3, 4, 5, 6, 77, 99], ["77", "99"]),
        ([*range(18, 86), *[99] * 9], ["99"]),
        ([*range(40), -1, -9], ["-1", "-9"]),
        ([*np.linspace(15, 50, 30), 999.9], ["999.9"]),
        (["yes", "no", "Don't know", "Refused"], ["Don't know", "Refused"]),
        (range(1, 10), []),
        (range(100), []),
        (range(-3, 4), []),
        ([-1, 0, 1], []),
        ([*range(18, 96), 99], []),
    ],
)
def test_suspicious_codes(values, codes):
    assert suspicious_codes(pd.Series(list(values)), Variable("x")) == codes


def test_pair_never_observed_together_keeps_its_edge():
    data, preparation, _ = checked(FAULTS["never together"][0])
    with pytest.warns(UserWarning, match="“x”.*“y”"):
        edges = ed.discover(prepare(data, preparation).searched).graph.edges()
    assert [{a, b} for a, _, b in edges].count({"x", "y"}) == 1


def test_rows_with_no_value_in_use_are_pointed_out():
    columns = {"a": np.where(ROW % 9, A, np.nan), "b": np.where(ROW % 3, B, np.nan)}
    data, preparation, [finding] = checked(columns)
    assert len(prepare(data, finding.fixes[0].applied(preparation)).table) == len(data.dropna(how="all"))


def test_repeated_people_are_pointed_out():
    data = pd.DataFrame({"patient_id": ROW // 4, "a": A, "b": B})
    [finding] = check(data, Preparation((Variable("a"), Variable("b"))), guess_columns(data))
    assert finding.columns == ("patient_id",)


@pytest.mark.parametrize("gap", ["*", "."])
@pytest.mark.parametrize("labels", [(0, 1, 2), (1, 0, 2), ("b", "c", "a")])
def test_a_category_finds_its_edge_under_any_labels(labels, gap):
    written = np.where(ROW % 40, np.array(labels)[GROUP].astype(str), gap)
    text = pd.DataFrame({"G": written, "Y": (GROUP == 1) + A, "Z": B}).to_csv(index=False)
    data = read_file("g.csv", text.encode(), Reading())
    preparation = Preparation(tuple(guess.variable for guess in guess_columns(data).values()))
    assert ed.discover(prepare(data, preparation).searched).graph.edges() == [("G", "---", "Y")]


def test_the_three_weights_are_named_even_among_all_columns():
    data, study = load_example()
    guesses = guess_columns(data)
    for names in (["wt82"], [name for name, guess in guesses.items() if not guess.unfit]):
        preparation = study.preparation.switched_on(guesses[name].variable for name in names)
        [finding] = [
            found for found in check(data, preparation, guesses) if {"wt71", "wt82"} <= set(found.columns)
        ]
        assert (finding.weight, set(finding.columns)) == ("stop", {"wt71", "wt82", "wt82_71"})
        assert ("wt82",) in [fix.off for fix in finding.fixes]


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_raise_no_alarm(name):
    data, study = load_example(name)
    assert {finding.weight for finding in check(data, study.preparation, guess_columns(data))} <= {"hint"}
