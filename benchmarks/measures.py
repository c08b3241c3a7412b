"""Error rates of the three measures, by simulation: python -m benchmarks.measures [TRIALS] [splines|trees].

Under independence a test should reject in about 5% of trials. When the association equals the margin δ, an
equivalence test should drop the edge in at most about 5%.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

import equidag as ed
from benchmarks.timing import print_table
from equidag.analysis import Analysis
from equidag.examples import load_example
from equidag.independence.measure import MeasureName
from equidag.independence.rule import Rule
from equidag.study import Settings

Design = Callable[[np.random.Generator, int, float], pd.DataFrame]


def _table(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"x": x, "y": y, "z1": z[0], "z2": z[1]})


def straight(z: np.ndarray) -> np.ndarray:
    return 0.8 * z[0] - 0.5 * z[1]


def curved(z: np.ndarray) -> np.ndarray:
    return 0.6 * (z[0] ** 2 - 1) + np.sin(1.5 * z[1])


def crossed(z: np.ndarray) -> np.ndarray:
    """No additive model can follow this."""
    return 1.2 * np.tanh(1.5 * z[0] * z[1]) + 0.3 * z[0]


def numbers(confounder: Callable, uneven: bool = False, gaps: bool = False) -> Design:
    """x and y share a confounder, and their noises have the given correlation."""

    def draw(rng: np.random.Generator, n: int, size: float) -> pd.DataFrame:
        z, (u, v) = rng.standard_normal((2, 2, n))
        spread = np.exp(0.3 * z[0]) if uneven else 1
        noises = np.array([u, size * u + (1 - size**2) ** 0.5 * v]) * spread
        x, y = confounder(z) + noises
        table = _table(x, y, z)
        if gaps:
            table[["x", "y"]] = table[["x", "y"]].mask(rng.random((n, 2)) < 0.4 * expit(z[0])[:, None])
        return table

    return draw


def binaries(of_x: Callable, of_y: Callable) -> Design:
    """The log odds of each variable where the other is 0, and the given log odds ratio."""

    def draw(rng: np.random.Generator, n: int, size: float) -> pd.DataFrame:
        z = rng.standard_normal((2, n))
        a, b = of_x(z) - 1, of_y(z) - 1
        x = rng.random(n) < expit(a + np.logaddexp(0, b + size) - np.logaddexp(0, b))
        return _table(x, rng.random(n) < expit(b + size * x), z)

    return draw


def mixed(of_x: Callable, of_y: Callable) -> Design:
    """A binary x and a number y. The log odds ratio is per unit of y, with y = 0 as the reference."""

    def draw(rng: np.random.Generator, n: int, size: float) -> pd.DataFrame:
        z = rng.standard_normal((2, n))
        x = rng.random(n) < expit(logit(0.3) + of_x(z) + size * of_y(z) + size**2 / 2)
        return _table(x, of_y(z) + size * x + rng.standard_normal(n), z)

    return draw


def categories(rng: np.random.Generator, n: int, size: float) -> pd.DataFrame:
    z = rng.standard_normal((2, n))
    x = np.array(list("bdac"))[np.digitize(z[0] + rng.standard_normal(n), [-1, 0, 1])]
    contrast = np.where(rng.random(n) < 0.5, 1, -1)
    # Each level splits at random, and only the split moves y.
    return _table(
        np.char.add(x, np.where(contrast > 0, "+", "-")),
        curved(z) + size * contrast + rng.standard_normal(n),
        z,
    )


CASES: list[tuple[str, str, Design, float]] = [
    ("correlation", "straight confounder", numbers(straight), 0.1),
    ("correlation", "curved confounder", numbers(curved), 0.1),
    ("covariance", "straight confounder", numbers(straight), 0.1),
    ("covariance", "curved confounder", numbers(curved), 0.1),
    ("covariance", "curved, uneven noise", numbers(curved, uneven=True), 0.1),
    ("covariance", "curved, 20% gaps", numbers(curved, gaps=True), 0.1),
    ("covariance", "curved, 8 categories", categories, 0.1),
    ("covariance", "interacting confounders", numbers(crossed), 0.1),
    ("odds_ratio", "binary, both models right", binaries(straight, curved), 0.4),
    ("odds_ratio", "binary, x's model wrong", binaries(crossed, straight), 0.4),
    ("odds_ratio", "binary, y's model wrong", binaries(straight, crossed), 0.4),
    ("odds_ratio", "binary, both wrong", binaries(crossed, crossed), 0.4),
    ("odds_ratio", "mixed, both models right", mixed(straight, curved), 0.2),
    ("odds_ratio", "mixed, x's model wrong", mixed(crossed, straight), 0.2),
    ("odds_ratio", "mixed, y's model wrong", mixed(straight, crossed), 0.2),
]


def error_rates(
    measure: str, design: Design, size: float, n: int, trials: int, learner: str = "splines"
) -> dict:
    """The share of rejections under independence; and at the margin, of drops and the mean of t / truth."""
    rng, rejected, dropped, ratios = np.random.default_rng(0), 0, 0, []
    for _ in range(trials):
        made = ed.measure_of(design(rng, n, 0), measure=measure, learner=learner)
        rejected += not made.separates(Rule(), 0, 1, made.association(0, 1, (2, 3)))
        table = design(rng, n, size)
        made = ed.measure_of(table, measure=measure, learner=learner)
        delta = size * (table["y"].std() if measure == "odds_ratio" and table["y"].dtype == float else 1)
        found = made.association(0, 1, (2, 3))
        dropped += made.separates(Rule(delta=delta), 0, 1, found)
        ratios.append(made.natural(found.t) / delta)
    return {
        "rejected": rejected / trials,
        "dropped": dropped / trials,
        "estimate / truth": float(np.mean(ratios)),
    }


def nhefs_seconds(measure: MeasureName) -> dict:
    """CPU time for e-PC's first graph, and then for every step of its slider."""
    data, study = load_example("nhefs_weight")
    analysis = Analysis(replace(study, settings=Settings(measure=measure)), data)
    times = [time.process_time()]
    for work in (analysis.found, analysis.sweep):
        work(study.main)
        times.append(time.process_time())
    return {
        "measure": measure,
        "NHEFS: first graph, s": times[1] - times[0],
        "whole slider, s": times[2] - times[1],
    }


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    learner = sys.argv[2] if len(sys.argv) > 2 else "splines"
    print(f"n = 1,000, {trials} trials, {learner}. Rates are within ±{2 * (0.0475 / trials) ** 0.5:.3f}.\n")
    with threadpool_limits(1):
        print_table(
            [
                {"measure": measure, "design": name}
                | error_rates(measure, design, size, 1000, trials, learner)
                for measure, name, design, size in CASES
            ]
        )
        print_table([nhefs_seconds("covariance"), nhefs_seconds("odds_ratio")])
