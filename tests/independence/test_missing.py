from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import equidag as ed
from benchmarks.error_rates import error_rates
from equidag.independence.imputation import imputations
from equidag.independence.missing_em import em_moments
from equidag.independence.presence import presence_of
from equidag.simulate.generators import dense
from tests.shared import data_file, real

WAYS = ["em", "complete", "pairwise", "testwise", "impute"]


def gappy(n=1000, seed=0):
    rng = np.random.default_rng(seed)
    table = dense(5, 2, rng).sample(n, rng)
    return table.mask(rng.random(table.shape) < [0, 0.1, 0.2, 0.2, 0])


def test_em_matches_the_closed_form_for_monotone_gaps():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 2, 500)
    y = np.where(x < 6, 3 * x + rng.normal(size=500), np.nan)
    seen = x < 6
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    rest = np.var(y[seen] - slope * x[seen])
    mean, covariance = em_moments(np.column_stack([x, y]), ~seen)
    np.testing.assert_allclose(mean, [x.mean(), intercept + slope * x.mean()], rtol=1e-3)
    np.testing.assert_allclose(covariance[1], [slope * x.var(), slope**2 * x.var() + rest], rtol=1e-3)


def test_em_recovers_the_covariance_when_gaps_depend_on_other_values():
    whole = dense(6, 4, 1).sample(120_000, 1).to_numpy()
    values = whole.copy()
    values[:, 1:][np.random.default_rng(1).random((len(whole), 5)) < np.where(whole[:, :1] > 0, 0.5, 0.1)] = (
        np.nan
    )
    covariance = em_moments(values, np.isnan(values).any(axis=1))[1]
    np.testing.assert_allclose(covariance, np.cov(whole.T), atol=0.025)


def test_each_test_counts_the_rows_that_have_its_variables():
    table = gappy()
    for missing in ("em", "testwise"):
        measure = ed.measure_of(table, ["X2"], missing=missing)
        assert measure.association(0, 3, (1,)).n == len(table[["X1", "X2", "X3", "X5"]].dropna())
    rows = ed.measure_of(table[["X1", "X2", "X3"]].dropna())
    assert ed.measure_of(table, missing="testwise").association(0, 1, (2,)) == pytest.approx(
        rows.association(0, 1, (2,))
    )


@pytest.mark.parametrize(("variables", "rows"), [(3, 70), (8, 20_000), (70, 3000)])
def test_rows_are_counted_exactly_from_their_patterns(variables, rows):
    rng = np.random.default_rng(rows)
    observed = rng.random((variables, rows)) > rng.choice([0, 0.002, 0.05], (variables, 1))
    presence = presence_of(observed)
    for size in (1, 2, 3, variables):
        chosen = rng.permutation(variables)[:size].tolist()
        assert presence.rows_with(chosen) == observed[chosen].all(axis=0).sum()
    overlaps = [(a & b).sum() for a, b in combinations(observed, 2)]
    assert presence.median_overlap() == np.quantile(overlaps, 0.5, method="lower")
    assert rows < 10_000 or presence.bits.shape[1] < rows / 640


@pytest.mark.parametrize("missing", WAYS)
def test_every_way_ignores_the_order_of_columns(missing):
    table = (
        gappy()
        .assign(group=lambda t: pd.qcut(t.X5, 3, labels=list("abc")).astype(str).mask(t.X1 > 1.5))
        .drop(columns="X5")
    )
    graphs = [ed.discover(t, c=2.5, missing=missing).graph for t in (table, table.iloc[:, ::-1])]
    assert graphs[0] == graphs[1]
    assert 0 < len(graphs[0].edges()) < 10


@pytest.mark.parametrize("missing", ["em", "pairwise", "testwise", "impute"])
@pytest.mark.parametrize("options", [{"alpha": 0.05}, {"delta": 0.2}])
def test_a_pair_never_seen_together_keeps_its_edge(missing, options):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 4)), columns=list("ABCD"))
    table.loc[:999, "A"] = table.loc[1000:, "B"] = np.nan
    found = ed.discover(table, missing=missing, **options)
    assert frozenset("AB") in found.graph.skeleton()
    assert any("“A” is never observed on the same row as “B”" in note for note in found.notes)
    assert any("could not be made" in note for note in found.notes)


@pytest.mark.parametrize(("levels", "missing"), [(0, None), (4, None), (0, "em"), (4, "em")])
def test_error_rates_hold(levels, missing):
    rejected, dropped = error_rates(levels, missing, 300, seed=1)
    assert 0.01 <= rejected <= 0.085
    assert dropped <= 0.085


def test_imputations_keep_types_and_observed_values():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    whole = pd.DataFrame(
        {
            "x": x,
            "y": x + rng.normal(size=3000),
            "rare": (x + rng.normal(size=3000) > 1.5) * 1.0,
            "count": rng.poisson(2, 3000) * 1.0,
            "group": pd.Categorical(rng.choice(list("abc"), 3000, p=[0.7, 0.2, 0.1])),
        }
    )
    table = whole.mask(rng.random(whole.shape) < [0, 0.3, 0.3, 0.3, 0.3])
    filled = imputations(table, 5)
    for one in filled:
        assert one.dtypes.equals(table.dtypes)
        assert one.mask(table.isna()).equals(table)
        assert set(one.rare) == {0, 1}
        assert set(one["count"]) <= set(whole["count"])
    stacked = pd.concat(filled)
    np.testing.assert_allclose(stacked.corr(numeric_only=True), whole.corr(numeric_only=True), atol=0.04)
    assert (stacked.group == "c").mean() == pytest.approx(0.1, abs=0.02)
    assert not filled[0].equals(filled[1])


def test_the_papers_recipe_on_nhanes():
    reference = real("nhanes_pfna")
    table = pd.read_csv(data_file("nhanes/nhanes_pfna_hba1c_65plus_2003_2018.csv")).drop(columns="SEQN")
    table[reference["logged"]] = np.log(table[reference["logged"]])
    earlier = [name for name in table if name not in ("hba1c", *reference["baseline"])]
    knowledge = ed.Knowledge([earlier, ["hba1c"]], reference["baseline"])
    for run in reference["runs"]:
        found = ed.discover(table, c=run["C"], knowledge=knowledge, missing="pairwise", max_depth=5)
        assert found.graph.without_baseline().skeleton() == set(map(frozenset, run["skeleton"]))
