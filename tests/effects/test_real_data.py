"""NHEFS and NHANES, against R's lm, glm, sandwich, lme4 and survey."""

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from equidag.effects.design import Design
from equidag.effects.estimator import Estimator
from equidag.effects.mediation import mediation
from equidag.examples import load_example
from tests.effects.brute_force import subsets
from tests.shared import data_file, real


@pytest.fixture(scope="module")
def nhefs():
    return load_example()[0]


@pytest.fixture(scope="module")
def nhanes():
    table = pd.read_csv(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv")).drop(
        columns="SEQN", errors="ignore"
    )
    logged = {name: np.log(table[name]) for name in real("nhanes_pfna")["logged"]}
    return table.assign(**logged).astype({"marital": "category", "wave": "category"})


def test_nhefs_weight(nhefs):
    case = real("nhefs_weight")
    table = nhefs[[name for tier in case["tiers"] for name in tier]].dropna()
    assert Estimator(table, "qsmk", "wt82_71", ()).points([()])[0] == pytest.approx(case["crude"])
    for run in case["runs"]:
        found = ed.discover(
            table, delta=run["C"] and run["C"] / case["n"] ** 0.5, knowledge=ed.Knowledge(case["tiers"])
        )
        (row,) = ed.possible_effects(found, table, "qsmk", "wt82_71").itertuples()
        assert set(row.adjusted_for) == set(run["parents_of_exposure"])
        assert (row.estimate, row.se, row.n) == pytest.approx((run["estimate"], run["se_hc3"], case["n"]))
        matrix = ed.Covariance(table.cov(), len(table), table.columns)
        assert ed.possible_effects(found, matrix, "qsmk", "wt82_71")["se"][0] == pytest.approx(
            run["se_classical"]
        )


def test_nhefs_death(nhefs):
    case = real("nhefs_death_logistic")
    row = Estimator(nhefs, "qsmk", "death", case["adjusted_for"]).table([case["adjusted_for"]]).iloc[0]
    assert row["estimate"] == row["risk_difference"]
    for name in ("n", "odds_ratio", "risk_difference", "risk_ratio"):
        assert row[name] == pytest.approx(case[name])


def test_nhefs_mediation(nhefs):
    case = real("nhefs_mediation")
    fits = Estimator(nhefs, "qsmk", "sbp", [*case["adjusted_for"], "wt82_71"])
    table = mediation(fits, "wt82_71", case["adjusted_for"], interaction=False, runs=200)
    assert table["estimate"].to_dict() == pytest.approx({name: case[name] for name in table.index})
    assert (table["n"] == case["n"]).all() and table.at["indirect", "low"] > 0


def test_nhanes_mixed_models(nhanes):
    fits = Estimator(nhanes, "pfna", "hba1c", nhanes.columns, Design(group="wave"))
    for case in real("nhanes_pfna")["mixed_models"]:
        row = fits.table([case["adjusted_for"]]).iloc[0]
        assert (row.estimate, row.se, row.n) == pytest.approx(
            (case["estimate"], case["se"], case["n"]), rel=1e-4
        )


def test_nhanes_over_the_locally_valid_parent_sets(nhanes):
    """pcalg's local rule: any of PFNA's neighbours, but never the two that have no edge."""
    baseline, near = real("nhanes_pfna")["baseline"], ["poverty_ratio", "albumin_creatinine", "cotinine"]
    sets = [(*baseline, *some, *one) for some in subsets(near) for one in ([], ["mean_bp"], ["energy_kcal"])]
    rows = Estimator(nhanes, "pfna", "hba1c", nhanes.columns, Design(group="wave")).table(sets)
    ranges = rows[["estimate", "low", "high"]].agg(["min", "max"]).to_numpy().T
    assert ranges == pytest.approx(
        np.array([[0.0024, 0.0103], [-0.0044, 0.0034], [0.0092, 0.0173]]), abs=6e-5
    )


def test_nhanes_from_the_search(nhanes):
    """The range is a little wider than the local rule's, since an ambiguous triple may be a collider."""
    baseline = real("nhanes_pfna")["baseline"]
    knowledge = ed.Knowledge(
        [[name for name in nhanes if name not in (*baseline, "hba1c")], ["hba1c"]], baseline
    )
    found = ed.discover(
        nhanes,
        delta=2 / 3256**0.5,
        colliders="conservative",
        knowledge=knowledge,
        missing="pairwise",
        max_depth=5,
    )
    estimates = ed.possible_effects(found, nhanes, "pfna", "hba1c", Design(group="wave"))["estimate"]
    assert (estimates.min(), estimates.max()) == pytest.approx((0.0024, 0.0103), abs=5e-4)


def test_nhanes_survey():
    case = real("nhanes_survey")
    people, *others = (ed.read_table(data_file(f"nhanes/{name}")).set_index("SEQN") for name in case["files"])
    everyone = people.join(others)
    design = Design(weights=case["weights"], strata=case["strata"], cluster=case["clusters"])
    adults = everyone.query(case["subpopulation"])
    fits = Estimator(adults, case["exposure"], case["outcome"], case["adjusted_for"], design, everyone)
    row = fits.table([case["adjusted_for"]]).iloc[0]
    assert (row.estimate, row.se, row.n) == pytest.approx((case["estimate"], case["se"], case["n"]))


def test_a_subpopulation_keeps_the_units_that_it_misses():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=240), "y": rng.normal(size=240), "w": 1.0})
    table = table.assign(stratum=np.arange(240) % 4, unit=np.arange(240) // 80)
    inside, design = (
        (table["unit"] > 0) | (table["stratum"] > 0),
        Design(weights="w", strata="stratum", cluster="unit"),
    )
    filtered = Estimator(table[inside], "x", "y", (), design, table).table([()])
    unweighted = Estimator(table.assign(w=inside * 1.0), "x", "y", (), design).table([()])
    assert filtered["se"][0] == pytest.approx(unweighted["se"][0])
    assert filtered["se"][0] != pytest.approx(
        Estimator(table[inside], "x", "y", (), design).table([()])["se"][0]
    )
