from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight

import equidag as ed
from equidag.data.describe import row_flow
from equidag.data.distributions import glance
from equidag.data.guess import guess_columns
from equidag.data.prepare import prepare
from equidag.data.recipe import Filter, Level, Preparation, Variable
from equidag.data.table_one import table_one
from tests.shared import default_preparation


@pytest.fixture
def data():
    random, n = np.random.default_rng(0), 300
    return pd.DataFrame(
        {
            "person_id": random.integers(10_000, 99_999, n),
            "counter": np.arange(n),
            "age": random.integers(20, 90, n),
            "lead": random.lognormal(size=n),
            "group": random.choice(["case", "control"], n),
            "smoke": random.choice([1, 2, 3, 9], n),
            "town": random.choice(["Ayr", "Bath", "Cork"], n),
            "seen": random.choice(["31/01/2024", "02/03/2024", "5/11/2023"], n),
            "remark": [f"note {i % 200}" for i in range(n)],
            "site": "A",
            "blank": np.nan,
        }
    )


def test_guesses(data):
    guesses = guess_columns(data)
    assert {name: guess.unfit for name, guess in guesses.items() if guess.unfit} == {
        "person_id": "ID",
        "counter": "ID",
        "seen": "date",
        "remark": "free text",
        "site": "constant",
        "blank": "empty",
    }
    prepared = prepare(data, default_preparation(data))
    assert list(prepared.kinds.values()) == ["continuous", "continuous", "binary", "unordered", "unordered"]
    assert prepared.table["group"].tolist() == (data["group"] == "case").tolist()


def test_numbers_that_are_no_measurements():
    random = np.random.default_rng(0)
    columns = {
        "record_id": np.arange(300),
        "studyid": random.choice(10**6, 300, replace=False),
        "seen": 20240100 + random.integers(1, 29, 300),
        "history_complete": random.integers(0, 3, 300),
        "legend": [1.5, 2.5, 3.5] + [np.nan] * 297,
        "site": random.integers(1, 15, 300),
        "uric_acid": random.integers(200, 500, 300),
    }
    used = default_preparation(pd.DataFrame(columns)).variables
    assert {variable.name: variable.kind for variable in used} == {
        "site": "unordered",
        "uric_acid": "continuous",
    }


@pytest.mark.parametrize(
    "levels",
    [
        ("-", "+"),
        ("Survived", "Dead"),
        ("Nein", "Ja"),
        ("<18", "18-64", "65-79", "≥80"),
        ("0", "1", "2", "3 or more"),
        ("Poor", "Fair", "Good", "Very good", "Excellent"),
        ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
    ],
)
def test_levels_come_in_the_order_of_their_meaning(levels):
    table = pd.DataFrame({"a": np.arange(60) / 7, "x": np.resize(levels[::-1], 60)})
    assert prepare(table, default_preparation(table)).levels["x"] == levels


def test_a_file_sorted_by_a_measurement_keeps_it():
    sorted_weights = pd.DataFrame(
        {"grams": np.sort(np.random.default_rng(1).choice(3000, 30, replace=False)) + 1500}
    )
    assert not guess_columns(sorted_weights)["grams"].unfit


def test_a_wide_file_starts_with_nothing_on():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 41))).add_prefix("x")
    assert default_preparation(wide).variables == ()
    assert len(default_preparation(wide.iloc[:, :40]).variables) == 40


def test_codes_then_filters_then_transforms(data):
    smoke = Variable(
        "smoke",
        kind="ordered",
        missing=("9",),
        levels=(Level("3", "Never"), Level("2", "Ever"), Level("1", "Ever")),
    )
    variables = Variable("age", transform="standardise"), Variable("lead", transform="log"), smoke
    filters = Filter("age", "≥", ("65",)), Filter("town", "is not", ("Ayr",)), Filter("smoke", "is recorded")
    prepared = prepare(data, Preparation(variables, filters), ["counter"])
    expected = data.query("age >= 65 and town != 'Ayr' and smoke != 9")
    assert prepared.table["counter"].tolist() == expected["counter"].tolist()
    assert list(prepared.searched) == ["age", "lead", "smoke"]
    np.testing.assert_allclose(prepared.table["age"], stats.zscore(expected["age"], ddof=1))
    np.testing.assert_allclose(prepared.table["lead"], np.log(expected["lead"]))
    assert prepared.table["smoke"].cat.codes.tolist() == (expected["smoke"] < 3).tolist()
    assert row_flow(prepared)["Fewer by"].tolist()[:2] == [0, (data["age"] < 65).sum()]


def test_a_filter_on_a_merged_level_keeps_all_of_it(data):
    town = Variable("town", levels=(Level("Ayr"), Level("Bath", "Ayr"), Level("Cork")))
    prepared = prepare(data, Preparation((town, Variable("age")), (Filter("town", "is", ("Ayr",)),)))
    assert len(prepared.table) == (data["town"] != "Cork").sum()


def test_rank_scores_share_ties_and_keep_gaps(data):
    data.loc[:9, "age"] = np.nan
    scores = prepare(data, Preparation((Variable("age", transform="rank"), Variable("lead")))).table["age"]
    expected = stats.norm.ppf((stats.rankdata(data["age"], nan_policy="omit") - 0.375) / 290.25)
    np.testing.assert_allclose(scores, expected)


def test_martingale_residual_against_a_survival_table(data):
    preparation = Preparation((Variable("group", kind="binary"), Variable("lead")))
    prepared = prepare(data, preparation, ["age"], censoring=("group", "age"))
    event = (data["group"] == "case").to_numpy()
    fit = SurvfuncRight(data["age"], event)
    hazard = [(fit.n_events / fit.n_risk)[fit.surv_times <= time].sum() for time in data["age"]]
    np.testing.assert_allclose(prepared.searched["group"], event - hazard, atol=1e-12)
    assert prepared.table["group"].tolist() == event.tolist()


@pytest.mark.parametrize(
    ("variable", "filters", "message"),
    [
        (Variable("counter", transform="log"), (), "“counter” is zero or negative in 1 "),
        (Variable("town", kind="continuous"), (), "“town” should hold numbers"),
        (Variable("town", kind="binary"), (), "“town” has 3 different values"),
        (Variable("remark"), (), "“remark” has 200 different values"),
        (Variable("height"), (), "“height”, which the data do not have"),
        (Variable("age"), (Filter("age", ">", ("200",)),), "only 0 pass the row filters"),
        (Variable("age"), (Filter("age", ">", ("__import__('os')",)),), "needs one number"),
    ],
)
def test_refusals(data, variable, filters, message):
    with pytest.raises(ed.InputError, match=message):
        prepare(data, Preparation((variable, Variable("lead")), filters))


def test_untouched_columns_are_not_copied(data):
    prepared = prepare(data, Preparation((Variable("lead"), Variable("age"))))
    assert np.shares_memory(prepared.searched["lead"].to_numpy(), data["lead"].to_numpy())


def test_the_bars_of_a_glance_follow_its_words():
    assert glance(pd.Series(["no"] * 4 + ["yes"]), Variable("died", kind="binary")) == (
        "yes vs no",
        [0.25, 1],
    )


def test_table_one_of_no_rows_is_refused(data):
    preparation = replace(default_preparation(data), filters=(Filter("lead", ">", ("1e9",)),))
    with pytest.raises(ed.InputError, match="No row passes"):
        table_one(data, preparation, "lead")


def test_table_one(data):
    table = table_one(data, default_preparation(data), "group").set_index("Variable")
    cases, controls = data[data["group"] == "case"], data[data["group"] == "control"]
    assert table.loc["n", "group: case"] == str(len(cases))
    assert table.loc["age", "group: case"] == f"{cases['age'].mean():.1f} ({cases['age'].std():.1f})"
    pooled = np.sqrt((cases["age"].var() + controls["age"].var()) / 2)
    assert table.loc["age", "SMD"] == f"{abs(cases['age'].mean() - controls['age'].mean()) / pooled:.2f}"
    # Yang and Dalton's difference for a category, which leaves one level out.
    a, b = (
        rows["town"].value_counts(normalize=True).sort_index().to_numpy()[1:] for rows in (cases, controls)
    )
    spread = (np.diag(a) - np.outer(a, a) + np.diag(b) - np.outer(b, b)) / 2
    assert float(table.loc["town", "SMD"]) == pytest.approx(
        np.sqrt((a - b) @ np.linalg.solve(spread, a - b)), abs=0.006
    )
    assert table_one(data, default_preparation(data), "lead").iloc[0, 1:4].tolist() == ["300", "150", "150"]
