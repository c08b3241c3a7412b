"""The covariance and odds-ratio measures. `python -m benchmarks.measures` has their error rates in full."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import expit

import equidag as ed
from benchmarks.measures import binaries, crossed, curved, error_rates, mixed, numbers, straight
from equidag.independence import learners
from equidag.independence.advice import expected_seconds, recommend_measure
from equidag.independence.rule import Rule

MEASURES = ["covariance", "odds_ratio"]


def cohort(seed=0, n=600):
    """Every kind of variable, with gaps."""
    rng = np.random.default_rng(seed)
    age, noise = rng.standard_normal(n), rng.standard_normal((4, n))
    smokes = rng.random(n) < expit(age - 0.5)
    table = pd.DataFrame(
        {
            "age": age,
            "smokes": smokes.astype(float),
            "region": np.array(["north", "east", "west"])[np.digitize(age + noise[0], [-0.6, 0.6])],
            "bmi": age**2 + smokes + noise[1],
            "ill": (rng.random(n) < expit(1.5 * smokes + 0.5)).astype(float),
            "grade": pd.cut(age + noise[2], 4, labels=list("abcd")),
        }
    )
    return table.mask(rng.random(table.shape) < 0.03)


def test_covariance_removes_a_curved_confounder_that_fools_partial_correlation():
    table = numbers(lambda z: z[0] + z[0] ** 2)(np.random.default_rng(0), 2000, 0)
    edge = frozenset("xy")
    for rule in ({}, {"c": 3.0}):
        assert edge in ed.discover(table, **rule).graph.skeleton()
        found = ed.discover(table, measure="covariance", **rule).graph.skeleton()
        assert edge not in found and {frozenset(("x", "z1")), frozenset(("y", "z1"))} <= found


def test_trees_remove_confounders_that_interact():
    table = numbers(crossed)(np.random.default_rng(0), 2000, 0)
    scores = [
        ed.measure_of(table, measure="covariance", learner=way).association(0, 1, (2, 3)).score
        for way in ("splines", "trees")
    ]
    assert scores[0] > 10 and scores[1] < 3


@pytest.mark.parametrize(
    ("measure", "design", "size"),
    [
        ("covariance", numbers(curved, uneven=True), 0.12),
        ("odds_ratio", binaries(crossed, straight), 0.5),
        ("odds_ratio", mixed(straight, crossed), 0.25),
    ],
)
def test_error_rates_are_near_their_level(measure, design, size):
    rates = error_rates(measure, design, size, 700, 120)
    assert 0.01 <= rates["rejected"] <= 0.1 and rates["dropped"] <= 0.1


@pytest.mark.parametrize("design", [binaries, mixed])
def test_the_odds_ratio_is_right_when_either_model_is_wrong_but_not_both(design):
    errors = []
    for of_x, of_y in ((crossed, straight), (straight, crossed), (crossed, crossed)):
        table = design(of_x, of_y)(np.random.default_rng(1), 40_000, 0.5)
        found = ed.measure_of(table, measure="odds_ratio").association(0, 1, (2, 3))
        errors.append(abs(found.t - 0.5 * (table["y"].std() if design is mixed else 1)) / found.s)
    assert max(errors[:2]) < 3 < 6 < errors[2]


def test_a_two_by_two_table_gives_woolfs_estimate_and_error():
    counts = np.array([120, 80, 45, 155])
    table = pd.DataFrame(np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], counts, axis=0), columns=["x", "y"])
    found = ed.measure_of(table, measure="odds_ratio").association(0, 1, ())
    assert found.t == pytest.approx(np.log(120 * 155 / (80 * 45)), rel=0.005)
    assert found.s == pytest.approx(np.sqrt((1 / counts).sum()), rel=0.01)


def test_a_mixed_pair_solves_the_estimating_equation_with_statsmodels_fits():
    import statsmodels.api as sm

    rng = np.random.default_rng(2)
    z = (rng.random(3000) < 0.4).astype(float)
    x = (rng.random(3000) < expit(z - 1.5)).astype(float)
    y = rng.binomial(2, expit(0.5 * x + z - 1))  # three values, so the spline is a factor
    found = ed.measure_of(pd.DataFrame({"x": x, "y": y, "z": z}), measure="odds_ratio").association(
        0, 1, (2,)
    )

    base = np.column_stack([np.ones(3000), z])
    logistic = sm.Logit(x, np.column_stack([base, y == 1, y == 2])).fit(disp=0).params
    at_mean = CubicSpline([0, 1, 2], [0, *logistic[2:]], bc_type="natural")(y.mean())
    v = (y - y.mean()) / y.std()
    product = (x - expit(base @ logistic[:2] + at_mean)) * (
        v - base @ sm.OLS(v[x == 0], base[x == 0]).fit().params
    )
    assert found.t == pytest.approx(brentq(lambda g: product @ np.exp(-g * x * v), -1, 1), rel=0.005)


def test_covariance_is_partial_correlation_on_straight_data():
    table = numbers(straight)(np.random.default_rng(3), 5000, 0.4)
    found, linear = (
        ed.measure_of(table, measure=m).association(0, 1, (2, 3)) for m in ("covariance", "correlation")
    )
    assert found.t == pytest.approx(np.tanh(linear.t), abs=0.005)
    assert found.s == pytest.approx((1 - 0.4**2) / 5000**0.5, rel=0.06)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("search", ["pc", "fci"])
def test_order_names_and_codes_of_columns_change_nothing(measure, search):
    table = cohort()
    other = table.iloc[:, ::-1].assign(
        ill=1 - table["ill"], region=table["region"].map({"north": "z", "east": "y", "west": "a"})
    )
    for rule in ({}, {"c": 2.5}):
        graph = ed.discover(table, search, measure=measure, **rule).graph
        assert graph == ed.discover(other, search, measure=measure, **rule).graph
        assert {frozenset(("smokes", "ill")), frozenset(("age", "region"))} <= graph.skeleton()


@pytest.mark.parametrize("measure", MEASURES)
def test_trees_do_not_depend_on_the_column_order(measure):
    table = cohort(n=300)[["smokes", "bmi", "age", "grade"]]
    one = ed.measure_of(table, measure=measure, learner="trees").association(0, 1, (2, 3))
    other = ed.measure_of(table.iloc[:, ::-1], measure=measure, learner="trees").association(2, 3, (0, 1))
    assert (one.t, one.s) == pytest.approx((other.t, other.s))


@pytest.mark.parametrize("measure", MEASURES)
def test_the_baseline_is_in_every_test_and_gaps_cost_only_their_own_rows(measure):
    table = cohort()
    given = ed.measure_of(table, measure=measure).association(1, 3, (0,))
    assert ed.measure_of(table, ["age"], measure=measure).association(0, 2, ()) == given
    assert given.n == len(table[["age", "smokes", "bmi"]].dropna())


@pytest.mark.parametrize("measure", MEASURES)
def test_a_test_that_cannot_be_made_keeps_its_edge(measure):
    table = cohort()[["age", "bmi", "smokes", "ill"]].dropna().reset_index(drop=True)
    table.loc[:299, "bmi"], table.loc[300:, "ill"] = np.nan, np.nan
    with pytest.warns(match="never observed on the same row"):
        found = ed.discover(table, measure=measure)
    assert frozenset(("bmi", "ill")) in found.graph.skeleton() and found.skeleton.untestable


def test_an_empty_cell_is_untestable():
    table = pd.DataFrame(np.repeat([[0, 0], [0, 1], [1, 0]], 100, axis=0), columns=["male", "pregnant"])
    assert ed.discover(table, measure="odds_ratio").skeleton.untestable


def test_a_sweep_on_threads_fits_each_regression_once(monkeypatch):
    fits, fit = [], learners.Regressions._fit
    monkeypatch.setattr(learners.Regressions, "_fit", lambda self, *key: fits.append(key) or fit(self, *key))
    measure = ed.measure_of(cohort(), measure="covariance")
    with ThreadPoolExecutor(4) as pool:
        graphs = list(pool.map(lambda c: ed.discover(measure, c=c).graph, [1.7, 2.0, 2.5, 3.0] * 2))
    assert len(fits) == len(set(fits)) and graphs[:4] == graphs[4:]
    assert ed.discover(pickle.loads(pickle.dumps(measure)), c=2.0).graph == graphs[1]


def test_each_odds_ratio_pair_has_a_margin_of_its_own():
    measure = ed.measure_of(cohort(), measure="odds_ratio")
    margins = [measure.margin(measure.equivalence_rule(2.0), x, y) for x, y in combinations((0, 1, 4), 2)]
    assert margins == [2 * measure.association(x, y, ()).s for x, y in combinations((0, 1, 4), 2)]
    assert margins[2] > 8 / measure.n**0.5 and measure.margin(Rule(delta=1.5), 1, 4) == 1.5
    with pytest.raises(ed.InputError, match="below 1"):
        ed.discover(cohort(), measure="covariance", delta=1.5)


def test_advice_follows_the_variables():
    rng = np.random.default_rng(4)
    assert recommend_measure(numbers(straight)(rng, 1000, 0))[0] == "correlation"
    assert recommend_measure(numbers(curved)(rng, 1000, 0))[0] == "covariance"
    assert recommend_measure(cohort())[0] == "odds_ratio"
    assert recommend_measure(cohort(), ["smokes", "ill"])[0] == "covariance"
    assert recommend_measure(cohort(n=80))[0] == "correlation"
    assert (
        0
        == expected_seconds(cohort(), ed.Knowledge(), "correlation")
        < expected_seconds(cohort(), ed.Knowledge(baseline=["age"]), "odds_ratio")
    )
