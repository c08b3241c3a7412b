"""The expected conditional covariance, scaled to lie in [−1, 1] (Shah and Peters 2020; Xiang and Simon 2020).

It is the correlation of the cross-fitted residuals of x and y given S, with the standard error of its
influence function. Unlike partial correlation, it is not misled by a confounder that acts along a curve.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from equidag.data.encode import encode
from equidag.errors import InputError
from equidag.independence.learners import Regressions, fewest_rows
from equidag.independence.measure import UNTESTABLE, Association, Learner, Measure
from equidag.independence.presence import presence_of
from equidag.independence.rule import Rule

DETERMINED = 1e-7  # a residual variance this small, of a standardised variable, is rounding and ridge


def residual_association(u: np.ndarray, v: np.ndarray) -> Association:
    """From the residuals of the two variables, a row for each of their columns."""
    n, df = u.shape[1], len(u) * len(v)
    if n < fewest_rows(2 * df):
        return UNTESTABLE
    if df > 1:
        return _wald(u, v)
    u, v = u[0], v[0]
    a, b = u @ u / n, v @ v / n
    if min(a, b) < DETERMINED:
        return UNTESTABLE
    products = u * v / (a * b) ** 0.5
    t = products.sum() / n
    influence = products - t / 2 * (u * u / a + v * v / b)  # its mean is exactly 0
    s = float(influence @ influence) ** 0.5 / n
    return Association(float(t), s, n) if s > 0 else UNTESTABLE


def _wald(u: np.ndarray, v: np.ndarray) -> Association:
    """For categories: whether the products of all pairs of residual columns have mean 0."""
    n, products = u.shape[1], (u[:, None] * v).reshape(-1, u.shape[1])
    if min(np.linalg.eigvalsh(side @ side.T)[0] for side in (u, v)) < DETERMINED * n:
        return UNTESTABLE
    total = products.sum(axis=1)
    statistic = total @ np.linalg.lstsq(products @ products.T, total)[0]
    return Association(float(max(statistic, 0) / n) ** 0.5, n**-0.5, n, len(products))


class ExpectedCovariance(Measure):
    """Each test uses the rows that have all its variables, and is computed once however often it is asked."""

    label = "expected conditional covariance"

    def __init__(
        self, table: pd.DataFrame, baseline: Sequence[str] = (), learner: Learner = "splines", seed: int = 0
    ) -> None:
        self._arguments = table, baseline, learner, seed
        table, self.baseline = table.rename(columns=str), tuple(baseline)
        self.names = tuple(name for name in table.columns if name not in self.baseline)
        self.regressions = Regressions(
            encode(table[[*self.names, *baseline]]), len(self.names), learner, seed
        )
        observed = self.regressions.observed[: len(self.names)] & self.regressions.rows_with(())
        self.n = presence_of(observed).median_overlap()
        self._found: dict[tuple[int, int, tuple[int, ...]], Association] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def association(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        key = (x, y, given) if x < y else (y, x, given)
        if (found := self._found.get(key)) is None:
            found = self._found[key] = self._estimate(*key)
        return found

    def margin(self, rule: Rule, x: int, y: int) -> float:
        if rule.delta is not None and rule.delta >= 1:
            raise InputError(f"δ is {rule.delta:.3g}, but it is a correlation. Choose a value below 1.")
        return super().margin(rule, x, y)

    def _estimate(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        u, v = self.regressions.residuals(x, given), self.regressions.residuals(y, given)
        if u is None or v is None:
            return UNTESTABLE
        rows = self.regressions.rows_with((x, y, *given))
        return residual_association(*(side.compress(rows, axis=1).astype(float) for side in (u, v)))
