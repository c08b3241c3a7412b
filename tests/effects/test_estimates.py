"""Each model against statsmodels, and what happens when one cannot be fitted."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit
from statsmodels.genmod import families
from threadpoolctl import threadpool_info, threadpool_limits

import equidag as ed
from equidag.blas import one_thread
from equidag.effects.design import Design
from equidag.effects.estimator import Estimator
from tests.effects.brute_force import arrows

COVARIATES = ("a", "b", "kind")


@pytest.fixture(scope="module")
def table():
    rng, n = np.random.default_rng(1), 600
    a, b, site = rng.normal(size=n), rng.normal(50, 10, n), rng.integers(12, size=n)
    kind, shift = rng.choice(list("pqr"), n), rng.normal(size=12)[site]
    x = a + 0.3 * shift + rng.normal(size=n)
    linear = 0.5 * x + 0.4 * a + 0.02 * (b - 50) + 0.5 * (kind == "q")
    time = rng.uniform(1, 5, n)
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "kind": kind,
            "site": site,
            "x": x,
            "time": time,
            "treated": (x > 0.5) * 1.0,
            "dose": pd.cut(x, [-9, -1, 1, 9], labels=["low", "mid", "high"]).astype(str),
            "y": linear + shift + rng.normal(size=n) * (1 + abs(a)),
            "sick": (rng.random(n) < expit(linear - 0.5)) * 1.0,
            "visits": rng.poisson(time * np.exp(linear / 2)),
            "months": np.ceil(12 * rng.exponential(np.exp(-linear))).clip(max=30),
            "died": (rng.random(n) < 0.7) * 1.0,
            "weight": rng.integers(1, 5, n),
        }
    )


def row(data, exposure, outcome, names=COVARIATES, **design):
    return Estimator(data, exposure, outcome, names, Design(**design)).table([names]).iloc[0]


def test_many_linear_sets_with_gaps(table):
    rng = np.random.default_rng(2)
    gappy = table.assign(**{name: table[name].mask(rng.random(600) < 0.1) for name in ("a", "kind", "y")})
    names = (*COVARIATES, "time")
    sets = [some for size in range(5) for some in combinations(names, size)]
    for ours in Estimator(gappy, "x", "y", names).table(sets).itertuples():
        theirs = smf.ols(" + ".join(["y ~ x", *ours.adjusted_for]), gappy).fit(cov_type="HC3", use_t=True)
        expected = theirs.params["x"], *theirs.conf_int().loc["x"], theirs.nobs
        assert (ours.estimate, ours.low, ours.high, ours.n) == pytest.approx(expected)


@pytest.mark.parametrize("design", [{}, {"weights": "weight"}, {"group": "site"}])
def test_units_and_redundant_columns_change_nothing(table, design):
    odd = table.assign(b=1e9 + 1e4 * table["b"], twice=2 * table["a"] + 1, same=0.1)
    ours, plain = (
        row(odd, "x", "y", (*COVARIATES, "twice", "same"), per=10, **design),
        row(table, "x", "y", **design),
    )
    assert (ours.estimate, ours.se) == pytest.approx((10 * plain.estimate, 10 * plain.se), rel=1e-5)


def test_a_categorical_exposure_has_a_row_for_each_level(table):
    graph = ed.Graph(["a", "dose", "y"], [("a", "-->", "dose"), ("a", "-->", "y"), ("dose", "-->", "y")])
    ours = ed.possible_effects(graph, table, "dose", "y", Design(reference="low")).set_index("level")
    theirs = smf.ols("y ~ C(dose, Treatment('low')) + a", table).fit(cov_type="HC3")
    assert list(ours.index) == ["mid", "high"]
    assert ours["estimate"].to_numpy() == pytest.approx(theirs.params.iloc[[2, 1]].to_numpy())
    assert ours["se"].to_numpy() == pytest.approx(theirs.bse.iloc[[2, 1]].to_numpy())
    assert (
        row(table, "dose", "y", ("a",), reference="low", level="mid").estimate == ours.at["mid", "estimate"]
    )


def test_a_covariance_gives_the_classical_fit(table):
    names = ["x", "y", "a", "b"]
    ours, theirs = (
        row(ed.Covariance(table[names].cov(), 600, names), "x", "y", ("a", "b")),
        smf.ols("y ~ x + a + b", table).fit(),
    )
    assert (ours.estimate, ours.low, ours.high) == pytest.approx(
        (theirs.params["x"], *theirs.conf_int().loc["x"])
    )


def test_clustered_errors(table):
    theirs = smf.ols("y ~ x + a + b + kind", table).fit(
        cov_type="cluster", cov_kwds={"groups": table["site"]}, use_t=True
    )
    ours = row(table, "x", "y", cluster="site")
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.conf_int().loc["x"]))


def test_a_random_intercept(table):
    theirs = smf.mixedlm("y ~ x + a + b + kind", table, groups="site").fit()
    ours = row(table, "x", "y", (*COVARIATES, "site"), group="site")
    assert ours.estimate == pytest.approx(theirs.params["x"], rel=1e-5)
    assert ours.se == pytest.approx(theirs.bse["x"], rel=1e-2)  # theirs also allows for the variance's error


@pytest.mark.parametrize("exposure", ["treated", "x"])
def test_standardised_risks(table, exposure):
    theirs = smf.logit(f"sick ~ {exposure} + a + b + kind", table).fit(disp=0, cov_type="HC0")
    base = 0 if exposure == "treated" else table["x"]
    low, high = (theirs.predict(table.assign(**{exposure: base + step})).mean() for step in (0, 1))
    ours = row(table, exposure, "sick")
    assert (ours.estimate, ours.risk_ratio) == pytest.approx((high - low, high / low))
    odds = row(table, exposure, "sick", scale="odds_ratio")
    assert (np.log(odds.estimate), odds.se) == pytest.approx(
        (theirs.params[exposure], theirs.bse[exposure] * (600 / 599) ** 0.5)
    )


@pytest.mark.parametrize("scale", ["risk_difference", "risk_ratio"])
def test_errors_of_standardised_risks_match_the_jackknife(table, scale):
    fits, sets = Estimator(table[:100], "treated", "sick", ["a"], Design(scale=scale)), [("a",)]
    left_out = np.array([fits.points(sets, np.delete(np.arange(100), i))[0] for i in range(100)])
    jackknife = np.sqrt(99) * (np.log(left_out) if fits.is_ratio else left_out).std()
    assert fits.table(sets)["se"][0] == pytest.approx(jackknife, rel=0.07)


def test_rates_with_an_offset(table):
    model = smf.glm("visits ~ x + a + b + kind", table, family=families.Poisson(), exposure=table["time"])
    theirs, ours = model.fit(cov_type="HC0"), row(table, "x", "visits", model="count", time="time")
    assert (np.log(ours.estimate), ours.se) == pytest.approx(
        (theirs.params["x"], theirs.bse["x"] * (600 / 599) ** 0.5), rel=1e-5
    )


def test_cox_with_ties(table):
    theirs = smf.phreg("months ~ x + a + b", table, status=table["died"].to_numpy(), ties="efron").fit()
    ours = row(table, "x", "died", ("a", "b"), model="survival", time="months")
    assert np.log(ours.estimate) == pytest.approx(theirs.params[0])


def test_cox_errors_are_the_derivatives_in_each_weight(table):
    few = table[:60].assign(weight=table["weight"][:60] * 1.0)

    def fit(nudge):
        data = few.assign(weight=few["weight"] * (1 + nudge))
        return row(data, "x", "died", ("a",), model="survival", time="months", weights="weight")

    plain = fit(0)
    slopes = [np.log(fit(nudge).estimate / plain.estimate) / 1e-5 for nudge in 1e-5 * np.eye(60)]
    assert plain.se == pytest.approx(np.sqrt(60) * np.std(slopes, ddof=1), rel=0.01)


@pytest.mark.parametrize(("outcome", "model"), [("y", "linear"), ("sick", "binary"), ("visits", "count")])
def test_a_weight_counts_as_repeated_rows(table, outcome, model):
    repeated = table.loc[table.index.repeat(table["weight"])]
    weighted = row(table, "x", outcome, model=model, weights="weight")
    assert weighted.estimate == pytest.approx(row(repeated, "x", outcome, model=model).estimate)


def test_rubins_rules(table):
    rng = np.random.default_rng(3)
    copies = [table.assign(a=table["a"] + rng.normal(size=600)) for _ in range(5)]
    each = pd.DataFrame([row(copy, "x", "y") for copy in copies])
    between = 1.2 * each["estimate"].var()
    total = (each["se"] ** 2).mean() + between
    df = 1 / ((between / total) ** 2 / 4 + 1 / (595 / 597 * 594 * (1 - between / total)))
    ours = row(copies, "x", "y")
    assert (ours.low, ours.high) == pytest.approx(
        stats.t.interval(0.95, df, each["estimate"].mean(), total**0.5)
    )


def test_points_on_resampled_rows(table):
    rows = np.random.default_rng(4).integers(600, size=600)
    points = Estimator(table, "x", "y", COVARIATES).points([COVARIATES], rows)
    assert points[0] == pytest.approx(row(table.iloc[rows], "x", "y").estimate)


def test_the_same_rows_for_every_set(table):
    gappy = table.assign(a=table["a"].mask(table.index < 50), b=table["b"].mask(table.index >= 570))
    sets = [(), ("a",), ("b",)]
    assert list(Estimator(gappy, "x", "y", "ab").table(sets)["n"]) == [600, 550, 570]
    assert list(Estimator(gappy, "x", "y", "ab", Design(same_rows=True)).table(sets)["n"]) == [520] * 3


MODELS = [
    ("y", {}),
    ("y", {"cluster": "site"}),
    ("y", {"group": "site"}),
    ("sick", {}),
    ("sick", {"group": "site"}),
    ("visits", {"model": "count"}),
    ("died", {"model": "survival", "time": "months"}),
]


@pytest.mark.parametrize(("outcome", "design"), MODELS)
def test_a_failure_stays_in_its_own_row(table, outcome, design):
    data = table.assign(copy=3 * table["x"], sparse=table["a"].where(table.index < 3), empty=np.nan)
    sets = [("a",), ("copy",), ("sparse",), ("empty",)]
    rows = Estimator(data, "x", outcome, ["a", "copy", "sparse", "empty"], Design(**design)).table(sets)
    assert list(rows["estimate"].notna()) == [True, False, False, False]
    assert "does not vary" in rows["note"][1] and "Too few" in rows["note"][3]


@pytest.mark.parametrize(("outcome", "design"), MODELS[3:])
def test_no_events_among_the_exposed_is_separation(table, outcome, design):
    ours = row(
        table.assign(**{outcome: table[outcome] * (1 - table["treated"])}), "treated", outcome, **design
    )
    assert np.isnan(ours.estimate) and "Separation" in ours.note


def test_a_covariate_that_separates_some_rows_leaves_the_estimate(table):
    data = table.assign(rare=(table.index < 40) & (table["sick"] == 0))
    ours = row(data, "x", "sick", ("a", "rare"))
    assert ours.odds_ratio == pytest.approx(row(data[~data["rare"]], "x", "sick", ("a",)).odds_ratio)
    assert "perfectly" in ours.note


def test_only_a_set_with_the_outcome_has_a_bare_zero(table):
    data = table.rename(columns={"x": "X", "y": "Y", "a": "A"})
    rows = ed.possible_effects(arrows("X-Y"), data, "X", "Y")
    assert list(rows["estimate"] == 0) == [False, True] and "outcome causes the exposure" in rows["note"][1]
    (apart,) = ed.possible_effects(arrows("A>X A>Y"), data, "X", "Y").itertuples()
    assert apart.low < apart.estimate < apart.high and "no causal path" in apart.note


def test_unmeasured_parents(table):
    data = table.rename(columns={"x": "X", "y": "Y", "a": "A"})
    assert list(ed.possible_effects(arrows("U>X U>A A>Y X>Y"), data, "X", "Y")["adjusted_for"]) == [("A",)]
    (blocked,) = ed.possible_effects(arrows("U>X U>Y X>Y"), data, "X", "Y").itertuples()
    assert np.isnan(blocked.estimate) and not blocked.identified and "“U”" in blocked.note


@pytest.mark.parametrize(
    ("outcome", "design", "message"),
    [
        ("kind", {}, "unordered categories"),
        ("y", {"model": "binary"}, "needs two"),
        ("y", {"model": "count"}, "negative"),
        ("died", {"model": "survival"}, "follow-up time"),
        ("sick", {"time": "time"}, "only for a count or a time to event"),
        ("y", {"weights": "a"}, "none negative"),
        ("y", {"weights": "kind"}, "must hold numbers"),
        ("y", {"cluster": "absent"}, "no column “absent”"),
        ("y", {"cluster": "site", "strata": "site"}, "no two sampling units"),
        ("y", {"group": "x"}, "cannot also be"),
        ("y", {"per": 0}, "above 0"),
    ],
)
def test_refusals(table, outcome, design, message):
    with pytest.raises(ed.InputError, match=message):
        row(table, "x", outcome, ("b",), **design)


def test_infinite_values_are_refused_by_name(table):
    with pytest.raises(ed.InputError, match="“b” has infinite"):
        row(table.assign(b=table["b"].mask(table.index == 0, np.inf)), "x", "y")


def test_a_population_whose_units_have_other_names_adds_none(table):
    design = Design(weights="weight", cluster="site")
    renamed = table.assign(site=table["site"].astype(str))
    fits = Estimator(renamed, "x", "y", COVARIATES, design, population=table)
    assert fits.table([COVARIATES])["se"][0] == row(renamed, "x", "y", weights="weight", cluster="site").se


def test_the_limit_on_threads_lasts_until_its_last_user_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = one_thread(), one_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_text_levels_are_ordered_by_their_sense(table):
    worded = table.assign(
        treated=np.where(table["treated"], "exposed", "unexposed"),
        sick=np.where(table["sick"], "case", "control"),
    )
    plain = row(table, "treated", "sick")
    assert row(worded, "treated", "sick").risk_ratio == pytest.approx(plain.risk_ratio)
    assert row(worded, "treated", "sick", reference="exposed").risk_ratio == pytest.approx(
        1 / plain.risk_ratio
    )


@pytest.mark.parametrize(("share", "thinned"), [(0.4, True), (0.01, False)])
def test_a_search_among_sets_takes_part_of_a_large_study_unless_events_are_rare(share, thinned):
    rng = np.random.default_rng(0)
    c, noise, chance = rng.normal(size=(3, 60_000))
    risk = c + noise + chance
    table = pd.DataFrame({"c": c, "x": c + rng.normal(size=len(c)), "y": risk > np.quantile(risk, 1 - share)})
    estimator, sets = Estimator(table, "x", "y", ["c"]), [(), ("c",)]
    rough, exact = estimator.rough_points(sets), estimator.points(sets)
    assert rough == pytest.approx(exact, abs=0.01)
    assert (rough != exact).all() == thinned


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_counts_match_statsmodels_whatever_the_units(unit):
    rng = np.random.default_rng(1)
    x, c, days = *rng.normal(size=(2, 500)), rng.uniform(1e3, 1e6, 500)
    y = rng.poisson(days * np.exp(0.3 * x + c - 4))
    table = pd.DataFrame({"x": x * unit, "c": c / unit, "y": y, "days": days})
    (fit,) = Estimator(table, "x", "y", ["c"], ed.Design("count", time="days")).fits([["c"]])
    model = smf.glm("y ~ x + c", table.assign(x=x, c=c), family=families.Poisson(), exposure=days).fit()
    assert fit.value[0, 0] * unit == pytest.approx(model.params["x"], rel=1e-6)
