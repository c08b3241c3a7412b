"""The doubly robust conditional log odds ratio (Tchetgen Tchetgen, Robins and Rotnitzky 2010; Tan 2019).

With reference values x₀ and y₀, γ solves

    mean[(y − E[y | x₀, S]) (x − E[x | y₀, S]) exp(−γ (x − x₀)(y − y₀))] = 0.

It is consistent if either working model is right. The sandwich standard error includes the fitting of both
models, which matters exactly when one of them is wrong. A binary variable's reference is its commoner
value. Any other variable is standardised, and its reference is its mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from equidag.independence.covariance import ExpectedCovariance
from equidag.independence.learners import RIDGE, fewest_rows
from equidag.independence.measure import UNTESTABLE, Association, Learner, Measure
from equidag.independence.rule import Rule
from equidag.memo import Memo

FEWEST_EVENTS = 5
LOGISTIC_RIDGE = 0.05  # keeps a fit finite where some pattern of S has no events


class Working(NamedTuple):
    """A fitted working model for one variable."""

    residual: np.ndarray  # the variable, less its mean at the other's reference value
    slope: np.ndarray | float  # of that mean in the linear predictor
    error: np.ndarray  # the residual of the fit itself: times a column of `design`, it is that row's score
    design: np.ndarray
    at_reference: np.ndarray  # which rows of `design` remain when the other variable is at its reference
    inverse: np.ndarray  # of the information

    def influence(self, weight: np.ndarray) -> np.ndarray:
        """What each row's part in the fit adds to sum(residual × weight)."""
        gradient = self.design @ (weight * self.slope) * self.at_reference
        return -(self.inverse @ gradient @ self.design) * self.error


def fit_logistic(design: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and inverse information, by Newton's method. Row 0 of `design` is the intercept."""
    ridge = np.full(len(design), LOGISTIC_RIDGE)
    weights = np.zeros(len(design))
    ridge[0], weights[0] = 0, special.logit(events.mean())
    for _ in range(50):
        chance = special.expit(weights @ design)
        scaled = design * np.sqrt(chance * (1 - chance) + 1e-12)
        inverse = np.linalg.inv(scaled @ scaled.T + np.diag(ridge))
        gradient = design @ (events - chance) - ridge * weights
        change = inverse @ gradient
        # A full step can overshoot when events are rare.
        weights = weights + change / max(1, np.abs(change @ design).max() / 5)
        if change @ gradient < 1e-4:  # in squared standard errors, and the step just taken squares it again
            break
    return weights, inverse


def solve_log_odds(product: np.ndarray, exponent: np.ndarray) -> float:
    """The γ nearest 0, by Newton's method, at which sum(product × exp(−γ × exponent)) is 0. NaN if none."""
    moving = exponent != 0
    fixed, product, exponent = product[~moving].sum(), product[moving], exponent[moving]
    gamma, largest = 0.0, np.abs(exponent).max(initial=1)
    for _ in range(60):
        terms = product * np.exp(-gamma * exponent)
        if not (slope := terms @ exponent) > 0:
            break
        step = (fixed + terms.sum()) / slope
        gamma += min(max(step, -2 / largest), 2 / largest)
        if abs(step) < 1e-7:
            return gamma
    return np.nan


class OddsRatio(ExpectedCovariance):
    """Pairs without a binary variable, or with an unordered category, keep the covariance measure."""

    label = "log odds ratio"

    def __init__(
        self, table: pd.DataFrame, baseline: Sequence[str] = (), learner: Learner = "splines", seed: int = 0
    ) -> None:
        super().__init__(table, baseline, learner, seed)
        # A binary variable says less than a number, so its models get fewer knots.
        self._knots = min(6, round(self.n**0.2) + 1)
        self._values, self._binary, self._signs = [], [], []
        for block in self.regressions.blocks[: len(self.names)]:
            levels = np.unique(block[~np.isnan(block)])
            binary = len(block) == 1 and len(levels) == 2
            sign = -1 if binary and levels.sum() < 0 else 1  # the commoner value is the nearer to the mean
            self._values.append((sign * block[0] > 0).astype(float) if binary else block[0])
            self._binary.append(binary)
            self._signs.append(sign)
        self._fits = Memo()

    def equivalence_rule(self, c: float, alpha: float = 0.05) -> Rule:
        """Standard errors differ severalfold between pairs, so each pair has its own margin."""
        return Rule(alpha, c=c)

    def margin(self, rule: Rule, x: int, y: int) -> float:
        return Measure.margin(self, rule, x, y)

    def _estimate(self, x: int, y: int, given: tuple[int, ...]) -> Association:
        blocks = self.regressions.blocks
        if len(blocks[x]) > 1 or len(blocks[y]) > 1 or not (self._binary[x] or self._binary[y]):
            return super()._estimate(x, y, given)
        rows = self.regressions.rows_with((x, y, *given))
        for values in (self._values[node][rows] for node in (x, y) if self._binary[node]):
            if min(values.sum(), len(values) - values.sum()) < FEWEST_EVENTS:
                return UNTESTABLE
        of_x, of_y = self._working(x, y, given, rows), self._working(y, x, given, rows)
        if of_x is None or of_y is None:
            return UNTESTABLE
        product, exponent = of_x.residual * of_y.residual, self._values[x][rows] * self._values[y][rows]
        if np.isnan(gamma := solve_log_odds(product, exponent)):
            return UNTESTABLE
        tilt = np.exp(-gamma * exponent)
        influence = (
            product * tilt + of_x.influence(of_y.residual * tilt) + of_y.influence(of_x.residual * tilt)
        )
        n, columns = len(product), max(len(of_x.design), len(of_y.design))
        s = np.sqrt(influence @ influence * n / (n - columns)) / (product * tilt @ exponent)
        return (
            Association(self._signs[x] * self._signs[y] * float(gamma), float(s), n) if s > 0 else UNTESTABLE
        )

    def _working(self, node: int, other: int, given: tuple[int, ...], rows: np.ndarray) -> Working | None:
        """Binary: logistic in the other and S. A number: linear in S, on the other's reference rows."""
        regressors = self.regressions.regressors((*given, other) if self._binary[node] else given)
        parts = [self._basis(regressor) for regressor in regressors]
        learned = self._learned(node, other, given)
        design = np.concatenate([np.ones((1, len(rows))), *parts, *learned]).compress(rows, axis=1)
        at_reference = np.ones(len(design), bool)
        values = self._values[node][rows]
        if not self._binary[node]:
            reference = 1 - self._values[other][rows]
            if reference.sum() < fewest_rows(len(design)):
                return None
            used = design * reference
            inverse = np.linalg.inv(used @ used.T + RIDGE * np.eye(len(design)))
            residual = values - inverse @ (used @ values) @ design
            return Working(residual, 1.0, residual * reference, design, at_reference, inverse)

        if len(values) < fewest_rows(len(design)):
            return None
        # One additive fit serves every way of splitting its regressors into the other variable and S.
        key = node, tuple(regressors), other if learned else None
        weights, inverse = self._fits.get("logistic", key, lambda: fit_logistic(design, values), keep=4096)
        first = 1 + sum(map(len, parts[: regressors.index(other)]))
        at_reference[first : first + len(self._basis(other))] = False
        mean, fitted = special.expit(np.array([weights * at_reference, weights]) @ design)
        return Working(values - mean, mean * (1 - mean), values - fitted, design, at_reference, inverse)

    def _basis(self, node: int) -> np.ndarray:
        """0 at the variable's reference value."""
        if node < len(self.names) and self._binary[node]:
            return self._values[node][None]
        return self.regressions.basis(node, self._knots)

    def _learned(self, node: int, other: int, given: tuple[int, ...]) -> list[np.ndarray]:
        """With trees: their out-of-fold predictions of both variables from S, as two more regressors."""
        regressions = self.regressions
        if regressions.learner != "trees" or not (given or self.baseline):
            return []
        residuals = [(each, regressions.residuals(each, given)) for each in (node, other)]
        return [
            np.nan_to_num(regressions.blocks[each] - left) for each, left in residuals if left is not None
        ]
