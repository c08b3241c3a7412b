"""Doubly robust estimates, mediation and E-values, against known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from equidag.effects.design import Design
from equidag.effects.doubly_robust import doubly_robust
from equidag.effects.e_value import e_values, ratio_from_difference, ratio_from_hazard
from equidag.effects.estimator import Estimator
from equidag.effects.mediation import mediation


def robust(table):
    fits = Estimator(table, "x", "y", ["c"])
    return fits.table_of([["c"]], [doubly_robust(fits, ["c"])]).iloc[0]


def confounded(n, wrong, seed=0):
    """The effect is 1."""
    rng = np.random.default_rng(seed)
    c = rng.uniform(-2, 2, n)
    x = rng.random(n) < (expit(c - 1) if wrong != "exposure" else np.where(abs(c - 0.5) < 1, 0.7, 0.2))
    y = x * (1 + c) + c + 2 * c**2 * (wrong == "outcome") + rng.normal(size=n)
    return pd.DataFrame({"c": c, "x": x, "y": y})


@pytest.mark.parametrize("wrong", ["exposure", "outcome"])
def test_one_wrong_model_does_no_harm(wrong):
    table = confounded(40_000, wrong)
    row = robust(table)
    assert abs(row.estimate - 1) < 3 * row.se < 0.2
    assert abs(Estimator(table, "x", "y", ["c"]).points([["c"]])[0] - 1) > 0.1


@pytest.mark.parametrize("is_binary", [False, True])
def test_doubly_robust_errors_are_the_derivatives_in_each_weight(is_binary):
    table = confounded(60, "outcome", 1)
    table = table.assign(y=(table["y"] > 3) ^ (table.index % 3 == 0)) if is_binary else table

    def fit(nudge):
        return doubly_robust(
            Estimator(table.assign(w=1 + nudge), "x", "y", ["c"], Design(weights="w")), ["c"]
        )

    plain = fit(0.0)
    slopes = np.array([(fit(nudge).value - plain.value) / 1e-5 for nudge in 1e-5 * np.eye(60)])
    assert plain.se == pytest.approx(np.sqrt(60) * slopes.std(axis=0, ddof=1), rel=0.01)


def test_no_overlap_gives_no_estimate():
    table = confounded(300, "")
    row = robust(table.assign(x=table["c"] > 0))
    assert np.isnan(row.estimate) and "No overlap" in row.note


@pytest.mark.parametrize("binary_mediator", [False, True])
@pytest.mark.parametrize("model", ["linear", "binary", "count", "survival"])
def test_mediation_recovers_the_counterfactual_truth(model, binary_mediator):
    rng, n = np.random.default_rng(5), 40_000
    c, noise = rng.normal(size=n), rng.logistic(size=n) if binary_mediator else rng.normal(size=n)
    x = (rng.random(n) < expit(c)) * 1.0

    def mediator(x):
        value = x + 0.5 * c + noise
        return (value > 0) * 1.0 if binary_mediator else value

    def mean(x, for_mediator):
        linear = -1 + 0.3 * x + (0.3 + 0.3 * x) * mediator(for_mediator) + 0.3 * c
        return {"linear": linear, "binary": expit(linear)}.get(model, np.exp(linear))

    seen = mean(x, x)
    draw = {"linear": rng.normal, "binary": lambda p: rng.binomial(1, p), "count": rng.poisson}
    table = pd.DataFrame({"c": c, "x": x, "m": mediator(x)})
    if model == "survival":
        time = rng.exponential(1 / seen)
        table = table.assign(y=time < 2, time=np.ceil(100 * time.clip(max=2)))
    else:
        table = table.assign(y=draw[model](seen))
    fits = Estimator(table, "x", "y", ["c", "m"], Design(model, "time" if model == "survival" else None))
    truth = np.array([mean(*pair).mean() for pair in ((0, 0), (1, 0), (1, 1))])
    neither, direct, both = np.log(truth) if fits.is_ratio else truth
    estimates = mediation(fits, "m", ["c"], runs=0)["estimate"].to_numpy()
    expected = [both - neither, direct - neither, both - direct]
    assert (np.log(estimates) if fits.is_ratio else estimates) == pytest.approx(
        expected, abs=0.01 if model == "binary" else 0.035
    )


@pytest.mark.parametrize("cluster", [None, "site"])
def test_the_bootstrap_agrees_with_the_robust_interval(cluster):
    rng, site = np.random.default_rng(6), np.arange(800) // 10
    x = rng.normal(size=80)[site] + rng.normal(size=800)
    m = x + rng.normal(size=800)
    table = pd.DataFrame({"x": x, "m": m, "y": x + m + 2 * rng.normal(size=80)[site], "site": site})
    fits = Estimator(table, "x", "y", ["m"], Design(cluster=cluster))
    total, row = mediation(fits, "m", [], interaction=False, runs=500).loc["total"], fits.table([()]).iloc[0]
    assert total.estimate == pytest.approx(row.estimate)
    assert total.high - total.low == pytest.approx(row.high - row.low, rel=0.15)


def test_an_e_value_is_the_confounding_that_explains_a_ratio():
    ratios = np.array([3.9, 0.5, 1.2])
    point, limit = e_values(ratios, [1.8, 0.25, 0.9], [8.7, 0.8, 1.6])
    # Ding and VanderWeele's bound on the bias, with both associations at the E-value.
    assert point**2 / (2 * point - 1) == pytest.approx([3.9, 2, 1.2])
    assert limit**2 / (2 * limit - 1) == pytest.approx([1.8, 1.25, 1])


def test_conversions_to_a_risk_ratio():
    assert ratio_from_difference([0, -1]) == pytest.approx([1, 1 / 2.4843], rel=1e-4)
    assert ratio_from_hazard(4, 0.05) == 4
    assert ratio_from_hazard(4, 0.5) == pytest.approx(0.75 / (1 - 0.5**0.5))
